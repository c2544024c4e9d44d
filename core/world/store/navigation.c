#include "world/store/navigation.h"

#include "world/store/world_facts.h"

void cw_navigation_destroy(cw_navigation *navigation) {
    if (navigation) {
        cw_level_release(navigation->level);
        free(navigation->door_facts);
        free((void *)navigation->crossings);
        free(navigation);
    }
}

static void keep_crossings(const cw_navigation *old, cw_navigation *navigation) {
    for (uint32_t line = 0; line < navigation->level->line_count; line++) {
        uint32_t before =
            cw_names_find(&old->level->line_names, navigation->level->lines[line].name);
        for (size_t way = 0; before != CW_NONE && way < 2; way++) {
            atomic_store(&navigation->crossings[line][way],
                         atomic_load(&old->crossings[before][way]));
        }
    }
}

void cw_navigation_set(cw_world *world, const cw_level *level) {
    cw_navigation *navigation = cw_allocate(1, sizeof *navigation);
    navigation->level = cw_level_retain(level);
    navigation->door_facts = cw_allocate(level->door_count + 1, sizeof *navigation->door_facts);
    navigation->crossings = cw_allocate(level->line_count + 1, sizeof *navigation->crossings);
    for (uint32_t door = 0; door < level->door_count; door++) {
        navigation->door_facts[door] = cw_world_fact_add(world, level->doors[door].open_when);
    }
    if (world->navigation) {
        keep_crossings(world->navigation, navigation);
    }
    cw_navigation_destroy(world->navigation);
    world->navigation = navigation;
}

// A fact that nobody has declared or set leaves its door closed.
static bool is_true(const cw_world_fact *shared) {
    if (shared->fact) {
        return shared->fact->type.kind == CW_BOOL && shared->value.number != 0;
    }
    return shared->given.kind == CW_EXTERNAL_BOOL && shared->given.number != 0;
}

bool cw_doors_read(cw_world *world) {
    cw_navigation *navigation = world->navigation;
    bool changed = false;
    navigation->closed_count = 0;
    for (uint32_t door = 0; door < navigation->level->door_count; door++) {
        bool closed = !is_true(&world->names.fact_values.items[navigation->door_facts[door]]);
        changed |= closed != cw_door_set_has(&navigation->closed, door);
        cw_door_set_put(&navigation->closed, door, closed);
        navigation->closed_count += closed;
    }
    return changed;
}

void cw_count_crossings(const cw_world *world, cw_nav_point from, cw_nav_point to) {
    const cw_navigation *navigation = world->navigation;
    for (uint32_t line = 0; line < navigation->level->line_count; line++) {
        int way = cw_level_crossing(navigation->level, line, from, to);
        if (way) {
            atomic_fetch_add_explicit(&navigation->crossings[line][way < 0], 1,
                                      memory_order_relaxed);
        }
    }
}

const cw_level_door *cw_door_opened_by(const cw_world *world, const char *fact) {
    const cw_navigation *navigation = world->navigation;
    uint32_t index = navigation ? cw_names_find(&world->names.facts, fact) : CW_NONE;
    for (uint32_t door = 0; index != CW_NONE && door < navigation->level->door_count; door++) {
        if (navigation->door_facts[door] == index) {
            return &navigation->level->doors[door];
        }
    }
    return NULL;
}

bool cw_fail_door_fact(const cw_level_door *door, cw_error *error) {
    return cw_fail(error, CW_INVALID,
                   "the world fact '%s' opens the door '%s', so it must be a bool", door->open_when,
                   door->name);
}
