// The game's side of perception: agent.perceive and agent.forget.
#include "methods/agents/perceive.h"

#include "command/perceive.h"
#include "command/set.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/perception.h"

static bool read_perception(cw_command_context context, const cJSON *json,
                            cw_perceive_command *read, cw_error *error) {
    if (!cw_json_check_keys(json, CW_KEYS("id", "of", "sense", "position", "facts"), error) ||
        !cw_read_subject(context.world, json, "id", &read->agent, error) ||
        !cw_read_subject(context.world, json, "of", &read->other, error)) {
        return false;
    }
    if (!read->agent || !read->other) {
        cw_missing_add_subject(context.missing, context.arena,
                               cw_json_member(json, read->agent ? "of" : "id"));
    }
    const cw_brain *brain = read->agent ? cw_agent_brain(context.world, read->agent) : NULL;
    return cw_perceive_read(context, brain, json, read, error);
}

static bool agent_perceive(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    const cJSON *list = cw_param_of(call, "perceptions");
    cw_perceive_command *rows = CW_NEW(call->arena, cw_perceive_command, cw_json_count(list));
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!read_perception(context, item, &rows[count], error)) {
            return cw_fail_within(error, "perceptions[%zu]", count);
        }
        count++;
    }
    for (const cw_perceive_command *row = rows; row < CW_END_OF(rows, count); row++) {
        if (row->agent && row->other) {
            cw_perceive_apply(call->world->world, row);
        }
    }
    cw_put_missing_ids(call->result, &missing);
    return true;
}

static bool agent_forget(cw_call *call, cw_error *error) {
    bool of_one = cw_param_of(call, "of") != NULL;
    cw_handle other = 0;
    cw_crowd crowd;
    if (!cw_read_crowd(call, &crowd, error) ||
        (of_one && !cw_read_subject(call->world->world, call->params, "of", &other, error))) {
        return false;
    }
    const char *name = cw_text_param(call, "sense");
    uint32_t *senses = CW_NEW(call->arena, uint32_t, crowd.brain_count);
    for (uint32_t kind = 0; kind < crowd.brain_count; kind++) {
        senses[kind] = name ? cw_find_sense(crowd.brains[kind], name, error) : CW_NONE;
        if (name && senses[kind] == CW_NONE) {
            return false;
        }
    }
    // An agent that has gone is forgotten already.
    for (size_t index = 0; index < crowd.count && (other || !of_one); index++) {
        if (crowd.agents[index]) {
            cw_agent_forget(call->world->world, crowd.agents[index], other,
                            senses[crowd.kinds[index]]);
        }
    }
    cw_put_missing(call->result, &crowd);
    return true;
}

static void write_percept(cw_call *call, const cw_brain *brain, const cw_percept *percept) {
    const cw_world *world = call->world->world;
    cw_writer *writer = call->result;
    cw_write_begin_object(writer);
    cw_write_key(writer, "of");
    cw_write_id(writer, cw_agent_id(world, percept->other));
    cw_put_text(writer, "sense", brain->perception.senses[percept->sense].name);
    cw_put_number(writer, "age", percept->age);
    cw_write_key(writer, "position");
    cw_write_vec3(writer, percept->position);
    cw_put_object(writer, "facts");
    for (uint32_t index = 0; index < brain->perception.pair_fact_count; index++) {
        const cw_fact *fact = &brain->perception.pair_facts[index];
        cw_write_key(writer, fact->name);
        cw_write_external(writer, cw_world_export(world, fact->type, percept->facts[index]));
    }
    cw_write_end_object(writer);
    cw_write_end_object(writer);
}

void cw_write_perceptions(cw_call *call, const cw_brain *brain, cw_handle agent) {
    cw_write_begin_array(call->result);
    cw_percept percept;
    for (uint32_t cursor = 0;
         cw_agent_next_percept(call->world->world, agent, &cursor, &percept);) {
        write_percept(call, brain, &percept);
    }
    cw_write_end_array(call->result);
}

void cw_write_pace(cw_call *call, const cw_brain *brain, cw_handle agent) {
    (void)brain;
    cw_think_status pace = cw_agent_think_status(call->world->world, agent);
    cw_write_begin_object(call->result);
    if (pace.tier != CW_NONE) {
        cw_put_integer(call->result, "tier", pace.tier);
    }
    cw_put_bool(call->result, "asleep", pace.asleep);
    cw_put_bool(call->result, "suspended", pace.suspended);
    cw_write_end_object(call->result);
}

const cw_rpc_param cw_perception_fields[] = {
    {"of", CW_IS_ID, "The agent that was perceived.", .required = true},
    {"sense", CW_IS_TEXT, "The sense that perceived it.", .required = true},
    {"age", CW_IS_NUMBER, "Seconds since that sense last did.", .required = true},
    {"position", CW_IS_ARRAY, "Where it was then.", .required = true, .items = CW_IS_NUMBER},
    {"facts", CW_IS_OBJECT, "The pair's facts, which all senses share.", .required = true},
    {0},
};

const cw_rpc_param cw_pace_fields[] = {
    {"tier", CW_IS_INTEGER, "Its think tier, from 0, if it is in one."},
    {"asleep", CW_IS_BOOL, "It is beyond the last tier.", .required = true},
    {"suspended", CW_IS_BOOL, "It has one of `unless_tags`.", .required = true},
    {0},
};

static const cw_rpc_param row_fields[] = {
    {"id", CW_IS_ID, "The agent that perceives.", .required = true},
    {"of", CW_IS_ID, "The agent that is perceived.", .required = true},
    {"sense", CW_IS_TEXT,
     "One of the brain's `senses`. Without it, only the facts of a remembered pair are set."},
    {"position", CW_IS_ARRAY, "Where it is perceived; by default where it is.",
     .items = CW_IS_NUMBER},
    {"facts", CW_IS_OBJECT, "New values of `pair_facts`."},
    {0},
};

const cw_rpc_method cw_method_agent_perceive = {
    .name = "agent.perceive",
    .description = "Tells agents what they perceive. One that is new to its sense wakes the agent.",
    .handler = agent_perceive,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM,
                        {"perceptions", CW_IS_ARRAY, "Applied in order.", .required = true,
                         .items = CW_IS_OBJECT, .fields = row_fields},
                        CW_SEQUENCE_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};

const cw_rpc_method cw_method_agent_forget = {
    .name = "agent.forget",
    .description = "Has agents forget what they have perceived. It wakes nobody.",
    .handler = agent_forget,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_IDS_PARAM,
                        {"of", CW_IS_ID, "The agent to forget; by default all."},
                        {"sense", CW_IS_TEXT, "The sense that forgets; by default all."}),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};
