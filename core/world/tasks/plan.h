// The focused agent's plan: keeping it, checking it and moving along it.
#pragma once

#include "world/store/worker.h"

// From the world's pool. Its arrays follow it, in the order of the accessors below.
struct cw_plan {
    double cost;
    uint32_t count, step, expanded;
};

static inline cw_handle *cw_plan_targets(cw_plan *plan) {
    return (cw_handle *)(plan + 1);
}

static inline double *cw_plan_costs(cw_plan *plan) {
    return (double *)(cw_plan_targets(plan) + plan->count);
}

static inline uint32_t *cw_plan_actions(cw_plan *plan) {
    return (uint32_t *)(cw_plan_costs(plan) + plan->count);
}

static inline cw_pursuit *cw_pursuit_of(const cw_mind *mind) {
    return &mind->block->pursuits[mind->lane];
}

static inline const cw_domain *cw_pursued_domain(const cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    return *cw_table_domain(mind->table, pursuit->planner, pursuit->goal);
}

cw_plan *cw_plan_create(cw_world *world, uint32_t count);
void cw_plan_drop(cw_world *world, cw_pursuit *pursuit);

// Whether the rest of the plan is still valid and reaches the goal.
bool cw_plan_holds(cw_mind *mind);
// Whether a condition or a cost has changed in a way that the plan did not foresee.
bool cw_plan_is_outdated(cw_mind *mind);
// Whether the search's plan, which has a step, begins with the running action and its target.
bool cw_plan_continues_action(const cw_mind *mind, const cw_arrival *arrival);
// Makes the search's result the plan of the active goal. The running action goes on if the plan
// begins with it.
void cw_plan_adopt(cw_mind *mind, const cw_arrival *arrival);

// Around a step's effects, so that what the plan foresaw does not count as a change.
void cw_plan_before_effects(cw_mind *mind);
// False when the action was not run for a goal.
bool cw_plan_step_ended(cw_mind *mind, cw_result result);
