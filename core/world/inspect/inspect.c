// What an agent is doing. Why it does so is in explain.c.
#include "world/api/inspect.h"

#include "world/api/agents.h"
#include "world/eval/events.h"
#include "world/store/trees/state.h"
#include "world/tasks/action.h"

uint32_t cw_agent_state(const cw_world *world, cw_handle agent, uint32_t machine) {
    const cw_slot *slot = cw_living(world, agent);
    return cw_widen(slot->block->machines[machine].state[slot->lane]);
}

uint32_t cw_agent_choice(const cw_world *world, cw_handle agent, uint32_t utility) {
    const cw_slot *slot = cw_living(world, agent);
    return cw_widen(slot->block->choices[utility].option[slot->lane]);
}

bool cw_agent_is_in_node(const cw_world *world, cw_handle agent, uint32_t tree, uint32_t node) {
    const cw_slot *slot = cw_living(world, agent);
    cw_tree_state state = cw_tree_state_of(slot->block, slot->lane, tree);
    return cw_tree_is_active(&state) && cw_node_is_entered(&state, node);
}

uint32_t cw_agent_goal(const cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    return slot->block->goal_states ? cw_widen(slot->block->goal_states[slot->lane].goal) : CW_NONE;
}

uint32_t cw_agent_action(const cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_action *action = cw_action_on(slot->block, slot->lane, CW_MAIN_CHANNEL);
    return action ? action->declared : CW_NONE;
}

bool cw_agent_running(cw_world *world, cw_handle agent, uint32_t channel, cw_arena *arena,
                      cw_event *start) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_action *action = cw_action_on(slot->block, slot->lane, channel);
    if (!action) {
        return false;
    }
    cw_worker *worker = cw_worker_for_reading(world, agent);
    *start = (cw_event){.kind = CW_EVENT_ACTION_START,
                        .agent = cw_id_kept(world, arena, agent),
                        .name = action->name};
    cw_action_describe(worker, channel, arena, start);
    const cw_aim_columns *aims = worker->block->aims;
    const cw_slot *target = aims ? cw_slot_of(world, aims[channel].target[worker->lane]) : NULL;
    if (target) {
        const cw_fact *position = &target->block->table->brain->facts[CW_POSITION];
        start->action.position = cw_block_vectors(target->block, position)[target->lane];
    }
    return true;
}

int64_t cw_agent_action_start(const cw_world *world, cw_handle agent, uint32_t channel) {
    const cw_slot *slot = cw_living(world, agent);
    return slot->block->actions[channel].started[slot->lane];
}

bool cw_agent_matches(cw_world *world, cw_handle agent, const cw_filter *filter) {
    if (filter->tag && !cw_agent_has_tag(world, agent, filter->tag)) {
        return false;
    }
    const cw_brain *brain = cw_agent_brain(world, agent);
    for (size_t index = 0; index < filter->brain_count; index++) {
        if (filter->brains[index].brain == brain) {
            const cw_expr *where = filter->brains[index].where;
            return !where || cw_worker_holds(cw_worker_for_reading(world, agent), where);
        }
    }
    return false;
}
