// Which of an agent's tasks are running, read from its columns.
#pragma once

#include "world/store/task_ops.h"

// The task that a machine's state or a utility's choice runs now; CW_NONE for any other.
uint32_t cw_task_beneath(const cw_block *block, uint32_t lane, uint32_t task);
// The deepest running machine of the root that acts, or else of the first root; or CW_NONE.
uint32_t cw_innermost_machine(const cw_block *block, uint32_t lane);

// Whether the task is a root, or what a running state or option runs.
bool cw_task_is_selected(const cw_block *block, uint32_t lane, uint32_t wanted);
// Whether nothing runs that its parent does not. Every kind of task relies on that.
bool cw_tasks_are_rooted(const cw_block *block, uint32_t lane);
