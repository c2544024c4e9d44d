// Agents coming, going and changing their brains.
#include "command/spawn.h"

#include "command/world_facts.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"

static bool agent_spawn(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    cw_spawn_command command;
    if (!cw_spawn_read(context, call->params, &command, error) ||
        !cw_reserve_agents(context, command.brain, command.count, error)) {
        return false;
    }
    cw_handle *agents = cw_spawn_apply(context, &command);
    cw_put_array(call->result, "ids");
    for (size_t index = 0; index < command.count; index++) {
        cw_write_id(call->result, cw_agent_id(context.world, agents[index]));
    }
    cw_write_end_array(call->result);
    cw_put_missing_ids(call->result, &missing);
    free(agents);
    return true;
}

static bool agent_remove(cw_call *call, cw_error *error) {
    cw_crowd crowd;
    if (!cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    cw_agents_remove(call->world->world, crowd.agents, crowd.count);
    cw_put_missing(call->result, &crowd);
    return true;
}

static bool agent_set_brain(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    cw_crowd crowd;
    if (!cw_read_crowd_within(call, context, &crowd, error)) {
        return false;
    }
    const cw_brain *brain = cw_find_usable_brain(context, cw_text_param(call, "brain"), error);
    if (!brain || !cw_reserve_agents(context, brain, crowd.count, error)) {
        return false;
    }
    if (crowd.missing < crowd.count) {
        const cJSON *references = cw_world_references_for(context, brain);
        cw_ensure_brain(context.world, brain);
        cw_world_references_resolve(context, references);
    }
    for (size_t index = 0; index < crowd.count; index++) {
        if (crowd.agents[index]) {
            cw_agent_set_brain(context.world, crowd.agents[index], brain);
        }
    }
    cw_brain_release(brain);
    cw_put_missing_ids(call->result, &missing);
    return true;
}

const cw_rpc_method cw_method_agent_spawn = {
    .name = "agent.spawn",
    .description = "Adds agents, which think in their first tick.",
    .handler = agent_spawn,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_SPAWN_PARAMS, CW_SEQUENCE_PARAM),
    .result = CW_PARAMS(CW_IDS_PARAM, CW_MISSING_RESULT),
};

const cw_rpc_method cw_method_agent_remove = {
    .name = "agent.remove",
    .description = "Removes agents, nulls references to them and cancels actions aimed at them.",
    .handler = agent_remove,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_IDS_PARAM, CW_SEQUENCE_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};

const cw_rpc_method cw_method_agent_set_brain = {
    .name = "agent.set_brain",
    .description =
        "Gives agents another brain. Tags carry over, and facts by name, as in an upgrade.",
    .handler = agent_set_brain,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_IDS_PARAM, CW_BRAIN_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};
