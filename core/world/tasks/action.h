// The life of the focused agent's one action, from start to end.
#pragma once

#include "world/store/worker.h"

// NULL when none is running.
static inline const cw_action *cw_running_action(const cw_worker *worker) {
    return cw_worker_in(worker, worker->block->running)
               ? &worker->brain->actions[worker->block->actions->action[worker->lane]]
               : NULL;
}

// Running, or waiting for the commit phase to grant its claim.
static inline bool cw_is_acting(const cw_worker *worker) {
    return cw_worker_in(worker, worker->block->running | worker->block->claiming);
}

static inline cw_interruptible cw_interruptibility(const cw_worker *worker) {
    const cw_action *action = cw_running_action(worker);
    return action ? action->interruptible : CW_INTERRUPTIBLE;
}

// The same for a task that can lead to actions on these channels.
static inline cw_interruptible cw_restraint(const cw_worker *worker, cw_channels channels) {
    return channels ? cw_interruptibility(worker) : CW_INTERRUPTIBLE;
}

// Shows the running action's target to expressions.
void cw_action_aim(cw_worker *worker);
// False when it cannot start. The agent must not be acting. `planned` is the target that a plan
// chose for it, or NULL.
bool cw_action_start(cw_worker *worker, uint32_t action, const cw_value *planned);
// The action that waits for its own claim or its plan's, and the agent that it aims at; or NULL.
const cw_action *cw_waiting_action(const cw_worker *worker, cw_handle *target);
// In the commit phase: starts that action, whose claims have been granted.
void cw_action_begin_claimed(cw_worker *worker);
// Ends the running action, and leaves the outcome for its parent task. CW_DONE applies its effects,
// and becomes CW_FAILED if they cannot apply.
void cw_action_end(cw_worker *worker, cw_result result);
// For a parent that is leaving it, and wants no outcome.
void cw_action_cancel(cw_worker *worker);
// Leaves the action out for its `retry_after`.
void cw_action_rest(cw_worker *worker, uint32_t action);
// Runs `on_think`, `while` and `until`. False when the action's end has to wait for the commit
// phase, and the rest of the think for the next tick.
bool cw_action_upkeep(cw_worker *worker);
// Fills in the running action's `action.start`, evaluating its params.
void cw_action_describe(cw_worker *worker, cw_arena *arena, cw_event *start);
cw_run cw_run_of(const cw_block *block, uint32_t lane);
