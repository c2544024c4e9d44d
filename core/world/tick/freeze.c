#include "world/tick/freeze.h"

#include "world/store/channels.h"
#include "world/store/sparse_state.h"
#include "world/store/tags.h"
#include "world/store/trees/state.h"

static cw_lanes frozen_lanes(const cw_block *block) {
    cw_indexes tags = block->table->brain->think.freeze_tags;
    cw_lanes frozen = 0;
    for (uint32_t index = 0; index < tags.count; index++) {
        frozen |= cw_tagged(&block->tags, block->table->tags[tags.items[index]]);
    }
    return frozen & block->alive;
}

static void delay_starts(cw_ticks *ticks, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes) {
        ticks->lane[lane] += ticks->lane[lane] != CW_NOT_YET;
    }
}

// An end that has come stays come.
static void delay_end(int64_t *tick, int64_t now) {
    *tick += *tick >= now && *tick != CW_NEVER;
}

static void delay_action(cw_block *block, cw_lanes lanes) {
    CW_EACH_CHANNEL (channel, block) {
        CW_EACH_LANE (lane, lanes & cw_lanes_on(block, channel)->running) {
            block->actions[channel].started[lane]++;
            delay_end(&block->actions[channel].deadline[lane], block->table->world->tick);
        }
    }
}

static void delay_tree(const cw_tree_state *state, int64_t now) {
    for (uint32_t number = 0; number < state->tree->node_count; number++) {
        const cw_tree_node *node = &state->tree->nodes[number];
        if (node->cooldown) {
            delay_end(cw_slot_number(state, node, CW_SLOT_COOLDOWN), now);
        }
        if (!cw_tree_is_active(state)) {
            continue;
        }
        if (node->timeout && cw_node_is_entered(state, number)) {
            delay_end(cw_slot_number(state, node, CW_SLOT_TIMEOUT), now);
        }
        if (node->kind == CW_NODE_WAIT && cw_node_is_running(state, number)) {
            delay_end(cw_slot_number(state, node, CW_SLOT_BODY), now);
        }
    }
}

static void delay_sparse(cw_sparse_state *sparse, int64_t now) {
    for (cw_sparse_item *item = sparse->items; item < sparse->items + sparse->count; item++) {
        if (item->kind == CW_SPARSE_RESTING) {
            delay_end(&item->tick, now);
        } else if (item->kind == CW_SPARSE_BIAS) {
            item->tick++;
        }
    }
}

static void delay(cw_block *block, cw_lanes lanes) {
    const cw_table *table = block->table;
    const cw_brain *brain = table->brain;
    delay_starts(&block->thoughts->thought, lanes);
    for (uint32_t timer = 0; timer < table->timer_count; timer++) {
        delay_starts(&block->timers[timer], lanes);
    }
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        delay_starts(&block->machines[index].entered, lanes & block->machines[index].active);
    }
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        delay_starts(&block->choices[index].started, lanes & block->choices[index].active);
    }
    for (uint32_t index = 0; index < table->penalty_count; index++) {
        delay_starts(&block->penalties[index].since, lanes);
    }
    delay_action(block, lanes);
    for (uint32_t index = 0; index < brain->tree_count; index++) {
        CW_EACH_LANE (lane, lanes) {
            cw_tree_state state = cw_tree_state_of(block, lane, index);
            delay_tree(&state, table->world->tick);
        }
    }
    CW_EACH_LANE (lane, lanes & block->has_sparse) {
        delay_sparse(block->thoughts->sparse[lane], table->world->tick);
    }
}

static void freeze(cw_block *block) {
    cw_lanes frozen = frozen_lanes(block);
    if (frozen) {
        delay(block, frozen);
    }
    block->tiering->halted = block->walking & frozen;
    block->walking &= ~frozen;
}

static void release(cw_block *block) {
    block->walking |= block->tiering->halted;
}

static void for_each_block(cw_world *world, void (*work)(cw_block *block)) {
    for (size_t number = 0; number < world->tables.count; number++) {
        const cw_table *table = world->tables.items[number];
        bool freezes = table->tiered && table->brain->think.freeze_tags.count;
        for (size_t index = 0; freezes && index < table->blocks.count; index++) {
            work(table->blocks.items[index]);
        }
    }
}

void cw_freeze_begin(cw_world *world) {
    for_each_block(world, freeze);
}

void cw_freeze_end(cw_world *world) {
    for_each_block(world, release);
}
