#include "world/store/navigation.h"

#include "world/api/level.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/routes.h"
#include "world/store/world_facts.h"

#include <assert.h>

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

void cw_table_leave_level(cw_table *table) {
    cw_nav_index_release(table->paths);
    cw_terrain_release(table->terrain);
    table->paths = NULL;
    table->terrain = NULL;
}

static void acquire_paths(cw_table *table) {
    table->paths = cw_nav_index_acquire(table->world->navigation->level,
                                        cw_radius_on_level(table->brain), CW_NAV_FULL);
}

bool cw_brain_finds_paths(const cw_brain *brain) {
    return brain->task_count || brain->sensor_count;
}

void cw_table_join_level(cw_table *table) {
    cw_table_leave_level(table);
    if (table->world->navigation && cw_brain_finds_paths(table->brain)) {
        acquire_paths(table);
    }
    if (table->paths && table->brain->goal_count) {
        table->terrain =
            cw_terrain_create(table->brain, table->world->navigation->level, table->paths);
    }
}

cw_nav_query cw_paths_for(cw_worker *worker, cw_table *table) {
    if (!table->paths) {
        assert(!worker->parallel); // only a request's filter asks this of a brain that never thinks
        acquire_paths(table);
    }
    return (cw_nav_query){table->paths, worker->nav, cw_closed_doors(table->world)};
}

bool cw_put_on_floor(cw_worker *worker, cw_block *block, uint32_t lane) {
    if (!block->aims) {
        return false;
    }
    const cw_level *level = worker->world->navigation->level;
    const cw_door_set *closed = cw_closed_doors(worker->world);
    double radius = cw_radius_on_level(block->table->brain);
    cw_nav_point at = cw_exact_position(block, lane);
    cw_nav_place place;
    cw_nav_place clear;
    bool on_floor = cw_nav_locate(level, at, CW_NONE, &place);
    if (on_floor && cw_nav_fits(level, worker->nav, closed, radius, &place)) {
        place.at = (cw_nav_point){at.x, place.at.y, at.z};
    } else if (cw_nav_nearest(level, worker->nav, closed, radius, at, &clear)) {
        place = clear;
    }
    bool moves = place.at.x != at.x || place.at.z != at.z || (float)place.at.y != (float)at.y;
    if (moves) {
        cw_set_exact_position(block, lane, place.at);
    }
    return moves;
}

void cw_put_on_floor_now(cw_block *block, uint32_t lane) {
    cw_world *world = block->table->world;
    if (!cw_walks_on_level(world)) {
        return;
    }
    if (!world->navigation->ticking) {
        cw_doors_read(world);
    }
    if (cw_put_on_floor(world->request_worker, block, lane)) {
        cw_route_drop(block, lane);
        cw_spatial_touch(block);
    }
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
