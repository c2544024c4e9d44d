#include "world/tasks/planner.h"

#include "base/maths.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/search_request.h"

static double own_priority(cw_worker *worker, const cw_planner *planner, uint32_t goal) {
    bool manual = planner && planner->manual_goals;
    const cw_sparse_item *kept =
        manual ? cw_sparse_find(worker, CW_SPARSE_PRIORITY, goal, CW_NONE) : NULL;
    if (kept) {
        return kept->value.number;
    }
    double priority = cw_evaluate_number(worker->brain->goals[goal].priority, &worker->scope);
    if (manual && worker->read_only) {
        worker->needs_write |= cw_lane_bit(worker->lane);
    } else if (manual) {
        cw_sparse_put(worker, CW_SPARSE_PRIORITY, goal, 0)->value.number = priority;
    }
    return priority;
}

double cw_goal_inertia(const cw_worker *worker, const cw_planner *planner, uint32_t goal) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    bool is_active = goal_state->goal == goal && goal_state->planner != CW_UNSET &&
                     planner == &worker->brain->planners[goal_state->planner];
    return is_active ? planner->inertia : 0;
}

double cw_goal_priority(cw_worker *worker, const cw_planner *planner, uint32_t goal) {
    double priority = own_priority(worker, planner, goal);
    if (planner && planner->inertia > 0) {
        priority = cw_saturate(priority + cw_goal_inertia(worker, planner, goal));
    }
    return priority;
}

void cw_priorities_read(cw_worker *worker) {
    cw_sparse_remove(worker, CW_SPARSE_PRIORITY, CW_NONE, CW_NONE);
    for (uint32_t index = 0; index < worker->brain->planner_count; index++) {
        const cw_planner *planner = &worker->brain->planners[index];
        for (uint32_t place = 0; planner->manual_goals && place < planner->goals.count; place++) {
            cw_goal_priority(worker, planner, planner->goals.items[place]);
        }
    }
}

typedef struct {
    double priority;
    uint32_t goal;
} ranked_goal;

// Highest priority first; among equals the active goal, then the first declared.
static ranked_goal *rank_goals(cw_worker *worker, const cw_planner *planner) {
    ranked_goal *ranked = cw_arena_take(&worker->scratch, planner->goals.count * sizeof *ranked);
    uint32_t active = cw_goal_state_of(worker)->goal;
    for (uint32_t count = 0; count < planner->goals.count; count++) {
        uint32_t goal = planner->goals.items[count];
        double priority = cw_goal_priority(worker, planner, goal);
        priority = cw_sparse_find(worker, CW_FORCE_GOAL, goal, CW_NONE) ? INFINITY : priority;
        uint32_t place = count;
        for (; place && (ranked[place - 1].priority < priority ||
                         (ranked[place - 1].priority == priority && goal == active));
             place--) {
            ranked[place] = ranked[place - 1];
        }
        ranked[place] = (ranked_goal){priority, goal};
    }
    return ranked;
}

// The goal that it should pursue if that has a plan, or CW_UNSET.
static uint32_t best_goal(cw_worker *worker, uint32_t index) {
    const cw_planner *planner = &worker->brain->planners[index];
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    const ranked_goal *ranked = rank_goals(worker, planner);
    for (uint32_t place = 0; place < planner->goals.count; place++) {
        uint32_t goal = ranked[place].goal;
        bool is_active = goal == goal_state->goal && index == goal_state->planner;
        if (is_active || cw_goal_is_open(worker, index, goal)) {
            return goal;
        }
    }
    return CW_UNSET;
}

bool cw_planner_is_asleep(const cw_worker *worker, uint32_t planner) {
    return worker->brain->planners[planner].manual_activation &&
           !(cw_goal_state_of(worker)->flags & CW_GOAL_FLAG_ACTIVATED);
}

bool cw_planner_can_start(cw_worker *worker, uint32_t planner) {
    return !cw_planner_is_asleep(worker, planner) && best_goal(worker, planner) != CW_UNSET;
}

static bool looks_for_better_goal(const cw_worker *worker, uint32_t planner) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (goal_state->goal == CW_UNSET || (goal_state->flags & CW_GOAL_FLAG_FORCED)) {
        return true;
    }
    if (cw_interruptibility(worker, cw_step_of(worker)) != CW_INTERRUPTIBLE) {
        return false;
    }
    cw_replan replan = worker->brain->planners[planner].replan;
    return replan == CW_REPLAN_ALWAYS || !goal_state->plan || worker->resuming ||
           (replan == CW_REPLAN_ON_ACTION && (goal_state->flags & CW_GOAL_FLAG_ACTION_ENDED));
}

cw_status cw_planner_conclude(cw_worker *worker, uint32_t planner, cw_status status) {
    if (status != CW_RUNNING) {
        cw_goal_state_of(worker)->flags &= ~CW_GOAL_FLAG_ACTIVATED;
        cw_task_ended(worker, worker->brain->planners[planner].task);
    }
    return status;
}

// A goal replaces the active one only once it has a plan.
static void switch_to_goal(cw_worker *worker, uint32_t planner, uint32_t goal) {
    const cw_search_result *searched = worker->searched;
    if (searched && searched->goal == goal && searched->planner == planner) {
        cw_goal_take_up(worker);
    } else {
        cw_goal_seek(worker, planner, goal);
    }
}

// Whether the active goal ends here, before any other is looked at.
static bool is_lost(cw_worker *worker, uint32_t planner) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    return !cw_goal_may_go_on(worker, goal_state->goal) ||
           (worker->brain->planners[planner].manual_activation && !goal_state->plan &&
            !(goal_state->flags & CW_GOAL_FLAG_FORCED));
}

cw_status cw_planner_update(cw_worker *worker, uint32_t planner) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (cw_planner_is_asleep(worker, planner)) {
        return CW_RUNNING;
    }
    if (goal_state->goal != CW_UNSET && is_lost(worker, planner)) {
        return cw_planner_conclude(worker, planner, cw_goal_follow(worker));
    }
    uint32_t best =
        looks_for_better_goal(worker, planner) ? best_goal(worker, planner) : goal_state->goal;
    if (best == CW_UNSET && cw_goal_is_retried(worker, planner, CW_NONE)) {
        return CW_RUNNING;
    }
    if (best == CW_UNSET) {
        goal_state->flags &= ~(CW_GOAL_FLAG_ACTIVATED | CW_GOAL_FLAG_FORCED);
        return CW_GAVE_UP;
    }
    if (best != goal_state->goal) {
        switch_to_goal(worker, planner, best);
    }
    // While a better goal is being searched, the active one goes on only as far as its plan does.
    if (best != goal_state->goal && (!goal_state->plan || !cw_plan_holds(worker))) {
        return CW_RUNNING;
    }
    return cw_planner_conclude(worker, planner, cw_goal_follow(worker));
}

bool cw_planner_keeps_its_goal(cw_worker *worker, uint32_t planner) {
    return !looks_for_better_goal(worker, planner) ||
           best_goal(worker, planner) == cw_goal_state_of(worker)->goal;
}

void cw_planner_cancel(cw_worker *worker, uint32_t planner) {
    bool was_running = cw_goal_state_of(worker)->goal != CW_UNSET;
    cw_goal_end(worker, CW_CANCELLED);
    if (was_running) {
        cw_planner_conclude(worker, planner, CW_GAVE_UP);
    }
}
