// Facts and the fields of events, which are declared alike.
#include "base/random.h"
#include "reader/reader.h"

#include <stdio.h>
#include <string.h>

static cw_fact fact_of_kind(const char *name, cw_kind kind) {
    bool whole = kind == CW_INT;
    return (cw_fact){.name = name,
                     .type.kind = kind,
                     .min = whole ? INT32_MIN : -DBL_MAX,
                     .max = whole ? INT32_MAX : DBL_MAX};
}

static bool read_bound(cw_reader *reader, const cJSON *json, cw_kind kind, double *bound) {
    if (!json) {
        return true;
    }
    if (!cw_kind_is_numeric(kind)) {
        return cw_refuse(reader->document, json, "only an int or a number has a '%s'",
                         json->string);
    }
    cw_error error;
    int64_t whole = 0;
    if (kind == CW_INT && !cw_json_as_integer(json, INT32_MIN, INT32_MAX, &whole, &error)) {
        return cw_refuse_with(reader->document, json, &error);
    }
    *bound = json->valuedouble + 0.0;
    return true;
}

static void read_range(cw_reader *reader, const cJSON *json, cw_fact *fact) {
    read_bound(reader, cw_json_member(json, "min"), fact->type.kind, &fact->min);
    read_bound(reader, cw_json_member(json, "max"), fact->type.kind, &fact->max);
    if (fact->min > fact->max) {
        cw_refuse(reader->document, json, "'min' (%.10g) is above 'max' (%.10g)", fact->min,
                  fact->max);
        fact->max = fact->min;
    }
    cw_fact_fit(fact, &fact->initial);
}

const cw_labels *cw_read_labels(cw_reader *reader, const cJSON *holder, const cJSON *json,
                                const char *missing) {
    if (!json || !json->child) {
        cw_refuse(reader->document, json ? json : holder, "%s", missing);
    }
    cw_names names = {0};
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, json) {
        size_t count = names.count;
        if (cw_check_name(reader->document, value, value->valuestring) &&
            cw_names_add(&names, value->valuestring) != count) {
            cw_refuse(reader->document, value, "'%s' is listed twice", value->valuestring);
        }
    }
    cw_labels *labels = CW_NEW(&reader->brain->arena, cw_labels, 1);
    *labels = cw_keep_labels(reader, &names);
    cw_names_free(&names);
    return labels;
}

static void read_labels(cw_reader *reader, const cJSON *json, cw_fact *fact) {
    const cJSON *values = cw_json_member(json, "values");
    if (fact->type.kind == CW_ENUM) {
        fact->type.labels =
            cw_read_labels(reader, json, values, "an enum needs at least one label in 'values'");
    } else if (values) {
        cw_refuse(reader->document, values, "only an enum has 'values'");
    }
}

static bool convert_number(const cJSON *json, cw_fact *fact, cw_error *error) {
    int64_t whole = 0;
    double number = 0;
    if (!cw_json_as_number(json, &number, error) ||
        (fact->type.kind == CW_INT &&
         !cw_json_as_integer(json, INT32_MIN, INT32_MAX, &whole, error))) {
        return false;
    }
    if (number < fact->min) {
        return cw_fail(error, CW_INVALID, "the default, %.10g, is below 'min', %.10g", number,
                       fact->min);
    }
    if (number > fact->max) {
        return cw_fail(error, CW_INVALID, "the default, %.10g, is above 'max', %.10g", number,
                       fact->max);
    }
    fact->initial.number = number + 0.0;
    return true;
}

static bool convert_label(const cJSON *json, cw_fact *fact, cw_error *error) {
    const cw_labels *labels = fact->type.labels;
    const char *label = NULL;
    if (!cw_json_as_text(json, &label, error)) {
        return false;
    }
    uint32_t index = cw_labels_find(labels, label);
    if (index == CW_NONE) {
        cw_nearest nearest = {.wanted = label};
        for (uint32_t other = 0; other < labels->count; other++) {
            cw_nearest_offer(&nearest, labels->names[other]);
        }
        return cw_fail_unknown(error, CW_INVALID, "label", label, nearest.best);
    }
    fact->initial.number = index;
    return true;
}

