#include "world/tasks/goal.h"

#include "world/eval/statements.h"
#include "world/store/events.h"
#include "world/store/history.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal_failures.h"
#include "world/tick/search_queue.h"

#include <string.h>

static const cw_planner *keys_of(const cw_mind *mind) {
    static const cw_planner defaults = {.replan = CW_REPLAN_ALWAYS, .execute = true};
    uint32_t planner = cw_pursuit_of(mind)->planner;
    return planner == CW_UNSET ? &defaults : &mind->brain->planners[planner];
}

static bool is_reached(cw_mind *mind, uint32_t goal) {
    return cw_mind_holds(mind, mind->brain->goals[goal].wants);
}

static bool is_forced(const cw_mind *mind, uint32_t goal) {
    return cw_note_find(mind, CW_FORCE_GOAL, goal, CW_NONE) != NULL;
}

bool cw_goal_may_go_on(cw_mind *mind, uint32_t goal) {
    return !cw_note_find(mind, CW_BAN_GOAL, goal, CW_NONE) &&
           (is_forced(mind, goal) || cw_mind_holds(mind, mind->brain->goals[goal].keeps));
}

cw_goal_verdict cw_goal_assess(cw_mind *mind, uint32_t planner, uint32_t goal) {
    if (cw_note_find(mind, CW_BAN_GOAL, goal, CW_NONE)) {
        return CW_GOAL_BANNED;
    }
    if (is_reached(mind, goal)) {
        return CW_GOAL_REACHED;
    }
    if (!is_forced(mind, goal) && !cw_mind_holds(mind, mind->brain->goals[goal].when)) {
        return CW_GOAL_WHEN_FALSE;
    }
    if (!cw_goal_may_go_on(mind, goal)) {
        return CW_GOAL_WHILE_FALSE;
    }
    return cw_failure_find(mind, planner, goal) ? CW_GOAL_NO_PLAN : CW_GOAL_ELIGIBLE;
}

bool cw_goal_is_retried(const cw_mind *mind, uint32_t planner, uint32_t goal) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    return pursuit->sought_goal != CW_UNSET && pursuit->sought_planner == planner &&
           (goal == CW_NONE || pursuit->sought_goal == goal) &&
           cw_failure_find(mind, planner, pursuit->sought_goal);
}

// An agent has one search at a time, and lesser goals that keep asking would crowd a retry out for
// ever. Only a long one that ran out of nodes before gives way, as it is likely to do so again.
static bool retry_goes_first(const cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (pursuit->sought_goal == CW_UNSET) {
        return false;
    }
    const cw_note *note = cw_failure_find(mind, pursuit->sought_planner, pursuit->sought_goal);
    return note && (!pursuit->job || note->failure.status == CW_PLAN_IMPOSSIBLE);
}

void cw_goal_seek(cw_mind *mind, uint32_t planner, uint32_t goal) {
    if (!retry_goes_first(mind)) {
        cw_search_request(mind, planner, goal);
    }
}

// One slow retry must not lead straight to the next, or the agent might never plan anything else.
static bool may_retry(const cw_mind *mind) {
    const cw_world *world = mind->world;
    bool slow = world->search_backlog || world->long_searches.count;
    return cw_pursuit_of(mind)->sought_goal == CW_UNSET &&
           !(mind->resuming && (slow || mind->arrival));
}

// The agent carries on meanwhile: taking the goal up only to find no plan again would interrupt
// its work once a second.
static void retry_if_due(cw_mind *mind, uint32_t planner, uint32_t goal) {
    const cw_note *note = cw_failure_find(mind, planner, goal);
    if (note->tick > mind->world->tick || !may_retry(mind)) {
        return;
    }
    uint64_t before = note->failure.prospects;
    cw_situation situation = cw_situation_of(mind, planner);
    if (cw_domain_prospects(*cw_table_domain(mind->table, planner, goal), &situation) == before) {
        return;
    }
    if (mind->trial_bindings) {
        // Only the goal's own run has the option's context, so a search on the side would not.
        cw_failure_forget(mind, planner, goal);
    } else {
        cw_search_request(mind, planner, goal);
    }
}

bool cw_goal_is_open(cw_mind *mind, uint32_t planner, uint32_t goal) {
    cw_goal_verdict verdict = cw_goal_assess(mind, planner, goal);
    if (!mind->only_looking && verdict == CW_GOAL_NO_PLAN) {
        retry_if_due(mind, planner, goal);
        return !cw_failure_find(mind, planner, goal);
    }
    if (!mind->only_looking && verdict == CW_GOAL_REACHED) {
        cw_failure_forget(mind, planner, goal);
    }
    return verdict == CW_GOAL_ELIGIBLE;
}

static void begin_goal(cw_mind *mind, uint32_t planner, uint32_t goal) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    pursuit->goal = (uint16_t)goal;
    pursuit->planner = (uint16_t)planner;
    cw_run_statements(mind, mind->brain->goals[goal].on_start);
}

