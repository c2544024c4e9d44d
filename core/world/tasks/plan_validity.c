#include "world/tasks/plan_validity.h"

#include <stdatomic.h>

typedef struct {
    const cw_brain *brain;
    bool *sensed; // by fact: a sensor assigns it
    bool *read;   // by fact: is_stable has met it
} analysis;

static void find_sensed(cw_statements statements, bool *sensed) {
    for (uint32_t index = 0; index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        if (statement->verb == CW_DO_IF || statement->verb == CW_DO_PICK) {
            find_sensed(statement->body, sensed);
        } else if (statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT) {
            sensed[statement->place->index] = true;
        }
    }
}

// Whether only a request, an effect or a full think can change it, each of which clears `checked`.
static bool is_stable(const analysis *at, const cw_expr *expr) {
    if (!expr || expr->op == CW_OP_CONSTANT) {
        return true;
    }
    if (expr->op == CW_OP_FACT) {
        at->read[expr->index] = true;
        return !at->sensed[expr->index] && expr->index != CW_POSITION && expr->index != CW_FACING &&
               expr->type.kind != CW_AGENT;
    }
    return cw_op_is_pure(expr->op) && is_stable(at, expr->operands[0]) &&
           is_stable(at, expr->operands[1]) && is_stable(at, expr->operands[2]);
}

// A world counter that plans only add to matters by its range alone: `margins` gets how near its
// bounds it must come before a plan could tell.
static bool is_stable_effect(const analysis *at, const cw_statement *effect, cw_margins *margins) {
    const cw_expr *place = effect->place;
    // Any condition that reads a sensed fact is unstable itself, and only an int's write can fail.
    if (place->op == CW_OP_FACT && at->sensed[place->index] && place->type.kind != CW_INT) {
        return true;
    }
    if (place->op != CW_OP_WORLD) {
        return is_stable(at, place) && is_stable(at, effect->result);
    }
    bool adds = effect->assignment == CW_INCREASE || effect->assignment == CW_DECREASE;
    if (!adds || effect->value->op != CW_OP_CONSTANT || place->type.kind == CW_VEC3) {
        return false;
    }
    double amount = effect->value->constant.number * (effect->assignment == CW_INCREASE ? 1 : -1);
    double *margin = amount > 0 ? &margins[place->index].above : &margins[place->index].below;
    *margin += ceil(fabs(amount)) * (CW_LONGEST_STABLE_PLAN + 1);
    return true;
}

static bool is_stable_action(const analysis *at, const cw_action *action, cw_margins *margins) {
    bool stable =
        !action->is_conditional && is_stable(at, action->requires) && is_stable(at, action->cost);
    for (uint32_t effect = 0; stable && effect < action->effects.count; effect++) {
        stable = is_stable_effect(at, &action->effects.items[effect], margins);
    }
    return stable;
}

void cw_find_stable_goals(cw_table *table) {
    const cw_brain *brain = table->brain;
    table->checked_facts = CW_NEW(&table->arena, bool, brain->fact_count);
    analysis at = {brain, CW_NEW(&table->arena, bool, brain->fact_count), table->checked_facts};
    for (uint32_t sensor = 0; sensor < brain->sensor_count; sensor++) {
        find_sensed(brain->sensors[sensor].body, at.sensed);
    }
    table->margins = CW_NEW(&table->arena, cw_margins, brain->world_fact_count);
    table->stable_goals = CW_NEW(&table->arena, bool, brain->goal_count);
    table->stable_actions = CW_NEW(&table->arena, bool, brain->variant_count);
    for (uint32_t goal = 0; goal < brain->goal_count; goal++) {
        table->stable_goals[goal] =
            is_stable(&at, brain->goals[goal].wants) && is_stable(&at, brain->goals[goal].keeps);
    }
    for (uint32_t action = 0; action < brain->variant_count; action++) {
        table->stable_actions[action] =
            is_stable_action(&at, &brain->actions[action], table->margins);
    }
}

bool cw_goal_is_stable(const cw_table *table, uint32_t planner, uint32_t goal) {
    _Atomic cw_stability *known = &cw_table_goal_use(table, planner, goal)->stability;
    cw_stability stability = atomic_load_explicit(known, memory_order_relaxed);
    if (stability != CW_STABILITY_UNKNOWN) {
        return stability == CW_STABLE;
    }
    const cw_domain *domain = cw_table_domain(table, planner, goal);
    cw_indexes actions = cw_domain_actions(domain);
    bool stable = table->stable_goals[goal];
    for (uint32_t place = 0; stable && place < actions.count; place++) {
        stable = table->stable_actions[actions.items[place]] &&
                 !cw_domain_target_varies(domain, actions.items[place]);
    }
    atomic_store_explicit(known, stable ? CW_STABLE : CW_UNSTABLE, memory_order_relaxed);
    return stable;
}

bool cw_counters_have_room(const cw_table *table) {
    for (uint32_t index = 0; index < table->brain->world_fact_count; index++) {
        const cw_fact *fact = &table->brain->world_facts[index];
        cw_margins margins = table->margins[index];
        double value =
            table->world->names.fact_values.items[table->world_facts[index]].value.number;
        if ((margins.above > 0 && value + margins.above > fact->max) ||
            (margins.below > 0 && value - margins.below < fact->min)) {
            return false;
        }
    }
    return true;
}

cw_lanes cw_plans_still_valid(cw_block *block) {
    uint64_t removals = block->table->world->directory.removals;
    if (block->checked_at_removals != removals || !cw_counters_have_room(block->table)) {
        block->checked_at_removals = removals;
        block->checked = 0;
    }
    return block->checked;
}
