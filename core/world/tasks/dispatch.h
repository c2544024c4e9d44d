// How tasks compose. Each call passes a task to the module of its kind, and those call back for the
// tasks beneath them. CW_NONE is a task that runs forever and does nothing.
#pragma once

#include "world/store/worker.h"

// Starts the task, or lets it go on.
cw_status cw_task_update(cw_worker *worker, uint32_t task);
// Passes an action's outcome, or a goal's being reached, up through the tasks above it.
cw_status cw_task_settle(cw_worker *worker, uint32_t task);
// Leaves the task, and first whatever runs beneath it. It need not be running.
void cw_task_cancel(cw_worker *worker, uint32_t task);
// Offers an event to the machines at and beneath the task, outermost first.
void cw_task_deliver(cw_worker *worker, uint32_t task, uint32_t event);
bool cw_task_can_start(cw_worker *worker, uint32_t task);
// Lets the tasks go on after a search.
void cw_tasks_resume(cw_worker *worker);
// For `time_since`.
void cw_task_ended(cw_worker *worker, uint32_t task);

// The task that a machine's state or a utility's choice runs now; CW_NONE for any other.
uint32_t cw_task_beneath(const cw_block *block, uint32_t lane, uint32_t task);
// The deepest running machine of the root that acts, or else of the first root; or CW_NONE.
uint32_t cw_innermost_machine(const cw_block *block, uint32_t lane);
