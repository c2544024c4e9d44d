// The life of the focused agent's one action, from start to end.
#pragma once

#include "world/store/worker.h"

// NULL when none is running.
static inline const cw_action *cw_running_action(const cw_mind *mind) {
    return cw_mind_in(mind, mind->block->running)
               ? &mind->brain->actions[mind->block->actions->action[mind->lane]]
               : NULL;
}

// Running, or waiting for the commit phase to grant its claim.
static inline bool cw_is_acting(const cw_mind *mind) {
    return cw_mind_in(mind, mind->block->running | mind->block->claiming);
}

static inline cw_interruptible cw_interruptibility(const cw_mind *mind) {
    const cw_action *action = cw_running_action(mind);
    return action ? action->interruptible : CW_INTERRUPTIBLE;
}

// Shows the running action's target to expressions.
void cw_action_aim(cw_mind *mind);
// False when it cannot start. The agent must not be acting.
bool cw_action_start(cw_mind *mind, uint32_t action);
// In the commit phase: starts the action that waits for its claim, if the target is still free.
void cw_action_claim(cw_mind *mind);
// Ends the running action, and leaves the outcome for its parent task. CW_DONE applies its effects,
// and becomes CW_FAILED if they cannot apply.
void cw_action_end(cw_mind *mind, cw_result result);
// For a parent that is leaving it, and wants no outcome.
void cw_action_cancel(cw_mind *mind);
// Leaves the action out for its `retry_after`.
void cw_action_rest(cw_mind *mind, uint32_t action);
// Runs `on_think`, `while` and `until`. False when the action's end has to wait for the commit
// phase, and the rest of the think for the next tick.
bool cw_action_upkeep(cw_mind *mind);
// Fills in the running action's `action.start`, evaluating its params.
void cw_action_describe(cw_mind *mind, cw_arena *arena, cw_event *start);
cw_run cw_run_of(const cw_block *block, uint32_t lane);
