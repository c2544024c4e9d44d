#include "planner/heuristic/projection.h"

enum { PARTS_PER_WORK = 4, WIDE_RANGE = 64 };

// A check or an effect concerns one stored variable, none (CW_NONE) or SEVERAL.
#define SEVERAL (CW_NONE - 1)

static uint32_t sole_variable(const cw_problem *problem, const cw_formula *formula,
                              uint32_t found) {
    for (uint32_t i = 0; i < formula->variables.count; i++) {
        uint32_t route = (uint32_t)problem->routes[formula->variables.items[i]];
        if (route != CW_NONE && route != found) {
            found = found == CW_NONE ? route : SEVERAL;
        }
    }
    return found;
}

static uint32_t checked_variable(const cw_problem *problem, const cw_check *check) {
    return check->kind == CW_CHECK_TEST ? (uint32_t)problem->routes[check->subject]
                                        : sole_variable(problem, &check->formula, CW_NONE);
}

bool cw_check_is_joint(const cw_problem *problem, const cw_check *check) {
    return checked_variable(problem, check) == SEVERAL;
}

static uint32_t changed_variable(const cw_problem *problem, const cw_effect *effect) {
    return effect->variable == CW_NONE ? SEVERAL : (uint32_t)problem->routes[effect->variable];
}

static void touch(cw_projections *all, uint32_t operator_index, uint32_t variable) {
    cw_touches *touches = &all->touches[operator_index];
    if (variable >= SEVERAL) {
        return;
    }
    for (uint32_t i = 0; i < touches->count; i++) {
        if (touches->items[i].variable == variable) {
            return;
        }
    }
    touches->items[touches->count++] = (cw_touch){.operator_index = operator_index,
                                                  .variable = variable,
                                                  .column = all->variables[variable].touch_count++};
}

static void note_magnitude(cw_projections *all, uint32_t variable, cw_operand operand) {
    if (variable < SEVERAL) {
        double magnitude = fabs(cw_operand_value(operand, all->problem->input));
        double *horizon = &all->variables[variable].horizon;
        *horizon = magnitude > *horizon ? magnitude : *horizon;
    }
}

static void scan_check(cw_projections *all, uint32_t operator_index, const cw_check *check) {
    if (check->kind == CW_CHECK_TEST) {
        uint32_t variable = checked_variable(all->problem, check);
        touch(all, operator_index, variable);
        note_magnitude(all, variable, check->bound);
    }
    for (uint32_t i = 0; i < check->formula.variables.count; i++) {
        touch(all, operator_index,
              (uint32_t)all->problem->routes[check->formula.variables.items[i]]);
    }
    for (uint32_t i = 0; i < check->atom_count; i++) {
        if (check->atoms[i].kind == CW_CHECK_TEST) {
            note_magnitude(all, checked_variable(all->problem, &check->atoms[i]),
                           check->atoms[i].bound);
        }
    }
}

static void scan_effect(cw_projections *all, uint32_t operator_index, const cw_effect *effect) {
    const cw_domain *domain = all->problem->domain;
    uint32_t variable = changed_variable(all->problem, effect);
    if (variable == SEVERAL) {
        for (uint32_t i = 0; i < domain->variable_count; i++) {
            all->variables[i].opaque |= domain->variables[i].key == effect->mention.key;
        }
    } else if (variable != CW_NONE) {
        all->variables[variable].opaque |=
            sole_variable(all->problem, &effect->formula, variable) != variable;
        touch(all, operator_index, variable);
        note_magnitude(all, variable, effect->operand);
    }
}

static void scan_operator(cw_projections *all, uint32_t index) {
    const cw_operator *op = &all->problem->domain->operators[index];
    size_t most = op->check_count + op->effect_count;
    for (uint32_t i = 0; i < op->slow_checks; i++) {
        most += op->checks[i].formula.variables.count;
    }
    all->touches[index].items = CW_NEW(all->arena, cw_touch, most);
    for (uint32_t i = 0; i < cw_checks_in_force(all->problem, index); i++) {
        scan_check(all, index, &op->checks[i]);
    }
    for (uint32_t i = 0; i < op->effect_count; i++) {
        scan_effect(all, index, &op->effects[i]);
    }
}

// Numbers the variable's value in the scratch state. The last place is kept for the one beyond.
static uint16_t number_value(cw_projections *all, uint32_t index) {
    cw_projection *projection = &all->variables[index];
    uint64_t bits = cw_field_get(projection->field, all->scratch);
    uint16_t *bucket = cw_projection_bucket(projection, bits);
    if (*bucket) {
        return *bucket - 1;
    }
    double value = cw_variable_get(&all->problem->domain->variables[index], all->scratch);
    bool room = projection->value_count + !projection->beyond < projection->most_values;
    if (room && fabs(value) <= projection->horizon) {
        projection->values[projection->value_count++] = bits;
        *bucket = (uint16_t)projection->value_count;
        return *bucket - 1;
    }
    if (!projection->beyond) {
        projection->beyond = projection->value_count++;
        all->cut_short = true;
    }
    return (uint16_t)projection->beyond;
}

