// How an agent's plan is stored.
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

static inline cw_goal_state *cw_goal_state_of(const cw_worker *worker) {
    return &worker->block->goal_states[worker->lane];
}

cw_plan *cw_plan_create(cw_world *world, uint32_t count);
void cw_plan_free(cw_world *world, cw_plan *plan);
// Frees the plan, if there is one.
void cw_plan_drop(cw_world *world, cw_goal_state *goal_state);
