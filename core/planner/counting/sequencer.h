// Internal: looks, depth first and for a limited time, for an order in which steps with given
// counts make a plan. Steps that need no travel go first, those nearest the goal before the others;
// where there is a choice of routes it goes on to look for shorter ones.
#pragma once

#include "planner/counting/equation.h"
#include "planner/heuristic/tour.h"
#include "planner/model/best_plan.h"

// A step, and its place in the order in which steps are tried.
typedef struct {
    double route; // 0 without travel; else that travel and the estimate of the rest
    uint32_t column, operator_index;
    double cost;
} cw_move;

typedef struct {
    cw_move move; // the one being tried from here
    bool tried;
    bool has_free_move;
    double cost; // of getting here
} cw_sequence_frame;

typedef struct {
    uint64_t key;
    double cost;
} cw_sequence_visit;

// Empty when zeroed. It keeps its memory for the next problem.
typedef struct {
    cw_problem *problem;
    const cw_equation *equation;
    const cw_tour *tour;
    cw_best_plan *best;

    CW_VECTOR(uint32_t) left;       // by column: the steps still to take
    CW_VECTOR(uint32_t) stuck_left; // the same when it first could not go on
    CW_VECTOR(uint64_t) stuck_state;
    CW_VECTOR(double) supply; // by row: what the steps left can add
    CW_VECTOR(cw_sequence_frame) frames;
    CW_VECTOR(uint64_t) states; // by frame, and two to work in
    cw_sequence_visit *visits;  // a cache by hash of the state and the counts
    uint64_t counts_hash;
    double cost_left; // of the steps left, without travel
    double enough;    // a plan that costs no more ends the run
    uint64_t tries_left;
    uint32_t attempts, expanded;
    bool found, stuck;
} cw_sequencer;

// Comes once for each problem, with the first four members set.
void cw_sequencer_prepare(cw_sequencer *sequencer, cw_arena *arena);
// `counts` are whole, by column of the program. False when they are too many for a plan.
bool cw_sequencer_begin(cw_sequencer *sequencer, const double *counts, uint32_t columns,
                        double enough);
// Takes a step forward or back, and improves `best` when it can. False once the run has ended.
bool cw_sequencer_advance(cw_sequencer *sequencer, uint64_t *work);
// After a run that found nothing: a threshold, not yet in the schedule, that the counts relied on
// before they had reached it. False when there is none.
bool cw_sequencer_find_cause(const cw_sequencer *sequencer, const cw_schedule *schedule,
                             cw_threshold *cause);
void cw_sequencer_free(cw_sequencer *sequencer);
