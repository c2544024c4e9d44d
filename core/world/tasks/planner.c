#include "world/tasks/planner.h"

#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tick/search_queue.h"

double cw_goal_priority(cw_mind *mind, const cw_planner *planner, uint32_t goal) {
    bool manual = planner && planner->manual_goals;
    const cw_note *kept = manual ? cw_note_find(mind, CW_NOTE_PRIORITY, goal, CW_NONE) : NULL;
    if (kept) {
        return kept->value.number;
    }
    double priority = cw_evaluate_number(mind->brain->goals[goal].priority, &mind->scope);
    if (manual && mind->only_looking) {
        mind->spoiled |= cw_lane_bit(mind->lane);
    } else if (manual) {
        cw_note_put(mind, CW_NOTE_PRIORITY, goal, 0)->value.number = priority;
    }
    return priority;
}

void cw_priorities_read(cw_mind *mind) {
    cw_notes_remove(mind, CW_NOTE_PRIORITY, CW_NONE, CW_NONE);
    for (uint32_t index = 0; index < mind->brain->planner_count; index++) {
        const cw_planner *planner = &mind->brain->planners[index];
        for (uint32_t place = 0; planner->manual_goals && place < planner->goals.count; place++) {
            cw_goal_priority(mind, planner, planner->goals.items[place]);
        }
    }
}

typedef struct {
    double priority;
    uint32_t goal;
} ranked_goal;

// Highest priority first; among equals the active goal, then the first declared.
static ranked_goal *rank_goals(cw_mind *mind, const cw_planner *planner) {
    ranked_goal *ranked = cw_arena_take(&mind->scratch, planner->goals.count * sizeof *ranked);
    uint32_t active = cw_pursuit_of(mind)->goal;
    for (uint32_t count = 0; count < planner->goals.count; count++) {
        uint32_t goal = planner->goals.items[count];
        double priority = cw_goal_priority(mind, planner, goal);
        priority = cw_note_find(mind, CW_FORCE_GOAL, goal, CW_NONE) ? INFINITY : priority;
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
static uint32_t best_goal(cw_mind *mind, uint32_t index) {
    const cw_planner *planner = &mind->brain->planners[index];
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    const ranked_goal *ranked = rank_goals(mind, planner);
    for (uint32_t place = 0; place < planner->goals.count; place++) {
        uint32_t goal = ranked[place].goal;
        bool is_active = goal == pursuit->goal && index == pursuit->planner;
        if (is_active || cw_goal_is_open(mind, index, goal)) {
            return goal;
        }
    }
    return CW_UNSET;
}

bool cw_planner_is_asleep(const cw_mind *mind, uint32_t planner) {
    return mind->brain->planners[planner].manual_activation &&
           !(cw_pursuit_of(mind)->flags & CW_PURSUIT_ACTIVATED);
}

bool cw_planner_can_start(cw_mind *mind, uint32_t planner) {
    return !cw_planner_is_asleep(mind, planner) && best_goal(mind, planner) != CW_UNSET;
}

static bool looks_for_better_goal(const cw_mind *mind, uint32_t planner) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (pursuit->goal == CW_UNSET || (pursuit->flags & CW_PURSUIT_FORCED)) {
        return true;
    }
    if (cw_interruptibility(mind) != CW_INTERRUPTIBLE) {
        return false;
    }
    cw_replan replan = mind->brain->planners[planner].replan;
    return replan == CW_REPLAN_ALWAYS || !pursuit->plan || mind->resuming ||
           (replan == CW_REPLAN_ON_ACTION && (pursuit->flags & CW_PURSUIT_ACTION_ENDED));
}

cw_status cw_planner_conclude(cw_mind *mind, uint32_t planner, cw_status status) {
    if (status != CW_RUNNING) {
        cw_pursuit_of(mind)->flags &= ~CW_PURSUIT_ACTIVATED;
        cw_task_ended(mind, mind->brain->planners[planner].task);
    }
    return status;
}

// A goal replaces the active one only once it has a plan.
static void court(cw_mind *mind, uint32_t planner, uint32_t goal) {
    const cw_arrival *arrival = mind->arrival;
    if (arrival && arrival->goal == goal && arrival->planner == planner) {
        cw_goal_take_up(mind);
    } else {
        cw_goal_seek(mind, planner, goal);
    }
}

// Whether the active goal ends here, before any other is looked at.
static bool is_lost(cw_mind *mind, uint32_t planner) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    return !cw_goal_may_go_on(mind, pursuit->goal) ||
           (mind->brain->planners[planner].manual_activation && !pursuit->plan &&
            !(pursuit->flags & CW_PURSUIT_FORCED));
}

cw_status cw_planner_update(cw_mind *mind, uint32_t planner) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (cw_planner_is_asleep(mind, planner)) {
        return CW_RUNNING;
    }
    if (pursuit->goal != CW_UNSET && is_lost(mind, planner)) {
        return cw_planner_conclude(mind, planner, cw_goal_follow(mind));
    }
    uint32_t best = looks_for_better_goal(mind, planner) ? best_goal(mind, planner) : pursuit->goal;
    if (best == CW_UNSET && cw_goal_is_retried(mind, planner, CW_NONE)) {
        return CW_RUNNING;
    }
    if (best == CW_UNSET) {
        pursuit->flags &= ~(CW_PURSUIT_ACTIVATED | CW_PURSUIT_FORCED);
        return CW_GAVE_UP;
    }
    if (best != pursuit->goal) {
        court(mind, planner, best);
    }
    // While a better goal is being searched, the active one goes on only as far as its plan does.
    if (best != pursuit->goal && (!pursuit->plan || !cw_plan_holds(mind))) {
        return CW_RUNNING;
    }
    return cw_planner_conclude(mind, planner, cw_goal_follow(mind));
}

bool cw_planner_keeps_its_goal(cw_mind *mind, uint32_t planner) {
    return !looks_for_better_goal(mind, planner) ||
           best_goal(mind, planner) == cw_pursuit_of(mind)->goal;
}

void cw_planner_cancel(cw_mind *mind, uint32_t planner) {
    bool was_running = cw_pursuit_of(mind)->goal != CW_UNSET;
    cw_goal_end(mind, CW_CANCELLED);
    if (was_running) {
        cw_planner_conclude(mind, planner, CW_GAVE_UP);
    }
}
