// Internal: a problem seen as amounts that operators need and change, the view that operator
// counting, the tour and the relaxed plan share.
//
// A level is the value of a variable or a sum, or its negation, or whether an enum has one label or
// lacks it. So every condition is "at least so much": room under an int's maximum is an amount of
// its negation.
// Conditions of any other form count as met. Whatever is possible in the problem is possible here.
#pragma once

#include "planner/model/problem.h"

// What one operator, or the goal, has to do with one level.
typedef struct {
    uint32_t level, operator_index;
    double need;     // the least that the level must be beforehand
    double gain;     // the most that the step adds; negative if it takes; may be infinite
    uint32_t source; // the level that it empties into this one, or CW_NONE
    bool exhausts;   // it leaves less than it needs, however much there was
} cw_use;

typedef struct {
    const cw_use *items;
    uint32_t count;
} cw_uses;

typedef struct {
    const cw_sum *sum; // or NULL
    uint32_t variable; // of a sum, its first
    uint32_t label;    // CW_NONE but for an enum
    double sign;
    double initial;
    double floor;     // that it is never below; may be -INFINITY
    bool replenished; // some operator can raise it
    cw_uses uses;     // by the operators, without the goal's
} cw_amount_level;

// How often an operator can run before it has used up a level that nothing raises.
typedef struct {
    double times; // INFINITY without such a level
    uint32_t level;
} cw_capacity;

// Empty when zeroed. It keeps its memory for the next problem.
typedef struct {
    const cw_problem *problem;
    cw_amount_level *items;
    uint32_t count;
    cw_uses *by_operator;    // then the goal's, and those of each of its ways
    uint32_t way_count;      // of the domain's ways, those that no gate bars
    cw_capacity *capacities; // by operator; 0 times for one that is not enabled
    CW_VECTOR(cw_use) uses;
} cw_levels;

void cw_levels_find(cw_levels *levels, const cw_problem *problem, cw_arena *arena, uint64_t *work);

static inline cw_uses cw_goal_uses(const cw_levels *levels) {
    return levels->by_operator[levels->problem->domain->operator_count];
}

// Ways count from 1. Way 0 is what the goal needs whichever is taken.
static inline cw_uses cw_way_uses(const cw_levels *levels, uint32_t way) {
    return levels->by_operator[levels->problem->domain->operator_count + way];
}

static inline const cw_variable *cw_level_variable(const cw_levels *levels, uint32_t level) {
    return &levels->problem->domain->variables[levels->items[level].variable];
}

static inline bool cw_level_is_quantity(const cw_levels *levels, uint32_t level) {
    cw_kind kind = cw_level_variable(levels, level)->kind;
    return kind == CW_INT || kind == CW_NUMBER;
}

double cw_sum_in(const cw_problem *problem, const cw_sum *sum, const uint64_t *state);

static inline double cw_level_in(const cw_levels *levels, uint32_t index, const uint64_t *state) {
    const cw_amount_level *level = &levels->items[index];
    if (level->sum) {
        return level->sign * cw_sum_in(levels->problem, level->sum, state);
    }
    double value = cw_variable_get(cw_level_variable(levels, index), state);
    return level->sign * (level->label == CW_NONE ? value : value == level->label);
}

// Whether the operator of that use can ever raise its level.
static inline bool cw_use_supplies(const cw_levels *levels, const cw_use *use) {
    return use->gain > 0 && levels->capacities[use->operator_index].times > 0;
}
