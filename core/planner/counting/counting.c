#include "planner/counting/counting.h"

enum {
    LARGEST_PROGRAM = 1 << 17, // in doubles, as is the next
    LARGEST_STACK = 1 << 21,
    DEEPEST_BRANCH = 512,
    COPIED_PER_WORK = 64,
};

static const double whole_tolerance = 1e-6;
// Costs within this factor of a bound count as meeting it: the simplex method rounds more than a
// sum.
static const double proof_margin = 1 + 1e-11;

static size_t program_size(const cw_counting *counting) {
    return cw_lp_size(counting->rows, counting->columns);
}

static cw_lp program_at(const cw_counting *counting, size_t index) {
    return cw_lp_at(counting->programs.items + index * program_size(counting), counting->rows,
                    counting->columns);
}

void cw_counting_begin(cw_counting *counting, cw_problem *problem, const cw_levels *levels,
                       const cw_tour *tour, cw_best_plan *best, cw_arena *arena, uint64_t *work) {
    counting->best = best;
    counting->sequencing = false;
    counting->pending.count = counting->weights.count = counting->depth = 0;
    counting->potential = counting->least_travel = 0;
    counting->ended = !cw_equation_find(&counting->equation, levels, arena, work);
    counting->unresolved = counting->ended ? 0 : INFINITY;
    CW_PUSH(counting->pending, (cw_pending_schedule){0});
    cw_sequencer *sequencer = &counting->sequencer;
    sequencer->problem = problem;
    sequencer->equation = &counting->equation;
    sequencer->tour = tour;
    sequencer->best = best;
    cw_sequencer_prepare(sequencer, arena);
}

void cw_counting_free(cw_counting *counting) {
    cw_sequencer_free(&counting->sequencer);
    CW_FREE_VECTOR(counting->pending);
    CW_FREE_VECTOR(counting->programs);
    CW_FREE_VECTOR(counting->weights);
}

// The most that a plan can cost and be as cheap as counts of that cost allow.
static double met_by(const cw_counting *counting, double cost) {
    return (cw_round_up_cost(&counting->equation, cost) + counting->least_travel) * proof_margin;
}

double cw_counting_proof(const cw_counting *counting) {
    return met_by(counting, counting->unresolved);
}

// Counts that cost this much cannot give a better plan.
static double cutoff(const cw_counting *counting) {
    if (counting->best->cost == INFINITY) {
        return INFINITY;
    }
    double unit = counting->equation.cost_unit;
    double cost = counting->best->cost / proof_margin - counting->least_travel;
    return unit > 0 ? (ceil(cost / unit) - 1 + 1e-5) * unit : cost;
}

static void leave_unresolved(cw_counting *counting, double bound) {
    counting->unresolved = fmin(counting->unresolved, fmax(bound, 0));
}

static void open_schedule(cw_counting *counting, uint64_t *work) {
    counting->current = counting->pending.items[--counting->pending.count];
    const cw_schedule *schedule = &counting->current.schedule;
    counting->rows = cw_program_rows(&counting->equation, schedule);
    counting->columns = cw_program_columns(&counting->equation, schedule);
    *work += 1;
    if (counting->current.bound >= cutoff(counting)) {
        return;
    }
    if (program_size(counting) > LARGEST_PROGRAM) {
        leave_unresolved(counting, counting->current.bound);
        return;
    }
    CW_RESERVE(counting->programs, program_size(counting));
    counting->depth = 1;
    counting->unbranched = true;
    cw_lp lp = program_at(counting, 0);
    cw_program_fill(&counting->equation, schedule, &lp);
    *work += program_size(counting) / (COPIED_PER_WORK / 4);
}

