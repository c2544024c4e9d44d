#include "world/store/agent/running_tasks.h"

#include "world/store/channels.h"

uint32_t cw_running_branch(const cw_block *block, uint32_t lane, uint32_t task, uint32_t from) {
    const cw_task_ops *ops = cw_ops_of(block->table, task);
    uint32_t index = block->table->brain->tasks[task].index;
    return ops->branch ? ops->branch(block, lane, index, from) : CW_NONE;
}

uint32_t cw_task_beneath(const cw_block *block, uint32_t lane, uint32_t task) {
    uint32_t branch = cw_running_branch(block, lane, task, 0);
    return branch == CW_NONE ? CW_NONE : block->table->brain->tasks[task].branches.items[branch];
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

static bool leads_to(const cw_block *block, uint32_t lane, uint32_t task, uint32_t wanted) {
    if (task == wanted || task == CW_NONE) {
        return task == wanted;
    }
    CW_EACH_RUNNING_BRANCH (branch, block, lane, task) {
        if (leads_to(block, lane, block->table->brain->tasks[task].branches.items[branch],
                     wanted)) {
            return true;
        }
    }
    return false;
}

bool cw_task_is_selected(const cw_block *block, uint32_t lane, uint32_t wanted) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t root = 0; root < brain->roots.count; root++) {
        if (leads_to(block, lane, brain->roots.items[root], wanted)) {
            return true;
        }
    }
    return false;
}

static bool is_goal_rooted(const cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    const cw_goal_state *state = block->goal_states ? &block->goal_states[lane] : NULL;
    if (!state || state->goal == CW_UNSET) {
        return true;
    }
    return cw_task_is_selected(block, lane,
                               state->planner == CW_UNSET ? brain->goals[state->goal].task
                                                          : brain->planners[state->planner].task);
}

static bool are_actions_rooted(const cw_block *block, uint32_t lane) {
    cw_channels planned = cw_plan_channels(block, lane);
    uint32_t steps = 0;
    CW_EACH_CHANNEL (channel, block) {
        uint32_t action = block->actions[channel].action[lane];
        if (action != CW_UNSET && cw_has_channel(planned, channel)) {
            steps++;
        } else if (action != CW_UNSET &&
                   !cw_task_is_selected(block, lane, block->table->brain->actions[action].task)) {
            return false;
        }
    }
    return steps <= 1;
}

static bool is_running(const cw_block *block, uint32_t lane, uint32_t task) {
    const cw_task *entry = &block->table->brain->tasks[task];
    if (entry->kind == CW_TASK_TREE) {
        return cw_has_lane(block->trees[entry->index].active, lane);
    }
    return cw_running_branch(block, lane, task, 0) != CW_NONE;
}

bool cw_tasks_are_rooted(const cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t task = 0; task < brain->task_count; task++) {
        if (is_running(block, lane, task) && !cw_task_is_selected(block, lane, task)) {
            return false;
        }
    }
    return is_goal_rooted(block, lane) && are_actions_rooted(block, lane);
}
