// Internal: taking one step from a state.
#pragma once

#include "planner/model/travel.h"

// Sums of the same costs in another order differ in their last bits. Costs within this factor count
// as equal, or a search would try every order of some independent steps for the sake of rounding.
#define CW_NEARLY (1 - 1e-13)

CW_INLINE double cw_saturated_cost(double cost) {
    return cost < DBL_MAX ? cost : DBL_MAX;
}

// With its travel. May be infinite.
CW_INLINE double cw_step_cost(cw_problem *problem, const cw_operator *op, const uint64_t *from) {
    double cost = cw_operand_value(op->cost, problem->input);
    if (op->cost_formula) {
        cost = cw_formula_value(problem, op->cost_formula, from).number;
        cost = cost > 0 ? cost : 0;
    }
    return cw_step_travels(problem, op) ? cost + cw_travel_cost(problem, from, op) : cost;
}

// Whether the checks that no mask or gate covers hold, or are waived.
CW_INLINE bool cw_slow_checks_hold(cw_problem *problem, uint32_t index, const cw_operator *op,
                                   const uint64_t *state) {
    for (uint32_t i = 0; i < op->slow_checks; i++) {
        if (!cw_check_holds(problem, &op->checks[i], state)) {
            return i >= op->guard_count && cw_problem_waives(problem, index);
        }
    }
    return true;
}

CW_INLINE void cw_apply_masks(const cw_operator *op, const uint64_t *from, uint64_t *to,
                              uint32_t words) {
    to[0] = (from[0] & ~op->first_set.mask) | op->first_set.bits;
    for (uint32_t i = 1; i < words; i++) {
        to[i] = from[i];
    }
    for (uint32_t i = 0; words > 1 && i < op->set_count; i++) {
        to[op->sets[i].word] = (to[op->sets[i].word] & ~op->sets[i].mask) | op->sets[i].bits;
    }
}

// False when an int leaves its range, when there is no way to the target, or when no fact changes:
// a detour never shortens a route.
CW_INLINE bool cw_apply_operator(cw_problem *problem, const cw_operator *op, const uint64_t *from,
                                 uint64_t *to, uint32_t words) {
    cw_apply_masks(op, from, to, words);
    for (uint32_t i = 0; i < op->slow_effects; i++) {
        if (!cw_effect_apply(problem, &op->effects[i], to)) {
            return false;
        }
    }
    return !cw_states_equal(from, to, words) &&
           (!cw_step_travels(problem, op) || cw_travel(problem, op, from, to));
}

// These two are for searches that try operators one at a time. They refuse whatever would make the
// problem `lost`, and leave that flag as it was.
bool cw_is_goal(cw_problem *problem, const uint64_t *state);
// The step's cost, or a negative number when it cannot be taken.
double cw_try_step(cw_problem *problem, uint32_t index, const uint64_t *from, uint64_t *to);
