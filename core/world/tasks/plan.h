// The focused agent's plan: keeping it, checking it and moving along it.
#pragma once

#include "world/store/agent/plan_record.h"

static inline const cw_domain *cw_active_domain(const cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    return cw_table_domain(worker->table, goal_state->planner, goal_state->goal);
}

// Whether the rest of the plan is still valid and reaches the goal.
bool cw_plan_holds(cw_worker *worker);
// Whether the step is running with values that its `for` no longer offers, as when it has taken its
// job off a list. No search could choose it again, so any would cancel it.
bool cw_step_outlives_its_values(cw_worker *worker);
// Whether a condition or a cost has changed in a way that the plan did not foresee.
bool cw_plan_is_outdated(cw_worker *worker);
// Whether the search's plan, which has a step, begins with the running action, its values and its
// target.
bool cw_plan_continues_action(cw_worker *worker, const cw_search_result *searched);
// The values of each step's `for`, or NULL if no step has one.
const cw_fields *cw_plan_params(const cw_worker *worker, cw_plan *plan, cw_arena *arena);
// Drops the plan, if there is one, and with it the claims that only the plan needed.
void cw_plan_abandon(cw_worker *worker);
// Makes the search's result the plan of the active goal. The running action goes on if the plan
// begins with it.
void cw_plan_adopt(cw_worker *worker, const cw_search_result *searched);
// Tells of a new plan, once. One with claims waits until they are granted, as it may lose them.
void cw_plan_announce(cw_worker *worker);

// Starts the next step's action, which binds its target. False when it cannot start.
bool cw_plan_start_step(cw_worker *worker);

// Around a step's effects, so that what the plan foresaw does not count as a change.
void cw_plan_before_effects(cw_worker *worker);
// False when the action was not run for a goal.
bool cw_plan_step_ended(cw_worker *worker, cw_result result);
