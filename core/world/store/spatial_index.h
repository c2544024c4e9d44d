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

void cw_spatial_sync(cw_world *world);
// Takes a row that is about to close out of every index.
void cw_spatial_forget(cw_block *block, uint32_t lane);
