#include "world/tasks/goal.h"

#include "world/eval/events.h"
#include "world/eval/statements.h"
#include "world/store/agent/history.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal_failures.h"
#include "world/tasks/search_request.h"

#include <string.h>

enum { TARGETS_READ_PER_TICK = 4 };

static const cw_planner *keys_of(const cw_worker *worker) {
    static const cw_planner defaults = {.replan = CW_REPLAN_ALWAYS, .execute = true};
    uint32_t planner = cw_goal_state_of(worker)->planner;
    return planner == CW_UNSET ? &defaults : &worker->brain->planners[planner];
}

static bool is_reached(cw_worker *worker, uint32_t goal) {
    return cw_worker_holds(worker, worker->brain->goals[goal].wants);
}

static bool is_forced(const cw_worker *worker, uint32_t goal) {
    return cw_sparse_find(worker, CW_FORCE_GOAL, goal, CW_NONE) != NULL;
}

bool cw_goal_may_go_on(cw_worker *worker, uint32_t goal) {
    return !cw_sparse_find(worker, CW_BAN_GOAL, goal, CW_NONE) &&
           (is_forced(worker, goal) || cw_worker_holds(worker, worker->brain->goals[goal].keeps));
}

cw_goal_verdict cw_goal_assess(cw_worker *worker, uint32_t planner, uint32_t goal) {
    if (cw_sparse_find(worker, CW_BAN_GOAL, goal, CW_NONE)) {
        return CW_GOAL_BANNED;
    }
    if (is_reached(worker, goal)) {
        return CW_GOAL_REACHED;
    }
    if (!is_forced(worker, goal) && !cw_worker_holds(worker, worker->brain->goals[goal].when)) {
        return CW_GOAL_WHEN_FALSE;
    }
    if (!cw_goal_may_go_on(worker, goal)) {
        return CW_GOAL_WHILE_FALSE;
    }
    return cw_failure_find(worker, planner, goal) ? CW_GOAL_NO_PLAN : CW_GOAL_ELIGIBLE;
}

bool cw_goal_is_retried(const cw_worker *worker, uint32_t planner, uint32_t goal) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    return goal_state->sought_goal != CW_UNSET && goal_state->sought_planner == planner &&
           (goal == CW_NONE || goal_state->sought_goal == goal) &&
           cw_failure_find(worker, planner, goal_state->sought_goal);
}

// An agent has one search at a time, and lesser goals that keep asking would crowd a retry out for
// ever. So they wait for it, unless it is a long one that ran out of nodes before: that is likely
// to take as long again, and goes on in the background.
void cw_goal_seek(cw_worker *worker, uint32_t planner, uint32_t goal) {
    const cw_goal_state *state = cw_goal_state_of(worker);
    bool another = state->sought_goal != CW_UNSET &&
                   (state->sought_goal != goal || state->sought_planner != planner);
    cw_sparse_item *retried =
        another ? cw_failure_find(worker, state->sought_planner, state->sought_goal) : NULL;
    if (retried && (!state->job || retried->failure.status == CW_PLAN_IMPOSSIBLE)) {
        return;
    }
    if (retried) {
        retried->failure.in_background = true;
    }
    cw_search_request(worker, planner, goal);
}

// One slow retry must not lead straight to the next, or the agent might never plan anything else.
static bool may_retry(const cw_worker *worker) {
    const cw_world *world = worker->world;
    bool searches_are_slow = world->searches.backlog || world->searches.long_running.count;
    bool follows_a_search = worker->resuming && (searches_are_slow || worker->searched);
    return cw_goal_state_of(worker)->sought_goal == CW_UNSET && !follows_a_search;
}

