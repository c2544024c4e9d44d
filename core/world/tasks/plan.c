#include "world/tasks/plan.h"

#include "world/eval/events.h"
#include "world/store/history.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"

#include <string.h>

bool cw_plan_holds(cw_worker *worker) {
    cw_plan *plan = cw_goal_state_of(worker)->plan;
    cw_remainder rest = {
        .actions = cw_plan_actions(plan) + plan->step,
        .targets = cw_plan_targets(plan) + plan->step,
        .count = plan->count - plan->step,
        .first_running = cw_is_acting(worker),
        .waived = cw_worker_in(worker, worker->block->has_sparse) ? cw_requires_waived : NULL};
    return rest.count && cw_domain_plan_holds(cw_active_domain(worker), &worker->scope, &rest);
}

bool cw_plan_is_outdated(cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    return (goal_state->flags & CW_GOAL_FLAG_CHANGED) ||
           cw_domain_signature(cw_active_domain(worker), &worker->scope) != goal_state->signature;
}

static cw_plan *copy_plan(cw_worker *worker, const cw_search_result *searched) {
    const cw_outcome *outcome = searched->outcome;
    cw_plan *plan = cw_plan_create(worker->world, outcome->step_count);
    plan->cost = outcome->cost;
    plan->expanded = outcome->expanded;
    for (uint32_t step = 0; step < plan->count; step++) {
        uint32_t index = outcome->steps[step].action;
        const cw_action *action = &worker->brain->actions[index];
        bool aims_at_agent = action->has_target && action->target_type.kind == CW_AGENT;
        cw_plan_actions(plan)[step] = index;
        cw_plan_costs(plan)[step] = outcome->steps[step].cost;
        cw_plan_targets(plan)[step] = aims_at_agent ? cw_value_agent(searched->targets[index]) : 0;
    }
    return plan;
}

bool cw_plan_continues_action(const cw_worker *worker, const cw_search_result *searched) {
    const cw_action *action = cw_running_action(worker);
    uint32_t first = searched->outcome->steps[0].action;
    if (action != &worker->brain->actions[first]) {
        return false;
    }
    if (!action->has_target) {
        return true;
    }
    const cw_aim_columns *aims = worker->block->aims;
    if (action->target_type.kind == CW_AGENT) {
        return aims->target[worker->lane] == cw_value_agent(searched->targets[first]);
    }
    return cw_distance(aims->destination[worker->lane], searched->targets[first].vector) <=
           CW_CONTEXT_TOLERANCE;
}

static bool is_the_rest_of(cw_plan *plan, cw_plan *old) {
    return old && old->count - old->step == plan->count &&
           memcmp(cw_plan_actions(plan), cw_plan_actions(old) + old->step,
                  plan->count * sizeof(uint32_t)) == 0 &&
           memcmp(cw_plan_targets(plan), cw_plan_targets(old) + old->step,
                  plan->count * sizeof(cw_handle)) == 0;
}

static void post_plan(cw_worker *worker, cw_plan *plan, uint32_t goal) {
    cw_history_record(worker, (cw_history_entry){CW_HISTORY_PLAN, 0, goal, CW_NONE, CW_NONE, 0});
    cw_event *event = cw_post_event(worker, CW_EVENT_PLAN, worker->brain->goals[goal].name);
    if (!event) {
        return;
    }
    const char **names = CW_NEW(&worker->kept, const char *, plan->count);
    for (uint32_t step = 0; step < plan->count; step++) {
        names[step] = worker->brain->actions[cw_plan_actions(plan)[step]].name;
    }
    event->plan.status = CW_PLAN_FOUND;
    event->plan.cost = plan->cost;
    event->plan.names = names;
    event->plan.count = plan->count;
}

void cw_plan_adopt(cw_worker *worker, const cw_search_result *searched) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    cw_plan *plan = copy_plan(worker, searched);
    bool goes_on = cw_plan_continues_action(worker, searched);
    bool is_new = (goal_state->flags & CW_GOAL_FLAG_FORCED) ||
                  !is_the_rest_of(plan, goal_state->plan) || (!goes_on && cw_is_acting(worker));
    if (!goes_on) {
        cw_action_cancel(worker);
    }
    if (is_new) {
        cw_plan_drop(worker->world, goal_state);
        goal_state->plan = plan;
        post_plan(worker, plan, goal_state->goal);
    } else {
        cw_plan_free(worker->world, plan);
    }
    goal_state->signature = searched->signature;
    goal_state->flags &= ~(CW_GOAL_FLAG_CHANGED | CW_GOAL_FLAG_FORCED);
}

void cw_plan_before_effects(cw_worker *worker) {
    if (worker->block->goal_states && cw_goal_state_of(worker)->plan &&
        cw_plan_is_outdated(worker)) {
        cw_goal_state_of(worker)->flags |= CW_GOAL_FLAG_CHANGED;
    }
}

bool cw_plan_step_ended(cw_worker *worker, cw_result result) {
    cw_goal_state *goal_state = worker->block->goal_states ? cw_goal_state_of(worker) : NULL;
    if (!goal_state || goal_state->goal == CW_UNSET) {
        return false;
    }
    goal_state->flags |= CW_GOAL_FLAG_ACTION_ENDED;
    if (goal_state->plan && result == CW_DONE &&
        ++goal_state->plan->step < goal_state->plan->count) {
        goal_state->signature = cw_domain_signature(cw_active_domain(worker), &worker->scope);
    } else {
        cw_plan_drop(worker->world, goal_state);
    }
    return true;
}
