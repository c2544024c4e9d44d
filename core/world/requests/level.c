#include "world/api/level.h"

#include "world/store/navigation.h"
#include "world/tick/level_changes.h"

const cw_level *cw_world_level(const cw_world *world) {
    return world->navigation ? world->navigation->level : NULL;
}

static bool could_be_bool(const cw_world_fact *shared) {
    if (shared->fact) {
        return shared->fact->type.kind == CW_BOOL;
    }
    return shared->given.kind == CW_EXTERNAL_BOOL || shared->given.kind == CW_EXTERNAL_NULL;
}

bool cw_world_check_level(const cw_world *world, const cw_level *level, cw_error *error) {
    for (uint32_t index = 0; index < level->door_count; index++) {
        const cw_level_door *door = &level->doors[index];
        uint32_t fact = cw_names_find(&world->names.facts, door->open_when);
        if (fact != CW_NONE && !could_be_bool(&world->names.fact_values.items[fact])) {
            return cw_fail_door_fact(door, error);
        }
    }
    return true;
}

void cw_world_set_level(cw_world *world, const cw_level *level) {
    if (level != cw_world_level(world)) {
        cw_navigation_set(world, level);
        cw_level_changed(world);
    }
}

const cw_door_set *cw_world_closed_doors(cw_world *world) {
    cw_doors_read(world);
    return cw_closed_doors(world);
}

cw_crossings cw_world_crossings(const cw_world *world, uint32_t line) {
    return (cw_crossings){atomic_load(&world->navigation->crossings[line][0]),
                          atomic_load(&world->navigation->crossings[line][1])};
}