// The agent carries on meanwhile: taking the goal up only to find no plan again would interrupt
// its work once a second.
static void retry_if_due(cw_worker *worker, uint32_t planner, uint32_t goal) {
    const cw_sparse_item *item = cw_failure_find(worker, planner, goal);
    if (item->tick > worker->world->tick || item->failure.in_background || !may_retry(worker)) {
        return;
    }
    uint64_t before = item->failure.retry_digest;
    cw_situation situation = cw_situation_of(worker, planner);
    cw_retry_digest digest =
        cw_domain_retry_digest(cw_table_domain(worker->table, planner, goal), &situation);
    if (digest.hash == before) {
        // Reading many targets is too slow to do at every think.
        uint32_t second = cw_ticks_of(worker->world, 1);
        uint32_t wait = digest.targets / TARGETS_READ_PER_TICK;
        if (wait) {
            cw_failure_find(worker, planner, goal)->tick =
                worker->world->tick + (wait < second ? wait : second);
        }
        return;
    }
    if (worker->trial_bindings) {
        // Only the goal's own run has the option's context, so a search on the side would not.
        cw_failure_forget(worker, planner, goal);
    } else {
        cw_search_request(worker, planner, goal);
    }
}

bool cw_goal_is_open(cw_worker *worker, uint32_t planner, uint32_t goal) {
    cw_goal_verdict verdict = cw_goal_assess(worker, planner, goal);
    if (!worker->read_only && verdict == CW_GOAL_NO_PLAN) {
        retry_if_due(worker, planner, goal);
        return !cw_failure_find(worker, planner, goal);
    }
    if (!worker->read_only && verdict == CW_GOAL_REACHED) {
        cw_failure_forget(worker, planner, goal);
    }
    return verdict == CW_GOAL_ELIGIBLE;
}

static void begin_goal(cw_worker *worker, uint32_t planner, uint32_t goal) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    goal_state->goal = (uint16_t)goal;
    goal_state->planner = (uint16_t)planner;
    cw_run_statements(worker, worker->brain->goals[goal].on_start);
}

static void end_goal(cw_worker *worker, cw_result result, bool action_goes_on) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (!cw_goal_is_retried(worker, goal_state->sought_planner, CW_NONE)) {
        cw_search_withdraw(worker);
    }
    if (goal_state->goal == CW_UNSET) {
        return;
    }
    const cw_goal *goal = &worker->brain->goals[goal_state->goal];
    result = result == CW_DONE || is_reached(worker, goal_state->goal) ? CW_DONE : result;
    if (!action_goes_on) {
        cw_action_cancel(worker, cw_step_of(worker));
    }
    cw_plan_abandon(worker);
    goal_state->goal = goal_state->planner = CW_UNSET;
    goal_state->flags &= ~(CW_GOAL_FLAG_CHANGED | CW_GOAL_FLAG_FORCED | CW_GOAL_FLAG_ACTION_ENDED);
    if (result == CW_DONE) {
        cw_post_event(worker, CW_EVENT_GOAL_DONE, goal->name);
    }
    cw_task_ended(worker, goal->task);
    worker->scope.locals[CW_LOCAL_RESULT].number = result;
    cw_run_statements(worker, goal->on_end);
    worker->scope.locals[CW_LOCAL_RESULT].number = CW_TEXT_EMPTY;
}

void cw_goal_end(cw_worker *worker, cw_result result) {
    end_goal(worker, result, false);
}

void cw_goal_take_up(cw_worker *worker) {
    const cw_search_result *searched = worker->searched;
    const cw_domain *domain = cw_table_domain(worker->table, searched->planner, searched->goal);
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    bool has_hooks =
        goal_state->goal != CW_UNSET || worker->brain->goals[searched->goal].on_start.count;
    uint64_t before = has_hooks ? cw_domain_signature(domain, &worker->scope) : 0;
    end_goal(worker, CW_CANCELLED, cw_plan_continues_action(worker, searched));
    begin_goal(worker, searched->planner, searched->goal);
    if (has_hooks && cw_domain_signature(domain, &worker->scope) != before) {
        worker->searched = NULL; // the hooks changed what the plan was made for
    }
    goal_state->flags |= CW_GOAL_FLAG_FORCED; // whatever the action or the planner's keys allow
}

bool cw_goal_is_settling(cw_worker *worker) {
    uint32_t goal = cw_goal_state_of(worker)->goal;
    return goal != CW_UNSET &&
           cw_interruptibility(worker, cw_step_of(worker)) == CW_INTERRUPTIBLE &&
           is_reached(worker, goal);
}

cw_status cw_goal_settle(cw_worker *worker) {
    if (!cw_goal_is_settling(worker)) {
        return CW_RUNNING;
    }
    cw_goal_end(worker, CW_DONE);
    return CW_SUCCEEDED;
}