static bool convert_default(const cJSON *json, cw_fact *fact, cw_error *error) {
    bool truth = false;
    switch (fact->type.kind) {
    case CW_BOOL:
        fact->initial.number = cJSON_IsTrue(json) != 0;
        return cw_json_as_bool(json, &truth, error);
    case CW_VEC3:
        return cw_json_as_vec3(json, &fact->initial.vector, error);
    case CW_ENUM:
        return convert_label(json, fact, error);
    case CW_AGENT:
        return cJSON_IsNull(json) ||
               cw_fail(error, CW_INVALID, "an agent's default can only be null");
    case CW_INT:
    case CW_NUMBER:
        return convert_number(json, fact, error);
    }
    CW_UNREACHABLE();
}

static cw_kind declared_kind(const cJSON *json) {
    if (cJSON_IsObject(json)) {
        return (cw_kind)cw_member_choice(json, "type", cw_kind_names);
    }
    if (cJSON_IsBool(json)) {
        return CW_BOOL;
    }
    return cJSON_IsNumber(json) ? CW_NUMBER : CW_VEC3;
}

static const cJSON *declared_default(const cJSON *json) {
    return cJSON_IsObject(json) ? cw_json_member(json, "default") : json;
}

void cw_read_default(cw_reader *reader, const cJSON *json, cw_fact *fact) {
    cw_error error;
    if (json && !cw_document_full(reader->document) && !convert_default(json, fact, &error)) {
        cw_refuse_with(reader->document, json, &error);
    }
}

cw_fact cw_read_plain_fact(cw_reader *reader, const cJSON *json, const char *name) {
    assert(!cw_is_collection(json));
    for (const char *const *key = CW_KEYS("of", "keys"); *key; key++) {
        if (cw_json_member(json, *key)) {
            cw_refuse(reader->document, cw_json_member(json, *key),
                      "'%s' does not apply to a fact of one value", *key);
        }
    }
    cw_fact fact = fact_of_kind(name, declared_kind(json));
    fact.observed = cw_member_bool(json, "observed", false);
    read_labels(reader, json, &fact);
    read_range(reader, json, &fact);
    cw_read_default(reader, declared_default(json), &fact);
    return fact;
}

static cw_fact read_fact(cw_reader *reader, const cJSON *json) {
    cw_check_identifier(reader, json);
    return cw_read_plain_fact(reader, json, cw_keep_text(reader, json->string));
}

// The default is left out: it changes nothing for an agent that is already running.
static uint64_t hash_fact(const cw_fact *fact) {
    uint64_t bounds[2];
    memcpy(bounds, (double[]){fact->min, fact->max}, sizeof bounds);
    uint64_t hash = cw_hash_combine(cw_hash_combine(bounds[0], bounds[1]),
                                    fact->type.kind * 2 + fact->observed);
    for (uint32_t index = 0; fact->type.labels && index < fact->type.labels->count; index++) {
        hash = cw_hash_combine(hash, cw_hash_text(fact->type.labels->names[index]));
    }
    return hash;
}

void cw_add_fact(cw_section *section, cw_fact *facts, cw_fact fact, const cJSON *json) {
    facts[section->entries.count] = fact;
    cw_section_add(
        section, fact.name,
        (cw_entry){.json = json, .hash = fact.collection && !json ? 0 : hash_fact(&fact)});
}

static void add_built_in_facts(cw_reader *reader) {
    cw_add_fact(&reader->fact_section, reader->facts, fact_of_kind("position", CW_VEC3), NULL);
    cw_add_fact(&reader->fact_section, reader->facts, fact_of_kind("facing", CW_VEC3), NULL);
    cw_add_fact(&reader->fact_section, reader->facts, fact_of_kind("speed", CW_NUMBER), NULL);
    reader->facts[CW_FACING].initial.vector.z = 1;
    reader->facts[CW_SPEED].initial.number = 1;
}

