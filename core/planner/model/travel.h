// Internal: what it costs to go from one stop to another. Stop 0 is where the agent stands, and the
// others are the operators' targets.
#pragma once

#include "planner/model/legs.h"

CW_INLINE cw_stop cw_stop_at(const cw_problem *problem, uint64_t index) {
    cw_stop stop;
    memcpy(&stop, problem->input + problem->domain->input.travel + 1 + 2 * index, sizeof stop);
    return stop;
}

// In metres. A level measures from above, and its links may be short cuts.
CW_INLINE double cw_least_leg(const cw_problem *problem, uint64_t from, uint64_t to) {
    cw_vec3 start = cw_stop_at(problem, from).position;
    cw_vec3 end = cw_stop_at(problem, to).position;
    if (!problem->legs) {
        return cw_distance(start, end);
    }
    end.y = start.y;
    return problem->domain->relevance.terrain->least_share * cw_distance(start, end);
}

// No route costs less, in any state or either direction. Heuristics and the choice of candidates
// rely on that.
CW_INLINE double cw_least_travel_cost(const cw_problem *problem, uint64_t from, uint64_t to) {
    return problem->distance_cost * cw_least_leg(problem, from, to);
}

// From where the agent is in that state; infinite if there is no way. Every search and every step's
// cost takes travel from here.
CW_INLINE double cw_travel_cost(const cw_problem *problem, const uint64_t *state,
                                const cw_operator *op) {
    if (!problem->legs) {
        return cw_least_travel_cost(problem, cw_field_get(problem->domain->last_stop, state),
                                    op->stop);
    }
    double cost = cw_leg_to(problem, state, op).cost;
    return cost == INFINITY ? cost : problem->distance_cost * cost;
}

// Puts the agent at the operator's target in `to`. False if there is no way there in `from`.
CW_INLINE bool cw_travel(const cw_problem *problem, const cw_operator *op, const uint64_t *from,
                         uint64_t *to) {
    cw_field_put(problem->domain->last_stop, to, cw_stop_at(problem, op->stop).first);
    if (!problem->legs) {
        return true;
    }
    cw_leg leg = cw_leg_to(problem, from, op);
    cw_field_put(problem->domain->stopped_short, to, leg.stops_short);
    return leg.cost != INFINITY;
}

CW_INLINE bool cw_step_travels(const cw_problem *problem, const cw_operator *op) {
    return op->stop && problem->travels;
}
