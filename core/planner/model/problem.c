#include "planner/model/problem.h"

static bool anyone_exists(cw_scope *scope, cw_handle agent) {
    (void)scope;
    return agent != 0;
}

static cw_value report_lost(cw_scope *scope, uint32_t fact) {
    (void)fact;
    ((cw_problem *)scope)->lost = true;
    return (cw_value){.vector = {0, 0, 0}};
}

// Formulas read nothing else from outside their locals.
static const cw_host formula_host = {.exists = anyone_exists, .world_fact = report_lost};

void cw_problem_begin(cw_problem *problem, const cw_domain *domain, const uint64_t *input,
                      cw_value *locals) {
    problem->scope.host = &formula_host;
    problem->scope.locals = locals;
    problem->domain = domain;
    problem->input = input;
    problem->routes = domain->input.routes ? input + domain->input.routes : domain->identity_routes;
    problem->lost = false;
    for (uint32_t i = 0; i < domain->slot_count; i++) {
        const cw_input_slot *slot = &domain->slots[i];
        locals[slot->local] = cw_words_load(input + slot->word, slot->term.expr->type.kind);
    }
}

cw_value cw_formula_value(cw_problem *problem, const cw_formula *formula, const uint64_t *state) {
    const cw_variable *variables = problem->domain->variables;
    for (uint32_t i = 0; i < formula->variables.count; i++) {
        uint32_t variable = formula->variables.items[i];
        uint64_t route = problem->routes[variable];
        problem->scope.locals[variables[variable].local] =
            route == CW_NONE ? (cw_value){.vector = {0, 0, 0}}
                             : cw_variable_load(&variables[route], state);
    }
    for (uint32_t i = 0; i < formula->binding_count; i++) {
        const cw_binding *binding = &formula->bindings[i];
        problem->scope.locals[binding->local] = cw_evaluate(binding->tree, &problem->scope);
    }
    return cw_evaluate(formula->tree, &problem->scope);
}

bool cw_effect_apply_any(cw_problem *problem, const cw_effect *effect, uint64_t *state) {
    uint32_t index = effect->variable;
    if (index == CW_NONE) {
        index = (uint32_t)cw_formula_value(problem, &effect->chooser, state).number - 1;
    }
    if (index == CW_NONE || problem->routes[index] == CW_NONE) {
        return true;
    }
    const cw_variable *variable = &problem->domain->variables[problem->routes[index]];
    if (effect->kind != CW_EFFECT_FORMULA) {
        return cw_effect_apply_to(problem, effect, variable, state);
    }
    cw_value value = cw_formula_value(problem, &effect->formula, state);
    bool fits = cw_fact_fit(variable->fact, &value);
    cw_variable_store(variable, state, value);
    return fits;
}
