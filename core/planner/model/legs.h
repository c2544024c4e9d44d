// Internal: the walks between a problem's stops on a level. Each is found when a search first needs
// it, with the doors as they are in that state, and then remembered.
#pragma once

#include "planner/model/problem.h"

typedef struct {
    double cost; // in metres; infinite if it does not arrive
    // It does not end on the target, but across water from it, say, or on one side of a closed
    // door.
    bool stops_short;
} cw_leg;

// A search's memory for legs. Empty when zeroed.
typedef struct cw_legs {
    cw_nav_scratch *scratch;
    struct cw_known_leg *known;
    uint64_t search; // counts searches, so that what earlier ones found need not be cleared
    uint64_t *work;
} cw_legs;

// For a problem whose domain has a terrain. What paths take is added to `*work`.
void cw_legs_begin(cw_legs *legs, cw_problem *problem, uint64_t *work);
void cw_legs_free(cw_legs *legs);
// From where the agent is in that state to the operator's target.
cw_leg cw_leg_to(const cw_problem *problem, const uint64_t *state, const cw_operator *op);

// The doors that are closed in that state.
void cw_doors_in(const cw_problem *problem, const uint64_t *state, cw_door_set *closed);
// For a formula, whose locals hold the doors' variables.
cw_value cw_answer_in_formula(const cw_problem *problem, const cw_level_question *question);

static inline cw_nav_query cw_problem_paths(const cw_problem *problem, const cw_door_set *closed) {
    return (cw_nav_query){problem->domain->relevance.terrain->index, problem->legs->scratch,
                          closed};
}