static void end_goal(cw_mind *mind, cw_result result, bool action_goes_on) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (!cw_goal_is_retried(mind, pursuit->sought_planner, CW_NONE)) {
        cw_search_withdraw(mind);
    }
    if (pursuit->goal == CW_UNSET) {
        return;
    }
    const cw_goal *goal = &mind->brain->goals[pursuit->goal];
    result = result == CW_DONE || is_reached(mind, pursuit->goal) ? CW_DONE : result;
    if (!action_goes_on) {
        cw_action_cancel(mind);
    }
    cw_plan_drop(mind->world, pursuit);
    pursuit->goal = pursuit->planner = CW_UNSET;
    pursuit->flags &= ~(CW_PURSUIT_CHANGED | CW_PURSUIT_FORCED | CW_PURSUIT_ACTION_ENDED);
    if (result == CW_DONE) {
        cw_announce(mind, CW_EVENT_GOAL_DONE, goal->name);
    }
    cw_task_ended(mind, goal->task);
    mind->scope.locals[CW_LOCAL_RESULT].number = result;
    cw_run_statements(mind, goal->on_end);
    mind->scope.locals[CW_LOCAL_RESULT].number = CW_TEXT_EMPTY;
}

void cw_goal_end(cw_mind *mind, cw_result result) {
    end_goal(mind, result, false);
}

void cw_goal_take_up(cw_mind *mind) {
    const cw_arrival *arrival = mind->arrival;
    const cw_domain *domain = *cw_table_domain(mind->table, arrival->planner, arrival->goal);
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    bool has_hooks = pursuit->goal != CW_UNSET || mind->brain->goals[arrival->goal].on_start.count;
    uint64_t before = has_hooks ? cw_domain_signature(domain, &mind->scope) : 0;
    end_goal(mind, CW_CANCELLED, cw_plan_continues_action(mind, arrival));
    begin_goal(mind, arrival->planner, arrival->goal);
    if (has_hooks && cw_domain_signature(domain, &mind->scope) != before) {
        mind->arrival = NULL; // the hooks changed what the plan was made for
    }
    pursuit->flags |= CW_PURSUIT_FORCED; // whatever the action or the planner's keys allow
}

bool cw_goal_is_settling(cw_mind *mind) {
    uint32_t goal = cw_pursuit_of(mind)->goal;
    return goal != CW_UNSET && cw_interruptibility(mind) == CW_INTERRUPTIBLE &&
           is_reached(mind, goal);
}

cw_status cw_goal_settle(cw_mind *mind) {
    if (!cw_goal_is_settling(mind)) {
        return CW_RUNNING;
    }
    cw_goal_end(mind, CW_DONE);
    return CW_SUCCEEDED;
}

static cw_status give_up(cw_mind *mind) {
    cw_goal_end(mind, CW_FAILED);
    cw_nudge(mind->block, mind->lane);
    return CW_GAVE_UP;
}

static bool wants_better_plan(cw_mind *mind) {
    uint8_t flags = cw_pursuit_of(mind)->flags;
    cw_replan replan = keys_of(mind)->replan;
    bool looks = replan == CW_REPLAN_ALWAYS ||
                 (replan == CW_REPLAN_ON_ACTION && (flags & CW_PURSUIT_ACTION_ENDED));
    return (flags & CW_PURSUIT_FORCED) || (looks && cw_plan_is_outdated(mind));
}

// Without a plan, the goal asks for one, unless it is known to have none.
static cw_status seek_plan(cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (cw_failure_find(mind, pursuit->planner, pursuit->goal) ||
        (keys_of(mind)->manual_activation && !(pursuit->flags & CW_PURSUIT_FORCED))) {
        return give_up(mind);
    }
    cw_goal_seek(mind, pursuit->planner, pursuit->goal);
    return CW_RUNNING;
}

static cw_status start_step(cw_mind *mind, bool fresh) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    uint32_t step = pursuit->plan->step;
    uint32_t action = cw_plan_actions(pursuit->plan)[step];
    if (cw_action_start(mind, action)) {
        if (mind->block->aims) {
            cw_plan_targets(pursuit->plan)[step] = mind->block->aims->target[mind->lane];
        }
        return CW_RUNNING;
    }
    if (fresh) {
        cw_action_rest(mind, action); // or the next search would only find the same plan
    }
    cw_plan_drop(mind->world, pursuit);
    return seek_plan(mind);
}

static bool take_arrival(cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    const cw_arrival *arrival = mind->arrival;
    if (!arrival || arrival->goal != pursuit->goal || arrival->planner != pursuit->planner) {
        return false;
    }
    mind->arrival = NULL;
    cw_plan_adopt(mind, arrival);
    return true;
}

