// A worker is one thread's context. It is focused on one agent at a time, and holds the scope that
// expressions run in, and the outboxes for what it may not do at once. The world owns its workers.
#pragma once

#include "planner/api/choose_targets.h"
#include "utility/utility.h"
#include "world/store/world_state.h"

#include <string.h>

typedef enum { CW_RUNNING, CW_SUCCEEDED, CW_GAVE_UP } cw_status;

// The order of a tick's events. All ends come before all starts.
typedef enum { CW_STAGE_REQUEST, CW_STAGE_ADVANCE, CW_STAGE_THINK, CW_STAGE_START } cw_stage;

typedef struct {
    CW_VECTOR(cw_value) results;
    cw_grid_walk *walk;
} cw_query_frame;

// A search's result, on its way to the task that asked for it.
typedef struct {
    uint16_t planner, goal;
    const cw_outcome *outcome;
    const cw_value *targets; // by a step's binding
    uint64_t signature;
} cw_search_result;

// What a worker's agents have sent since the last commit. Owned by eval/messages.c.
typedef struct {
    cw_outbox messages;
    cw_arena arena;   // holds them
    uint64_t events;  // in them
    cw_blocks blocks; // whose first send this worker ran
    CW_VECTOR(cw_value) draft;
} cw_send_queue;

// Candidates that a request's queries have tested; see api/costs.h.
typedef struct {
    uint64_t spent, most; // `most` is 0 for no bound
    bool skipped;
} cw_query_budget;

struct cw_worker {
    cw_scope scope; // first, so that expressions' callbacks can find the worker
    cw_world *world;
    cw_table *table;
    const cw_brain *brain;
    cw_block *block;
    uint32_t lane;
    const cw_block *next_block; // in this worker's part of the pass, or NULL

    cw_stage stage;
    bool parallel; // others are being changed, so they are read through their views
    // Nothing may change. What would have, such as a random draw, marks the lane as `needs_write`.
    bool read_only;
    bool resuming; // after a search: tasks go on, but nothing is polled or scored again
    cw_lanes needs_write;
    uint32_t trial_draws;
    cw_bindings trial_bindings;
    const cw_search_result *searched;
    cw_handle lost_target;     // while resuming: what another agent has just claimed first, or 0
    bool tries_failed_targets; // a search without them found no plan

    uint32_t machine;         // the one whose statements or tasks are running, or CW_NONE
    uint32_t channel;         // of the action whose expressions are running; otherwise `main`
    uint32_t jump;            // a state, CW_JUMP_NEXT or CW_NONE
    const cw_ticks *last_ran; // by lane, for `dt`; NULL for one tick
    int64_t not_before;       // `dt` counts from this tick if it is the later

    uint32_t instant_passes; // of trees' loops, in this think
    bool retrying;           // some node above is on a further try
    bool unsettled;          // the event that is being delivered has ended a task or a node

    cw_batch batch;
    cw_numbers elapsed;
    const cw_ticks *elapsed_from; // what `elapsed` was computed from, or NULL
    cw_score_memo memo;           // lasts from a block's think filter to the end of its thinks

    CW_VECTOR(cw_value) locals;
    CW_VECTOR(cw_query_frame *) frames;
    size_t depth;
    cw_query_budget query_budget;
    cw_arena scratch; // reset between agents
    cw_arena kept;    // for posts; reset when the next tick begins
    cw_outbox events, deferred, searches, traces;
    cw_send_queue sends;
    cw_blocks touched; // in this pass, for the spatial indexes to hear of
    cw_search *search;
    cw_plan_cache *cache;
    struct cw_nav_scratch *nav;
    cw_world_counters counters;
};

#define CW_JUMP_NEXT (CW_NONE - 1)

static inline cw_worker *cw_worker_of(cw_scope *scope) {
    return (cw_worker *)scope;
}

void cw_worker_destroy(cw_worker *worker);
void cw_worker_open(cw_worker *worker, cw_block *block);

// Focuses on a lane of the open block.
static inline void cw_worker_focus(cw_worker *worker, uint32_t lane) {
    const cw_brain *brain = worker->brain;
    worker->lane = worker->scope.lane = lane;
    worker->instant_passes = 0;
    worker->scope.self = worker->block->handle[lane];
    memset(&worker->scope.locals[CW_LOCAL_TARGET], 0, sizeof(cw_value));
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        const void *column = worker->block->bindings + worker->table->binding_offsets[local];
        cw_kind kind = brain->locals[local].type.kind;
        if (kind == CW_VEC3) {
            worker->scope.locals[local] = cw_column_load(column, CW_VEC3, lane);
        } else {
            worker->scope.locals[local].number = cw_column_number(column, kind, lane);
        }
    }
}

// Opens a living agent's block and focuses on it.
cw_worker *cw_worker_select(cw_worker *worker, cw_handle agent);
// The worker that requests use, focused on the agent. Follow changes with cw_commit.
cw_worker *cw_worker_for_request(cw_world *world, cw_handle agent);
// The same, with `read_only` set.
cw_worker *cw_worker_for_reading(cw_world *world, cw_handle agent);

static inline bool cw_worker_holds(cw_worker *worker, const cw_expr *condition) {
    return cw_holds(condition, &worker->scope);
}

static inline bool cw_worker_in(const cw_worker *worker, cw_lanes lanes) {
    return cw_has_lane(lanes, worker->lane);
}

static inline uint64_t cw_worker_key(const cw_worker *worker, uint32_t stage) {
    return cw_post_key(stage, worker->block->serial[worker->lane]);
}

// Stores a binding, and shows it to expressions.
static inline void cw_worker_bind(cw_worker *worker, uint32_t local, cw_value value) {
    cw_binding_store(worker->block, worker->lane, local, value);
    worker->scope.locals[local] = value;
}