// A brain may give a built-in fact another default or range.
static void redeclare_built_in(cw_reader *reader, const cJSON *json, uint32_t index, cw_fact fact) {
    if (!declared_default(json)) {
        fact.initial = reader->facts[index].initial;
        cw_fact_fit(&fact, &fact.initial);
    }
    if (index == CW_FACING) {
        cw_vec3 way = fact.initial.vector;
        double length = cw_distance(way, (cw_vec3){0});
        if (length == 0) {
            cw_refuse(reader->document, json, "'facing' is a direction, so it cannot be zero");
            return;
        }
        fact.initial.vector = cw_vec3_of(way.x / length, way.y / length, way.z / length);
    }
    reader->facts[index] = fact;
    reader->fact_section.entries.items[index].hash = hash_fact(&fact);
}

static void declare_agent_facts(cw_reader *reader, const cJSON *section, bool own) {
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, section) {
        if (cw_is_collection(json) || cw_collection_find(reader->brain, false, json->string)) {
            cw_declare_collection(reader, json, false);
            continue;
        }
        cw_fact fact = read_fact(reader, json);
        uint32_t index = cw_names_find(&reader->fact_section.names, fact.name);
        if (index == CW_NONE) {
            cw_add_fact(&reader->fact_section, reader->facts, fact, json);
        } else if (!cw_type_equal(fact.type, reader->facts[index].type)) {
            cw_refuse(
                reader->document, json, "'%s' is already %s, of type %s%s; a name has one type",
                fact.name, index < CW_BUILT_IN_FACTS ? "built in" : "among the facts",
                cw_kind_name(reader->facts[index].type.kind),
                fact.type.labels && reader->facts[index].type.labels ? " with other labels" : "");
        } else if (own && index < CW_BUILT_IN_FACTS) {
            redeclare_built_in(reader, json, index, fact);
        }
    }
}

static void lay_out_columns(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        reader->facts[index].offset = brain->column_bytes;
        // A whole number of cache lines, since there are 64 lanes.
        brain->column_bytes += CW_LANES * cw_kind_size(reader->facts[index].type.kind);
    }
}

// Over the limit, lists and maps are declared with one entry, so there is room for two facts each.
static size_t count_facts(cw_reader *reader, const cJSON *section) {
    size_t count = 0;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, section) {
        count += cw_facts_declared(json);
    }
    if (count > reader->document->limits->facts) {
        cw_refuse_over(reader->document, section, "facts", reader->document->limits->facts);
        reader->has_too_many_facts = true;
        return 2 * cw_json_count(section);
    }
    return count;
}

static size_t count_collections(const cJSON *section) {
    size_t count = 0;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, section) {
        count += cw_is_collection(json);
    }
    return count;
}

void cw_declare_facts(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    const cJSON *own = cw_top_level(reader, "facts");
    const cJSON *others = cw_top_level(reader, "other_facts");
    const cJSON *shared = cw_top_level(reader, "world_facts");
    size_t most = CW_BUILT_IN_FACTS + count_facts(reader, own) + count_facts(reader, others);
    brain->facts = reader->facts = CW_NEW(&brain->arena, cw_fact, most);
    brain->world_facts = reader->world_facts =
        CW_NEW(&brain->arena, cw_fact, count_facts(reader, shared));
    brain->collections = reader->collections =
        CW_NEW(&brain->arena, cw_collection,
               count_collections(own) + count_collections(others) + count_collections(shared));
    add_built_in_facts(reader);
    declare_agent_facts(reader, own, true);
    brain->fact_count = (uint32_t)reader->fact_section.entries.count;
    declare_agent_facts(reader, others, false);
    brain->all_fact_count = (uint32_t)reader->fact_section.entries.count;
    lay_out_columns(reader);

    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, shared) {
        if (cw_is_collection(json)) {
            cw_declare_collection(reader, json, true);
        } else {
            cw_add_fact(&reader->world_fact_section, reader->world_facts, read_fact(reader, json),
                        json);
        }
    }
    brain->world_fact_count = (uint32_t)reader->world_fact_section.entries.count;
}