static void read_potential(cw_counting *counting, const cw_lp *lp) {
    counting->potential = *lp->objective;
    for (uint32_t i = 0; i < lp->columns; i++) {
        uint32_t variable = (uint32_t)lp->nonbasic[i];
        if (variable >= lp->columns && lp->reduced_costs[i] != 0) {
            assert(variable - lp->columns < counting->equation.row_count);
            uint32_t level = counting->equation.rows[variable - lp->columns].level;
            CW_PUSH(counting->weights, (cw_threshold){level, lp->reduced_costs[i]});
        }
    }
}

// Splits a program in two. In one, `variable` is at least `least`. In the other it is less, if
// `level` is CW_NONE; else no class runs that needs `need` of that level, or with `takers` that
// takes from it.
typedef struct {
    uint32_t variable;
    double least;
    uint32_t level;
    double need;
    bool takers;
} branch;

static bool is_ruled_out(const cw_counting *counting, uint32_t column, const branch *split) {
    cw_uses uses = counting->equation.classes[column % counting->equation.class_count].uses;
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        if (use->level == split->level) {
            return split->takers ? use->gain < 0 : use->need >= split->need;
        }
    }
    return false;
}

// The variable of the row that sums what is produced of a level with tools.
static uint32_t production_of(const cw_counting *counting, uint32_t row) {
    const cw_equation *equation = &counting->equation;
    uint32_t variable =
        counting->columns + equation->row_count * (counting->current.schedule.milestone_count + 1);
    for (uint32_t i = 0; i < row; i++) {
        variable += equation->rows[i].has_tools;
    }
    return variable;
}

// Whether the program lacks what running an operator with that use implies: that as much has been
// produced as it needs, and that the last to take from a level leaves its residue.
static bool find_implication(const cw_counting *counting, const cw_lp *lp, const cw_use *use,
                             branch *split) {
    const cw_equation *equation = &counting->equation;
    uint32_t index = equation->row_of[use->level];
    const cw_equation_row *row = &equation->rows[index];
    double initial = equation->levels->items[use->level].initial;
    if (row->has_tools && use->need > initial) {
        *split = (branch){production_of(counting, index), use->need - initial, use->level,
                          use->need, false};
        if (lp->values[split->variable] < split->least - whole_tolerance) {
            return true;
        }
    }
    uint32_t last_phase = equation->row_count * counting->current.schedule.milestone_count;
    *split =
        (branch){lp->columns + last_phase + index, row->residue - initial, use->level, 0, true};
    return use->gain < 0 && lp->values[split->variable] < split->least - whole_tolerance;
}

// Classes nearest the goal are settled first: rounding them up changes what the others must make.
static bool find_branch(const cw_counting *counting, const cw_lp *lp, branch *split) {
    const cw_equation *equation = &counting->equation;
    for (uint32_t index = 0; index < equation->class_count; index++) {
        cw_uses uses = equation->classes[index].uses;
        for (uint32_t column = index; column < lp->columns; column += equation->class_count) {
            double count = lp->values[column];
            for (uint32_t i = 0; count > whole_tolerance && i < uses.count; i++) {
                if (find_implication(counting, lp, &uses.items[i], split)) {
                    return true;
                }
            }
            if (fabs(count - round(count)) > whole_tolerance) {
                *split = (branch){.variable = column, .least = ceil(count), .level = CW_NONE};
                return true;
            }
        }
    }
    return false;
}

static void split_program(cw_counting *counting, const branch *split, uint64_t *work) {
    size_t size = program_size(counting);
    CW_RESERVE(counting->programs, (counting->depth + 1) * size);
    cw_lp later = program_at(counting, counting->depth - 1);
    cw_lp first = program_at(counting, counting->depth++);
    memcpy(first.objective, later.objective, size * sizeof(double));
    cw_lp_restrict(&first, split->variable, split->least, INFINITY);
    if (split->level == CW_NONE) {
        cw_lp_restrict(&later, split->variable, 0, split->least - 1);
    }
    for (uint32_t column = 0; split->level != CW_NONE && column < later.columns; column++) {
        if (is_ruled_out(counting, column, split)) {
            cw_lp_restrict(&later, column, 0, 0);
        }
    }
    *work += 4 + size / COPIED_PER_WORK;
}

