#include "world/brains/rows.h"

#include "world/store/claims.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"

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
    cw_claims_review(block->table->world, block->handle[lane]);
    cw_row_close(block, lane);
    cw_spatial_forget(block, lane);
}

void cw_row_move(cw_world *world, cw_handle agent, cw_table *table, const cw_name_map *map) {
    const cw_slot *slot = cw_living(world, agent);
    cw_block *old = slot->block;
    cw_migration move = {.map = map, .old = old, .old_lane = slot->lane};
    move.block = cw_table_open_row(table, &move.lane);
    cw_row_migrate(&move);
    cw_block_mark_targeted(move.block);
    cw_row_occupy(move.block, move.lane, agent, old->serial[move.old_lane]);
    cw_row_vacate(old, move.old_lane);
    cw_put_on_floor_now(move.block, move.lane);
    world->spatial.still_agent_moved = true; // its new brain may be one that moves
}
