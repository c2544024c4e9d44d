#include "command/world_facts.h"

#include "wire/values.h"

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

static bool is_declared_in_world(const cw_world *world, const char *name) {
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        if (declared_world_fact(cw_world_brain_at(world, index, &agents), name)) {
            return true;
        }
    }
    return false;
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
static bool check_known(cw_command_context context, cw_field field, cw_error *error) {
    if (is_declared_in_world(context.world, field.name)) {
        return true;
    }
    bool declared = false;
    for (size_t index = 0; index < context.service->library.count; index++) {
        const cw_fact *fact =
            declared_world_fact(context.service->library.items[index].brain, field.name);
        cw_value value;
        if (fact && cw_external_convert(field.value, fact, &value, error)) {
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
    for (uint32_t index = 0; index < fields->count; index++) {
        if (!check_known(context, fields->items[index], error)) {
            return cw_fail_within(error, "facts.%s", fields->items[index].name);
        }
    }
    return true;
}
