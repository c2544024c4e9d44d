#include "world/tasks/dispatch.h"

#define DECLARE(constant, name, ...) extern const cw_task_ops cw_##name##_ops;
CW_EACH_TASK_KIND(DECLARE)

#define ROW(constant, name, ...) [constant] = &cw_##name##_ops,
const cw_task_ops *const cw_task_ops_by_kind[CW_TASK_KINDS] = {CW_EACH_TASK_KIND(ROW)};

cw_status cw_task_update(cw_worker *worker, uint32_t task) {
    if (task == CW_NONE) {
        return CW_RUNNING;
    }
    const cw_task *entry = &worker->brain->tasks[task];
    return cw_task_ops_by_kind[entry->kind]->update(worker, entry->index);
}

cw_status cw_task_settle(cw_worker *worker, uint32_t task) {
    if (task == CW_NONE) {
        return CW_RUNNING;
    }
    const cw_task *entry = &worker->brain->tasks[task];
    return cw_task_ops_by_kind[entry->kind]->settle(worker, entry->index);
}

void cw_task_cancel(cw_worker *worker, uint32_t task) {
    if (task != CW_NONE) {
        const cw_task *entry = &worker->brain->tasks[task];
        cw_task_ops_by_kind[entry->kind]->cancel(worker, entry->index);
    }
}

void cw_task_deliver(cw_worker *worker, uint32_t task, uint32_t event) {
    if (task == CW_NONE) {
        return;
    }
    const cw_task *entry = &worker->brain->tasks[task];
    const cw_task_ops *ops = cw_task_ops_by_kind[entry->kind];
    if (ops->deliver && ops->deliver(worker, entry->index, event)) {
        return;
    }
    CW_EACH_RUNNING_BRANCH (branch, worker->block, worker->lane, task) {
        cw_task_deliver(worker, entry->branches.items[branch], event);
    }
}

void cw_tasks_settle_delivery(cw_worker *worker) {
    if (!worker->unsettled) {
        return;
    }
    worker->unsettled = false;
    worker->instant_passes = 0;
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        cw_task_settle(worker, worker->brain->roots.items[root]);
    }
}

bool cw_task_can_start(cw_worker *worker, uint32_t task) {
    const cw_task *entry = &worker->brain->tasks[task];
    return cw_task_ops_by_kind[entry->kind]->can_start(worker, entry->index);
}

bool cw_task_is_idle(const cw_worker *worker, uint32_t task) {
    const cw_task *entry = &worker->brain->tasks[task];
    const cw_task_ops *ops = cw_task_ops_by_kind[entry->kind];
    return ops->is_idle && ops->is_idle(worker, entry->index);
}

cw_lanes cw_task_filter(cw_worker *worker, uint32_t task, cw_lanes lanes) {
    if (task == CW_NONE || !lanes) {
        return lanes;
    }
    const cw_task *entry = &worker->brain->tasks[task];
    return cw_task_ops_by_kind[entry->kind]->filter(worker, entry->index, lanes);
}

void cw_task_prune(cw_worker *worker, uint32_t task, const cw_next_version *next) {
    if (task != CW_NONE) {
        const cw_task *entry = &worker->brain->tasks[task];
        cw_task_ops_by_kind[entry->kind]->prune(worker, entry->index, next);
    }
}

void cw_task_ended(cw_worker *worker, uint32_t task) {
    uint32_t timer = worker->table->task_timers[task];
    if (timer != CW_NONE) {
        worker->block->timers[timer].lane[worker->lane] = worker->world->tick;
    }
}

void cw_tasks_resume(cw_worker *worker) {
    worker->resuming = true;
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        uint32_t task = worker->brain->roots.items[root];
        if (worker->brain->tasks[task].acts) {
            cw_task_update(worker, task);
        }
    }
    worker->resuming = false;
    if (worker->searched) {
        cw_wake(worker->block, worker->lane); // a goal has become possible, for a think to choose
    }
    worker->searched = NULL;
}
