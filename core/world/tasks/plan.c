#include "world/tasks/plan.h"

#include "world/store/events.h"
#include "world/store/history.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"

#include <string.h>

static size_t bytes_for(uint32_t count) {
    return sizeof(cw_plan) + count * (sizeof(cw_handle) + sizeof(double) + sizeof(uint32_t));
}

cw_plan *cw_plan_create(cw_world *world, uint32_t count) {
    cw_plan *plan = cw_pool_take(&world->pool, bytes_for(count));
    *plan = (cw_plan){.count = count};
    return plan;
}

void cw_plan_drop(cw_world *world, cw_pursuit *pursuit) {
    if (pursuit->plan) {
        cw_pool_give(&world->pool, pursuit->plan, bytes_for(pursuit->plan->count));
        pursuit->plan = NULL;
    }
}

bool cw_plan_holds(cw_mind *mind) {
    cw_plan *plan = cw_pursuit_of(mind)->plan;
    cw_remainder rest = {.actions = cw_plan_actions(plan) + plan->step,
                         .targets = cw_plan_targets(plan) + plan->step,
                         .count = plan->count - plan->step,
                         .first_running = cw_is_acting(mind),
                         .waived =
                             cw_mind_in(mind, mind->block->noted) ? cw_requires_waived : NULL};
    return rest.count && cw_domain_plan_holds(cw_pursued_domain(mind), &mind->scope, &rest);
}

bool cw_plan_is_outdated(cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    return (pursuit->flags & CW_PURSUIT_CHANGED) ||
           cw_domain_signature(cw_pursued_domain(mind), &mind->scope) != pursuit->signature;
}

static cw_plan *copy_plan(cw_mind *mind, const cw_arrival *arrival) {
    const cw_outcome *outcome = arrival->outcome;
    cw_plan *plan = cw_plan_create(mind->world, outcome->step_count);
    plan->cost = outcome->cost;
    plan->expanded = outcome->expanded;
    for (uint32_t step = 0; step < plan->count; step++) {
        uint32_t index = outcome->steps[step].action;
        const cw_action *action = &mind->brain->actions[index];
        bool aims_at_agent = action->has_target && action->target_type.kind == CW_AGENT;
        cw_plan_actions(plan)[step] = index;
        cw_plan_costs(plan)[step] = outcome->steps[step].cost;
        cw_plan_targets(plan)[step] = aims_at_agent ? cw_value_agent(arrival->targets[index]) : 0;
    }
    return plan;
}

bool cw_plan_continues_action(const cw_mind *mind, const cw_arrival *arrival) {
    const cw_action *action = cw_running_action(mind);
    uint32_t first = arrival->outcome->steps[0].action;
    if (action != &mind->brain->actions[first]) {
        return false;
    }
    if (!action->has_target) {
        return true;
    }
    const cw_aim_columns *aims = mind->block->aims;
    if (action->target_type.kind == CW_AGENT) {
        return aims->target[mind->lane] == cw_value_agent(arrival->targets[first]);
    }
    return cw_distance(aims->destination[mind->lane], arrival->targets[first].vector) <=
           CW_CONTEXT_TOLERANCE;
}

static bool is_the_rest_of(cw_plan *plan, cw_plan *old) {
    return old && old->count - old->step == plan->count &&
           memcmp(cw_plan_actions(plan), cw_plan_actions(old) + old->step,
                  plan->count * sizeof(uint32_t)) == 0 &&
           memcmp(cw_plan_targets(plan), cw_plan_targets(old) + old->step,
                  plan->count * sizeof(cw_handle)) == 0;
}

static void announce_plan(cw_mind *mind, cw_plan *plan, uint32_t goal) {
    cw_history_record(mind, (cw_record){CW_HISTORY_PLAN, 0, goal, CW_NONE, CW_NONE, 0});
    cw_event *event = cw_announce(mind, CW_EVENT_PLAN, mind->brain->goals[goal].name);
    if (!event) {
        return;
    }
    const char **names = CW_NEW(&mind->kept, const char *, plan->count);
    for (uint32_t step = 0; step < plan->count; step++) {
        names[step] = mind->brain->actions[cw_plan_actions(plan)[step]].name;
    }
    event->plan.status = CW_PLAN_FOUND;
    event->plan.cost = plan->cost;
    event->plan.names = names;
    event->plan.count = plan->count;
}

void cw_plan_adopt(cw_mind *mind, const cw_arrival *arrival) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    cw_plan *plan = copy_plan(mind, arrival);
    bool goes_on = cw_plan_continues_action(mind, arrival);
    bool is_news = (pursuit->flags & CW_PURSUIT_FORCED) || !is_the_rest_of(plan, pursuit->plan) ||
                   (!goes_on && cw_is_acting(mind));
    if (!goes_on) {
        cw_action_cancel(mind);
    }
    if (is_news) {
        cw_plan_drop(mind->world, pursuit);
        pursuit->plan = plan;
        announce_plan(mind, plan, pursuit->goal);
    } else {
        cw_pool_give(&mind->world->pool, plan, bytes_for(plan->count));
    }
    pursuit->signature = arrival->signature;
    pursuit->flags &= ~(CW_PURSUIT_CHANGED | CW_PURSUIT_FORCED);
}

void cw_plan_before_effects(cw_mind *mind) {
    if (mind->block->pursuits && cw_pursuit_of(mind)->plan && cw_plan_is_outdated(mind)) {
        cw_pursuit_of(mind)->flags |= CW_PURSUIT_CHANGED;
    }
}

bool cw_plan_step_ended(cw_mind *mind, cw_result result) {
    cw_pursuit *pursuit = mind->block->pursuits ? cw_pursuit_of(mind) : NULL;
    if (!pursuit || pursuit->goal == CW_UNSET) {
        return false;
    }
    pursuit->flags |= CW_PURSUIT_ACTION_ENDED;
    if (pursuit->plan && result == CW_DONE && ++pursuit->plan->step < pursuit->plan->count) {
        pursuit->signature = cw_domain_signature(cw_pursued_domain(mind), &mind->scope);
    } else {
        cw_plan_drop(mind->world, pursuit);
    }
    return true;
}
