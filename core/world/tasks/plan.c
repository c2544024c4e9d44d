#include "world/tasks/plan.h"

#include "brain/variants.h"
#include "world/eval/deferred.h"
#include "world/eval/events.h"
#include "world/store/agent/history.h"
#include "world/store/navigation.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"
#include "world/tasks/reservations.h"

// The variant that now stands for the step's values, or CW_NONE if they are no longer to be had.
static uint32_t present_variant(cw_worker *worker, cw_plan *plan, uint32_t step) {
    const cw_action *action = &worker->brain->actions[plan->steps[step].action];
    if (!action->is_conditional) {
        return plan->steps[step].action;
    }
    cw_value values[CW_MOST_FOR_NAMES];
    cw_step_values(worker->brain, plan, step, values);
    return cw_variant_find(worker->brain, action, values, &worker->scope);
}

bool cw_step_outlives_its_values(cw_worker *worker) {
    cw_plan *plan = cw_goal_state_of(worker)->plan;
    return worker->table->has_conditional_actions && cw_is_acting(worker, cw_step_of(worker)) &&
           present_variant(worker, plan, plan->step) == CW_NONE;
}

// A running step goes on when its values are no longer offered, as it does without its `requires`.
// If one was a list's item, what follows cannot be checked until it ends.
static bool holds_with_present_variants(cw_worker *worker, cw_plan *plan, cw_remainder rest) {
    cw_plan_step *steps = cw_arena_copy(&worker->scratch, rest.steps, rest.count * sizeof *steps);
    for (uint32_t index = 0; index < rest.count; index++) {
        uint32_t variant = present_variant(worker, plan, plan->step + index);
        bool runs = index == 0 && rest.first_running;
        if (variant != CW_NONE) {
            steps[index].action = variant;
        } else if (!runs || worker->brain->actions[steps[index].action].has_items) {
            return runs;
        }
    }
    rest.steps = steps;
    return cw_domain_plan_holds(cw_active_domain(worker), &worker->scope, &rest);
}

bool cw_plan_holds(cw_worker *worker) {
    cw_plan *plan = cw_goal_state_of(worker)->plan;
    cw_remainder rest = {
        .steps = plan->steps + plan->step,
        .count = plan->count - plan->step,
        .first_running = cw_is_acting(worker, cw_step_of(worker)),
        .waived = cw_worker_in(worker, worker->block->has_sparse) ? cw_requires_waived : NULL,
        .paths = cw_planning_paths(worker),
        .check_ways = cw_goal_state_of(worker)->flags & CW_GOAL_FLAG_WAYS_IN_DOUBT};
    if (rest.count && worker->table->has_conditional_actions) {
        return holds_with_present_variants(worker, plan, rest);
    }
    return rest.count && cw_domain_plan_holds(cw_active_domain(worker), &worker->scope, &rest);
}

bool cw_plan_is_outdated(cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    return (goal_state->flags & CW_GOAL_FLAG_CHANGED) ||
           cw_domain_signature(cw_active_domain(worker), &worker->scope) != goal_state->signature;
}

static cw_plan *copy_plan(cw_worker *worker, const cw_search_result *searched) {
    const cw_outcome *outcome = searched->outcome;
    cw_plan *plan = cw_plan_create(worker->world, worker->brain, outcome->step_count);
    plan->cost = outcome->cost;
    plan->expanded = outcome->expanded;
    plan->optimal = outcome->optimal;
    for (uint32_t step = 0; step < plan->count; step++) {
        plan->steps[step] = cw_bind_step(outcome->steps[step], searched->targets);
        const cw_action *action = &worker->brain->actions[plan->steps[step].action];
        if (action->has_items) {
            cw_variant_values(action, &worker->scope, false, cw_step_items(plan, step));
        }
    }
    return plan;
}

static bool same_target(const cw_action *action, cw_value left, cw_value right) {
    if (action->target_type.kind == CW_AGENT) {
        return cw_value_agent(left) == cw_value_agent(right);
    }
    return cw_distance(left.vector, right.vector) <= CW_CONTEXT_TOLERANCE;
}

static cw_value running_target(const cw_worker *worker, const cw_action *action) {
    const cw_aim_columns *aims = &worker->block->aims[action->channel];
    if (action->target_type.kind == CW_AGENT) {
        return cw_agent_value(aims->target[worker->lane]);
    }
    return (cw_value){.vector = aims->destination[worker->lane]};
}

static bool runs_as(cw_worker *worker, const cw_action *running, const cw_action *planned) {
    if (!running || running->declared != planned->declared) {
        return false;
    }
    cw_value kept[CW_MOST_FOR_NAMES];
    cw_value wanted[CW_MOST_FOR_NAMES];
    cw_variant_values(running, &worker->scope, true, kept);
    cw_variant_values(planned, &worker->scope, false, wanted);
    return cw_variant_values_equal(running, kept, wanted);
}

bool cw_plan_continues_action(cw_worker *worker, const cw_search_result *searched) {
    const cw_action *action = cw_running_action(worker, cw_step_of(worker));
    cw_plan_step first = cw_bind_step(searched->outcome->steps[0], searched->targets);
    if (!runs_as(worker, action, &worker->brain->actions[first.action])) {
        return false;
    }
    return !action->has_target ||
           (first.bound && same_target(action, running_target(worker, action), first.target));
}