void cw_declare_pair_facts(cw_reader *reader) {
    const cJSON *section = cw_top_level(reader, "pair_facts");
    if (cw_json_count(section) > CW_MOST_PAIR_FACTS) {
        cw_refuse_over(reader->document, section, "pair facts", CW_MOST_PAIR_FACTS);
    }
    cw_fact *facts = CW_NEW(&reader->brain->arena, cw_fact, cw_json_count(section));
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, section) {
        cw_add_fact(&reader->pair_fact_section, facts, read_fact(reader, json), json);
    }
    reader->brain->perception.pair_facts = facts;
    reader->brain->perception.pair_fact_count = (uint32_t)cw_json_count(section);
}

// `event.NAME` has one type wherever it is read, so fields of one name share a local.
static uint32_t local_of_field(cw_reader *reader, const cJSON *json, cw_type type) {
    char name[CW_LONGEST_NAME + sizeof "event."];
    snprintf(name, sizeof name, "event.%s", json->string);
    uint32_t index = CW_BUILT_IN_LOCALS + cw_names_add(&reader->fields, name);
    cw_local *local = &reader->locals[index];
    if (index == reader->brain->local_count) {
        reader->brain->local_count++;
        *local = (cw_local){cw_keep_text(reader, name), type};
    } else if (!cw_type_equal(cw_local_type(local->type), cw_local_type(type))) {
        cw_refuse(reader->document, json,
                  "another event's '%s' has another type (%s); fields of one name have one type",
                  json->string, cw_kind_name(local->type.kind));
    } else if (type.kind == CW_NUMBER) {
        local->type = type;
    }
    return index;
}

static void declare_event(cw_reader *reader, const cJSON *json) {
    uint32_t index = cw_add_event(reader, json->string);
    if (index < CW_BUILT_IN_EVENTS) {
        cw_refuse(reader->document, json, "'%s' is a built-in event, from a state's task",
                  json->string);
        return;
    }
    cw_event_type *event = &reader->events.items[index];
    cw_event_field *fields = CW_NEW(&reader->brain->arena, cw_event_field, cw_json_count(json));
    event->fields = fields;
    const cJSON *field = NULL;
    cJSON_ArrayForEach (field, json) {
        cw_fact fact = read_fact(reader, field);
        fields[event->field_count++] =
            (cw_event_field){fact, local_of_field(reader, field, fact.type)};
    }
}

void cw_declare_events(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    const cJSON *events = cw_top_level(reader, "events");
    const cJSON *json = NULL;
    size_t most = CW_BUILT_IN_LOCALS + CW_MOST_BINDINGS;
    cJSON_ArrayForEach (json, events) {
        most += cw_json_count(json);
    }
    cw_local *locals = CW_NEW(&brain->arena, cw_local, most);
    brain->locals = reader->locals = locals;
    locals[CW_LOCAL_TARGET] = (cw_local){"target", cw_agent_type};
    locals[CW_LOCAL_IT] = (cw_local){"it", cw_agent_type};
    locals[CW_LOCAL_RESULT] = (cw_local){"event.result", cw_text_type(reader)};
    locals[CW_LOCAL_FROM] = (cw_local){"transition.from", cw_text_type(reader)};
    locals[CW_LOCAL_TO] = (cw_local){"transition.to", cw_text_type(reader)};
    locals[CW_LOCAL_TRANSITION] = (cw_local){"transition.name", cw_text_type(reader)};
    brain->local_count = CW_BUILT_IN_LOCALS;

    cw_add_event(reader, "done");
    cw_add_event(reader, "failed");
    cJSON_ArrayForEach (json, events) {
        declare_event(reader, json);
    }
    if (reader->fields.count > reader->document->limits->event_fields) {
        cw_refuse_over(reader->document, events, "names of event fields",
                       reader->document->limits->event_fields);
    }
    brain->first_binding = brain->local_count;
}
