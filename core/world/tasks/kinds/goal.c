// Goals and planners as tasks. A planner chooses a goal, and then runs it as a goal runs itself.
#include "world/tasks/goal.h"
#include "world/store/sparse_state.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal_reports.h"
#include "world/tasks/plan_validity.h"
#include "world/tasks/planner.h"

static cw_status settle_goal(cw_worker *worker, uint32_t index) {
    (void)index;
    return cw_goal_settle(worker);
}

static void cancel_goal(cw_worker *worker, uint32_t index) {
    (void)index;
    cw_goal_end(worker, CW_CANCELLED);
}

static bool can_start_goal(cw_worker *worker, uint32_t index) {
    return cw_goal_is_open(worker, CW_UNSET, index);
}

// Targets lie anywhere in memory: ask for every lane's slot, its block and its fact, before reading
// any.
static void prefetch_targets(const cw_worker *worker, cw_lanes lanes) {
    const cw_slot *slots[CW_LANES];
    size_t count = 0;
    CW_EACH_LANE (lane, lanes) {
        cw_plan *plan = worker->block->goal_states[lane].plan;
        cw_handle target = plan ? cw_step_agent(worker->brain, &plan->steps[plan->step]) : 0;
        if (target && (target & CW_SLOT_MASK) < worker->world->directory.slots.count) {
            slots[count] = cw_living(worker->world, target);
            cw_prefetch(slots[count++]);
        }
    }
    for (size_t index = 0; index < count; index++) {
        cw_prefetch(slots[index]->block);
    }
    for (size_t index = 0; index < count; index++) {
        const cw_block *block = slots[index]->block;
        const cw_fact *fact = block ? block->table->watched : NULL;
        if (fact) {
            size_t place = (size_t)slots[index]->lane * cw_kind_size(fact->type.kind);
            cw_prefetch(block->view + fact->offset + place);
        }
    }
}

static bool is_plan_stable(const cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (!goal_state->plan) {
        return worker->table->stable_goals[goal_state->goal];
    }
    return cw_goal_is_stable(worker->table, goal_state->planner, goal_state->goal) &&
           goal_state->plan->count <= CW_LONGEST_STABLE_PLAN;
}

// The lanes whose goals, run directly or by a planner, would go on as they are.
static cw_lanes filter_goal(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    (void)index;
    cw_block *block = worker->block;
    cw_lanes valid = cw_plans_still_valid(block);
    prefetch_targets(worker, lanes & ~valid);
    CW_EACH_LANE (lane, lanes & ~valid) {
        cw_worker_focus(worker, lane);
        bool continues = cw_goal_would_continue(worker);
        cw_set_lane(&lanes, lane, continues);
        cw_set_lane(&block->checked, lane, continues && is_plan_stable(worker));
    }
    if (!cw_counters_have_room(block->table)) {
        block->checked = 0;
    }
    return lanes;
}

static bool keeps_goal(const cw_worker *worker, const cw_next_version *next) {
    const cw_name_map *map = next->map;
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (goal_state->goal == CW_UNSET) {
        return true;
    }
    uint32_t goal = cw_map_task(map, CW_TASK_GOAL, goal_state->goal);
    uint32_t planner = goal_state->planner == CW_UNSET
                           ? CW_UNSET
                           : cw_map_task(map, CW_TASK_PLANNER, goal_state->planner);
    return goal != CW_NONE && planner != CW_NONE && cw_table_pursues(next->table, planner, goal);
}

static void prune_goal(cw_worker *worker, uint32_t index, const cw_next_version *next) {
    if (!keeps_goal(worker, next)) {
        cancel_goal(worker, index);
    }
}

static cw_goal_report report_on(cw_worker *worker, uint32_t goal, cw_arena *arena) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    uint32_t planner = cw_planner_of_goal(worker, goal);
    const cw_planner *keys = planner == CW_UNSET ? NULL : &worker->brain->planners[planner];
    cw_goal_report report = {.priority = cw_goal_priority(worker, keys, goal),
                             .inertia = cw_goal_inertia(worker, keys, goal),
                             .verdict = cw_goal_assess(worker, planner, goal),
                             .forced =
                                 cw_sparse_find(worker, CW_FORCE_GOAL, goal, CW_NONE) != NULL};
    if (goal_state->goal == goal && (goal_state->plan || goal_state->sought_goal != goal)) {
        report.verdict = CW_GOAL_ACTIVE;
    } else if (goal_state->sought_goal == goal) {
        report.verdict = CW_GOAL_SEARCHING;
    } else if (report.verdict == CW_GOAL_NO_PLAN) {
        cw_outcome failure = cw_failure_of(worker, goal, arena);
        report.blocked_by = failure.blocked_by;
        report.blocked_count = failure.blocked_count;
    } else if (report.verdict == CW_GOAL_WHEN_FALSE || report.verdict == CW_GOAL_WHILE_FALSE) {
        const cw_goal *barred = &worker->brain->goals[goal];
        report.unmet = cw_find_false_clauses(report.verdict == CW_GOAL_WHEN_FALSE ? barred->when
                                                                                  : barred->keeps,
                                             &worker->scope, arena);
    }
    return report;
}

static void explain_goal(cw_worker *worker, uint32_t index, cw_arena *arena, void *report) {
    *(cw_goal_report *)report = report_on(worker, index, arena);
}

const cw_task_ops cw_goal_ops = {
    .update = cw_goal_update,
    .settle = settle_goal,
    .cancel = cancel_goal,
    .can_start = can_start_goal,
    .filter = filter_goal,
    .prune = prune_goal,
    .explain = explain_goal,
};

static cw_status settle_planner(cw_worker *worker, uint32_t index) {
    return cw_planner_conclude(worker, index, cw_goal_settle(worker));
}

static cw_lanes filter_planner(cw_worker *worker, uint32_t planner, cw_lanes lanes) {
    cw_lanes continues = filter_goal(worker, CW_NONE, lanes);
    CW_EACH_LANE (lane, lanes) {
        cw_arena_reset(&worker->scratch);
        cw_worker_focus(worker, lane);
        cw_set_lane(
            &lanes, lane,
            cw_planner_is_asleep(worker, planner) ||
                (cw_has_lane(continues, lane) && cw_planner_keeps_its_goal(worker, planner)));
    }
    return lanes;
}

static void prune_planner(cw_worker *worker, uint32_t index, const cw_next_version *next) {
    if (!keeps_goal(worker, next)) {
        cw_planner_cancel(worker, index);
    }
}

const cw_task_ops cw_planner_ops = {
    .update = cw_planner_update,
    .settle = settle_planner,
    .cancel = cw_planner_cancel,
    .can_start = cw_planner_can_start,
    .filter = filter_planner,
    .prune = prune_planner,
    .is_idle = cw_planner_is_asleep,
};
