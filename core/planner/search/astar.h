// Internal: one run of A* over a problem's packed states, with or without a heuristic. Goals are
// recognised as they are generated: the cheapest so far bounds the run, which ends when nothing in
// the queue could beat it.
#pragma once

#include "planner/model/best_plan.h"
#include "planner/search/estimate.h"

// Empty when zeroed. It keeps its memory for the next run.
typedef struct {
    cw_problem problem;
    const cw_estimator *heuristic; // may be NULL
    double least_cost;             // of any step
    double enough;                 // a plan that costs no more is known to be the cheapest

    uint32_t operator_count; // it tries only the first so many

    uint64_t work;
    uint32_t expanded;

    cw_nodes nodes;
    cw_open_list open;
    uint32_t best; // the cheapest goal so far, or CW_NONE
    double bound;  // what a plan must cost less than to beat it
    bool full;     // a state had to be stored and could not be
    CW_VECTOR(uint64_t) scratch;
} cw_astar;

// Forgets every node, and stores the initial state unless it is known to lead to no plan that costs
// less than `bound`.
void cw_astar_restart(cw_astar *astar, double bound);
// Expands nodes until `work` is reached. Returns false instead once the run has ended.
bool cw_astar_run(cw_astar *astar, uint64_t work);
void cw_astar_free(cw_astar *astar);
