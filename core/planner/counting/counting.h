// Internal: plans by counting how often each operator must run, rather than by trying their orders.
//
// Branch and bound solves the state equation in whole numbers, and the sequencer puts each solution
// in order. A plan that costs what its counts do is the cheapest of its branch. When counts cannot
// be ordered because a tool was to help make itself, the search starts over with schedules that
// rule that out. A goal with alternatives has a schedule for each. A branch that ends any other way
// stays unresolved, and limits what is proved.
#pragma once

#include "planner/counting/sequencer.h"

typedef struct {
    cw_schedule schedule;
    double bound;
} cw_pending_schedule;

// Empty when zeroed. It keeps its memory for the next problem.
typedef struct {
    cw_equation equation;
    cw_sequencer sequencer;
    cw_best_plan *best;
    bool sequencing, ended;
    double least_travel; // of any plan
    double unresolved;   // the least that a plan in an unresolved branch can cost, without travel

    CW_VECTOR(cw_pending_schedule) pending;
    cw_pending_schedule current;
    uint32_t rows, columns;     // of the current schedule's program
    CW_VECTOR(double) programs; // a stack of them: the open branches
    size_t depth;
    bool unbranched; // the stack holds the schedule's first program

    // From the first program's dual solution: a linear function of the levels that never
    // overestimates the actions' costs (a potential heuristic).
    double potential;
    CW_VECTOR(cw_threshold) weights;
} cw_counting;

// The tour may be built again between runs. These two add to `work`.
void cw_counting_begin(cw_counting *counting, cw_problem *problem, const cw_levels *levels,
                       const cw_tour *tour, cw_best_plan *best, cw_arena *arena, uint64_t *work);
// Goes on until it has `ended` or `work` reaches `until`; unless it must `persist`, also stops when
// it is failing.
void cw_counting_run(cw_counting *counting, bool persist, uint64_t *work, uint64_t until);
// Once it has ended: a plan that costs no more than this is the cheapest. If that is infinite and
// there is no plan, there can be none.
double cw_counting_proof(const cw_counting *counting);
void cw_counting_free(cw_counting *counting);

// Whether it has left a branch unresolved and has no plan, as when the equation misses what
// matters.
static inline bool cw_counting_is_failing(const cw_counting *counting) {
    return counting->unresolved != INFINITY && counting->best->cost == INFINITY;
}

// The next cost up that a plan's actions can add up to.
static inline double cw_round_up_cost(const cw_equation *equation, double cost) {
    double unit = equation->cost_unit;
    return unit > 0 ? ceil(cost / unit - 1e-5) * unit : cost;
}

static inline double cw_counting_estimate(const cw_counting *counting, const uint64_t *state) {
    const cw_levels *levels = counting->equation.levels;
    double estimate = counting->potential;
    for (size_t i = 0; i < counting->weights.count; i++) {
        cw_threshold weight = counting->weights.items[i];
        estimate -= weight.amount * (cw_level_in(levels, weight.level, state) -
                                     levels->items[weight.level].initial);
    }
    return estimate > 0 ? cw_round_up_cost(&counting->equation, estimate) : 0;
}
