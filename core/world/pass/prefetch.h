// A block's columns are short, so the hardware's prefetcher has barely begun on one when it ends. A
// pass therefore asks for the next block's columns while it works on this one.
#pragma once

#include "world/store/table.h"

static inline void cw_prefetch_bytes(const void *memory, size_t bytes) {
    for (size_t offset = 0; memory && offset < bytes; offset += 64) {
        cw_prefetch((const unsigned char *)memory + offset);
    }
}

// Each takes NULL for no block. These two leave most of the asking to the batch, as it works.
void cw_prefetch_walkers(cw_batch *batch, const cw_block *block);
void cw_prefetch_thinkers(cw_batch *batch, const cw_block *block);
void cw_prefetch_deadlines(const cw_block *block);
// Best some time after cw_prefetch_thinkers, which fetches where they are.
void cw_prefetch_plans(const cw_block *block);

// What a full think of those lanes reads and writes, beyond what batches do.
void cw_prefetch_rows(const cw_block *block, cw_lanes lanes);
// The same for lanes of a block that no batch has been over.
void cw_prefetch_scattered(const cw_block *block, cw_lanes lanes);
// Best some time after that: the lane's history and plan, which lie outside its block.
void cw_prefetch_records(const cw_block *block, uint32_t lane);
