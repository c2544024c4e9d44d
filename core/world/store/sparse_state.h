// What only some agents need to remember, and only for a while. Keeping it in a short list for each
// such agent, not in columns, keeps the others small.
#pragma once

#include "world/api/control.h"
#include "world/store/worker.h"

// The first kinds are the overrides, by cw_override.
typedef enum {
    CW_SPARSE_RESTING = CW_OVERRIDE_KINDS, // action `subject` is left out before `tick`
    CW_SPARSE_NO_PLAN,  // goal `subject`, `detail` as in goal_failures.c; not retried before `tick`
    CW_SPARSE_PRIORITY, // of goal `subject`, as last read
    CW_SPARSE_BIAS,     // utility `subject`, option `detail`, given at `tick`
    CW_SPARSE_EVENT,    // event `subject` waits; a CW_SPARSE_FIELD follows for each of its fields
    CW_SPARSE_FIELD,    // field `detail` of event `subject`
    CW_SPARSE_CACHE,    // query `subject` is cached until `tick`
    CW_SPARSE_RESULT,   // one of its results; `detail` is a point's number
    // Action `subject` failed at `value`, and avoids it for the `detail` ticks before `tick`.
    CW_SPARSE_FAILED_TARGET,
    CW_SPARSE_HELD,       // event `subject` is held by machine `detail`
    CW_SPARSE_HELD_FIELD, // a field of that; `detail` is from cw_held_detail
    CW_SPARSE_KINDS,
} cw_sparse_kind;

typedef struct {
    uint16_t kind, subject;
    uint32_t detail;
    int64_t tick;
    union {
        cw_value value;
        struct {
            double amount, seconds;
        } bias;
        struct {
            uint64_t retry_digest;
            uint32_t reasons; // a digest of what was reported
            uint8_t status;
            bool in_background; // its retry goes on while the agent searches for other goals
        } failure;
    };
} cw_sparse_item;

enum { CW_MOST_HELD_FIELDS = 1 << 15 };

static inline uint32_t cw_held_detail(uint32_t machine, uint32_t field) {
    assert(field < CW_MOST_HELD_FIELDS);
    return machine * CW_MOST_HELD_FIELDS + field;
}

struct cw_sparse_state {
    uint32_t count, capacity;
    cw_sparse_item items[];
};

// The focused agent's sparse state, oldest first; valid until one is added or removed.
static inline cw_sparse_item *cw_sparse_items(const cw_worker *worker, uint32_t *count) {
    cw_sparse_state *sparse = cw_worker_in(worker, worker->block->has_sparse)
                                  ? worker->block->thoughts->sparse[worker->lane]
                                  : NULL;
    *count = sparse ? sparse->count : 0;
    return sparse ? sparse->items : NULL;
}

// What a bias adds now.
static inline double cw_bias_left(const cw_world *world, const cw_sparse_item *item) {
    double seconds = item->bias.seconds;
    double left = seconds > 0 ? 1 - cw_seconds_since(world, item->tick) / seconds : 1;
    return left > 0 ? item->bias.amount * left : 0;
}

// CW_NONE matches any subject or detail.
cw_sparse_item *cw_sparse_search(const cw_block *block, uint32_t lane, uint32_t kind,
                                 uint32_t subject, uint32_t detail);

static inline cw_sparse_item *cw_sparse_find(const cw_worker *worker, uint32_t kind,
                                             uint32_t subject, uint32_t detail) {
    return cw_worker_in(worker, worker->block->has_sparse)
               ? cw_sparse_search(worker->block, worker->lane, kind, subject, detail)
               : NULL;
}

// Appends an item, zeroed but for these three.
cw_sparse_item *cw_sparse_add(cw_block *block, uint32_t lane, uint32_t kind, uint32_t subject,
                              uint32_t detail);
// The matching item, added if there is none.
cw_sparse_item *cw_sparse_put(cw_worker *worker, uint32_t kind, uint32_t subject, uint32_t detail);
void cw_sparse_remove(cw_worker *worker, uint32_t kind, uint32_t subject, uint32_t detail);
// Removes one of the focused agent's items.
void cw_sparse_drop(cw_worker *worker, const cw_sparse_item *item);
// Drops the rests, biases and failed targets that have run out.
void cw_sparse_expire(cw_worker *worker);
void cw_sparse_clear(cw_block *block, uint32_t lane);
