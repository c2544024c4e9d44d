// An agent runs one action on each channel. A block has action and aim columns for every channel of
// its brain, with those of `main` first. Only `main` walks, and its masks lie in the block itself,
// so a brain with no other channel has no use for the rest of this.
#pragma once

#include "world/store/table.h"

#define CW_EACH_CHANNEL(channel, block)                                                            \
    for (uint32_t channel = 0; (channel) < (block)->table->channel_count; (channel)++)

static inline cw_action_lanes *cw_lanes_on(const cw_block *block, uint32_t channel) {
    return channel == CW_MAIN_CHANNEL ? (cw_action_lanes *)&block->main
                                      : &block->channels[channel].lanes;
}

// NULL when none is running.
static inline const cw_action *cw_action_on(const cw_block *block, uint32_t lane,
                                            uint32_t channel) {
    return cw_has_lane(cw_lanes_on(block, channel)->running, lane)
               ? &block->table->brain->actions[block->actions[channel].action[lane]]
               : NULL;
}

// The number of the channel's latest run, among all of the agent's.
static inline uint32_t cw_run_number(const cw_block *block, uint32_t lane, uint32_t channel) {
    return block->channels ? block->channels[channel].run[lane] : block->runs[lane];
}

// The channel on which the run of that number goes on, or CW_NONE.
static inline uint32_t cw_channel_of_run(const cw_block *block, uint32_t lane, uint32_t number) {
    CW_EACH_CHANNEL (channel, block) {
        if (cw_action_on(block, lane, channel) && cw_run_number(block, lane, channel) == number) {
            return channel;
        }
    }
    return CW_NONE;
}

static inline cw_lanes cw_running_on_any(const cw_block *block) {
    cw_lanes running = block->main.running;
    for (uint32_t channel = 1; block->channels && channel < block->table->channel_count;
         channel++) {
        running |= block->channels[channel].lanes.running;
    }
    return running;
}

// The channels that the agent's active goal may plan with. Nothing else acts on those meanwhile.
static inline cw_channels cw_plan_channels(const cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    const cw_goal_state *state = block->goal_states ? &block->goal_states[lane] : NULL;
    if (!state || state->goal == CW_UNSET) {
        return 0;
    }
    uint32_t task = state->planner == CW_UNSET ? brain->goals[state->goal].task
                                               : brain->planners[state->planner].task;
    return brain->tasks[task].channels;
}

// The channel of the action that the agent's goal has started. Without such an action, it is one
// on which nothing runs, or CW_NONE.
static inline uint32_t cw_step_channel(const cw_block *block, uint32_t lane) {
    if (!block->channels) {
        return CW_MAIN_CHANNEL;
    }
    cw_channels planned = cw_plan_channels(block, lane);
    CW_EACH_CHANNEL (channel, block) {
        if (cw_has_channel(planned, channel) && block->actions[channel].action[lane] != CW_UNSET) {
            return channel;
        }
    }
    return CW_NONE;
}

// As events give it.
static inline const char *cw_channel_name(const cw_brain *brain, uint32_t channel) {
    return channel == CW_MAIN_CHANNEL ? NULL : brain->channels.names[channel];
}
