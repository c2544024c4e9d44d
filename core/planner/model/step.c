#include "planner/model/step.h"

static bool masks_hold(const cw_operator *op, const uint64_t *state) {
    bool hold = (state[0] & op->first_need.mask) == op->first_need.bits;
    for (uint32_t i = 0; hold && i < op->need_count; i++) {
        hold = (state[op->needs[i].word] & op->needs[i].mask) == op->needs[i].bits;
    }
    return hold;
}

static bool applies(cw_problem *problem, uint32_t index, const uint64_t *state) {
    const cw_operator *op = &problem->domain->operators[index];
    return cw_problem_enables(problem, index) &&
           (masks_hold(op, state) || cw_problem_waives(problem, index)) &&
           cw_slow_checks_hold(problem, index, op, state);
}

bool cw_is_goal(cw_problem *problem, const uint64_t *state) {
    bool was_lost = problem->lost;
    problem->lost = false;
    bool reached = applies(problem, problem->domain->operator_count, state) && !problem->lost;
    problem->lost = was_lost;
    return reached;
}

double cw_try_step(cw_problem *problem, uint32_t index, const uint64_t *from, uint64_t *to) {
    const cw_operator *op = &problem->domain->operators[index];
    bool was_lost = problem->lost;
    problem->lost = false;
    double cost = -1;
    if (applies(problem, index, from) &&
        cw_apply_operator(problem, op, from, to, problem->state_words)) {
        cost = cw_saturated_cost(cw_step_cost(problem, op, from));
    }
    cost = problem->lost ? -1 : cost;
    problem->lost = was_lost;
    return cost;
}
