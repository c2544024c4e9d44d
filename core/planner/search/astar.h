// Internal: one run of A* over a problem's packed states, with or without a heuristic. Goals are
// recognised as they are generated: the cheapest so far bounds the run, which ends when nothing in
// the queue could beat it.
#pragma once

#include "planner/heuristic/pattern_database.h"

// Empty when zeroed. It keeps its memory for the next run.
typedef struct {
    cw_problem problem;
    const cw_heuristic *heuristic; // may be NULL
    uint32_t max_nodes;
    double least_cost; // of any step
    double distance_cost;

    uint64_t work;
    uint32_t expanded;

    cw_nodes nodes;
    cw_open_list open;
    uint32_t best; // the cheapest goal so far, or CW_NONE
    double bound;  // what a plan must cost less than to beat it
    bool full;     // a state had to be stored and could not be
    CW_VECTOR(uint64_t) scratch;
} cw_astar;

// Forgets every node, and stores the initial state unless it is known to lead nowhere.
void cw_astar_restart(cw_astar *astar);
// Expands nodes until `work` is reached. Returns false instead once the run has ended.
bool cw_astar_run(cw_astar *astar, uint64_t work);
void cw_astar_free(cw_astar *astar);

CW_INLINE double cw_saturated_cost(double cost) {
    return cost < DBL_MAX ? cost : DBL_MAX;
}

CW_INLINE cw_stop cw_stop_at(const cw_problem *problem, uint64_t index) {
    cw_stop stop;
    memcpy(&stop, problem->input + problem->domain->input.travel + 1 + 2 * index, sizeof stop);
    return stop;
}

CW_INLINE bool cw_step_travels(const cw_astar *astar, const cw_operator *op) {
    return op->stop && astar->distance_cost != 0;
}

// May be infinite.
CW_INLINE double cw_step_cost(const cw_astar *astar, const cw_operator *op, const uint64_t *from) {
    const cw_problem *problem = &astar->problem;
    double cost = cw_operand_value(op->cost, problem->input);
    if (cw_step_travels(astar, op)) {
        cw_stop here = cw_stop_at(problem, cw_field_get(problem->domain->last_stop, from));
        cw_stop there = cw_stop_at(problem, op->stop);
        cost += astar->distance_cost * cw_distance(here.position, there.position);
    }
    return cost;
}
