// Internal: a rough plan, made by supplying each need in turn with its best supplier, in bulk and
// without checking what that undoes. Its size guides the greedy search, and may overestimate.
#pragma once

#include "planner/heuristic/levels.h"

typedef struct {
    const cw_levels *levels;
    double *prices; // by operator: of one step, with what it needs at the start

    double *amounts;  // by level, where `stamps` says that they have been read
    uint32_t *stamps; // by level
    uint32_t stamp;
    bool *active;    // by source: one of its operators is being supplied
    bool *exhausted; // by level: an operator needed more of it than there is to be had
    const uint64_t *state;
    uint32_t depth, tries_left;
    uint64_t looks;
    double cost, steps; // of the latest plan
} cw_relaxed_plan;

// These two add to `work`.
void cw_relaxed_plan_begin(cw_relaxed_plan *plan, const cw_levels *levels, cw_arena *arena,
                           uint64_t *work);
// Sets `cost` and `steps`, and adds to `exhausted`.
void cw_relaxed_plan_make(cw_relaxed_plan *plan, const uint64_t *state, uint64_t *work);
