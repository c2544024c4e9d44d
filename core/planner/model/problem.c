#include "planner/model/problem.h"

#include "planner/model/legs.h"

// States wider than this count as several against `max_nodes`, so that it bounds memory too.
enum { WORDS_PER_NODE = 64, MOST_NODES = 1 << 30 };

static bool anyone_exists(cw_scope *scope, cw_handle agent) {
    (void)scope;
    return agent != 0;
}

static cw_value report_lost(cw_scope *scope, uint32_t fact) {
    (void)fact;
    ((cw_problem *)scope)->lost = true;
    return (cw_value){.vector = {0, 0, 0}};
}

static cw_value ask_level(cw_scope *scope, const cw_level_question *question) {
    const cw_problem *problem = (cw_problem *)scope;
    return problem->legs ? cw_answer_in_formula(problem, question)
                         : cw_answer_on_open_ground(question);
}

// Formulas read nothing else from outside their locals.
static const cw_host formula_host = {
    .exists = anyone_exists, .world_fact = report_lost, .level = ask_level};

static uint32_t words_in_use(const cw_problem *problem) {
    const cw_domain *domain = problem->domain;
    uint32_t words = domain->narrow_words;
    for (uint32_t i = 0; words < domain->state_words && i < domain->variable_count; i++) {
        const cw_variable *variable = &domain->variables[i];
        uint32_t end = variable->field.word + (variable->kind == CW_VEC3 ? 2 : 1);
        words = problem->routes[i] == i && end > words ? end : words;
    }
    return words;
}

void cw_problem_begin(cw_problem *problem, const cw_domain *domain, const uint64_t *input,
                      cw_value *locals) {
    problem->scope.host = &formula_host;
    problem->scope.locals = locals;
    problem->domain = domain;
    problem->input = input;
    problem->routes = domain->input.routes ? input + domain->input.routes : domain->identity_routes;
    problem->lost = false;
    problem->state_words = words_in_use(problem);
    problem->max_nodes = input[0] < MOST_NODES ? (uint32_t)input[0] : MOST_NODES;
    if (problem->state_words > WORDS_PER_NODE) {
        problem->max_nodes =
            1 + (uint32_t)((uint64_t)problem->max_nodes * WORDS_PER_NODE / problem->state_words);
    }
    problem->distance_cost = domain->input.travel ? cw_bits_number(input[domain->input.travel]) : 0;
    problem->travels = problem->distance_cost != 0;
    problem->legs = NULL;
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
