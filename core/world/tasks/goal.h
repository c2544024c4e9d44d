// Runs one goal for the focused agent: a goal that runs directly, or that a planner chose.
//
// A task that needs a plan asks for a search and returns. When the result is in, the tasks run
// again with the worker's `searched` set, and the task that asks once more takes it.
#pragma once

#include "world/api/inspect.h"
#include "world/tasks/plan.h"

// Why the goal cannot be taken up, or CW_GOAL_ELIGIBLE. `planner` may be CW_UNSET.
cw_goal_verdict cw_goal_assess(cw_worker *worker, uint32_t planner, uint32_t goal);
// Whether it is eligible. One without a plan is tried again, in the background, when that is due.
bool cw_goal_is_open(cw_worker *worker, uint32_t planner, uint32_t goal);
// Whether such a retry is under way; CW_NONE stands for any of the planner's goals.
bool cw_goal_is_retried(const cw_worker *worker, uint32_t planner, uint32_t goal);
// Whether an active goal may go on.
bool cw_goal_may_go_on(cw_worker *worker, uint32_t goal);

// A goal run directly.
cw_status cw_goal_update(cw_worker *worker, uint32_t goal);
// Ends the active goal if it is reached.
cw_status cw_goal_settle(cw_worker *worker);
bool cw_goal_is_settling(cw_worker *worker);

// Asks for a search, unless a retry comes first; the tasks ask again when that is in.
void cw_goal_seek(cw_worker *worker, uint32_t planner, uint32_t goal);
// Makes the goal of the worker's `searched` the active one.
void cw_goal_take_up(cw_worker *worker);
// Keeps the active goal's plan good and its steps running.
cw_status cw_goal_follow(cw_worker *worker);
// Whether cw_goal_follow would change nothing.
bool cw_goal_would_continue(cw_worker *worker);
// Ends the active goal, if any, and any search but a retry; as done if it is reached.
void cw_goal_end(cw_worker *worker, cw_result result);

// Records a search's result and lets the tasks go on with it.
void cw_goal_receive(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest);
// Only notes the result of a retry that ran in the background. The goal is open if it has a plan.
void cw_goal_note_retry(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest);