// A quantity with a wide range is followed to a few times the largest number that concerns it, so
// that it leaves room in a pattern for others.
static double horizon_of(const cw_variable *variable, double largest, double initial,
                         uint32_t limit) {
    bool wide =
        variable->kind == CW_NUMBER ||
        (variable->kind == CW_INT && variable->fact->max - variable->fact->min >= WIDE_RANGE);
    return wide ? fabs(initial) + largest * __builtin_ctz(limit) / 4 : INFINITY;
}

static void open_projection(cw_projections *all, uint32_t index, uint32_t limit) {
    const cw_domain *domain = all->problem->domain;
    cw_projection *projection = &all->variables[index];
    projection->field = domain->variables[index].field;
    projection->touches = CW_NEW(all->arena, cw_touch *, projection->touch_count);
    projection->opaque |= domain->variables[index].kind == CW_VEC3 || !projection->touch_count;
    if (projection->opaque) {
        return;
    }
    uint32_t most = limit < CW_MOST_PROJECTED_VALUES ? limit : CW_MOST_PROJECTED_VALUES;
    bool narrow = projection->field.mask < most;
    projection->bucket_mask = narrow ? (uint32_t)projection->field.mask : 2 * most - 1;
    most = narrow ? projection->bucket_mask + 2 : most;
    projection->most_values = most;
    projection->buckets = CW_NEW(all->arena, uint16_t, projection->bucket_mask + 1);
    projection->values = cw_arena_take(all->arena, most * sizeof(uint64_t));
    projection->next = cw_arena_take(all->arena, most * sizeof(uint16_t *));
    projection->allowed = cw_arena_take(all->arena, most * sizeof(uint64_t *));
    projection->reached = CW_NEW(all->arena, bool, most);
    const uint64_t *start = all->problem->input + domain->input.state;
    double initial = cw_variable_get(&domain->variables[index], start);
    projection->horizon =
        horizon_of(&domain->variables[index], projection->horizon, initial, limit);
    cw_field_put(projection->field, all->scratch, cw_field_get(projection->field, start));
    number_value(all, index);
}

void cw_projections_begin(cw_projections *all, cw_problem *problem, cw_arena *arena, uint32_t limit,
                          uint64_t *work) {
    const cw_domain *domain = problem->domain;
    *all = (cw_projections){
        .problem = problem,
        .arena = arena,
        .variables = CW_NEW(arena, cw_projection, domain->variable_count),
        .touches = CW_NEW(arena, cw_touches, domain->operator_count + 1),
        .set_words = cw_words_for(domain->operator_count + 1),
        .scratch = CW_NEW(arena, uint64_t, domain->state_words),
    };
    for (uint32_t i = 0; i <= domain->operator_count; i++) {
        if (cw_problem_enables(problem, i)) {
            scan_operator(all, i);
        }
    }
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        open_projection(all, i, limit);
    }
    for (uint32_t i = 0; i <= domain->operator_count; i++) {
        for (uint32_t at = 0; at < all->touches[i].count; at++) {
            cw_touch *entry = &all->touches[i].items[at];
            all->variables[entry->variable].touches[entry->column] = entry;
        }
    }
    *work += domain->size + 3 * (uint64_t)domain->variable_count;
}

// Applies to the scratch state those parts of an operator that concern the touched variable.
static bool simulate(cw_projections *all, const cw_touch *entry) {
    cw_problem *problem = all->problem;
    const cw_operator *op = &problem->domain->operators[entry->operator_index];
    uint32_t checks = cw_checks_in_force(problem, entry->operator_index);
    for (uint32_t i = 0; i < checks; i++) {
        if (checked_variable(problem, &op->checks[i]) == entry->variable &&
            !cw_check_holds(problem, &op->checks[i], all->scratch)) {
            return false;
        }
    }
    // As in a search, the masked effects, which are last, come first.
    for (uint32_t i = 0, at = op->slow_effects; i < op->effect_count; i++, at++) {
        const cw_effect *effect = &op->effects[at < op->effect_count ? at : at - op->effect_count];
        if (changed_variable(problem, effect) == entry->variable &&
            !cw_effect_apply(problem, effect, all->scratch)) {
            return false;
        }
    }
    return true;
}