static cw_status give_up(cw_worker *worker) {
    cw_goal_end(worker, CW_FAILED);
    cw_schedule_think(worker->block, worker->lane);
    return CW_GAVE_UP;
}

static bool wants_better_plan(cw_worker *worker) {
    uint8_t flags = cw_goal_state_of(worker)->flags;
    cw_replan replan = keys_of(worker)->replan;
    bool looks = replan == CW_REPLAN_ALWAYS ||
                 (replan == CW_REPLAN_ON_ACTION && (flags & CW_GOAL_FLAG_ACTION_ENDED));
    return (flags & CW_GOAL_FLAG_FORCED) ||
           (looks && cw_plan_is_outdated(worker) && !cw_step_outlives_its_values(worker));
}

// Without a plan, the goal asks for one, unless it is known to have none.
static cw_status seek_plan(cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (cw_failure_find(worker, goal_state->planner, goal_state->goal) ||
        (keys_of(worker)->manual_activation && !(goal_state->flags & CW_GOAL_FLAG_FORCED))) {
        return give_up(worker);
    }
    cw_goal_seek(worker, goal_state->planner, goal_state->goal);
    return CW_RUNNING;
}

static cw_status start_step(cw_worker *worker, bool fresh) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    uint32_t action = goal_state->plan->steps[goal_state->plan->step].action;
    if (cw_plan_start_step(worker)) {
        return CW_RUNNING;
    }
    if (fresh) {
        cw_action_rest(worker, action); // or the next search would only find the same plan
    }
    cw_plan_abandon(worker);
    return seek_plan(worker);
}

static bool take_search_result(cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    const cw_search_result *searched = worker->searched;
    if (!searched || searched->goal != goal_state->goal ||
        searched->planner != goal_state->planner) {
        return false;
    }
    worker->searched = NULL;
    cw_plan_adopt(worker, searched);
    return true;
}

cw_status cw_goal_follow(cw_worker *worker) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (!cw_goal_may_go_on(worker, goal_state->goal)) {
        return give_up(worker);
    }
    if (cw_interruptibility(worker, cw_step_of(worker)) != CW_INTERRUPTIBLE &&
        !(goal_state->flags & CW_GOAL_FLAG_FORCED)) {
        return CW_RUNNING;
    }
    if ((worker->resuming || !goal_state->plan) && cw_goal_settle(worker) == CW_SUCCEEDED) {
        return CW_SUCCEEDED;
    }
    bool fresh = take_search_result(worker);
    if (goal_state->plan && !fresh && !cw_plan_holds(worker)) {
        cw_plan_abandon(worker); // its action goes on: the next plan may begin with it
    }
    goal_state->flags &= ~CW_GOAL_FLAG_WAYS_IN_DOUBT;
    if (!goal_state->plan) {
        return seek_plan(worker);
    }
    if (!fresh && goal_state->sought_goal == CW_UNSET && wants_better_plan(worker)) {
        cw_search_request(worker, goal_state->planner, goal_state->goal);
    }
    if (cw_search_is_imminent(worker)) {
        return CW_RUNNING;
    }
    goal_state->flags &= ~CW_GOAL_FLAG_ACTION_ENDED;
    if (cw_is_acting(worker, cw_step_of(worker)) || !keys_of(worker)->execute) {
        return CW_RUNNING;
    }
    return start_step(worker, fresh);
}

// Where `plan_budget` cannot keep up, most of a crowd thinks in this state.
static bool would_go_on_waiting(cw_worker *worker) {
    const cw_goal_state *state = cw_goal_state_of(worker);
    bool has_asked = state->goal != CW_UNSET && state->sought_goal == state->goal &&
                     state->sought_planner == state->planner;
    return has_asked && !(state->flags & CW_GOAL_FLAG_WAYS_IN_DOUBT) &&
           !keys_of(worker)->manual_activation && cw_goal_may_go_on(worker, state->goal) &&
           !is_reached(worker, state->goal);
}

