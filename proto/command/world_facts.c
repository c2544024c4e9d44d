#include "command/world_facts.h"

#include "wire/values.h"
#include "json/tree.h"

bool cw_world_facts_read_initial(cw_command_context context, const cJSON *facts, cw_fields *fields,
                                 cw_error *error) {
    size_t count = cw_json_count(facts);
    if (!CW_WITHIN_LIMIT(&context.service->options.limits, brain_facts, count, "facts", error)) {
        return cw_fail_within(error, "facts");
    }
    cw_field *field = CW_NEW(context.arena, cw_field, count);
    *fields = (cw_fields){field, (uint32_t)count};
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        field->name = member->string;
        if (!cw_read_external(member, &field->value, error) ||
            !cw_world_check_fact(context.world, *field, error)) {
            error->path[0] = '\0';
            return cw_fail_within(error, "facts.%s", member->string);
        }
        field++;
    }
    return true;
}

void cw_world_facts_apply(cw_world *world, cw_fields fields) {
    for (uint32_t index = 0; index < fields.count; index++) {
        cw_world_set_fact(world, fields.items[index]);
    }
}

static const cw_fact *declared_world_fact(const cw_brain *brain, const char *name) {
    uint32_t index = cw_names_find(&brain->world_fact_names, name);
    return index == CW_NONE ? NULL : &brain->world_facts[index];
}

static const cw_fact *declaration_in_world(const cw_world *world, const char *name) {
    const cw_fact *fact = NULL;
    for (size_t index = 0; !fact && index < cw_world_brain_count(world); index++) {
        fact = declared_world_fact(cw_world_brain_at(world, index, NULL), name);
    }
    return fact;
}

static void note_if_missing(cw_command_context context, const cw_fact *fact, const cJSON *value) {
    if (fact->type.kind == CW_AGENT && !cJSON_IsNull(value) &&
        !cw_agent_named(context.world, value)) {
        cw_missing_add(context.missing, context.arena, value);
    }
}

// For a fact that no brain declares, which only world.create can have made.
static bool check_undeclared(cw_command_context context, const char *name, cw_error *error) {
    const cw_world *world = context.world;
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        if (strcmp(cw_world_fact_at(world, index).name, name) == 0) {
            return true;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_nearest_offer(&nearest, cw_world_fact_at(world, index).name);
    }
    for (size_t index = 0; index < context.service->library.count; index++) {
        const cw_brain *brain = context.service->library.items[index].brain;
        for (uint32_t fact = 0; fact < brain->world_fact_count; fact++) {
            cw_nearest_offer(&nearest, brain->world_fact_names.items[fact]);
        }
    }
    return cw_fail_unknown(error, CW_INVALID, "world fact", name, nearest.best);
}

// A fact may be set before its brain enters the world, if it suits some brain of the library.
static bool check_known(cw_command_context context, cw_field field, const cJSON *json,
                        cw_error *error) {
    const cw_fact *held = declaration_in_world(context.world, field.name);
    if (held) {
        note_if_missing(context, held, json);
        return true;
    }
    bool declared = false;
    for (size_t index = 0; index < context.service->library.count; index++) {
        const cw_fact *fact =
            declared_world_fact(context.service->library.items[index].brain, field.name);
        cw_value value;
        if (fact && cw_external_convert(field.value, fact, &value, error)) {
            note_if_missing(context, fact, json);
            return true;
        }
        declared = declared || fact;
    }
    return !declared && check_undeclared(context, field.name, error);
}

bool cw_world_facts_read(cw_command_context context, const cJSON *facts, cw_fields *fields,
                         cw_error *error) {
    if (!cw_world_facts_read_initial(context, facts, fields, error)) {
        return false;
    }
    const cw_field *field = fields->items;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        if (!check_known(context, *field++, member, error)) {
            return cw_fail_within(error, "facts.%s", member->string);
        }
    }
    return true;
}

const cJSON *cw_world_references_for(cw_command_context context, const cw_brain *brain) {
    if (cw_world_brain(context.world, brain->name)) {
        return NULL;
    }
    cJSON *references = cw_json_new(context.arena, cJSON_Object);
    for (size_t index = 0; index < cw_world_fact_count(context.world); index++) {
        cw_field given = cw_world_fact_at(context.world, index);
        const cw_fact *fact = declared_world_fact(brain, given.name);
        if (fact && fact->type.kind == CW_AGENT && given.value.kind != CW_EXTERNAL_NULL) {
            cJSON *id = given.value.kind == CW_EXTERNAL_TEXT
                            ? cw_json_new_text(context.arena, given.value.text)
                            : cw_json_new_number(context.arena, given.value.number);
            cw_json_insert(references, NULL, given.name, id);
        }
    }
    return references;
}

void cw_world_references_resolve(cw_command_context context, const cJSON *references) {
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, references) {
        cw_field field = {.name = id->string};
        cw_error never;
        if (!cw_agent_named(context.world, id)) {
            cw_missing_add(context.missing, context.arena, cw_json_copy(context.arena, id));
        } else if (cw_read_external(id, &field.value, &never)) {
            cw_world_set_fact(context.world, field);
        }
    }
}
