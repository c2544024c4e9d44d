#include "world/store/world_facts.h"

#include "world/store/navigation.h"

uint32_t cw_world_fact_add(cw_world *world, const char *name) {
    uint32_t index = cw_names_add(&world->names.facts, name);
    if (index == world->names.fact_values.count) {
        CW_PUSH(world->names.fact_values, (cw_world_fact){0});
    }
    return index;
}

void cw_world_fact_give(cw_world_fact *shared, cw_external_value external) {
    if (external.kind == CW_EXTERNAL_TEXT) {
        external.text = cw_copy_text(external.text);
    }
    if (shared->given.kind == CW_EXTERNAL_TEXT) {
        free((void *)shared->given.text);
    }
    shared->given = external;
}

void cw_world_fact_declare(cw_world *world, uint32_t index, const cw_fact *fact) {
    cw_world_fact *shared = &world->names.fact_values.items[index];
    if (shared->fact == fact) {
        return;
    }
    cw_external_value external = cw_world_fact_at(world, index).value;
    if (fact) {
        cw_error ignored;
        bool converted = shared->fact
                             ? cw_value_translate(shared->fact->type, fact, &shared->value)
                             : cw_world_convert(world, external, fact, &shared->value, &ignored);
        shared->value = converted ? shared->value : fact->initial;
    }
    cw_world_fact_give(shared, fact ? (cw_external_value){.kind = CW_EXTERNAL_NULL} : external);
    if (!fact || fact->type.kind != CW_INT || external.kind != CW_EXTERNAL_NUMBER ||
        external.number != shared->value.number) {
        shared->fraction = 0;
    }
    shared->fact = fact;
}

bool cw_world_check_fact(const cw_world *world, cw_field field, cw_error *error) {
    const cw_level_door *door = cw_door_opened_by(world, field.name);
    if (door && field.value.kind != CW_EXTERNAL_BOOL) {
        return cw_fail_door_fact(door, error);
    }
    uint32_t index = cw_names_find(&world->names.facts, field.name);
    const cw_fact *fact = index == CW_NONE ? NULL : world->names.fact_values.items[index].fact;
    cw_value value;
    return !fact || cw_external_convert(field.value, fact, &value, error);
}

void cw_world_set_fact(cw_world *world, cw_field field) {
    uint32_t index = cw_world_fact_add(world, field.name);
    cw_world_fact *shared = &world->names.fact_values.items[index];
    cw_error ignored;
    if (shared->fact) {
        double before = shared->value.number;
        cw_world_convert(world, field.value, shared->fact, &shared->value, &ignored);
        shared->fraction = shared->value.number == before ? shared->fraction : 0;
    } else {
        cw_world_fact_give(shared, field.value);
    }
}

size_t cw_world_fact_count(const cw_world *world) {
    return world->names.fact_values.count;
}

cw_field cw_world_fact_at(const cw_world *world, size_t index) {
    const cw_world_fact *shared = &world->names.fact_values.items[index];
    return (cw_field){world->names.facts.items[index],
                      shared->fact ? cw_world_export(world, shared->fact->type, shared->value)
                                   : shared->given};
}
