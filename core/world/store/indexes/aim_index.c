#include "world/store/indexes/aim_index.h"

#include "world/store/channels.h"

#include <string.h>

static void add_block(cw_aim_index *index, const cw_block *block, uint32_t channel) {
    CW_EACH_LANE (lane, cw_lanes_on(block, channel)->running) {
        cw_handle target = block->aims[channel].target[lane];
        if (cw_slot_of(block->table->world, target)) { // a save may name any handle
            uint32_t *first = &index->firsts.items[target & CW_SLOT_MASK];
            CW_PUSH(index->aimers, (cw_aimer){cw_entry_of(block, lane), *first});
            *first = (uint32_t)index->aimers.count;
        }
    }
}

static void build(cw_world *world, cw_aim_index *index) {
    CW_RESERVE(index->firsts, world->directory.slots.count);
    index->firsts.count = world->directory.slots.count;
    memset(index->firsts.items, 0, index->firsts.count * sizeof *index->firsts.items);
    index->aimers.count = 0;
    index->good_until = world->tick + 1;
    for (size_t number = 0; number < world->tables.count; number++) {
        const cw_table *table = world->tables.items[number];
        for (size_t at = 0; table->aims && table->busy && at < table->blocks.count; at++) {
            CW_EACH_CHANNEL (channel, table->blocks.items[at]) {
                add_block(index, table->blocks.items[at], channel);
            }
        }
    }
}

void cw_list_aimers(cw_world *world, cw_handle target, cw_outbox *found) {
    cw_aim_index *index = &world->aim_index;
    if (index->good_until <= world->tick) {
        build(world, index);
    }
    size_t slot = target & CW_SLOT_MASK;
    if (slot >= index->firsts.count) {
        return;
    }
    for (uint32_t at = index->firsts.items[slot]; at; at = index->aimers.items[at - 1].next) {
        CW_PUSH(*found, (cw_post){index->aimers.items[at - 1].entry, NULL});
    }
    index->firsts.items[slot] = 0; // the slot's next agent has none
}

void cw_aim_index_free(cw_aim_index *index) {
    CW_FREE_VECTOR(index->firsts);
    CW_FREE_VECTOR(index->aimers);
}
