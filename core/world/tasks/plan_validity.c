#include "world/tasks/plan_validity.h"

typedef struct {
    const cw_brain *brain;
    bool *sensed; // by fact: a sensor assigns it
} study;

static void find_sensed(cw_statements statements, bool *sensed) {
    for (uint32_t index = 0; index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        if (statement->verb == CW_DO_IF) {
            find_sensed(statement->body, sensed);
        } else if (statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT) {
            sensed[statement->place->index] = true;
        }
    }
}

// Whether only a request, an effect or a full think can change it, each of which clears `checked`.
static bool is_calm(const study *at, const cw_expr *expr) {
    if (!expr || expr->op == CW_OP_CONSTANT) {
        return true;
    }
    if (expr->op == CW_OP_FACT) {
        return !at->sensed[expr->index] && expr->index != CW_POSITION && expr->index != CW_FACING &&
               expr->type.kind != CW_AGENT;
    }
    return expr->op > CW_OP_DISTANCE_2D && is_calm(at, expr->operands[0]) &&
           is_calm(at, expr->operands[1]) && is_calm(at, expr->operands[2]);
}

// A world counter that plans only add to matters by its range alone: `margins` gets how near its
// bounds it must come before a plan could tell.
static bool is_calm_effect(const study *at, const cw_statement *effect, cw_margins *margins) {
    const cw_expr *place = effect->place;
    if (place->op != CW_OP_WORLD) {
        return is_calm(at, place) && is_calm(at, effect->result);
    }
    bool adds = effect->assignment == CW_INCREASE || effect->assignment == CW_DECREASE;
    if (!adds || effect->value->op != CW_OP_CONSTANT || place->type.kind == CW_VEC3) {
        return false;
    }
    double amount = effect->value->constant.number * (effect->assignment == CW_INCREASE ? 1 : -1);
    double *margin = amount > 0 ? &margins[place->index].above : &margins[place->index].below;
    *margin += ceil(fabs(amount)) * (CW_LONGEST_TRUSTED_PLAN + 1);
    return true;
}

static bool is_calm_goal(const study *at, uint32_t index, const cw_domain *domain,
                         cw_margins *margins) {
    const cw_goal *goal = &at->brain->goals[index];
    bool calm = is_calm(at, goal->wants) && is_calm(at, goal->keeps);
    cw_indexes actions = cw_domain_actions(domain);
    for (uint32_t place = 0; calm && place < actions.count; place++) {
        const cw_action *action = &at->brain->actions[actions.items[place]];
        calm = is_calm(at, action->requires) && is_calm(at, action->cost);
        for (uint32_t effect = 0; calm && effect < action->effects.count; effect++) {
            calm = is_calm_effect(at, &action->effects.items[effect], margins);
        }
    }
    return calm;
}

void cw_inputs_study(cw_table *table) {
    const cw_brain *brain = table->brain;
    study at = {brain, CW_NEW(&table->arena, bool, brain->fact_count)};
    for (uint32_t sensor = 0; sensor < brain->sensor_count; sensor++) {
        find_sensed(brain->sensors[sensor].body, at.sensed);
    }
    table->margins = CW_NEW(&table->arena, cw_margins, brain->world_fact_count);
    table->calm_goals = CW_NEW(&table->arena, bool, brain->goal_count);
    for (uint32_t goal = 0; goal < brain->goal_count; goal++) {
        bool calm = true;
        for (uint32_t row = 0; calm && row <= brain->planner_count; row++) {
            uint32_t planner = row < brain->planner_count ? row : CW_UNSET;
            const cw_domain *domain = *cw_table_domain(table, planner, goal);
            calm = !domain || is_calm_goal(&at, goal, domain, table->margins);
        }
        table->calm_goals[goal] = calm;
    }
}

static bool counters_have_room(const cw_table *table) {
    for (uint32_t index = 0; index < table->brain->world_fact_count; index++) {
        const cw_fact *fact = &table->brain->world_facts[index];
        cw_margins margins = table->margins[index];
        double value = table->world->facts.items[table->world_facts[index]].value.number;
        if ((margins.above > 0 && value + margins.above > fact->max) ||
            (margins.below > 0 && value - margins.below < fact->min)) {
            return false;
        }
    }
    return true;
}

cw_lanes cw_inputs_unchanged(cw_block *block) {
    uint64_t removals = block->table->world->removals;
    if (block->checked_at_removals != removals || !counters_have_room(block->table)) {
        block->checked_at_removals = removals;
        block->checked = 0;
    }
    return block->checked;
}
