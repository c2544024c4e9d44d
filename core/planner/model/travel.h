// Internal: what it costs to go from one stop to another. Stop 0 is where the agent stands, and the
// others are the operators' targets.
#pragma once

#include "planner/model/problem.h"

CW_INLINE cw_stop cw_stop_at(const cw_problem *problem, uint64_t index) {
    cw_stop stop;
    memcpy(&stop, problem->input + problem->domain->input.travel + 1 + 2 * index, sizeof stop);
    return stop;
}

// No route costs less, in any state or either direction. Heuristics and the choice of candidates
// rely on that.
CW_INLINE double cw_least_travel_cost(const cw_problem *problem, uint64_t from, uint64_t to) {
    return problem->distance_cost *
           cw_distance(cw_stop_at(problem, from).position, cw_stop_at(problem, to).position);
}

// From where the agent is in that state. Every search and every step's cost takes travel from here.
CW_INLINE double cw_travel_cost(const cw_problem *problem, const uint64_t *state, uint32_t to) {
    return cw_least_travel_cost(problem, cw_field_get(problem->domain->last_stop, state), to);
}

CW_INLINE bool cw_step_travels(const cw_problem *problem, const cw_operator *op) {
    return op->stop && problem->distance_cost != 0;
}
