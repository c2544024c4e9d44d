#include "world/tasks/goal_reports.h"

#include "world/store/agent/plan_record.h"
#include "world/store/agent/running_tasks.h"
#include "world/tasks/action_target.h"
#include "world/tasks/goal_failures.h"

enum { WORK_FOR_A_QUESTION = 100000 };

uint32_t cw_planner_of_goal(const cw_worker *worker, uint32_t goal) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (goal_state->goal == goal || goal_state->sought_goal == goal) {
        return goal_state->goal == goal ? goal_state->planner : goal_state->sought_planner;
    }
    const cw_sparse_item *failure = cw_sparse_find(worker, CW_SPARSE_NO_PLAN, goal, CW_NONE);
    if (failure) {
        return cw_failure_planner(failure);
    }
    for (uint32_t task = worker->table->acting_root; task != CW_NONE;
         task = cw_task_beneath(worker->block, worker->lane, task)) {
        const cw_task *entry = &worker->brain->tasks[task];
        if (entry->kind == CW_TASK_PLANNER && cw_table_pursues(worker->table, entry->index, goal)) {
            return entry->index;
        }
    }
    for (uint32_t planner = 0; planner < worker->brain->planner_count; planner++) {
        if (cw_table_pursues(worker->table, planner, goal)) {
            return planner;
        }
    }
    return CW_UNSET;
}

cw_outcome cw_failure_of(cw_worker *worker, uint32_t goal, cw_arena *arena) {
    const cw_sparse_item *item = cw_sparse_find(worker, CW_SPARSE_NO_PLAN, goal, CW_NONE);
    cw_outcome failure = {.status = (cw_plan_status)item->failure.status};
    const cw_domain *domain = cw_table_domain(worker->table, cw_failure_planner(item), goal);
    cw_situation situation = cw_situation_of(worker, cw_failure_planner(item));
    const cw_outcome *outcome =
        cw_choose_targets(domain, &situation, worker->search, NULL, WORK_FOR_A_QUESTION).outcome;
    if (outcome && outcome->status != CW_PLAN_FOUND) {
        failure.expanded = outcome->expanded;
        failure.blocked_count = outcome->blocked_count;
        failure.blocked_by =
            cw_arena_copy(arena, outcome->blocked_by, outcome->blocked_count * sizeof(char *));
    }
    return failure;
}
