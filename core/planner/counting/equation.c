#include "planner/counting/equation.h"

enum { MOST_CLASSES = 512, MOST_ROWS = 512, LOOKS_PER_WORK = 8 };

// Outside these, rounding in the simplex method could pass for a proof.
static const double largest_amount = 1e9;
static const double largest_gain = 1e6;
static const double smallest_gain = 1e-4;
static const double highest_cost = 1e9;

static bool is_well_scaled(const cw_amount_level *level) {
    bool scaled = fabs(level->initial) <= largest_amount;
    for (uint32_t i = 0; scaled && i < level->uses.count; i++) {
        double gain = fabs(level->uses.items[i].gain);
        scaled = gain == 0 || (gain >= smallest_gain && gain <= largest_gain);
    }
    return scaled;
}

static cw_equation_row describe_row(const cw_levels *levels, uint32_t index, double goal) {
    const cw_amount_level *level = &levels->items[index];
    cw_equation_row row = {.level = index, .goal = goal, .residue = INFINITY};
    for (const cw_use *use = level->uses.items;
         use < CW_END_OF(level->uses.items, level->uses.count); use++) {
        double left = use->need + fmin(use->gain, 0);
        row.has_tools |= use->need > level->initial && left > level->floor;
        row.residue = use->gain < 0 ? fmin(row.residue, left) : row.residue;
    }
    return row;
}

// Rows for the stocks of many targets would keep the operators on them in classes of their own.
// Their capacities say nearly as much.
static bool is_one_of_many(const cw_levels *levels, uint32_t index) {
    return cw_level_variable(levels, index)->role && levels->problem->domain->width > 1;
}

static void find_rows(cw_equation *equation, cw_arena *arena) {
    const cw_levels *levels = equation->levels;
    double *goals = CW_NEW(arena, double, levels->count);
    for (uint32_t i = 0; i < levels->count; i++) {
        goals[i] = levels->items[i].floor;
    }
    cw_uses goal = cw_goal_uses(levels);
    for (uint32_t i = 0; i < goal.count; i++) {
        goals[goal.items[i].level] = fmin(goal.items[i].need, largest_amount);
    }
    bool *asked = CW_NEW(arena, bool, levels->count); // by some way of meeting the goal
    for (uint32_t way = 1; way <= levels->way_count; way++) {
        cw_uses uses = cw_way_uses(levels, way);
        for (uint32_t i = 0; i < uses.count; i++) {
            asked[uses.items[i].level] = true;
        }
    }
    equation->rows = CW_NEW(arena, cw_equation_row, levels->count);
    equation->row_of = CW_NEW(arena, uint32_t, levels->count);
    for (uint32_t i = 0; i < levels->count; i++) {
        const cw_amount_level *level = &levels->items[i];
        cw_equation_row row = describe_row(levels, i, goals[i]);
        bool can_fall_short =
            row.residue != INFINITY && fmax(row.residue, row.goal) > -largest_amount;
        bool binds = row.goal > level->initial || row.has_tools || can_fall_short;
        bool wanted = row.goal > level->floor || !is_one_of_many(levels, i);
        equation->row_of[i] = CW_NONE;
        if (((binds && wanted) || asked[i]) && is_well_scaled(level)) {
            equation->row_of[i] = equation->row_count;
            equation->rows[equation->row_count++] = row;
        }
    }
}

typedef struct {
    const cw_levels *levels;
    bool *listed, *followed; // by operator and by level
    uint32_t *order;         // filled from its end
    uint32_t unfilled;
} sorter;

static void list_operator(sorter *state, uint32_t index);

static void list_suppliers(sorter *state, uint32_t level) {
    if (state->followed[level]) {
        return;
    }
    state->followed[level] = true;
    cw_uses uses = state->levels->items[level].uses;
    for (uint32_t i = uses.count; i-- > 0;) {
        if (uses.items[i].gain > 0) {
            list_operator(state, uses.items[i].operator_index);
        }
    }
}

