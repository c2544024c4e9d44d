#include "world/store/record_pool.h"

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
    size_t class = (bytes - 1) / CW_POOL_GRAIN;
    if (class >= CW_POOL_CLASSES) {
        return cw_allocate(1, bytes);
    }
    lock(pool);
    void *record = pool->spare[class];
    if (record) {
        pool->spare[class] = *(void **)record;
    } else {
        record = cw_arena_take(&pool->arena, (class + 1) * CW_POOL_GRAIN);
    }
    unlock(pool);
    return record;
}

void cw_pool_give(cw_pool *pool, void *record, size_t bytes) {
    size_t class = (bytes - 1) / CW_POOL_GRAIN;
    if (class >= CW_POOL_CLASSES) {
        free(record);
        return;
    }
    lock(pool);
    *(void **)record = pool->spare[class];
    pool->spare[class] = record;
    unlock(pool);
}

void cw_pool_free(cw_pool *pool) {
    cw_arena_free(&pool->arena);
}