// Points do not count: those around an agent differ from search to search.
static bool same_step(const cw_brain *brain, cw_plan *plan, uint32_t index, cw_plan *old) {
    const cw_plan_step *step = &plan->steps[index];
    const cw_plan_step *before = &old->steps[old->step + index];
    const cw_action *action = &brain->actions[step->action];
    if (action->declared != brain->actions[before->action].declared ||
        cw_step_agent(brain, step) != cw_step_agent(brain, before)) {
        return false;
    }
    cw_value values[CW_MOST_FOR_NAMES];
    cw_value old_values[CW_MOST_FOR_NAMES];
    cw_step_values(brain, plan, index, values);
    cw_step_values(brain, old, old->step + index, old_values);
    return cw_variant_values_equal(action, values, old_values);
}

static bool is_the_rest_of(const cw_brain *brain, cw_plan *plan, cw_plan *old) {
    bool same = old && old->count - old->step == plan->count;
    for (uint32_t index = 0; same && index < plan->count; index++) {
        same = same_step(brain, plan, index, old);
    }
    return same;
}

const cw_fields *cw_plan_params(const cw_worker *worker, cw_plan *plan, cw_arena *arena) {
    cw_fields *params = NULL;
    for (uint32_t step = 0; step < plan->count; step++) {
        const cw_action *action = &worker->brain->actions[plan->steps[step].action];
        if (action->name_count) {
            cw_value values[CW_MOST_FOR_NAMES];
            cw_step_values(worker->brain, plan, step, values);
            params = params ? params : CW_NEW(arena, cw_fields, plan->count);
            params[step] = cw_for_fields(worker->world, arena, action, values);
        }
    }
    return params;
}

void cw_plan_announce(cw_worker *worker) {
    cw_plan *plan = worker->block->goal_states ? cw_goal_state_of(worker)->plan : NULL;
    if (!plan || !plan->unannounced) {
        return;
    }
    plan->unannounced = false;
    uint32_t goal = cw_goal_state_of(worker)->goal;
    cw_history_record(worker, &(cw_history_entry){.kind = CW_HISTORY_PLAN, .task = goal});
    cw_event *event = cw_post_event(worker, CW_EVENT_PLAN, worker->brain->goals[goal].name);
    if (!event) {
        return;
    }
    const char **names = CW_NEW(&worker->kept, const char *, plan->count);
    for (uint32_t step = 0; step < plan->count; step++) {
        names[step] = worker->brain->actions[plan->steps[step].action].name;
    }
    event->plan.status = CW_PLAN_FOUND;
    event->plan.optimal = plan->optimal;
    event->plan.cost = plan->cost;
    event->plan.names = names;
    event->plan.count = plan->count;
    event->plan.params = cw_plan_params(worker, plan, &worker->kept);
}

void cw_plan_abandon(cw_worker *worker) {
    cw_plan_drop(worker->world, cw_goal_state_of(worker));
    cw_release_unneeded(worker);
}

void cw_plan_adopt(cw_worker *worker, const cw_search_result *searched) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    cw_plan *plan = copy_plan(worker, searched);
    bool goes_on = cw_plan_continues_action(worker, searched);
    bool is_new = (goal_state->flags & CW_GOAL_FLAG_FORCED) ||
                  !is_the_rest_of(worker->brain, plan, goal_state->plan) ||
                  (!goes_on && cw_is_acting(worker, cw_step_of(worker)));
    if (!goes_on) {
        cw_action_cancel(worker, cw_step_of(worker));
    }
    if (is_new) {
        cw_plan_abandon(worker);
        goal_state->plan = plan;
        plan->unannounced = true;
    } else {
        cw_plan *kept = goal_state->plan;
        for (uint32_t index = 0; index < plan->count; index++) {
            kept->steps[kept->step + index].target = plan->steps[index].target;
            kept->steps[kept->step + index].bound = plan->steps[index].bound;
        }
        cw_plan_free(worker->world, plan);
    }
    if (cw_plan_lacks_claims(worker)) {
        cw_defer(worker, CW_DEFER_CLAIM, worker->scope.self);
    } else {
        cw_plan_announce(worker);
    }
    goal_state->signature = searched->signature;
    goal_state->flags &= ~(CW_GOAL_FLAG_CHANGED | CW_GOAL_FLAG_FORCED);
}

bool cw_plan_start_step(cw_worker *worker) {
    cw_plan *plan = cw_goal_state_of(worker)->plan;
    cw_plan_step *step = &plan->steps[plan->step];
    const cw_action *action = &worker->brain->actions[step->action];
    uint32_t variant = present_variant(worker, plan, plan->step);
    if (variant == CW_NONE ||
        !cw_action_start_planned(worker, variant, step->bound ? &step->target : NULL)) {
        return false;
    }
    if (action->has_target) {
        step->target = running_target(worker, action);
        step->bound = true;
    }
    return true;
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
        cw_plan_abandon(worker);
    }
    return true;
}
