#include "scenario/references.h"

#include "wire/values.h"
#include "json/tree.h"

cJSON *cw_reference_new(cw_arena *arena, const cJSON *holders, const cJSON *value) {
    cJSON *reference = cw_json_new(arena, cJSON_Object);
    if (holders) {
        cw_json_insert(reference, NULL, "ids", cw_json_copy(arena, holders));
    }
    cw_json_insert(reference, NULL, "fact", cw_json_new_text(arena, value->string));
    cw_json_insert(reference, NULL, "to", cw_json_copy(arena, value));
    return reference;
}

cJSON *cw_holders_json(cw_command_context context, const cw_handle *agents, size_t count) {
    cJSON *ids = cw_json_new(context.arena, cJSON_Array);
    for (size_t index = 0; index < count; index++) {
        cw_json_insert(ids, NULL, NULL,
                       cw_id_json(context.arena, cw_agent_id(context.world, agents[index])));
    }
    return ids;
}

const cJSON *cw_reference_target(const cJSON *reference) {
    return cw_json_member(reference, "to");
}

static cw_value value_of(cw_handle agent) {
    return (cw_value){.number = (double)agent};
}

static void set_own_fact(cw_world *world, cw_handle holder, const char *name, cw_handle target) {
    const cw_brain *brain = cw_agent_brain(world, holder);
    uint32_t fact = cw_names_find(&brain->fact_names, name);
    if (fact < brain->fact_count && brain->facts[fact].type.kind == CW_AGENT &&
        cw_agent_get(world, holder, fact).number == 0) {
        cw_agent_set(world, holder, fact, value_of(target));
    }
}

static void set_world_fact(cw_world *world, const char *name, cw_handle target) {
    cw_field field = {name, cw_world_export(world, (cw_type){.kind = CW_AGENT}, value_of(target))};
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_field held = cw_world_fact_at(world, index);
        cw_error ignored;
        if (strcmp(held.name, name) == 0 && held.value.kind == CW_EXTERNAL_NULL &&
            cw_world_check_fact(world, field, &ignored)) {
            cw_world_set_fact(world, field);
        }
    }
}

bool cw_reference_resolve(cw_world *world, const cJSON *reference) {
    cw_handle target = cw_agent_named(world, cw_reference_target(reference));
    const char *name = cJSON_GetStringValue(cw_json_member(reference, "fact"));
    if (!target || !name) {
        return false;
    }
    const cJSON *holders = cw_json_member(reference, "ids");
    if (!holders) {
        set_world_fact(world, name, target);
    }
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, holders) {
        cw_handle holder = cw_agent_named(world, id);
        if (holder) {
            set_own_fact(world, holder, name, target);
        }
    }
    return true;
}
