// Internal: an admissible estimate of the cost still to pay, from pattern databases.
//
// A pattern is a few variables; its database holds the exact cost to the goal when all others are
// ignored. Each takes from every operator only as much of its cost as its own figures need, and
// leaves the rest to the next (saturated cost partitioning), so their sum never overestimates.
// Costs and targets differ from agent to agent, so databases are built for one search, in slices.
#pragma once

#include "planner/heuristic/projection.h"
#include "planner/model/frontier.h"

enum { CW_MOST_PATTERN_VARIABLES = 24 };

typedef struct {
    const cw_projection *projection;
    uint32_t stride;
} cw_pattern_axis;

typedef struct {
    cw_pattern_axis axes[CW_MOST_PATTERN_VARIABLES];
    uint32_t axis_count, size;
    double *costs; // by abstract state; infinite for a dead end, 0 for one never seen
} cw_pattern;

// Abstract steps, listed by the state that they lead to.
typedef struct {
    uint32_t from, operator_index;
    uint32_t next; // an edge plus one, or 0
} cw_edge;

typedef enum {
    CW_BUILD_PROJECTING,
    CW_BUILD_CHOOSING,
    CW_BUILD_EXPLORING,
    CW_BUILD_MEASURING,
    CW_BUILD_CHARGING,
    CW_BUILD_DONE,
} cw_build_phase;

// Empty when zeroed. It keeps its memory for the next build.
typedef struct {
    CW_VECTOR(cw_pattern) patterns;
    uint32_t work;   // of one estimate
    bool unsolvable; // the goal is proved out of reach
    bool cut_short;  // a higher limit could do better

    cw_build_phase phase;
    uint32_t limit;
    cw_projections projections;
    double *spare, *charged; // by operator: cost not yet taken, and taken by this pattern
    bool *covered;           // by variable: some pattern has it
    uint32_t next_seed;      // among the goal's touches

    cw_pattern draft;
    uint32_t *axis_of; // by variable: an axis of the draft plus one, or 0
    double *affinity;  // by variable, to the draft
    uint64_t *movers;  // the operators that can change the draft's variables
    uint64_t *joint;   // the operators, and the goal, with a joint check on those variables
    uint32_t cursor;   // in `states`
    CW_VECTOR(uint32_t) states;
    CW_VECTOR(uint32_t) last_edge; // by abstract state: an edge plus one, 0, or CW_NONE if unseen
    CW_VECTOR(cw_edge) edges;
    cw_queue queue;
    cw_arena arena;
} cw_heuristic;

// No pattern will have more than `limit` states, a power of two. These two add to `work`.
void cw_heuristic_begin(cw_heuristic *heuristic, cw_problem *problem, uint32_t limit,
                        uint64_t *work);
// Goes on until it is complete, which returns true, or `work` reaches `until`.
bool cw_heuristic_build(cw_heuristic *heuristic, uint64_t *work, uint64_t until);
void cw_heuristic_free(cw_heuristic *heuristic);

// Grows the draft from the next goal variable that is due a pattern. False when there is none.
bool cw_pattern_choose(cw_heuristic *heuristic, uint64_t *work);

// Whether the check is joint and the draft has all its variables.
bool cw_pattern_covers(const cw_heuristic *heuristic, const cw_check *check);

static inline double cw_heuristic_estimate(const cw_heuristic *heuristic, const uint64_t *state) {
    double estimate = 0;
    for (size_t i = 0; i < heuristic->patterns.count; i++) {
        const cw_pattern *pattern = &heuristic->patterns.items[i];
        uint32_t index = 0;
        for (uint32_t axis = 0; axis < pattern->axis_count; axis++) {
            index += cw_projected_value(pattern->axes[axis].projection, state) *
                     pattern->axes[axis].stride;
        }
        estimate += pattern->costs[index];
    }
    return estimate;
}
