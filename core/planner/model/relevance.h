// Internal: works back from a goal to the actions that can help it and the facts that they change.
// Facts are named by key: the brain's facts, whoever has them, and then its world facts.
#pragma once

#include "planner/model/terms.h"
#include "planner/model/terrain.h"

// Changes to a fact: for a bool or a small enum a bit for each value, for any other these two.
typedef uint64_t cw_changes;

enum { CW_RISE = 1, CW_FALL = 2 };
#define CW_ANY_CHANGE UINT64_MAX

typedef struct {
    cw_changes wanted;   // those that could help
    cw_changes supplied; // those that the effects that matter can make
    bool read;           // by more than the range check of a constant increment
    bool assigned;       // by an effect that matters, so it varies in a search
    bool overwritten;    // by one that is not a constant increment
    double rise, fall;   // the most that one step's constant increments can move it
} cw_usage;

typedef struct {
    const cw_brain *brain;
    cw_usage *usage; // by key
    uint32_t key_count;
    cw_indexes actions;        // ascending
    const cw_terrain *terrain; // NULL unless there is a level, and it matters
    bool doors_vary;           // the fact of one is assigned
} cw_relevance;

// `terrain` may be NULL.
cw_relevance cw_relevance_find(cw_arena *arena, const cw_brain *brain, const cw_terrain *terrain,
                               const cw_expr *wants, const cw_indexes *actions);

static inline uint32_t cw_key_of(const cw_brain *brain, const cw_expr *place) {
    return place->index + (place->op == CW_OP_WORLD ? brain->all_fact_count : 0);
}

static inline const cw_fact *cw_fact_of(const cw_brain *brain, const cw_expr *place) {
    return &(place->op == CW_OP_WORLD ? brain->world_facts : brain->facts)[place->index];
}

// Whether a relevant action's effect must be simulated: something reads it, or it can fail.
bool cw_effect_matters(const cw_relevance *relevance, const cw_statement *effect);
// Whether the expression's value can differ between the states of one search.
bool cw_varies(const cw_relevance *relevance, const cw_expr *expr);
// The changes to its place that could make a comparison with a constant true.
cw_changes cw_changes_wanted(const cw_comparison *comparison);
