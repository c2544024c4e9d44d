// Chooses patterns: each grows from a variable of the goal, taking next whichever variable the
// operators that change its members depend on most.
#include "planner/heuristic.h"

enum { LOOKS_PER_WORK = 8 };

// Sharing a condition with a member, such as two parcels and one lorry, counts for little.
static const double weight_of_reader = 0.01;

static bool is_useful(const cw_projection *projection) {
    return !projection->opaque && projection->value_count > 1;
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
        *looks += others->count;
    }
}

static uint32_t best_addition(cw_heuristic *heuristic) {
    const cw_projections *all = &heuristic->projections;
    uint32_t best = CW_NONE;
    double best_affinity = 0;
    for (uint32_t i = 0; i < all->problem->domain->variable_count; i++) {
        double affinity = heuristic->affinity[i];
        if (affinity <= best_affinity || heuristic->axis_of[i] || !is_useful(&all->variables[i])) {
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
        if (is_useful(&all->variables[variable]) && !heuristic->covered[variable]) {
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