static void list_operator(sorter *state, uint32_t index) {
    if (state->listed[index] || state->levels->capacities[index].times == 0) {
        return;
    }
    state->listed[index] = true;
    cw_uses uses = state->levels->by_operator[index];
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        if (use->gain < 0 && state->levels->items[use->level].sign > 0) {
            list_suppliers(state, use->level);
        }
    }
    state->order[--state->unfilled] = index;
}

// A topological order, as far as there is one: a recipe comes before those of its ingredients.
static cw_indexes order_operators(const cw_levels *levels, cw_arena *arena) {
    uint32_t count = levels->problem->domain->operator_count;
    sorter state = {levels, CW_NEW(arena, bool, count), CW_NEW(arena, bool, levels->count),
                    CW_NEW(arena, uint32_t, count), count};
    for (uint32_t way = 0; way <= levels->way_count; way++) {
        cw_uses goal = cw_way_uses(levels, way);
        for (uint32_t i = 0; i < goal.count; i++) {
            list_suppliers(&state, goal.items[i].level);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        list_operator(&state, i);
    }
    return (cw_indexes){state.order + state.unfilled, count - state.unfilled};
}

static cw_operator_class class_of(const cw_equation *equation, uint32_t index, cw_arena *arena) {
    const cw_problem *problem = equation->levels->problem;
    cw_uses all = equation->levels->by_operator[index];
    cw_use *uses = cw_arena_take(arena, all.count * sizeof *uses);
    double cost = cw_operand_value(problem->domain->operators[index].cost, problem->input);
    cw_operator_class group = {.uses.items = uses, .cost = fmin(cost, highest_cost)};
    for (uint32_t i = 0; i < all.count; i++) {
        if (equation->row_of[all.items[i].level] != CW_NONE) {
            uses[group.uses.count] = all.items[i];
            uses[group.uses.count++].need = fmin(all.items[i].need, largest_amount);
        }
    }
    return group;
}

static bool same_class(const cw_operator_class *left, const cw_operator_class *right) {
    bool same = left->cost == right->cost && left->uses.count == right->uses.count;
    for (uint32_t i = 0; same && i < left->uses.count; i++) {
        const cw_use *first = &left->uses.items[i];
        const cw_use *second = &right->uses.items[i];
        same = first->level == second->level && first->need == second->need &&
               first->gain == second->gain;
    }
    return same;
}

static bool find_classes(cw_equation *equation, cw_arena *arena, uint64_t *looks) {
    const cw_levels *levels = equation->levels;
    cw_indexes sorted = order_operators(levels, arena);
    const uint32_t *order = sorted.items;
    uint32_t count = sorted.count;
    uint32_t *class_at = CW_NEW(arena, uint32_t, count);
    cw_operator_class *classes = equation->classes = CW_NEW(arena, cw_operator_class, count);
    for (uint32_t i = 0; i < count; i++) {
        cw_operator_class group = class_of(equation, order[i], arena);
        uint32_t at = 0;
        while (at < equation->class_count && !same_class(&classes[at], &group)) {
            at++;
        }
        if (at == MOST_CLASSES) {
            return false;
        }
        if (at == equation->class_count) {
            classes[equation->class_count++] = group;
        }
        class_at[i] = at;
        classes[at].operators.count++;
        classes[at].most += levels->capacities[order[i]].times;
        *looks += 8 + at;
    }
    for (uint32_t i = 0; i < equation->class_count; i++) {
        classes[i].operators = (cw_indexes){CW_NEW(arena, uint32_t, classes[i].operators.count), 0};
    }
    for (uint32_t i = 0; i < count; i++) {
        cw_indexes *operators = &classes[class_at[i]].operators;
        ((uint32_t *)operators->items)[operators->count++] = order[i];
    }
    return true;
}

static double find_cost_unit(const cw_equation *equation) {
    enum { PARTS = 1000 };
    uint64_t divisor = 0;
    for (uint32_t i = 0; i < equation->class_count; i++) {
        double parts = equation->classes[i].cost * PARTS;
        if (fabs(parts - round(parts)) > parts * 1e-14) {
            return 0;
        }
        for (uint64_t other = (uint64_t)round(parts); other;) {
            uint64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    return (double)divisor / PARTS;
}

bool cw_equation_find(cw_equation *equation, const cw_levels *levels, cw_arena *arena,
                      uint64_t *work) {
    *equation = (cw_equation){.levels = levels};
    uint64_t looks = levels->count + 2 * levels->uses.count;
    find_rows(equation, arena);
    bool fits = equation->row_count <= MOST_ROWS && find_classes(equation, arena, &looks);
    equation->cost_unit = find_cost_unit(equation);
    *work += 1 + looks / LOOKS_PER_WORK;
    return fits;
}

double cw_class_need(const cw_operator_class *group, uint32_t level) {
    for (uint32_t i = 0; i < group->uses.count; i++) {
        if (group->uses.items[i].level == level) {
            return group->uses.items[i].need;
        }
    }
    return -INFINITY;
}

uint32_t cw_program_rows(const cw_equation *equation, const cw_schedule *schedule) {
    uint32_t rows = equation->row_count * (schedule->milestone_count + 1);
    for (uint32_t i = 0; i < equation->row_count; i++) {
        rows += equation->rows[i].has_tools;
    }
    return rows;
}

uint32_t cw_program_columns(const cw_equation *equation, const cw_schedule *schedule) {
    return equation->class_count * (schedule->milestone_count + 1);
}

static bool needs_any(const cw_operator_class *group, const cw_threshold *thresholds,
                      uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (cw_class_need(group, thresholds[i].level) >= thresholds[i].amount) {
            return true;
        }
    }
    return false;
}

static void fill_column(const cw_equation *equation, const cw_schedule *schedule, const cw_lp *lp,
                        uint32_t column) {
    uint32_t phase = column / equation->class_count;
    const cw_operator_class *group = &equation->classes[column % equation->class_count];
    bool barred = needs_any(group, schedule->barred, schedule->barred_count) ||
                  needs_any(group, schedule->milestones + phase, schedule->milestone_count - phase);
    lp->reduced_costs[column] = group->cost;
    lp->upper[column] = barred ? 0 : group->most;
    for (uint32_t i = 0; !barred && i < group->uses.count; i++) {
        const cw_use *use = &group->uses.items[i];
        for (size_t later = phase; later <= schedule->milestone_count; later++) {
            size_t row = later * equation->row_count + equation->row_of[use->level];
            lp->tableau[row * lp->columns + column] = use->gain;
        }
    }
}

static void fill_bounds(const cw_equation *equation, const cw_schedule *schedule, const cw_lp *lp) {
    double *lower = lp->lower + lp->columns;
    for (uint32_t phase = 0; phase <= schedule->milestone_count; phase++) {
        for (const cw_equation_row *row = equation->rows;
             row < CW_END_OF(equation->rows, equation->row_count); row++) {
            const cw_amount_level *level = &equation->levels->items[row->level];
            double least = level->floor;
            if (phase == schedule->milestone_count) {
                least = row->goal;
            } else if (schedule->milestones[phase].level == row->level) {
                least = schedule->milestones[phase].amount;
            }
            *lower++ = least - level->initial;
        }
    }
    lower -= equation->row_count;
    cw_uses goal = cw_way_uses(equation->levels, schedule->way);
    for (const cw_use *use = goal.items; use < CW_END_OF(goal.items, goal.count); use++) {
        uint32_t row = equation->row_of[use->level];
        if (row != CW_NONE) {
            double initial = equation->levels->items[use->level].initial;
            lower[row] = fmax(lower[row], fmin(use->need, largest_amount) - initial);
        }
    }
}

void cw_program_fill(const cw_equation *equation, const cw_schedule *schedule, const cw_lp *lp) {
    cw_lp_clear(lp);
    for (uint32_t column = 0; column < lp->columns; column++) {
        fill_column(equation, schedule, lp, column);
    }
    fill_bounds(equation, schedule, lp);
    size_t last_phase = (size_t)equation->row_count * schedule->milestone_count;
    double *production = lp->tableau + (last_phase + equation->row_count) * lp->columns;
    for (uint32_t i = 0; i < equation->row_count; i++) {
        const double *gains = lp->tableau + (last_phase + i) * lp->columns;
        for (uint32_t column = 0; equation->rows[i].has_tools && column < lp->columns; column++) {
            *production++ = fmax(gains[column], 0);
        }
    }
}
