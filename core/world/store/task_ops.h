// What a kind of task must be able to do. Each kind fills in one of these, in
// core/world/tasks/kinds. `index` is among the tasks of the kind, and a worker is focused on the
// agent.
#pragma once

#include "brain/name_map.h"
#include "world/store/worker.h"

// The next version of the agent's brain.
typedef struct {
    const cw_name_map *map;
    const cw_table *table;
} cw_next_version;

typedef struct cw_task_ops {
    // Starts the task, or lets it go on.
    cw_status (*update)(cw_worker *worker, uint32_t index);
    // Takes the outcome of an action beneath it, or of a goal that has been reached.
    cw_status (*settle)(cw_worker *worker, uint32_t index);
    // Leaves the task, and first whatever runs beneath it. It need not be running.
    void (*cancel)(cw_worker *worker, uint32_t index);
    bool (*can_start)(cw_worker *worker, uint32_t index);
    // For the think filter: those of `lanes` for which `update` would change nothing.
    cw_lanes (*filter)(cw_worker *worker, uint32_t index, cw_lanes lanes);
    // Before an upgrade: cancels whatever of it the next version has no place for. That version
    // runs a task of this name in the same place.
    void (*prune)(cw_worker *worker, uint32_t index, const cw_next_version *next);

    // The rest may be NULL.

    // Fills in the kind's report, and changes nothing.
    void (*explain)(cw_worker *worker, uint32_t index, cw_arena *arena, void *report);
    // The state, option or node that runs now, or CW_NONE. `from` is 0 for the first such, and one
    // more than the last for the next. NULL for a kind without branches.
    uint32_t (*branch)(const cw_block *block, uint32_t lane, uint32_t index, uint32_t from);
    // Offers it an event. True when it took the event, so that no task beneath it gets that.
    bool (*deliver)(cw_worker *worker, uint32_t index, uint32_t event);
    // Whether it has nothing to do until the agent is woken.
    bool (*is_idle)(const cw_worker *worker, uint32_t index);
} cw_task_ops;

static inline const cw_task_ops *cw_ops_of(const cw_table *table, uint32_t task) {
    return table->task_ops[table->brain->tasks[task].kind];
}
