// The think phase for one block.
#pragma once

#include "world/store/worker.h"

// The lanes that think in this tick without being woken; with tiers, those that may.
static inline cw_lanes cw_regular_thinkers(const cw_block *block) {
    if (block->table->tiered) {
        return block->tiering->next_visit <= block->table->world->tick ? block->awake : 0;
    }
    return block->phase == block->table->due_phase ? block->awake : 0;
}

// Thinks for those, and for the lanes that requests, events or deadlines wake.
void cw_think_block(cw_worker *worker, cw_block *block);
// Whether the focused agent has any use for thinking when nothing wakes it.
bool cw_needs_regular_thinks(const cw_worker *worker);
