#include "base/record_pool.h"

#include <assert.h>

// Held for a few instructions at a time, so spinning is cheaper than sleeping.
static void lock(cw_pool *pool) {
    while (atomic_exchange_explicit(&pool->locked, true, memory_order_acquire)) {
        while (atomic_load_explicit(&pool->locked, memory_order_relaxed)) {
        }
    }
}

static void unlock(cw_pool *pool) {
    atomic_store_explicit(&pool->locked, false, memory_order_release);
}

void *cw_pool_take(cw_pool *pool, size_t bytes) {
    assert(bytes > 0);
    size_t class = (bytes - 1) / CW_POOL_GRAIN;
    void *record = class >= CW_POOL_CLASSES ? cw_allocate(1, bytes) : NULL;
    lock(pool);
    pool->taken++;
    if (!record && pool->spare[class]) {
        record = pool->spare[class];
        pool->spare[class] = *(void **)record;
    } else if (!record) {
        record = cw_arena_take(&pool->arena, (class + 1) * CW_POOL_GRAIN);
    }
    unlock(pool);
    return record;
}

void cw_pool_give(cw_pool *pool, void *record, size_t bytes) {
    size_t class = (bytes - 1) / CW_POOL_GRAIN;
    lock(pool);
    assert(pool->taken > 0);
    pool->taken--;
    if (class < CW_POOL_CLASSES) {
        *(void **)record = pool->spare[class];
        pool->spare[class] = record;
    }
    unlock(pool);
    if (class >= CW_POOL_CLASSES) {
        free(record);
    }
}

void cw_pool_free(cw_pool *pool) {
    cw_arena_free(&pool->arena);
}
