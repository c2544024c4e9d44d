// The advance phase for one block: simulated walkers move, and deadlines run out.
#pragma once

#include "base/maths.h"
#include "world/store/worker.h"

// Walkers stop just inside their range, so that rounding cannot leave them outside it.
#define CW_STOPPING_SHARE 0.99

// How long a step lasts, and how far the fastest may go in it.
typedef struct {
    double seconds, longest;
} cw_step_limits;

static inline double cw_stride_of(cw_step_limits limits, double speed) {
    return cw_min(cw_max(speed, 0) * limits.seconds, limits.longest);
}

// Sets the deadline of the focused agent's new action, and in a simulated world starts it walking.
void cw_movement_begin(cw_worker *worker, const cw_action *action);
void cw_movement_end(cw_block *block, uint32_t lane);
// For a walker that has found no way: it stops, and its action fails at that tick.
void cw_movement_fail(cw_block *block, uint32_t lane, int64_t tick);

// Copies the positions of those lanes' targets. It is a pass of its own, as targets move too.
void cw_movement_track(cw_block *block, cw_lanes lanes);
// Takes those walkers a step straight on. `batch` has the next block's columns to prefetch.
void cw_movement_walk(cw_block *block, cw_lanes lanes, cw_step_limits limits, cw_batch *batch);
void cw_movement_arrive(cw_block *block, uint32_t lane);
// Wakes the lanes whose deadline has come. A private action is left `expired` for the think phase
// to end; any other is posted as a deferred operation.
void cw_deadlines_check(cw_worker *worker, cw_block *block);
cw_result cw_deadline_result(const cw_block *block, uint32_t lane, uint32_t channel);
