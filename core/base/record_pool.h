// Recycles the small records that agents take and drop as they think, so that a steady tick does
// not call malloc. Any thread may use it.
#pragma once

#include "base/arena.h"

#include <stdatomic.h>

enum { CW_POOL_GRAIN = 16, CW_POOL_CLASSES = 256 };

// Empty when zeroed.
typedef struct {
    atomic_bool locked;
    void *spare[CW_POOL_CLASSES];
    cw_arena arena;
    size_t taken; // records that have not been given back
} cw_pool;

// Not zeroed. Give it back with the same size, before the pool is freed.
void *cw_pool_take(cw_pool *pool, size_t bytes);
void cw_pool_give(cw_pool *pool, void *record, size_t bytes);
void cw_pool_free(cw_pool *pool);
