// How tasks compose. Each call passes a task to the functions of its kind (store/task_ops.h says
// what they do), and those call back for the tasks beneath it. CW_NONE is a task that runs forever
// and does nothing.
#pragma once

#include "world/store/agent/running_tasks.h"

extern const cw_task_ops *const cw_task_ops_by_kind[CW_TASK_KINDS];

cw_status cw_task_update(cw_worker *worker, uint32_t task);
cw_status cw_task_settle(cw_worker *worker, uint32_t task);
void cw_task_cancel(cw_worker *worker, uint32_t task);
// Offers an event to the task and to those beneath it, outermost first, until one takes it.
void cw_task_deliver(cw_worker *worker, uint32_t task, uint32_t event);
bool cw_task_can_start(cw_worker *worker, uint32_t task);
bool cw_task_is_idle(const cw_worker *worker, uint32_t task);
cw_lanes cw_task_filter(cw_worker *worker, uint32_t task, cw_lanes lanes);
void cw_task_prune(cw_worker *worker, uint32_t task, const cw_next_version *next);

// After a delivery: lets the tasks take whatever it ended, so that the next event finds them
// further on.
void cw_tasks_settle_delivery(cw_worker *worker);
// Lets the tasks go on after a search.
void cw_tasks_resume(cw_worker *worker);
// Records the time, for `time_since`.
void cw_task_ended(cw_worker *worker, uint32_t task);

// Takes from `*lanes` those that have the same entry in the column as the first, which goes in
// `*index`. Filters use it to treat the agents in one state, or with one choice, together.
static inline cw_lanes cw_take_alike(const uint16_t *column, cw_lanes *lanes, uint32_t *index) {
    *index = column[__builtin_ctzll(*lanes)];
    cw_lanes alike = cw_lanes_equal(column, *index) & *lanes;
    *lanes &= ~alike;
    return alike;
}
