#include "world/tasks/dispatch.h"

#include "world/tasks/action.h"
#include "world/tasks/action_target.h"
#include "world/tasks/goal.h"
#include "world/tasks/machine.h"
#include "world/tasks/planner.h"
#include "world/tasks/utility.h"

static cw_status settle_action(cw_worker *worker) {
    cw_result outcome = worker->block->actions->outcome[worker->lane];
    if (!outcome) {
        return CW_RUNNING;
    }
    cw_action_cancel(worker);
    return outcome == CW_DONE ? CW_SUCCEEDED : CW_GAVE_UP;
}

cw_status cw_task_update(cw_worker *worker, uint32_t task) {
    if (task == CW_NONE) {
        return CW_RUNNING;
    }
    uint32_t index = worker->brain->tasks[task].index;
    switch (worker->brain->tasks[task].kind) {
    case CW_TASK_ACTION:
        return cw_is_acting(worker) || cw_action_start(worker, index) ? CW_RUNNING : CW_GAVE_UP;
    case CW_TASK_GOAL:
        return cw_goal_update(worker, index);
    case CW_TASK_PLANNER:
        return cw_planner_update(worker, index);
    case CW_TASK_UTILITY:
        return cw_choice_update(worker, index);
    default:
        cw_states_update(worker, index);
        return CW_RUNNING;
    }
}

cw_status cw_task_settle(cw_worker *worker, uint32_t task) {
    if (task == CW_NONE) {
        return CW_RUNNING;
    }
    uint32_t index = worker->brain->tasks[task].index;
    switch (worker->brain->tasks[task].kind) {
    case CW_TASK_ACTION:
        return settle_action(worker);
    case CW_TASK_GOAL:
        return cw_goal_settle(worker);
    case CW_TASK_PLANNER:
        return cw_planner_conclude(worker, index, cw_goal_settle(worker));
    case CW_TASK_UTILITY:
        return cw_choice_settle(worker, index);
    default:
        cw_states_settle(worker, index);
        return CW_RUNNING;
    }
}

void cw_task_cancel(cw_worker *worker, uint32_t task) {
    if (task == CW_NONE) {
        return;
    }
    uint32_t index = worker->brain->tasks[task].index;
    switch (worker->brain->tasks[task].kind) {
    case CW_TASK_ACTION:
        cw_action_cancel(worker);
        break;
    case CW_TASK_GOAL:
        cw_goal_end(worker, CW_CANCELLED);
        break;
    case CW_TASK_PLANNER:
        cw_planner_cancel(worker, index);
        break;
    case CW_TASK_UTILITY:
        cw_choice_cancel(worker, index);
        break;
    default:
        cw_states_cancel(worker, index);
    }
}

void cw_task_deliver(cw_worker *worker, uint32_t task, uint32_t event) {
    for (; task != CW_NONE; task = cw_task_beneath(worker->block, worker->lane, task)) {
        const cw_task *entry = &worker->brain->tasks[task];
        if (entry->kind == CW_TASK_MACHINE && cw_states_deliver(worker, entry->index, event)) {
            return;
        }
    }
}

bool cw_task_can_start(cw_worker *worker, uint32_t task) {
    uint32_t index = worker->brain->tasks[task].index;
    cw_offer offer;
    switch (worker->brain->tasks[task].kind) {
    case CW_TASK_ACTION:
        return cw_action_assess(worker, index, &offer) == CW_ACTION_READY;
    case CW_TASK_GOAL:
        return cw_goal_is_open(worker, CW_UNSET, index);
    case CW_TASK_PLANNER:
        return cw_planner_can_start(worker, index);
    case CW_TASK_UTILITY:
        return cw_choice_is_possible(worker, index);
    default:
        return true;
    }
}

void cw_task_ended(cw_worker *worker, uint32_t task) {
    uint32_t timer = worker->table->task_timers[task];
    if (timer != CW_NONE) {
        worker->block->timers[timer].lane[worker->lane] = worker->world->tick;
    }
}

uint32_t cw_task_beneath(const cw_block *block, uint32_t lane, uint32_t task) {
    const cw_brain *brain = block->table->brain;
    uint32_t index = brain->tasks[task].index;
    if (brain->tasks[task].kind == CW_TASK_MACHINE) {
        uint32_t state = block->machines[index].state[lane];
        return state == CW_UNSET ? CW_NONE : brain->machines[index].states[state].run;
    }
    if (brain->tasks[task].kind == CW_TASK_UTILITY) {
        uint32_t option = block->choices[index].option[lane];
        return option == CW_UNSET ? CW_NONE : brain->utilities[index].options[option].run;
    }
    return CW_NONE;
}

uint32_t cw_innermost_machine(const cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    uint32_t task = block->table->acting_root;
    if (task == CW_NONE && brain->roots.count) {
        task = brain->roots.items[0];
    }
    uint32_t machine = CW_NONE;
    for (; task != CW_NONE; task = cw_task_beneath(block, lane, task)) {
        uint32_t index = brain->tasks[task].index;
        if (brain->tasks[task].kind == CW_TASK_MACHINE &&
            cw_has_lane(block->machines[index].active, lane)) {
            machine = index;
        }
    }
    return machine;
}

void cw_tasks_resume(cw_worker *worker) {
    worker->resuming = true;
    cw_task_update(worker, worker->table->acting_root);
    worker->resuming = false;
    if (worker->searched) {
        cw_wake(worker->block, worker->lane); // a goal has become possible, for a think to choose
    }
    worker->searched = NULL;
}
