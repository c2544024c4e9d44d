#include "command/perceive.h"

#include "command/names.h"
#include "world/api/perception.h"

uint32_t cw_find_sense(const cw_brain *brain, const char *name, cw_error *error) {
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

bool cw_perceive_read(cw_command_context context, const cw_brain *brain, const cJSON *json,
                      cw_perceive_command *read, cw_error *error) {
    const char *sense = NULL;
    const cJSON *facts = NULL;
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
    if (!brain) {
        return true;
    }
    if (read->agent && read->agent == read->other) {
        cw_fail(error, CW_INVALID, "an agent cannot perceive itself");
        return cw_fail_within(error, "of");
    }
    read->sense = sense ? cw_find_sense(brain, sense, error) : CW_NONE;
    return (!sense || read->sense != CW_NONE) &&
           read_pair_facts(context, brain, facts, &read->facts, error);
}

void cw_perceive_apply(cw_world *world, const cw_perceive_command *read) {
    if (read->sense != CW_NONE) {
        cw_agent_perceive(world, read->agent, read->other, read->sense,
                          read->has_position ? &read->position : NULL);
    }
    for (size_t index = 0; index < read->facts.count; index++) {
        cw_fact_change change = read->facts.items[index];
        cw_agent_set_pair_fact(world, read->agent, read->other, change.fact, change.value);
    }
}
