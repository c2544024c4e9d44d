// agent.history: what an agent has lately decided.
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/inspect.h"

#include <stdio.h>

static void put_score(cw_writer *writer, const char *key, double score) {
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.4g", score);
    cw_put_number(writer, key, strtod(digits, NULL));
}

static void put_scores(cw_writer *writer, const cw_history_report *entry) {
    put_score(writer, "score", entry->score);
    cw_put_text(writer, "runner_up", entry->runner_up);
    if (entry->runner_up) {
        put_score(writer, "runner_up_score", entry->runner_up_score);
    }
}

static void put_action(cw_writer *writer, const cw_history_report *entry) {
    cw_put_integer(writer, "started", entry->started);
    cw_put_text(writer, "result", cw_result_name(entry->result));
    if (entry->channel) {
        cw_put_text(writer, "channel", entry->channel);
    }
    if (entry->has_target) {
        cw_write_key(writer, entry->target.kind == CW_EXTERNAL_VEC3 ? "position" : "target");
        cw_write_external(writer, entry->target);
    }
}

static void write_history_entry(cw_writer *writer, const cw_history_report *entry) {
    static const struct {
        const char *type, *task;
    } kinds[] = {
        [CW_HISTORY_STATE] = {"state", "machine"},
        [CW_HISTORY_CHOICE] = {"choice", "utility"},
        [CW_HISTORY_PLAN] = {"plan", "goal"},
        [CW_HISTORY_PLAN_FAILED] = {"plan.failed", "goal"},
        [CW_HISTORY_ACTION] = {"action", "action"},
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
    if (entry->when) {
        cw_put_text(writer, "when", entry->when);
    }
    if (entry->score) {
        put_scores(writer, entry);
    }
    if (entry->kind == CW_HISTORY_ACTION) {
        put_action(writer, entry);
    }
    if (entry->repeats) {
        cw_put_integer(writer, "count", (int64_t)entry->repeats + 1);
        cw_put_integer(writer, "last_tick", entry->last_tick);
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
    .description = "Lists an agent's recent state changes, choices, plans and ended actions.",
    .handler = agent_history,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM),
    .result = CW_PARAMS(
        CW_ID_PARAM, {"tick", CW_IS_INTEGER, "The world's tick.", .required = true},
        {"history", CW_IS_ARRAY, "Oldest first.", .required = true, .items = CW_IS_OBJECT}),
};
