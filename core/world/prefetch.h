// A block's columns are short, so the hardware's prefetcher has barely begun on one when it ends. A
// pass therefore asks for the next block's columns while it works on this one.
#pragma once

#include "world/table.h"

static inline void cw_prefetch_bytes(const void *memory, size_t bytes) {
    for (size_t offset = 0; memory && offset < bytes; offset += 64) {
        __builtin_prefetch((const unsigned char *)memory + offset);
    }
}

// What a think reads of every lane: `facts` before the sensors, `deciders` before the screen.
void cw_prefetch_facts(const cw_block *block);
void cw_prefetch_deciders(const cw_block *block);
void cw_prefetch_walkers(const cw_block *block);