static void explore_value(cw_projections *all, cw_projection *projection, uint32_t value,
                          uint64_t *work) {
    uint16_t *next = cw_arena_take(all->arena, projection->touch_count * sizeof *next);
    uint64_t *allowed = cw_arena_take(all->arena, all->set_words * sizeof *allowed);
    memset(allowed, 0xFF, all->set_words * sizeof *allowed);
    projection->next[value] = next;
    projection->allowed[value] = allowed;
    for (uint32_t column = 0; column < projection->touch_count; column++) {
        cw_touch *entry = projection->touches[column];
        if (value && value == projection->beyond) {
            next[column] = (uint16_t)value;
            continue;
        }
        cw_field_put(projection->field, all->scratch, projection->values[value]);
        if (simulate(all, entry)) {
            next[column] = number_value(all, entry->variable);
            entry->moves |= next[column] != value;
        } else {
            next[column] = CW_BARRED;
            cw_clear_bit(allowed, entry->operator_index);
        }
        const cw_operator *op = &all->problem->domain->operators[entry->operator_index];
        *work += op->work + (op->check_count + op->effect_count) / (2 * PARTS_PER_WORK);
    }
    *work += 1 + all->set_words / 16;
}

typedef struct {
    uint32_t variable, value;
} arrival;

// Finds what could ever apply if no value, once reached, were lost again.
typedef struct {
    cw_projections *all;
    uint32_t *unmet; // by operator: touches that no value allows yet
    arrival *queue;
    size_t queue_count;
    uint64_t looks;
} reachability;

static void arrive(reachability *state, uint32_t variable, uint32_t value) {
    cw_projection *projection = &state->all->variables[variable];
    if (value != CW_BARRED && !projection->reached[value]) {
        projection->reached[value] = true;
        state->queue[state->queue_count++] = (arrival){variable, value};
    }
}

static void bring_alive(reachability *state, uint32_t operator_index) {
    cw_projections *all = state->all;
    cw_set_bit(all->alive, operator_index);
    for (uint32_t i = 0; i < all->touches[operator_index].count; i++) {
        const cw_touch *entry = &all->touches[operator_index].items[i];
        const cw_projection *projection = &all->variables[entry->variable];
        if (projection->opaque || !entry->moves) {
            continue;
        }
        for (uint32_t value = 0; value < projection->value_count; value++) {
            if (projection->reached[value]) {
                arrive(state, entry->variable, projection->next[value][entry->column]);
            }
        }
        state->looks += projection->value_count;
    }
}

static void propagate_from(reachability *state, arrival from) {
    const cw_projection *projection = &state->all->variables[from.variable];
    for (uint32_t column = 0; column < projection->touch_count; column++) {
        cw_touch *entry = projection->touches[column];
        uint32_t next = projection->next[from.value][column];
        if (entry->met && !state->unmet[entry->operator_index]) {
            arrive(state, from.variable, next);
        } else if (!entry->met && next != CW_BARRED) {
            entry->met = true;
            if (!--state->unmet[entry->operator_index]) {
                bring_alive(state, entry->operator_index);
            }
        }
    }
    state->looks += projection->touch_count;
}

static void find_alive(cw_projections *all, uint64_t *work) {
    const cw_domain *domain = all->problem->domain;
    size_t values = 0;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        values += all->variables[i].value_count;
    }
    reachability state = {.all = all,
                          .unmet = CW_NEW(all->arena, uint32_t, domain->operator_count + 1),
                          .queue = CW_NEW(all->arena, arrival, values)};
    all->alive = CW_NEW(all->arena, uint64_t, all->set_words);
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        const cw_projection *projection = &all->variables[i];
        if (!projection->opaque) {
            arrive(&state, i, 0);
            for (uint32_t column = 0; column < projection->touch_count; column++) {
                state.unmet[projection->touches[column]->operator_index]++;
            }
        }
    }
    for (uint32_t i = 0; i <= domain->operator_count; i++) {
        if (!state.unmet[i] && cw_problem_enables(all->problem, i)) {
            bring_alive(&state, i);
        }
    }
    for (size_t at = 0; at < state.queue_count; at++) {
        propagate_from(&state, state.queue[at]);
    }
    *work += (domain->size + state.looks) / PARTS_PER_WORK;
}

bool cw_projections_advance(cw_projections *all, uint64_t *work) {
    if (all->variable == all->problem->domain->variable_count) {
        find_alive(all, work);
        return false;
    }
    cw_projection *projection = &all->variables[all->variable];
    if (projection->opaque || all->value == projection->value_count) {
        all->variable++;
        all->value = 0;
    } else {
        explore_value(all, projection, all->value++, work);
    }
    return true;
}
