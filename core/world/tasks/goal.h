// The focused agent's pursuit of one goal, run directly or chosen by a planner.
//
// A task that needs a plan asks for a search and returns. When the result is in, the tasks run
// again with the mind's `arrival` set, and the task that asks once more takes it.
#pragma once

#include "world/api/inspect.h"
#include "world/tasks/plan.h"

// Why the goal cannot be taken up, or CW_GOAL_ELIGIBLE. `planner` may be CW_UNSET.
cw_goal_verdict cw_goal_assess(cw_mind *mind, uint32_t planner, uint32_t goal);
// Whether it is eligible. One without a plan is tried again, in the background, when that is due.
bool cw_goal_is_open(cw_mind *mind, uint32_t planner, uint32_t goal);
// Whether such a retry is under way; CW_NONE stands for any of the planner's goals.
bool cw_goal_is_retried(const cw_mind *mind, uint32_t planner, uint32_t goal);
// Whether an active goal may go on.
bool cw_goal_may_go_on(cw_mind *mind, uint32_t goal);

// A goal run directly.
cw_status cw_goal_update(cw_mind *mind, uint32_t goal);
// Ends the active goal if it is reached.
cw_status cw_goal_settle(cw_mind *mind);
bool cw_goal_is_settling(cw_mind *mind);

// Asks for a search, unless a retry comes first; the tasks ask again when that is in.
void cw_goal_seek(cw_mind *mind, uint32_t planner, uint32_t goal);
// Makes the goal of the mind's `arrival` the active one.
void cw_goal_take_up(cw_mind *mind);
// Keeps the active goal's plan good and its steps running.
cw_status cw_goal_follow(cw_mind *mind);
// Whether cw_goal_follow would change nothing.
bool cw_goal_is_steady(cw_mind *mind);
// Ends the active goal, if any, and any search but a retry; as done if it is reached.
void cw_goal_end(cw_mind *mind, cw_result result);

// Notes a search's result and lets the tasks go on with it.
void cw_goal_receive(cw_mind *mind, const cw_arrival *arrival, uint64_t prospects);
