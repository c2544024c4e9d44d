// Keeps the spatial indexes, and the tags that others see, in step with the blocks. None of it may
// run during a parallel pass.
#pragma once

#include "world/store/world_state.h"

// The index of the agents with that tag and brain, made if it is new.
uint32_t cw_spatial_index(cw_world *world, uint32_t tag, const char *brain, double reach);

// Lists the block for the next sync if it has changed.
static inline void cw_spatial_touch(cw_block *block) {
    if (!block->unsynced && (block->moved || block->tags_changed)) {
        block->unsynced = true;
        CW_PUSH(block->table->world->spatial.unsynced, block);
    }
}

// Tells the indexes what has changed. Searches are then right, but may be slow until they settle.
void cw_spatial_update(cw_world *world);
// Adapts the changed grids, which may rebuild a whole crowd's tree. Requests leave this until one
// of them searches.
void cw_spatial_settle(cw_world *world);
// Both of those.
void cw_spatial_sync(cw_world *world);
void cw_spatial_free(cw_spatial *spatial);
// NULL when the block has had no agent in that index.
const cw_membership *cw_membership_of(const cw_block *block, uint32_t index);
// Takes a row that is about to close out of every index.
void cw_spatial_forget(cw_block *block, uint32_t lane);
