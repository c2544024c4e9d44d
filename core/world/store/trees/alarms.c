#include "world/store/trees/alarms.h"

#include "world/store/world_state.h"

// A time that has passed woke its agent then, though that may not have been free to think yet.
static void ring(cw_block *block, uint32_t slot, cw_lanes lanes) {
    int64_t now = block->table->world->tick;
    int64_t next = block->next_alarm;
    cw_lanes due = 0;
    CW_EACH_LANE (lane, lanes) {
        int64_t tick = block->node_slots[slot].number[lane];
        due |= (cw_lanes)(tick == now) << lane;
        tick = tick > now ? tick : CW_NEVER;
        next = tick < next ? tick : next;
    }
    block->woken |= due;
    block->next_alarm = next;
}

void cw_alarms_ring(cw_block *block) {
    const cw_brain *brain = block->table->brain;
    block->next_alarm = CW_NEVER;
    for (uint32_t index = 0; index < brain->tree_count; index++) {
        const cw_tree *tree = &brain->trees[index];
        cw_lanes active = block->trees[index].active;
        for (uint32_t place = 0; active && place < tree->timed.count; place++) {
            uint32_t number = tree->timed.items[place];
            const cw_tree_node *node = &tree->nodes[number];
            const cw_node_columns *columns = &block->nodes[tree->first_node + number];
            if (node->timeout) {
                ring(block, node->slots[CW_SLOT_TIMEOUT], columns->entered & active);
            }
            if (node->kind == CW_NODE_WAIT) {
                ring(block, node->slots[CW_SLOT_BODY], columns->running & active);
            }
        }
    }
}
