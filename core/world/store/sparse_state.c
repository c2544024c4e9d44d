#include "world/store/sparse_state.h"

#include <assert.h>
#include <string.h>

// A failure outlasts its avoidance so many times over, so that the next one there counts as a
// repeat.
enum { FAILURE_SPANS_KEPT = 30 };

static size_t bytes_for(uint32_t capacity) {
    return sizeof(cw_sparse_state) + capacity * sizeof(cw_sparse_item);
}

static bool matches(const cw_sparse_item *item, uint32_t kind, uint32_t subject, uint32_t detail) {
    return item->kind == kind && (subject == CW_NONE || item->subject == subject) &&
           (detail == CW_NONE || item->detail == detail);
}

cw_sparse_item *cw_sparse_search(const cw_block *block, uint32_t lane, uint32_t kind,
                                 uint32_t subject, uint32_t detail) {
    cw_sparse_state *sparse =
        cw_has_lane(block->has_sparse, lane) ? block->thoughts->sparse[lane] : NULL;
    for (uint32_t index = 0; sparse && index < sparse->count; index++) {
        if (matches(&sparse->items[index], kind, subject, detail)) {
            return &sparse->items[index];
        }
    }
    return NULL;
}

static cw_sparse_state *grown(cw_pool *pool, cw_sparse_state *sparse) {
    uint32_t capacity = sparse ? sparse->capacity * 2 + 1 : 1;
    cw_sparse_state *larger = cw_pool_take(pool, bytes_for(capacity));
    larger->count = 0;
    if (sparse) {
        memcpy(larger, sparse, bytes_for(sparse->count));
        cw_pool_give(pool, sparse, bytes_for(sparse->capacity));
    }
    larger->capacity = capacity;
    return larger;
}

cw_sparse_item *cw_sparse_add(cw_block *block, uint32_t lane, uint32_t kind, uint32_t subject,
                              uint32_t detail) {
    assert(block->thoughts && kind < CW_SPARSE_KINDS);
    cw_sparse_state *sparse = block->thoughts->sparse[lane];
    if (!sparse || sparse->count == sparse->capacity) {
        sparse = block->thoughts->sparse[lane] = grown(&block->table->world->pool, sparse);
    }
    block->has_sparse |= cw_lane_bit(lane);
    cw_sparse_item *item = memset(&sparse->items[sparse->count++], 0, sizeof *item);
    item->kind = (uint16_t)kind;
    item->subject = (uint16_t)subject;
    item->detail = detail;
    return item;
}

cw_sparse_item *cw_sparse_put(cw_worker *worker, uint32_t kind, uint32_t subject, uint32_t detail) {
    cw_sparse_item *item = cw_sparse_find(worker, kind, subject, detail);
    return item ? item : cw_sparse_add(worker->block, worker->lane, kind, subject, detail);
}

static void keep_first(cw_worker *worker, uint32_t kept) {
    if (kept) {
        worker->block->thoughts->sparse[worker->lane]->count = kept;
    } else {
        cw_sparse_clear(worker->block, worker->lane);
    }
}

void cw_sparse_remove(cw_worker *worker, uint32_t kind, uint32_t subject, uint32_t detail) {
    uint32_t count = 0;
    uint32_t kept = 0;
    cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (!matches(&sparse[index], kind, subject, detail)) {
            sparse[kept++] = sparse[index];
        }
    }
    keep_first(worker, kept);
}

void cw_sparse_drop(cw_worker *worker, const cw_sparse_item *item) {
    uint32_t count = 0;
    cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    size_t index = (size_t)(item - sparse);
    assert(sparse && index < count);
    memmove(sparse + index, item + 1, (count - index - 1) * sizeof *item);
    keep_first(worker, count - 1);
}

static bool has_run_out(const cw_world *world, const cw_sparse_item *item) {
    if (item->kind == CW_SPARSE_FAILED_TARGET) {
        return item->tick <= world->tick - (int64_t)item->detail * FAILURE_SPANS_KEPT;
    }
    if (item->kind == CW_SPARSE_BIAS) {
        return item->bias.seconds > 0 && cw_seconds_since(world, item->tick) >= item->bias.seconds;
    }
    return item->kind == CW_SPARSE_RESTING && item->tick <= world->tick;
}

void cw_sparse_expire(cw_worker *worker) {
    uint32_t count = 0;
    uint32_t kept = 0;
    cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (!has_run_out(worker->world, &sparse[index])) {
            sparse[kept++] = sparse[index];
        }
    }
    keep_first(worker, kept);
}

void cw_sparse_clear(cw_block *block, uint32_t lane) {
    if (!cw_has_lane(block->has_sparse, lane)) {
        return;
    }
    cw_sparse_state *sparse = block->thoughts->sparse[lane];
    cw_pool_give(&block->table->world->pool, sparse, bytes_for(sparse->capacity));
    block->thoughts->sparse[lane] = NULL;
    cw_set_lane(&block->has_sparse, lane, false);
}
