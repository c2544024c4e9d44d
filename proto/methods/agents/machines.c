// Driving state machines from outside: events, manual transitions and the lists of round-robin
// machines.
#include "command/changes.h"
#include "command/send.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "world/api/control.h"
#include "world/api/inspect.h"

static const cw_brain *brain_at(const cw_world *world, size_t index) {
    size_t agents = 0;
    return cw_world_brain_at(world, index, &agents);
}

static bool agent_event(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    const char *name = cw_text_param(call, "event");
    const cJSON *data = cw_param_of(call, "data");
    cw_crowd crowd;
    if (!cw_send_check_event(context.world, name, error) ||
        !cw_read_crowd_within(call, context, &crowd, error) ||
        !cw_send_check_data(context.world, name, data, error)) {
        return false;
    }
    cw_send_command *commands = CW_NEW(call->arena, cw_send_command, crowd.brain_count);
    for (uint32_t kind = 0; kind < crowd.brain_count; kind++) {
        if (!cw_send_read(context, crowd.brains[kind], name, data, &commands[kind], error)) {
            return false;
        }
    }
    int64_t delivered = 0;
    for (size_t index = 0; index < crowd.count; index++) {
        if (crowd.agents[index]) {
            delivered +=
                cw_send_apply(context.world, crowd.agents[index], &commands[crowd.kinds[index]]);
        }
    }
    cw_put_missing_ids(call->result, &missing);
    cw_put_integer(call->result, "delivered", delivered);
    return true;
}

static bool agent_transition(cw_call *call, cw_error *error) {
    cw_world *world = call->world->world;
    cw_handle agent = cw_named_agent(call, world, error);
    if (!agent) {
        return false;
    }
    const cw_brain *brain = cw_agent_brain(world, agent);
    uint32_t index = cw_find_task(brain, CW_TASK_MACHINE, cw_text_param(call, "machine"), error);
    if (index == CW_NONE) {
        return cw_fail_within(error, "machine");
    }
    const cw_machine *machine = &brain->machines[index];
    const char *to = cw_text_param(call, "to");
    uint32_t state = to ? cw_find_state(machine, to, error) : CW_NONE;
    if (to && state == CW_NONE) {
        return cw_fail_within(error, "to");
    }
    if (!cw_agent_transition(world, agent, index, state, error)) {
        return cw_fail_within(error, "machine");
    }
    state = cw_agent_state(world, agent, index);
    cw_put_text(call->result, "state", state == CW_NONE ? NULL : machine->states[state].name);
    return true;
}

static const cw_brain *only_brain_with(const cw_world *world, const char *machine,
                                       cw_error *error) {
    const cw_brain *found = NULL;
    cw_nearest nearest = {.wanted = machine};
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        const cw_brain *brain = brain_at(world, index);
        for (uint32_t number = 0; number < brain->machine_count; number++) {
            if (strcmp(brain->machines[number].name, machine) != 0) {
                cw_nearest_offer(&nearest, brain->machines[number].name);
            } else if (found) {
                cw_fail(error, CW_INVALID, "both '%s' and '%s' have a machine '%s'; give 'brain'",
                        found->name, brain->name, machine);
                cw_fail_within(error, "brain");
                return NULL;
            } else {
                found = brain;
            }
        }
    }
    if (!found) {
        cw_fail_unknown(error, CW_INVALID, "machine", machine, nearest.best);
        cw_fail_within(error, "machine");
    }
    return found;
}

// The brain that is named, else that of the listed agents, else the one with such a machine.
static const cw_brain *list_owner(const cw_call *call, const cw_crowd *crowd, cw_error *error) {
    const cw_world *world = call->world->world;
    const char *name = cw_text_param(call, "brain");
    if (!name) {
        return crowd->brain_count == 1
                   ? crowd->brains[0]
                   : only_brain_with(world, cw_text_param(call, "machine"), error);
    }
    const cw_brain *brain = cw_world_brain(world, name);
    if (!brain) {
        cw_nearest nearest = {.wanted = name};
        for (size_t index = 0; index < cw_world_brain_count(world); index++) {
            cw_nearest_offer(&nearest, brain_at(world, index)->name);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "brain in this world", name, nearest.best);
        cw_fail_within(error, "brain");
    }
    return brain;
}

static bool machine_set_list(cw_call *call, cw_error *error) {
    cw_crowd crowd = {0};
    if (cw_param_of(call, "ids") && !cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    const cw_brain *brain = list_owner(call, &crowd, error);
    if (!brain) {
        return false;
    }
    const char *name = cw_text_param(call, "machine");
    uint32_t machine = cw_find_task(brain, CW_TASK_MACHINE, name, error);
    if (machine == CW_NONE) {
        return cw_fail_within(error, "machine");
    }
    if (brain->machines[machine].per_tick == 0) {
        cw_fail(error, CW_INVALID, "the machine '%s' has no 'per_tick', and so no list", name);
        return cw_fail_within(error, "machine");
    }
    cw_handle *list = CW_NEW(call->arena, cw_handle, crowd.count + 1);
    size_t count = 0;
    for (size_t index = 0; index < crowd.count; index++) {
        if (crowd.agents[index] && crowd.brains[crowd.kinds[index]] != brain) {
            cw_fail(error, CW_INVALID, "the agent's brain is '%s', not '%s'",
                    crowd.brains[crowd.kinds[index]]->name, brain->name);
            return cw_fail_within(error, "ids[%zu]", index);
        }
        if (crowd.agents[index]) {
            list[count++] = crowd.agents[index];
        }
    }
    cw_world_set_list(call->world->world, brain, machine, crowd.ids ? list : NULL, count);
    cw_put_missing(call->result, &crowd);
    return true;
}

#define MACHINE_PARAM                                                                              \
    { "machine", CW_IS_TEXT, "The machine's name.", .required = true }

const cw_rpc_method cw_method_agent_event = {
    .name = "agent.event",
    .description = "Delivers an event, which acts before the answer.",
    .handler = agent_event,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM, {"ids", CW_IS_ARRAY, "The agents; by default all.", .items = CW_IS_ID},
        {"event", CW_IS_TEXT, "One that a brain of the world names.", .required = true},
        {"data", CW_IS_OBJECT, "Its fields; the rest take their defaults."}, CW_SEQUENCE_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT, {"delivered", CW_IS_INTEGER,
                                            "The agents whose brains name it.", .required = true}),
};

const cw_rpc_method cw_method_agent_transition = {
    .name = "agent.transition",
    .description = "Moves one of an agent's machines to a state, before the answer.",
    .handler = agent_transition,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM, MACHINE_PARAM,
                        {"to", CW_IS_TEXT, "The state; by default the current one's `next`."}),
    .result = CW_PARAMS(
        {"state", CW_IS_TEXT | CW_IS_NULL, "The state that it is in now.", .required = true}),
};

const cw_rpc_method cw_method_machine_set_list = {
    .name = "machine.set_list",
    .description = "Sets the agents that a clockwork visits.",
    .handler = machine_set_list,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM, MACHINE_PARAM,
        {"ids", CW_IS_ARRAY, "In order; without it, its own list again.", .items = CW_IS_ID},
        {"brain", CW_IS_TEXT, "Whose machine, where the other parameters leave a doubt."}),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};
