// Internal: the state equation of a problem. Whatever its order, a plan's steps must together
// leave every level at or above its floor and the goal's need. That gives an integer program over
// how often each operator runs, whose optimum no plan can beat.
#pragma once

#include "planner/counting/simplex.h"
#include "planner/heuristic/levels.h"

enum { CW_MOST_MILESTONES = 6 };

// Operators that the equation cannot tell apart, such as one action at several targets.
typedef struct {
    cw_uses uses; // of the levels that have rows
    cw_indexes operators;
    double cost;
    double most; // times that they can run in all
} cw_operator_class;

typedef struct {
    uint32_t level;
    double goal;    // the least that it may end at
    bool has_tools; // an operator needs more than there is at the start, and more than it takes
    double residue; // the least that an operator which takes from it leaves
} cw_equation_row;

typedef struct {
    const cw_levels *levels;
    cw_operator_class *classes; // those nearest the goal first
    cw_equation_row *rows;
    uint32_t *row_of; // by level, or CW_NONE
    uint32_t class_count, row_count;
    double cost_unit; // that every cost is a whole multiple of; 0 if there is none
} cw_equation;

// An amount of a level.
typedef struct {
    uint32_t level;
    double amount;
} cw_threshold;

// The equation alone lets a tool help to make itself. A schedule rules that out for some
// thresholds: each milestone ends a phase that has its own equation, in which no operator that
// needs it may run. An operator that needs a barred threshold never runs.
typedef struct {
    cw_threshold milestones[CW_MOST_MILESTONES]; // in the order in which they are first reached
    cw_threshold barred[CW_MOST_MILESTONES];
    uint32_t milestone_count, barred_count;
    uint32_t way; // of meeting the goal, as cw_way_uses counts them
} cw_schedule;

// False when the program would be too large to be worth solving.
bool cw_equation_find(cw_equation *equation, const cw_levels *levels, cw_arena *arena,
                      uint64_t *work);
// How much of the level the class needs; -INFINITY for none.
double cw_class_need(const cw_operator_class *group, uint32_t level);

// The program has a column for each phase and class, in that order. Its rows are each phase's, and
// then one for each level with tools, which sums all that is produced of it.
uint32_t cw_program_rows(const cw_equation *equation, const cw_schedule *schedule);
uint32_t cw_program_columns(const cw_equation *equation, const cw_schedule *schedule);
void cw_program_fill(const cw_equation *equation, const cw_schedule *schedule, const cw_lp *lp);
