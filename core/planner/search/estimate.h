// Internal: the admissible heuristics, put together. Two of them bound the actions' own costs, so
// the higher counts; the tour bounds travel alone, so it adds to that.
#pragma once

#include "planner/counting/counting.h"
#include "planner/heuristic/pattern_database.h"

// Any of them may be NULL.
typedef struct {
    const cw_heuristic *patterns;
    const cw_counting *counting;
    const cw_tour *tour;
    uint32_t work; // of one estimate
} cw_estimator;

// Infinite for a dead end.
static inline double cw_estimate(const cw_estimator *estimator, const uint64_t *state) {
    double estimate = estimator->patterns ? cw_heuristic_estimate(estimator->patterns, state) : 0;
    if (estimator->counting) {
        estimate = fmax(estimate, cw_counting_estimate(estimator->counting, state));
    }
    return estimator->tour ? estimate + cw_tour_estimate(estimator->tour, state) : estimate;
}
