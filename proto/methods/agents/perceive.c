// The game's side of perception: agent.perceive and agent.forget.
#include "methods/agents/perceive.h"

#include "command/set.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/perception.h"

typedef struct {
    const cJSON *json;
    cw_handle agent, other;
    uint32_t sense; // CW_NONE when only facts are given
    cw_vec3 position;
    bool has_position;
    cw_fact_changes facts;
} perception;

static uint32_t find_sense(const cw_brain *brain, const char *name, cw_error *error) {
    uint32_t sense = cw_sense_find(brain, name);
    if (sense == CW_NONE) {
        cw_nearest nearest = {.wanted = name};
        for (uint32_t index = 0; index < brain->perception.sense_count; index++) {
            cw_nearest_offer(&nearest, brain->perception.senses[index].name);
        }
        cw_fail_lacking(error, brain, "sense", &nearest);
        cw_fail_within(error, "sense");
    }
    return sense;
}

static uint32_t find_pair_fact(const cw_brain *brain, const char *name, cw_error *error) {
    uint32_t fact = cw_pair_fact_find(brain, name);
    if (fact == CW_NONE) {
        cw_nearest nearest = {.wanted = name};
        for (uint32_t index = 0; index < brain->perception.pair_fact_count; index++) {
            cw_nearest_offer(&nearest, brain->perception.pair_facts[index].name);
        }
        cw_fail_lacking(error, brain, "pair fact", &nearest);
    }
    return fact;
}

static bool read_pair_facts(cw_command_context context, const cw_brain *brain, const cJSON *facts,
                            cw_fact_changes *changes, cw_error *error) {
    changes->items = CW_NEW(context.arena, cw_fact_change, cw_json_count(facts));
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        cw_fact_change *change = &changes->items[changes->count++];
        change->fact = find_pair_fact(brain, member->string, error);
        if (change->fact == CW_NONE ||
            !cw_read_value(&context, member, &brain->perception.pair_facts[change->fact],
                           &change->value, error)) {
            return cw_fail_within(error, "facts.%s", member->string);
        }
    }
    return true;
}

static bool read_perception(cw_command_context context, perception *read, cw_error *error) {
    const cJSON *json = read->json;
    const char *sense = NULL;
    const cJSON *facts = NULL;
    if (!cw_json_check_keys(json, CW_KEYS("id", "of", "sense", "position", "facts"), error) ||
        !cw_read_subject(context.world, json, "id", &read->agent, error) ||
        !cw_read_subject(context.world, json, "of", &read->other, error)) {
        return false;
    }
    read->has_position = cw_optional_member(json, "position") != NULL;
    if ((cw_optional_member(json, "sense") && !cw_json_get_text(json, "sense", &sense, error)) ||
        (cw_optional_member(json, "facts") && !cw_json_get_object(json, "facts", &facts, error)) ||
        (read->has_position && !cw_json_get_vec3(json, "position", &read->position, error))) {
        return false;
    }
    if (!sense && (!facts || read->has_position)) {
        cw_fail(error, CW_INVALID, "give 'sense', or only 'facts'");
        return cw_fail_within(error, "sense");
    }
    if (!read->agent || !read->other) {
        cw_missing_add_subject(context.missing, context.arena,
                               cw_json_member(json, read->agent ? "of" : "id"));
    }
    if (!read->agent) {
        return true;
    }
    if (read->agent == read->other) {
        cw_fail(error, CW_INVALID, "an agent cannot perceive itself");
        return cw_fail_within(error, "of");
    }
    const cw_brain *brain = cw_agent_brain(context.world, read->agent);
    read->sense = sense ? find_sense(brain, sense, error) : CW_NONE;
    return (!sense || read->sense != CW_NONE) &&
           read_pair_facts(context, brain, facts, &read->facts, error);
}

static void apply_perception(cw_world *world, const perception *read) {
    if (read->sense != CW_NONE) {
        cw_agent_perceive(world, read->agent, read->other, read->sense,
                          read->has_position ? &read->position : NULL);
    }
    for (size_t index = 0; index < read->facts.count; index++) {
        cw_fact_change change = read->facts.items[index];
        cw_agent_set_pair_fact(world, read->agent, read->other, change.fact, change.value);
    }
}

static bool agent_perceive(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    const cJSON *list = cw_param_of(call, "perceptions");
    perception *rows = CW_NEW(call->arena, perception, cw_json_count(list));
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        rows[count].json = item;
        if (!read_perception(context, &rows[count], error)) {
            return cw_fail_within(error, "perceptions[%zu]", count);
        }
        count++;
    }
    for (const perception *row = rows; row < rows + count; row++) {
        if (row->agent && row->other) {
            apply_perception(call->world->world, row);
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
        senses[kind] = name ? find_sense(crowd.brains[kind], name, error) : CW_NONE;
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
    .params =
        CW_PARAMS(CW_WORLD_PARAM, {"perceptions", CW_IS_ARRAY, "Applied in order.",
                                   .required = true, .items = CW_IS_OBJECT, .fields = row_fields}),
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
