// Senses, and the names that expressions read perceptions by.
#include "reader/reader.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_MEMORY = 16, DEFAULT_FORGET_AFTER = 5 };

static const char *const built_in_percepts[CW_BUILT_IN_PERCEPTS] = {
    [CW_PERCEPT_SENSE] = "sense", [CW_PERCEPT_AGE] = "age", [CW_PERCEPT_POSITION] = "position"};

static uint32_t built_in_percept(const char *name) {
    for (uint32_t member = CW_PERCEPT_SENSE; member < CW_BUILT_IN_PERCEPTS; member++) {
        if (strcmp(built_in_percepts[member], name) == 0) {
            return member;
        }
    }
    return CW_NONE;
}

static void check_pair_facts(cw_reader *reader) {
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_top_level(reader, "pair_facts")) {
        if (built_in_percept(json->string) != CW_NONE) {
            cw_refuse(reader->document, json,
                      "every perception has '%s', so a pair fact needs another name", json->string);
        }
    }
}

static cw_sense read_sense(cw_reader *reader, const cJSON *json) {
    cw_check_name(reader->document, json, json->string);
    const cJSON *every = cw_json_member(json, "every");
    if (every && !cw_json_member(json, "query") && !cw_node_of(json)->pruned) {
        cw_refuse(reader->document, every, "only a sense with a 'query' has 'every'");
    }
    return (cw_sense){cw_keep_text(reader, json->string),
                      cw_member_number(json, "forget_after", DEFAULT_FORGET_AFTER)};
}

void cw_declare_senses(cw_reader *reader) {
    cw_perception *perception = &reader->brain->perception;
    const cJSON *section = cw_top_level(reader, "senses");
    if (cw_json_count(section) > CW_MOST_SENSES) {
        cw_refuse_over(reader->document, section, "senses", CW_MOST_SENSES);
    }
    cw_sense *senses = CW_NEW(&reader->brain->arena, cw_sense, cw_json_count(section));
    const char **labels = CW_NEW(&reader->brain->arena, const char *, cw_json_count(section) + 1);
    labels[0] = "";
    uint32_t count = 0;
    for (const cJSON *json = section ? section->child : NULL; json && count < CW_MOST_SENSES;
         json = json->next, count++) {
        senses[count] = read_sense(reader, json);
        labels[count + 1] = senses[count].name;
    }
    *perception = (cw_perception){
        .senses = senses,
        .sense_count = count,
        .size = (uint32_t)cw_member_number(cw_top_level(reader, "memory"), "size", DEFAULT_MEMORY),
        .labels = {labels, count + 1},
    };
    cw_declare_pair_facts(reader);
    check_pair_facts(reader);
}

// The statement `perceive(QUERY, 'SENSE')`.
static cw_statements compile_looking(cw_reader *reader, const cJSON *json, uint32_t sense) {
    cw_place place = {.reader = reader, .flags = CW_ALLOW_RANDOM};
    uint32_t index = cw_read_query_name(&place, json);
    if (index == CW_NONE) {
        return (cw_statements){0};
    }
    const cw_query *query = &reader->queries[index];
    if (query->kind != CW_QUERY_AGENTS) {
        cw_refuse(reader->document, json,
                  "a sense needs a query that looks for agents in the world, and '%s' does not",
                  query->name);
    } else if (query->cache > 0) {
        cw_refuse(reader->document, json,
                  "'%s' has 'cache', so agents out of view would still be perceived; give the "
                  "sense 'every' instead",
                  query->name);
    }
    cw_statement statement = {.verb = CW_DO_PERCEIVE, .index = index, .sense = sense};
    return (cw_statements){cw_arena_copy(&reader->brain->arena, &statement, sizeof statement), 1,
                           query->reads | CW_READS_QUERY};
}

