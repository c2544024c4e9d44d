// Internal: a domain with one frozen input, and what its checks and effects mean for a state.
#pragma once

#include "planner/model/model.h"

typedef struct {
    cw_scope scope; // of formulas; first, so that their host can find the rest
    const cw_domain *domain;
    const uint64_t *input, *routes;
    uint32_t state_words; // the first so many hold every variable that is in use
    uint32_t max_nodes;
    double distance_cost;
    bool travels;         // where the agent stands matters, to costs or to what it can reach
    struct cw_legs *legs; // NULL unless it is on a level
    bool lost;            // a formula reached an agent that the input does not cover
} cw_problem;

// `locals` has room for the domain's `local_count`.
void cw_problem_begin(cw_problem *problem, const cw_domain *domain, const uint64_t *input,
                      cw_value *locals);
cw_value cw_formula_value(cw_problem *problem, const cw_formula *formula, const uint64_t *state);
// Any effect at all. False when it takes an int out of its range.
bool cw_effect_apply_any(cw_problem *problem, const cw_effect *effect, uint64_t *state);

static inline double cw_problem_read(const cw_problem *problem, uint32_t variable,
                                     const uint64_t *state) {
    uint64_t route = problem->routes[variable];
    return route == CW_NONE ? 0 : cw_variable_get(&problem->domain->variables[route], state);
}

static inline bool cw_gate_holds(const cw_problem *problem, const cw_check *check) {
    return cw_bit(problem->input + problem->domain->input.gates, check->subject) == check->truth;
}

static inline bool cw_check_holds(cw_problem *problem, const cw_check *check,
                                  const uint64_t *state) {
    if (check->kind == CW_CHECK_TEST) {
        return cw_accepts(check->orders, cw_problem_read(problem, check->subject, state),
                          cw_operand_value(check->bound, problem->input));
    }
    if (check->kind == CW_CHECK_GATE) {
        return cw_gate_holds(problem, check);
    }
    return (cw_formula_value(problem, &check->formula, state).number != 0) == check->truth;
}

// For an effect that sets or adds, given the variable that stores its place.
static inline bool cw_effect_apply_to(const cw_problem *problem, const cw_effect *effect,
                                      const cw_variable *variable, uint64_t *state) {
    cw_value value = {.number = cw_operand_value(effect->operand, problem->input)};
    if (effect->kind == CW_EFFECT_ADD) {
        value.number += cw_variable_get(variable, state);
    }
    bool fits = cw_fact_fit(variable->fact, &value);
    cw_variable_put(variable, state, value.number);
    return fits;
}

static inline bool cw_effect_apply(cw_problem *problem, const cw_effect *effect, uint64_t *state) {
    if (effect->kind == CW_EFFECT_FORMULA || effect->variable == CW_NONE) {
        return cw_effect_apply_any(problem, effect, state);
    }
    uint64_t route = problem->routes[effect->variable];
    return route == CW_NONE ||
           cw_effect_apply_to(problem, effect, &problem->domain->variables[route], state);
}

static inline bool cw_problem_enables(const cw_problem *problem, uint32_t operator_index) {
    return cw_bit(problem->input + problem->domain->input.enabled, operator_index);
}

static inline bool cw_problem_waives(const cw_problem *problem, uint32_t operator_index) {
    return cw_bit(problem->input + problem->domain->input.waived, operator_index);
}

// How many of the operator's checks, from the first, must hold.
static inline uint32_t cw_checks_in_force(const cw_problem *problem, uint32_t operator_index) {
    const cw_operator *op = &problem->domain->operators[operator_index];
    return cw_problem_waives(problem, operator_index) ? op->guard_count : op->check_count;
}

static inline const uint64_t *cw_initial_state(const cw_problem *problem) {
    return problem->input + problem->domain->input.state;
}
