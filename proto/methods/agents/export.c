// Taking an agent from one world to another: agent.export and agent.import.
#include "command/spawn.h"
#include "methods/agents/agent_fields.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/control.h"
#include "json/tree.h"

enum { FORMAT = 1 };

static const cw_rpc_param exported_fields[] = {
    {"format", CW_IS_INTEGER, "The version of this object, which is 1."},
    {"id", CW_IS_ID, "Its id.", .required = true},
    CW_BRAIN_PARAM,
    {"facts", CW_IS_OBJECT, "Its own facts."},
    {"tags", CW_IS_ARRAY, "The tags that it holds.", .items = CW_IS_TEXT},
    {"states", CW_IS_OBJECT, "The state of each running machine."},
    {0},
};

static bool agent_export(cw_call *call, cw_error *error) {
    cw_handle agent = cw_named_agent(call, call->world->world, error);
    if (!agent) {
        return false;
    }
    cw_selection selected = cw_select_members(CW_KEYS("brain", "facts", "tags", "states"));
    cw_put_object(call->result, "agent");
    cw_put_integer(call->result, "format", FORMAT);
    cw_put_agent(call, agent, &selected);
    cw_write_end_object(call->result);
    return true;
}

// The state for each of the brain's machines, or CW_NONE.
static uint32_t *read_states(cw_arena *arena, const cw_brain *brain, const cJSON *json,
                             cw_error *error) {
    uint32_t *states = CW_NEW(arena, uint32_t, brain->machine_count + 1);
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        states[machine] = CW_NONE;
    }
    for (const cJSON *item = json ? json->child : NULL; item; item = item->next) {
        uint32_t machine = cw_find_task(brain, CW_TASK_MACHINE, item->string, error);
        if (machine != CW_NONE && !cJSON_IsString(item)) {
            cw_fail(error, CW_INVALID, "expected the name of a state");
        } else if (machine != CW_NONE) {
            states[machine] = cw_find_state(&brain->machines[machine], item->valuestring, error);
        }
        if (machine == CW_NONE || states[machine] == CW_NONE) {
            cw_fail_within(error, "states.%s", item->string);
            return NULL;
        }
    }
    return states;
}

// A machine beneath a state can start only once that state is entered.
static void enter_states(cw_call *call, cw_handle agent, const cw_brain *brain, uint32_t *states) {
    cw_agent_enter_states(call->world->world, agent, states);
    cw_put_array(call->result, "restarted");
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        if (states[machine] != CW_NONE) {
            cw_write_text(call->result, brain->machines[machine].name);
        }
    }
    cw_write_end_array(call->result);
}

static bool read_arrival(cw_command_context context, const cJSON *json, cw_id *id,
                         cw_spawn_command *command, cw_error *error) {
    int64_t format = FORMAT;
    if (!cw_check_declared_keys(json, exported_fields, error) ||
        !cw_check_declared_types(json, exported_fields, error) ||
        !cw_json_get_integer(json, "format", 1, FORMAT, &format, error)) {
        return false;
    }
    if (!cw_read_id(cw_json_member(json, "id"), id, error) ||
        (cw_agent_find(context.world, *id) &&
         !cw_fail(error, CW_EXISTS, "an agent with that id exists already")) ||
        !CW_WITHIN_LIMIT(&context.service->options.limits, agents,
                         cw_world_agent_count(context.world) + 1, "agents", error)) {
        return cw_fail_within(error, "id");
    }
    return cw_spawn_read_template(context, json, command, error);
}

static bool agent_import(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    const cJSON *json = cw_param_of(call, "agent");
    cw_spawn_command command = {0};
    cw_id id;
    if (!read_arrival(context, json, &id, &command, error)) {
        return cw_fail_within(error, "agent");
    }
    const cw_brain *brain = command.brain;
    assert(brain);
    uint32_t *states = read_states(call->arena, brain, cw_optional_member(json, "states"), error);
    if (!states) {
        cw_brain_release(brain);
        return cw_fail_within(error, "agent");
    }
    if (!cw_reserve_agents(context, brain, 1, error)) {
        return false;
    }
    command.ids = &id;
    command.count = 1;
    cw_handle *agents = cw_spawn_apply(context, &command);
    enter_states(call, agents[0], brain, states);
    // What `on_enter` does to the agent itself was already in what it brought.
    cw_apply_fact_changes(context.world, agents[0], command.facts);
    cw_agent_clear_tags(context.world, agents[0]);
    cw_apply_tags(context.world, agents[0], command.tags, true);
    cw_put_missing_ids(call->result, &missing);
    free(agents);
    return true;
}

const cw_rpc_method cw_method_agent_export = {
    .name = "agent.export",
    .description = "Gives what an agent takes to another world.",
    .handler = agent_export,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM),
    .result = CW_PARAMS(
        {"agent", CW_IS_OBJECT, "For agent.import.", .required = true, .fields = exported_fields}),
};

const cw_rpc_method cw_method_agent_import = {
    .name = "agent.import",
    .description = "Spawns an exported agent, and puts its machines in their states.",
    .handler = agent_import,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, {"agent", CW_IS_OBJECT, "From agent.export.",
                                         .required = true, .fields = exported_fields}),
    .result = CW_PARAMS({"restarted", CW_IS_ARRAY,
                         "Machines beneath a utility or a tree, which start afresh when chosen.",
                         .required = true, .items = CW_IS_TEXT},
                        CW_MISSING_RESULT),
};