void cw_compile_senses(cw_reader *reader, cw_sensor *sensors) {
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_top_level(reader, "senses")) {
        const cJSON *query = cw_json_member(json, "query");
        uint32_t sense = cw_sense_find(reader->brain, json->string);
        if (!query || sense == CW_NONE) { // one over the limit was not declared
            continue;
        }
        char name[CW_LONGEST_NAME + sizeof "senses."];
        (void)snprintf(name, sizeof name, "senses.%s", json->string);
        sensors[reader->brain->sensor_count++] = (cw_sensor){
            .name = cw_keep_text(reader, name),
            .every = cw_member_number(json, "every", 0),
            .body = compile_looking(reader, query, sense),
        };
    }
}

static uint32_t read_sense_name(cw_reader *reader, const cJSON *json) {
    uint32_t sense = cw_sense_find(reader->brain, json->valuestring);
    if (sense != CW_NONE) {
        return 1U << sense;
    }
    cw_error error;
    cw_nearest nearest = {.wanted = json->valuestring};
    cw_perception_offer(reader->brain, CW_NAME_SENSE, &nearest);
    cw_fail_unknown(&error, CW_INVALID, "sense", json->valuestring, nearest.best);
    cw_refuse_with(reader->document, json, &error);
    return 0;
}

uint32_t cw_read_senses(cw_reader *reader, const cJSON *json) {
    if (!reader->brain->perception.sense_count) {
        cw_refuse(reader->document, json, "the brain has no 'senses', so it perceives nothing");
        return 0;
    }
    if (cJSON_IsTrue(json) || cJSON_IsString(json)) {
        return cJSON_IsTrue(json) ? CW_EVERY_SENSE : read_sense_name(reader, json);
    }
    if (!json->child) {
        cw_refuse(reader->document, json, "'perceived' needs at least one sense, or true for all");
    }
    uint32_t senses = 0;
    for (const cJSON *name = json->child; name; name = name->next) {
        senses |= read_sense_name(reader, name);
    }
    return senses;
}

static cw_type type_of_percept(const cw_perception *perception, uint32_t member) {
    switch (member) {
    case CW_PERCEPT_SENSE:
        return (cw_type){CW_ENUM, &perception->labels};
    case CW_PERCEPT_AGE:
        return cw_number_type;
    case CW_PERCEPT_POSITION:
        return cw_vec3_type;
    default:
        return perception->pair_facts[member - CW_BUILT_IN_PERCEPTS].type;
    }
}

cw_lookup cw_perception_find(const cw_brain *brain, cw_namespace space, const char *name,
                             cw_symbol *symbol, cw_error *error) {
    if (!brain->perception.sense_count) {
        cw_fail(error, CW_INVALID, "the brain has no 'senses', so it perceives nothing");
        return CW_REFUSED;
    }
    if (space == CW_NAME_SENSE) {
        symbol->index = cw_sense_find(brain, name);
        return symbol->index == CW_NONE ? CW_MISSING : CW_FOUND;
    }
    uint32_t fact = cw_pair_fact_find(brain, name);
    symbol->index = fact == CW_NONE ? built_in_percept(name) : CW_BUILT_IN_PERCEPTS + fact;
    if (symbol->index == CW_NONE) {
        return CW_MISSING;
    }
    symbol->type = type_of_percept(&brain->perception, symbol->index);
    return CW_FOUND;
}

void cw_perception_offer(const cw_brain *brain, cw_namespace space, cw_nearest *nearest) {
    const cw_perception *perception = &brain->perception;
    for (uint32_t sense = 0; space == CW_NAME_SENSE && sense < perception->sense_count; sense++) {
        cw_nearest_offer(nearest, perception->senses[sense].name);
    }
    if (space != CW_NAME_PERCEPT) {
        return;
    }
    for (uint32_t member = CW_PERCEPT_SENSE; member < CW_BUILT_IN_PERCEPTS; member++) {
        cw_nearest_offer(nearest, built_in_percepts[member]);
    }
    for (uint32_t fact = 0; fact < perception->pair_fact_count; fact++) {
        cw_nearest_offer(nearest, perception->pair_facts[fact].name);
    }
}
