// agent.history: what an agent has lately decided.
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/inspect.h"

static void write_history_entry(cw_writer *writer, const cw_history_report *entry) {
    static const struct {
        const char *type, *task;
    } kinds[] = {
        [CW_HISTORY_STATE] = {"state", "machine"},
        [CW_HISTORY_CHOICE] = {"choice", "utility"},
        [CW_HISTORY_PLAN] = {"plan", "goal"},
        [CW_HISTORY_PLAN_FAILED] = {"plan.failed", "goal"},
    };
    cw_write_begin_object(writer);
    cw_put_text(writer, "type", kinds[entry->kind].type);
    cw_put_integer(writer, "tick", entry->tick);
    cw_put_text(writer, kinds[entry->kind].task, entry->task);
    if (entry->kind == CW_HISTORY_STATE || entry->kind == CW_HISTORY_CHOICE) {
        cw_put_text(writer, "from", entry->from);
        cw_put_text(writer, "to", entry->to);
    }
    if (entry->cause) {
        cw_put_text(writer, "cause", entry->cause);
    }
    cw_write_end_object(writer);
}

static bool agent_history(cw_call *call, cw_error *error) {
    cw_world *world = call->world->world;
    cw_handle agent = cw_named_agent(call, world, error);
    if (!agent) {
        return false;
    }
    cw_write_key(call->result, "id");
    cw_write_id(call->result, cw_agent_id(world, agent));
    cw_put_integer(call->result, "tick", cw_world_tick(world));
    uint32_t count = 0;
    const cw_history_report *entries = cw_agent_history(world, agent, call->arena, &count);
    cw_put_array(call->result, "history");
    for (uint32_t index = 0; index < count; index++) {
        write_history_entry(call->result, &entries[index]);
    }
    cw_write_end_array(call->result);
    return true;
}

const cw_rpc_method cw_method_agent_history = {
    .name = "agent.history",
    .description = "Lists an agent's recent state changes, choices and plans.",
    .handler = agent_history,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM),
    .result = CW_PARAMS(
        CW_ID_PARAM, {"tick", CW_IS_INTEGER, "The world's tick.", .required = true},
        {"history", CW_IS_ARRAY, "Oldest first.", .required = true, .items = CW_IS_OBJECT}),
};
