#include "world/brains/rows.h"

#include "world/eval/messages.h"
#include "world/store/claims.h"
#include "world/store/percept_memory.h"
#include "world/store/spatial_index.h"
#include "world/store/tags.h"

void cw_row_occupy(cw_block *block, uint32_t lane, cw_handle agent, uint64_t serial) {
    cw_slot *slot = cw_living(block->table->world, agent);
    slot->block = block;
    slot->lane = lane;
    block->handle[lane] = agent;
    block->serial[lane] = serial;
    block->moved |= cw_lane_bit(lane);
    cw_spatial_touch(block);
    cw_wake(block, lane);
    if (block->table->has_clockwork) {
        cw_roster_add(&block->table->roster, cw_entry_of(block, lane));
    }
}

void cw_row_vacate(cw_block *block, uint32_t lane) {
    const cw_table *table = block->table;
    for (uint32_t fact = 0; table->claims_into_facts && fact < table->brain->fact_count; fact++) {
        if (table->claim_facts[fact]) {
            const unsigned char *column = block->columns + table->brain->facts[fact].offset;
            cw_claim_review(table->world, cw_value_agent(cw_column_load(column, CW_AGENT, lane)));
        }
    }
    cw_table_close_row(block, lane);
    cw_spatial_forget(block, lane);
}

static void copy_facts(const cw_block *from, uint32_t from_lane, cw_block *to, uint32_t to_lane) {
    const cw_brain *old = from->table->brain;
    const cw_brain *brain = to->table->brain;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        uint32_t mapped = cw_names_find(&old->fact_names, fact->name);
        if (mapped >= old->fact_count || old->facts[mapped].type.kind != fact->type.kind) {
            continue;
        }
        cw_value value =
            cw_column_load(from->columns + old->facts[mapped].offset, fact->type.kind, from_lane);
        if (cw_value_translate(old->facts[mapped].type, fact, &value)) {
            cw_column_store(to->columns + fact->offset, fact->type.kind, to_lane, value);
        }
    }
}

const cw_slot *cw_row_move(cw_world *world, cw_handle agent, cw_table *table) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_block *from = slot->block;
    uint32_t from_lane = slot->lane;
    uint32_t lane = 0;
    cw_block *block = cw_table_open_row(table, &lane);
    copy_facts(from, from_lane, block, lane);
    cw_memory_migrate(from, from_lane, block, lane);
    for (uint32_t tag = cw_tag_next_held(from, from_lane, 0); tag != CW_NONE;
         tag = cw_tag_next_held(from, from_lane, tag + 1)) {
        cw_tag_set(block, lane, tag, true);
    }
    cw_block_mark_targeted(block);
    block->runs[lane] = from->runs[from_lane];
    cw_row_occupy(block, lane, agent, from->serial[from_lane]);
    world->still_agent_moved = true; // it may have become one that roams
    return slot;
}
