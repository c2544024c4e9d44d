// Internal: what a search holds.
#pragma once

#include "planner/search/astar.h"
#include "planner/search/greedy.h"

typedef enum {
    CW_PHASE_SEARCHING,
    CW_PHASE_TOUR,
    CW_PHASE_COUNTING,
    CW_PHASE_PATTERNS,
    CW_PHASE_GREEDY,
    CW_PHASE_ENDED,
} cw_search_phase;

struct cw_search {
    cw_astar astar; // with the problem, and the work of all the phases
    cw_search_phase phase;
    uint32_t limit;       // of the tables in use or being built; 0 before the first round
    uint64_t round_began; // this and the next two are amounts of work
    uint64_t next_round;
    uint64_t counting_until;
    double ceiling;   // the cost of a plan that the caller knows of
    bool last_resort; // A* has run out of nodes, and no table can be larger
    bool has_levels, has_counting;
    uint32_t greedy_runs; // begun so far
    bool plan_is_astars;  // its nodes lead to the best plan
    cw_best_plan best;
    cw_outcome outcome;
    CW_VECTOR(cw_value) locals;
    cw_arena arena;

    cw_estimator estimator;
    cw_levels levels;
    cw_heuristic patterns;
    cw_counting counting;
    cw_greedy greedy;
    cw_tour tour;
    cw_legs legs;
};
