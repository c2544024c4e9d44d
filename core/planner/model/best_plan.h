// Internal: the cheapest plan that any part of a search has found so far.
#pragma once

#include "planner/api/search.h"
#include "planner/model/step.h"

// Empty when zeroed. It keeps its memory for the next search.
typedef struct {
    CW_VECTOR(cw_step) steps;
    double cost; // INFINITY while there is none
} cw_best_plan;

// Returns the place for the steps of a plan that replaces it.
static inline cw_step *cw_best_plan_replace(cw_best_plan *best, uint32_t count) {
    CW_RESERVE(best->steps, count);
    best->steps.count = count;
    return best->steps.items;
}

// Comes once the steps have been filled in.
static inline void cw_best_plan_add_up(cw_best_plan *best) {
    double cost = 0;
    for (size_t i = 0; i < best->steps.count; i++) {
        cost += best->steps.items[i].cost;
    }
    best->cost = cw_saturated_cost(cost);
}

static inline cw_step cw_step_of(const cw_domain *domain, uint32_t operator_index, double cost) {
    const cw_operator *op = &domain->operators[operator_index];
    return (cw_step){op->action, op->stop ? operator_index : CW_NONE, cost};
}
