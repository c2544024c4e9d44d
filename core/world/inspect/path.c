// The way that an agent is going.
#include "world/api/level.h"
#include "world/store/navigation.h"
#include "world/store/routes.h"

// In an external world the game walks the agent, and this is the way that it might take.
static bool is_on_its_way(const cw_block *block, uint32_t lane) {
    if (block->table->world->settings.simulated) {
        return cw_has_lane(block->walking & ~(block->routes ? block->routes->arrived : 0), lane);
    }
    return cw_has_lane(block->running, lane) &&
           block->table->brain->actions[block->actions->action[lane]].has_target;
}

static cw_nav_path path_from(cw_world *world, cw_handle agent, cw_nav_point from) {
    cw_worker *worker = cw_worker_for_reading(world, agent);
    const cw_aim_columns *aims = worker->block->aims;
    const cw_slot *target = cw_slot_of(world, aims->target[worker->lane]);
    cw_nav_point to = target ? cw_exact_position(target->block, target->lane)
                             : cw_nav_point_of(aims->destination[worker->lane]);
    cw_nav_query query = cw_paths_for(worker, worker->table);
    return cw_nav_find_path(&query, from, to);
}

size_t cw_agent_path(cw_world *world, cw_handle agent, cw_arena *arena, const cw_vec3 **points) {
    const cw_block *block = cw_living(world, agent)->block;
    uint32_t lane = cw_living(world, agent)->lane;
    if (!is_on_its_way(block, lane)) {
        return 0;
    }
    cw_nav_point here = cw_exact_position(block, lane);
    bool routed = block->routes && cw_has_lane(block->routes->routed, lane);
    const cw_route *route = routed ? block->routes->route[lane] : NULL;
    const cw_waypoint *ahead = route ? &route->points[route->next] : NULL;
    size_t ahead_count = route ? route->count - route->next : routed;
    cw_nav_path rest = {0};
    if (!routed) {
        rest = path_from(world, agent, here);
    } else if (!route) {
        ahead = &block->routes->next[lane];
    } else if (route->link != CW_NONE) {
        rest = path_from(world, agent, cw_waypoint_point(route->landing));
    }
    cw_vec3 *all = CW_NEW(arena, cw_vec3, 1 + ahead_count + rest.count);
    size_t count = 0;
    if (routed) {
        all[count++] = cw_nav_vec3(here);
    }
    for (size_t index = 0; index < ahead_count; index++) {
        all[count] = cw_nav_vec3(cw_waypoint_point(ahead[index]));
        count += cw_distance_squared(all[count], all[count - 1]) > 0;
    }
    for (size_t index = 0; index < rest.count; index++) {
        all[count++] = cw_nav_vec3(rest.points[index].place.at);
    }
    *points = all;
    return count;
}