// Every plan ends by meeting the goal in one of its ways.
static void split_goal(cw_counting *counting) {
    for (uint32_t way = counting->equation.levels->way_count; way; way--) {
        CW_PUSH(counting->pending, (cw_pending_schedule){{.way = way}, counting->current.bound});
    }
    counting->depth = 0;
}

static void solve_branch(cw_counting *counting, uint64_t *work) {
    cw_lp lp = program_at(counting, counting->depth - 1);
    cw_lp_status status = cw_lp_solve(&lp, cutoff(counting), work);
    *work += 2 + lp.columns / 8;
    if (status == CW_LP_SOLVED && counting->unbranched) {
        counting->current.bound = *lp.objective;
        const cw_schedule *schedule = &counting->current.schedule;
        if (!schedule->milestone_count && !schedule->barred_count && !schedule->way) {
            read_potential(counting, &lp);
            if (counting->equation.levels->way_count) {
                split_goal(counting);
                return;
            }
        }
    }
    counting->unbranched = false;
    branch split = {0};
    bool whole = status == CW_LP_SOLVED && !find_branch(counting, &lp, &split);
    bool has_room = counting->depth < DEEPEST_BRANCH &&
                    (counting->depth + 1) * program_size(counting) <= LARGEST_STACK;
    if (status == CW_LP_SOLVED && !whole && has_room) {
        split_program(counting, &split, work);
        return;
    }
    counting->sequencing = whole && cw_sequencer_begin(&counting->sequencer, lp.values, lp.columns,
                                                       met_by(counting, *lp.objective));
    if (!counting->sequencing) {
        if (status != CW_LP_CUT_OFF) {
            leave_unresolved(counting, *lp.objective);
        }
        counting->depth--;
    }
}

// Every plan either does without the threshold, or first reaches it at some place among the others.
static void refine_schedule(cw_counting *counting, cw_threshold cause) {
    cw_pending_schedule without = counting->current;
    uint32_t count = without.schedule.milestone_count;
    without.schedule.barred[without.schedule.barred_count++] = cause;
    CW_PUSH(counting->pending, without);
    for (uint32_t place = count + 1; place-- > 0;) {
        cw_pending_schedule with = counting->current;
        cw_threshold *milestones = with.schedule.milestones;
        memmove(milestones + place + 1, milestones + place, (count - place) * sizeof cause);
        milestones[place] = cause;
        with.schedule.milestone_count++;
        CW_PUSH(counting->pending, with);
    }
    counting->depth = 0;
}

static void end_sequencing(cw_counting *counting) {
    const cw_schedule *schedule = &counting->current.schedule;
    double bound = *program_at(counting, --counting->depth).objective;
    counting->sequencing = false;
    if (counting->best->cost <= met_by(counting, bound)) {
        return;
    }
    cw_threshold cause;
    if (!counting->sequencer.found && schedule->milestone_count < CW_MOST_MILESTONES &&
        schedule->barred_count < CW_MOST_MILESTONES &&
        cw_sequencer_find_cause(&counting->sequencer, schedule, &cause)) {
        refine_schedule(counting, cause);
    } else {
        leave_unresolved(counting, bound);
    }
}

void cw_counting_run(cw_counting *counting, bool persist, uint64_t *work, uint64_t until) {
    const cw_sequencer *sequencer = &counting->sequencer;
    counting->least_travel =
        cw_tour_estimate(sequencer->tour, cw_initial_state(sequencer->problem));
    while (!counting->ended && *work < until && (persist || !cw_counting_is_failing(counting))) {
        if (counting->sequencing) {
            if (!cw_sequencer_advance(&counting->sequencer, work)) {
                end_sequencing(counting);
            }
        } else if (counting->depth) {
            solve_branch(counting, work);
        } else if (counting->pending.count) {
            open_schedule(counting, work);
        } else {
            counting->ended = true;
        }
    }
}