cw_status cw_goal_follow(cw_mind *mind) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (!cw_goal_may_go_on(mind, pursuit->goal)) {
        return give_up(mind);
    }
    if (cw_interruptibility(mind) != CW_INTERRUPTIBLE && !(pursuit->flags & CW_PURSUIT_FORCED)) {
        return CW_RUNNING;
    }
    if ((mind->resuming || !pursuit->plan) && cw_goal_settle(mind) == CW_SUCCEEDED) {
        return CW_SUCCEEDED;
    }
    bool fresh = take_arrival(mind);
    if (pursuit->plan && !fresh && !cw_plan_holds(mind)) {
        cw_plan_drop(mind->world, pursuit); // its action goes on: the next plan may begin with it
    }
    if (!pursuit->plan) {
        return seek_plan(mind);
    }
    if (!fresh && pursuit->sought_goal == CW_UNSET && wants_better_plan(mind)) {
        cw_search_request(mind, pursuit->planner, pursuit->goal);
    }
    if (cw_search_is_imminent(mind)) {
        return CW_RUNNING;
    }
    pursuit->flags &= ~CW_PURSUIT_ACTION_ENDED;
    if (cw_is_acting(mind) || !keys_of(mind)->execute) {
        return CW_RUNNING;
    }
    return start_step(mind, fresh);
}

bool cw_goal_is_steady(cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (!pursuit->plan || pursuit->sought_goal != CW_UNSET ||
        (pursuit->flags & (CW_PURSUIT_FORCED | CW_PURSUIT_ACTION_ENDED)) ||
        (!cw_is_acting(mind) && keys_of(mind)->execute) ||
        !cw_goal_may_go_on(mind, pursuit->goal)) {
        return false;
    }
    return cw_interruptibility(mind) != CW_INTERRUPTIBLE ||
           (!is_reached(mind, pursuit->goal) && !wants_better_plan(mind) && cw_plan_holds(mind));
}

cw_status cw_goal_update(cw_mind *mind, uint32_t goal) {
    if (cw_pursuit_of(mind)->goal != goal) {
        if (!cw_goal_is_open(mind, CW_UNSET, goal)) {
            cw_status unreached =
                cw_goal_is_retried(mind, CW_UNSET, goal) ? CW_RUNNING : CW_GAVE_UP;
            return is_reached(mind, goal) ? CW_SUCCEEDED : unreached;
        }
        begin_goal(mind, CW_UNSET, goal);
        if (mind->brain->goals[goal].on_start.count) {
            mind->arrival = NULL; // found on the side, before the hook changed the facts
        }
    }
    return cw_goal_follow(mind);
}

static uint32_t digest_reasons(const cw_outcome *outcome) {
    uint64_t digest = cw_mix(outcome->status + 1U);
    for (uint32_t index = 0; index < outcome->blocked_count; index++) {
        digest = cw_hash_combine(digest, cw_hash_text(outcome->blocked_by[index]));
    }
    return (uint32_t)digest | 1;
}

// The game hears of a failure once, and again only if its reasons change.
static void note_failure(cw_mind *mind, const cw_arrival *arrival, uint64_t prospects) {
    const cw_outcome *outcome = arrival->outcome;
    cw_note *note = cw_failure_put(mind, arrival->planner, arrival->goal);
    uint32_t reasons = digest_reasons(outcome);
    bool is_news = note->failure.reasons != reasons;
    note->tick = mind->world->tick + cw_ticks_of(mind->world, 1);
    note->failure.prospects = prospects;
    note->failure.reasons = reasons;
    note->failure.status = outcome->status;
    if (!is_news) {
        return;
    }
    cw_history_record(mind,
                      (cw_record){CW_HISTORY_PLAN_FAILED, 0, arrival->goal, CW_NONE, CW_NONE, 0});
    cw_event *event =
        cw_announce(mind, CW_EVENT_PLAN_FAILED, mind->brain->goals[arrival->goal].name);
    if (event) {
        const char **names = CW_NEW(&mind->kept, const char *, outcome->blocked_count);
        for (uint32_t index = 0; index < outcome->blocked_count; index++) {
            const char *name = outcome->blocked_by[index];
            names[index] = cw_arena_text(&mind->kept, name, strlen(name));
        }
        event->plan.status = outcome->status;
        event->plan.names = names;
        event->plan.count = outcome->blocked_count;
    }
}

void cw_goal_receive(cw_mind *mind, const cw_arrival *arrival, uint64_t prospects) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    bool is_active = pursuit->goal == arrival->goal && pursuit->planner == arrival->planner;
    if (arrival->outcome->status == CW_PLAN_FOUND) {
        cw_failure_forget(mind, arrival->planner, arrival->goal);
        mind->arrival = arrival->outcome->step_count ? arrival : NULL;
    } else if (is_active && pursuit->plan && cw_plan_holds(mind)) {
        // It looked for a better plan and found none; the one it has is still good.
        pursuit->signature = arrival->signature;
        pursuit->flags &= ~(CW_PURSUIT_CHANGED | CW_PURSUIT_FORCED);
    } else {
        note_failure(mind, arrival, prospects);
    }
    cw_tasks_resume(mind);
}
