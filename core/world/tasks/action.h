// The life of the focused agent's actions, from start to end. A `channel` of CW_NONE stands for one
// on which nothing runs.
#pragma once

#include "world/eval/events.h"
#include "world/store/channels.h"
#include "world/store/worker.h"

// NULL when none is running.
static inline const cw_action *cw_running_action(const cw_worker *worker, uint32_t channel) {
    return channel == CW_NONE ? NULL : cw_action_on(worker->block, worker->lane, channel);
}

// Running, or waiting for the commit phase to grant its claim.
static inline bool cw_is_acting(const cw_worker *worker, uint32_t channel) {
    if (channel == CW_NONE) {
        return false;
    }
    const cw_action_lanes *lanes = cw_lanes_on(worker->block, channel);
    return cw_worker_in(worker, lanes->running | lanes->claiming);
}

static inline cw_interruptible cw_interruptibility(const cw_worker *worker, uint32_t channel) {
    const cw_action *action = cw_running_action(worker, channel);
    return action ? action->interruptible : CW_INTERRUPTIBLE;
}

// The same for a task that can lead to actions on these channels: that of the strictest.
static inline cw_interruptible cw_restraint(const cw_worker *worker, cw_channels channels) {
    cw_interruptible strictest = CW_INTERRUPTIBLE;
    CW_EACH_CHANNEL (channel, worker->block) {
        cw_interruptible each = cw_interruptibility(worker, channel);
        strictest = cw_has_channel(channels, channel) && each > strictest ? each : strictest;
    }
    return strictest;
}

// The channel of the action that the agent's goal has started; see cw_step_channel.
static inline uint32_t cw_step_of(const cw_worker *worker) {
    return cw_step_channel(worker->block, worker->lane);
}

// Shows the running action's target to expressions.
void cw_action_aim(cw_worker *worker, uint32_t channel);
// Whether its `while` holds, its `until` does not, and its target has not moved.
bool cw_action_would_go_on(cw_worker *worker, uint32_t channel);
// False when it cannot start. Its channel must be free.
bool cw_action_start(cw_worker *worker, uint32_t action);
// The same for the variant that a plan chose. `target` is the one that it chose too, or NULL.
bool cw_action_start_planned(cw_worker *worker, uint32_t variant, const cw_value *target);
// The action that waits for its own claim or its plan's, and the agent that it aims at; or NULL.
const cw_action *cw_waiting_action(const cw_worker *worker, uint32_t channel, cw_handle *target);
// In the commit phase: starts that action, whose claims have been granted.
void cw_action_begin_claimed(cw_worker *worker, uint32_t channel);
// Ends the running action, and leaves the outcome for its parent task. CW_DONE applies its effects,
// and becomes CW_FAILED if they cannot apply.
void cw_action_end(cw_worker *worker, uint32_t channel, cw_result result);
// For a parent that is leaving it, and wants no outcome.
void cw_action_cancel(cw_worker *worker, uint32_t channel);
// Leaves that variant of an action out for its `retry_after`.
void cw_action_rest(cw_worker *worker, uint32_t action);
// Runs `on_think`, `while` and `until`. False when an action's end has to wait for the commit
// phase, and the rest of the think for the next tick.
bool cw_action_upkeep(cw_worker *worker);
// Moves each running action's target to where it is now, and tells the game.
void cw_action_follow_targets(cw_worker *worker);
// Fills in the running action's `action.start`, evaluating its params.
void cw_action_describe(cw_worker *worker, uint32_t channel, cw_arena *arena, cw_event *start);
