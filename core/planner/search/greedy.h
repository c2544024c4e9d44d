// Internal: best-first searches that give up the proof to find a plan sooner. The first run follows
// the relaxed plan alone; later ones weigh it against the cost so far, and look only for better
// plans. A run stores just the states that it expands.
#pragma once

#include "planner/heuristic/relaxed_plan.h"
#include "planner/model/best_plan.h"
#include "planner/search/estimate.h"

enum { CW_GREEDY_RUNS = 3 };

// A step out of a stored node.
typedef struct {
    uint32_t parent, operator_index;
} cw_greedy_edge;

// Empty when zeroed. It keeps its memory for the next run.
typedef struct {
    cw_problem *problem;
    const cw_estimator *estimator;
    cw_best_plan *best;
    cw_relaxed_plan relaxed;

    uint32_t run;
    uint64_t work_limit;
    uint32_t expanded;
    cw_nodes nodes;
    cw_queue queue;
    CW_VECTOR(cw_greedy_edge) edges;
    CW_VECTOR(uint64_t) scratch;
    uint32_t node, next_operator; // being expanded
    // The last run, if there is still no plan, takes an action to do as much good at one target as
    // at another. That makes long plans among many targets affordable.
    bool hasty;
    CW_VECTOR(double) sizes; // by case: of the relaxed plan after a step from this node, or -1
} cw_greedy;

// Begins one of the runs, with the first four members set. `work` is the search's so far.
void cw_greedy_begin(cw_greedy *greedy, uint32_t run, uint64_t work);
// Goes on until the run ends, which returns true, or `work` reaches `until`.
bool cw_greedy_run(cw_greedy *greedy, uint64_t *work, uint64_t until);
void cw_greedy_free(cw_greedy *greedy);
