// Chooses patterns: each grows from a variable of the goal, taking next whichever variable the
// operators that change its members depend on most.
#include "planner/heuristic/pattern_database.h"

enum { LOOKS_PER_WORK = 8 };

// Sharing a condition with a member, such as two parcels and one lorry, counts for little.
static const double weight_of_reader = 0.01;

bool cw_pattern_covers(const cw_heuristic *heuristic, const cw_check *check) {
    const cw_problem *problem = heuristic->projections.problem;
    for (uint32_t i = 0; i < check->formula.variables.count; i++) {
        uint64_t route = problem->routes[check->formula.variables.items[i]];
        if (route != CW_NONE && !heuristic->axis_of[route]) {
            return false;
        }
    }
    return cw_check_is_joint(problem, check);
}

// Variables that one condition relates tell nothing until they are all in the pattern.
static void draw_partners(cw_heuristic *heuristic, const cw_touch *entry, uint64_t *looks) {
    const cw_problem *problem = heuristic->projections.problem;
    const cw_operator *op = &problem->domain->operators[entry->operator_index];
    bool matters = op == problem->domain->goal || cw_bit(heuristic->movers, entry->operator_index);
    for (const cw_check *check = op->checks; check < CW_END_OF(op->checks, op->slow_checks);
         check++) {
        const cw_indexes *read = &check->formula.variables;
        bool involved = false;
        for (uint32_t i = 0; i < read->count; i++) {
            involved |= problem->routes[read->items[i]] == entry->variable;
        }
        for (uint32_t i = 0; matters && involved && i < read->count; i++) {
            if (problem->routes[read->items[i]] != CW_NONE) {
                heuristic->affinity[problem->routes[read->items[i]]] += 1.0 / read->count;
            }
        }
        if (involved && cw_pattern_covers(heuristic, check) &&
            !cw_problem_waives(problem, entry->operator_index)) {
            cw_set_bit(heuristic->joint, entry->operator_index);
        }
        *looks += 1 + read->count;
    }
}

static void add_axis(cw_heuristic *heuristic, uint32_t variable, uint64_t *looks) {
    const cw_projections *all = &heuristic->projections;
    const cw_projection *projection = &all->variables[variable];
    cw_pattern *draft = &heuristic->draft;
    draft->axes[draft->axis_count++] = (cw_pattern_axis){projection, draft->size};
    draft->size *= projection->value_count;
    heuristic->axis_of[variable] = draft->axis_count;
    heuristic->covered[variable] = true;
    double share = 1.0 / projection->touch_count / draft->axis_count;
    for (uint32_t column = 0; column < projection->touch_count; column++) {
        const cw_touch *entry = projection->touches[column];
        const cw_touches *others = &all->touches[entry->operator_index];
        if (!cw_bit(all->alive, entry->operator_index)) {
            continue;
        }
        if (entry->moves) {
            cw_set_bit(heuristic->movers, entry->operator_index);
        }
        for (uint32_t i = 0; i < others->count; i++) {
            if (entry->moves) {
                heuristic->affinity[others->items[i].variable] += share;
            } else if (others->items[i].moves) {
                heuristic->affinity[others->items[i].variable] += share * weight_of_reader;
            }
        }
        draw_partners(heuristic, entry, looks);
        *looks += others->count;
    }
}

static uint32_t best_addition(cw_heuristic *heuristic) {
    const cw_projections *all = &heuristic->projections;
    uint32_t best = CW_NONE;
    double best_affinity = 0;
    for (uint32_t i = 0; i < all->problem->domain->variable_count; i++) {
        double affinity = heuristic->affinity[i];
        if (affinity <= best_affinity || heuristic->axis_of[i] || all->variables[i].opaque) {
            continue;
        }
        if ((uint64_t)heuristic->draft.size * all->variables[i].value_count > heuristic->limit) {
            heuristic->cut_short = true;
        } else {
            best = i;
            best_affinity = affinity;
        }
    }
    return best;
}

static uint32_t next_seed(cw_heuristic *heuristic) {
    const cw_projections *all = &heuristic->projections;
    const cw_touches *goal = &all->touches[all->problem->domain->operator_count];
    while (heuristic->next_seed < goal->count) {
        uint32_t variable = goal->items[heuristic->next_seed++].variable;
        if (!all->variables[variable].opaque && !heuristic->covered[variable]) {
            return variable;
        }
    }
    return CW_NONE;
}

bool cw_pattern_choose(cw_heuristic *heuristic, uint64_t *work) {
    uint32_t variable = next_seed(heuristic);
    if (variable == CW_NONE) {
        return false;
    }
    uint32_t variables = heuristic->projections.problem->domain->variable_count;
    memset(heuristic->axis_of, 0, variables * sizeof *heuristic->axis_of);
    memset(heuristic->affinity, 0, variables * sizeof *heuristic->affinity);
    memset(heuristic->movers, 0, heuristic->projections.set_words * sizeof *heuristic->movers);
    memset(heuristic->joint, 0, heuristic->projections.set_words * sizeof *heuristic->joint);
    heuristic->draft.axis_count = 0;
    heuristic->draft.size = 1;
    uint64_t looks = 0;
    while (variable != CW_NONE && heuristic->draft.axis_count < CW_MOST_PATTERN_VARIABLES) {
        add_axis(heuristic, variable, &looks);
        variable = best_addition(heuristic);
        looks += variables;
    }
    *work += 4 + looks / LOOKS_PER_WORK;
    return true;
}
