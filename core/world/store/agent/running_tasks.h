// Which of an agent's tasks are running, read from its columns.
#pragma once

#include "world/store/task_ops.h"

// As cw_task_ops.branch. Only a tree can run several at once.
uint32_t cw_running_branch(const cw_block *block, uint32_t lane, uint32_t task, uint32_t from);

#define CW_EACH_RUNNING_BRANCH(branch, block, lane, task)                                          \
    for (uint32_t branch = cw_running_branch(block, lane, task, 0); (branch) != CW_NONE;           \
         (branch) = cw_running_branch(block, lane, task, (branch) + 1))

// The task that its first running branch runs, or CW_NONE.
uint32_t cw_task_beneath(const cw_block *block, uint32_t lane, uint32_t task);
// The deepest running machine of the root that acts, or else of the first root; or CW_NONE.
uint32_t cw_innermost_machine(const cw_block *block, uint32_t lane);

// Whether the task is a root, or what a running state, option or node runs.
bool cw_task_is_selected(const cw_block *block, uint32_t lane, uint32_t wanted);
// Whether nothing runs that its parent does not. Every kind of task relies on that.
bool cw_tasks_are_rooted(const cw_block *block, uint32_t lane);
