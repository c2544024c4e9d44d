// Runs the focused agent's planners: which goal to pursue.
#pragma once

#include "world/store/worker.h"

cw_status cw_planner_update(cw_worker *worker, uint32_t planner);
// Takes in how its goal stands, and returns the same.
cw_status cw_planner_conclude(cw_worker *worker, uint32_t planner, cw_status status);
void cw_planner_cancel(cw_worker *worker, uint32_t planner);
bool cw_planner_can_start(cw_worker *worker, uint32_t planner);
bool cw_planner_is_asleep(const cw_worker *worker, uint32_t planner);
// Whether cw_planner_update would stay with the active goal.
bool cw_planner_keeps_its_goal(cw_worker *worker, uint32_t planner);

// As the planner sees it: with `goal_update: manual`, as it was last read.
double cw_goal_priority(cw_worker *worker, const cw_planner *planner, uint32_t goal);
// Reads again the priorities of every planner with `goal_update: manual`.
void cw_priorities_read(cw_worker *worker);
// What cw_goal_priority includes because the planner is pursuing the goal.
double cw_goal_inertia(const cw_worker *worker, const cw_planner *planner, uint32_t goal);
