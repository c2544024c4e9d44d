#include "world/tick/level_changes.h"

#include "base/maths.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/store/routes.h"
#include "world/tick/long_searches.h"

// When more doors than this change at once, it is not worth asking whom they concern.
enum { FEW_DOORS = 32 };

// Metres by which a door may have been moved onto its walls.
static const double DOOR_SLACK = 0.02;

typedef struct {
    bool everywhere;
    bool far_reaching; // a door has opened, and a link could lead to it from anywhere
    uint32_t count;
    const cw_level_door *doors[FEW_DOORS];
} change;

static double distance_to(const cw_level_door *door, cw_nav_point point) {
    double along_x = door->to.x - door->from.x;
    double along_z = door->to.z - door->from.z;
    double x = point.x - door->from.x;
    double z = point.z - door->from.z;
    double squared = along_x * along_x + along_z * along_z;
    double share = squared > 0 ? cw_max(cw_min((x * along_x + z * along_z) / squared, 1), 0) : 0;
    x -= along_x * share;
    z -= along_z * share;
    return sqrt(x * x + z * z);
}

// Whether a walk of that length between the two points could come near one of the doors.
static bool could_pass(const change *made, cw_nav_point from, cw_nav_point to, double length) {
    for (uint32_t index = 0; index < made->count; index++) {
        if (distance_to(made->doors[index], from) + distance_to(made->doors[index], to) <= length) {
            return true;
        }
    }
    return made->everywhere;
}

static bool concerns_route(const change *made, const cw_block *block, uint32_t lane, double reach) {
    const cw_route_columns *routes = block->routes;
    if (made->far_reaching || cw_has_lane(routes->linked | routes->arrived, lane)) {
        return true;
    }
    cw_nav_point at = cw_exact_position(block, lane);
    const cw_waypoint *next = &routes->next[lane];
    double x = next->x - at.x;
    double z = next->z - at.z;
    return could_pass(made, at, cw_nav_point_of(routes->goal[lane]),
                      sqrt(x * x + z * z) + next->beyond + reach);
}

static void reconsider_walkers(const change *made, cw_block *block) {
    double reach = 2 * (block->table->brain->body_radius + DOOR_SLACK);
    CW_EACH_LANE (lane, block->alive) {
        cw_nav_point at = cw_exact_position(block, lane);
        if (could_pass(made, at, at, reach)) {
            cw_put_on_floor_now(block, lane);
        }
    }
    const cw_route_columns *routes = block->routes;
    CW_EACH_LANE (lane, routes ? routes->routed & ~routes->on_link : 0) {
        if (concerns_route(made, block, lane, reach)) {
            cw_route_drop(block, lane);
        }
    }
}

static void reconsider(cw_world *world, const change *made) {
    for (size_t number = 0; number < world->tables.count; number++) {
        const cw_table *table = world->tables.items[number];
        for (size_t index = 0; index < table->blocks.count; index++) {
            cw_block *block = table->blocks.items[index];
            block->checked = 0;
            if (table->aims && world->settings.simulated) {
                reconsider_walkers(made, block);
            }
        }
    }
}

void cw_doors_heed(cw_world *world) {
    cw_navigation *navigation = world->navigation;
    if (!navigation) {
        return;
    }
    cw_doors_read(world);
    if (memcmp(&navigation->closed, &navigation->heeded, sizeof navigation->closed) == 0) {
        return;
    }
    change made = {0};
    for (uint32_t door = 0; door < navigation->level->door_count; door++) {
        bool closed = cw_door_set_has(&navigation->closed, door);
        if (closed == cw_door_set_has(&navigation->heeded, door)) {
            continue;
        }
        made.far_reaching |= !closed && navigation->level->link_count;
        made.everywhere |= made.count == FEW_DOORS;
        if (!made.everywhere) {
            made.doors[made.count++] = &navigation->level->doors[door];
        }
    }
    navigation->heeded = navigation->closed;
    reconsider(world, &made);
    cw_spatial_sync(world);
}

static void drop_routes(cw_block *block) {
    CW_EACH_LANE (lane, block->routes ? block->routes->routed : 0) {
        cw_route_drop(block, lane);
    }
}

void cw_level_changed(cw_world *world) {
    cw_doors_read(world);
    world->navigation->heeded = world->navigation->closed;
    cw_long_searches_drop(world, NULL);
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_plan_cache_clear(world->workers.items[thread]->cache);
    }
    for (size_t number = 0; number < world->tables.count; number++) {
        cw_table *table = world->tables.items[number];
        cw_table_join_level(table);
        for (size_t index = 0; index < table->blocks.count; index++) {
            drop_routes(table->blocks.items[index]);
        }
    }
    reconsider(world, &(change){.everywhere = true});
}