bool cw_goal_would_continue(cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (!goal_state->plan) {
        return would_go_on_waiting(worker);
    }
    if (goal_state->sought_goal != CW_UNSET ||
        (goal_state->flags &
         (CW_GOAL_FLAG_FORCED | CW_GOAL_FLAG_ACTION_ENDED | CW_GOAL_FLAG_WAYS_IN_DOUBT)) ||
        (!cw_is_acting(worker, cw_step_of(worker)) && keys_of(worker)->execute) ||
        !cw_goal_may_go_on(worker, goal_state->goal)) {
        return false;
    }
    return cw_interruptibility(worker, cw_step_of(worker)) != CW_INTERRUPTIBLE ||
           (!is_reached(worker, goal_state->goal) && !wants_better_plan(worker) &&
            cw_plan_holds(worker));
}

cw_status cw_goal_update(cw_worker *worker, uint32_t goal) {
    if (cw_goal_state_of(worker)->goal != goal) {
        if (!cw_goal_is_open(worker, CW_UNSET, goal)) {
            cw_status unreached =
                cw_goal_is_retried(worker, CW_UNSET, goal) ? CW_RUNNING : CW_GAVE_UP;
            return is_reached(worker, goal) ? CW_SUCCEEDED : unreached;
        }
        begin_goal(worker, CW_UNSET, goal);
        if (worker->brain->goals[goal].on_start.count) {
            worker->searched = NULL; // found on the side, before the hook changed the facts
        }
    }
    return cw_goal_follow(worker);
}

static uint32_t digest_reasons(const cw_outcome *outcome) {
    uint64_t digest = cw_mix(outcome->status + 1U);
    for (uint32_t index = 0; index < outcome->blocked_count; index++) {
        digest = cw_hash_combine(digest, cw_hash_text(outcome->blocked_by[index]));
    }
    return (uint32_t)digest | 1;
}

// The game hears of a failure once, and again only if its reasons change.
static void record_failure(cw_worker *worker, const cw_search_result *searched,
                           uint64_t retry_digest) {
    const cw_outcome *outcome = searched->outcome;
    cw_sparse_item *item = cw_failure_put(worker, searched->planner, searched->goal);
    uint32_t reasons = digest_reasons(outcome);
    bool is_new = item->failure.reasons != reasons;
    item->tick = worker->world->tick + cw_ticks_of(worker->world, 1);
    item->failure.retry_digest = retry_digest;
    item->failure.reasons = reasons;
    item->failure.status = (uint8_t)outcome->status;
    item->failure.in_background = false;
    if (!is_new) {
        return;
    }
    cw_history_record(worker,
                      &(cw_history_entry){.kind = CW_HISTORY_PLAN_FAILED, .task = searched->goal});
    cw_event *event =
        cw_post_event(worker, CW_EVENT_PLAN_FAILED, worker->brain->goals[searched->goal].name);
    if (event) {
        const char **names = CW_NEW(&worker->kept, const char *, outcome->blocked_count);
        for (uint32_t index = 0; index < outcome->blocked_count; index++) {
            const char *name = outcome->blocked_by[index];
            names[index] = cw_arena_text(&worker->kept, name, strlen(name));
        }
        event->plan.status = outcome->status;
        event->plan.names = names;
        event->plan.count = outcome->blocked_count;
    }
}

void cw_goal_note_retry(cw_worker *worker, const cw_search_result *searched,
                        uint64_t retry_digest) {
    if (searched->outcome->status == CW_PLAN_FOUND) {
        cw_failure_forget(worker, searched->planner, searched->goal);
    } else {
        record_failure(worker, searched, retry_digest);
    }
}

void cw_goal_receive(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    bool is_active = goal_state->goal == searched->goal && goal_state->planner == searched->planner;
    if (searched->outcome->status == CW_PLAN_FOUND) {
        cw_failure_forget(worker, searched->planner, searched->goal);
        worker->searched = searched->outcome->step_count ? searched : NULL;
    } else if (is_active && goal_state->plan && cw_plan_holds(worker)) {
        // It looked for a better plan and found none; the one it has is still good.
        goal_state->signature = searched->signature;
        goal_state->flags &= ~(CW_GOAL_FLAG_CHANGED | CW_GOAL_FLAG_FORCED);
    } else {
        record_failure(worker, searched, retry_digest);
    }
    cw_tasks_resume(worker);
}
