// How an agent's plan is stored.
#pragma once

#include "world/store/worker.h"

// From the world's pool.
struct cw_plan {
    double cost;
    uint32_t count, step, expanded;
    bool optimal;
    bool unannounced;    // from its adoption until its claims are granted, within one tick
    uint8_t kept_values; // for each step; they follow the steps
    cw_plan_step steps[];
};

// What the names stand for in a step whose action `has_items`.
static inline cw_value *cw_step_items(cw_plan *plan, uint32_t step) {
    return (cw_value *)(plan->steps + plan->count) + (size_t)step * plan->kept_values;
}

// The same for any step.
void cw_step_values(const cw_brain *brain, cw_plan *plan, uint32_t step, cw_value *values);

// The agent that the step aims at, or 0.
static inline cw_handle cw_step_agent(const cw_brain *brain, const cw_plan_step *step) {
    bool aims_at_agent = step->bound && brain->actions[step->action].target_type.kind == CW_AGENT;
    return aims_at_agent ? cw_value_agent(step->target) : 0;
}

static inline cw_goal_state *cw_goal_state_of(const cw_worker *worker) {
    return &worker->block->goal_states[worker->lane];
}

cw_plan *cw_plan_create(cw_world *world, const cw_brain *brain, uint32_t count);
cw_plan *cw_plan_copy(const cw_plan *plan, cw_arena *arena);
void cw_plan_free(cw_world *world, cw_plan *plan);
// Frees the plan, if there is one.
void cw_plan_drop(cw_world *world, cw_goal_state *goal_state);
