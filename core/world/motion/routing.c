#include "world/motion/routing.h"

#include "nav/approach.h"

// A route is kept until its target has moved by this share of what is left to walk.
static const double TARGET_DRIFT = 0.1;

static double span(cw_nav_point from, double x, double z) {
    return sqrt((x - from.x) * (x - from.x) + (z - from.z) * (z - from.z));
}

static double speed_of(const cw_block *block, uint32_t lane) {
    return ((const double *)(block->columns + block->table->brain->facts[CW_SPEED].offset))[lane];
}

static double length_left(const cw_route_columns *routes, uint32_t lane, cw_nav_point from) {
    const cw_waypoint *next = &routes->next[lane];
    return span(from, next->x, next->z) + next->beyond;
}

// Whether the lane's target is within range of the point, and in sight.
static bool commands_target(cw_worker *worker, const cw_block *block, uint32_t lane,
                            cw_nav_point from) {
    return cw_nav_in_range(
        worker->world->navigation->level, worker->nav, cw_closed_doors(worker->world), from,
        cw_nav_point_of(block->aims->destination[lane]), block->aims->range[lane]);
}

static cw_waypoint waypoint_at(cw_nav_point point, double beyond) {
    return (cw_waypoint){point.x, point.z, (float)point.y, (float)beyond};
}

// The start is a waypoint only if the path ends there, or a link begins.
static void store_route(cw_block *block, uint32_t lane, const cw_nav_path *path) {
    cw_route_columns *routes = block->routes;
    const cw_nav_waypoint *points = path->points;
    size_t last = 0;
    while (last + 1 < path->count && points[last].link == CW_NONE) {
        last++;
    }
    size_t first = last > 0;
    bool linked = last + 1 < path->count;
    cw_vec3 goal = routes->goal[lane];
    double beyond = linked ? 0 : span(points[last].place.at, goal.x, goal.z);
    const cw_level *level = block->table->world->navigation->level;
    routes->triangle[lane] =
        level->flat ? points[0].place.triangle
                    : cw_nav_leg_triangle(level, &points[0].place, points[first].place.at);
    if (first == last && !linked) {
        routes->next[lane] = waypoint_at(points[last].place.at, beyond);
        return;
    }
    cw_route *route = cw_route_create(block, lane, (uint32_t)(last - first + 1));
    if (linked) {
        route->link = points[last].link;
        route->landing = waypoint_at(points[last + 1].place.at, 0);
    }
    for (size_t index = last + 1; index-- > first;) {
        cw_nav_point at = points[index].place.at;
        route->points[index - first] = waypoint_at(at, beyond);
        beyond += index ? span(points[index - 1].place.at, at.x, at.z) : 0;
    }
    cw_route_seek(routes, lane, 0);
}

static bool is_within_range(const cw_block *block, uint32_t lane, double left) {
    return left <= block->aims->range[lane] && !cw_has_lane(block->routes->linked, lane);
}

cw_route_status cw_route_find(cw_worker *worker, cw_block *block, uint32_t lane) {
    cw_route_columns *routes = cw_routes_of(block);
    cw_nav_point from = cw_exact_position(block, lane);
    cw_route_drop(block, lane);
    routes->goal[lane] = block->aims->destination[lane];
    routes->next[lane] = waypoint_at(from, 0);
    routes->triangle[lane] = CW_NONE;
    bool needless = commands_target(worker, block, lane, from);
    if (!needless) {
        cw_nav_query query = cw_paths_for(worker, block->table);
        cw_nav_path path = cw_nav_find_path(&query, from, cw_nav_point_of(routes->goal[lane]));
        cw_nav_point end = path.points[path.count - 1].place.at;
        store_route(block, lane, &path);
        if (!path.found && !commands_target(worker, block, lane, end)) {
            cw_route_drop(block, lane);
            return CW_ROUTE_BLOCKED;
        }
        needless = path.found && is_within_range(block, lane, length_left(routes, lane, from));
    }
    routes->routed |= cw_lane_bit(lane);
    cw_set_lane(&routes->arrived, lane, needless);
    return needless ? CW_ROUTE_NEEDLESS : CW_ROUTE_FOUND;
}

static void arrive(cw_block *block, uint32_t lane) {
    block->routes->arrived |= cw_lane_bit(lane);
    cw_movement_arrive(block, lane);
}

void cw_route_renew(cw_worker *worker, cw_block *block, uint32_t lane) {
    switch (cw_route_find(worker, block, lane)) {
    case CW_ROUTE_FOUND:
        break;
    case CW_ROUTE_NEEDLESS:
        arrive(block, lane);
        break;
    case CW_ROUTE_BLOCKED:
        cw_movement_fail(block, lane, worker->world->tick);
        break;
    }
}

static bool has_taken_link(const cw_block *block, uint32_t lane) {
    const cw_world *world = block->table->world;
    const cw_route *route = block->routes->route[lane];
    const cw_level_link *link = &world->navigation->level->links[route->link];
    // To the nearest tick.
    double seconds = route->waited + 0.5 / world->settings.tick_rate;
    if (link->duration >= 0) {
        return seconds >= link->duration;
    }
    double across = span(link->from, link->to.x, link->to.z);
    double rise = link->to.y - link->from.y;
    rise = world->navigation->level->flat || isnan(rise) ? 0 : rise;
    return seconds * speed_of(block, lane) >= sqrt(across * across + rise * rise);
}

static void ride_link(cw_worker *worker, cw_block *block, uint32_t lane) {
    const cw_world *world = worker->world;
    cw_route *route = block->routes->route[lane];
    route->waited += 1 / world->settings.tick_rate;
    if (has_taken_link(block, lane)) {
        cw_set_exact_position(block, lane, cw_waypoint_point(route->landing));
        cw_put_on_floor(worker, block, lane); // a door may have closed there meanwhile
        cw_route_renew(worker, block, lane);
    }
}

static bool is_outdated(const cw_block *block, uint32_t lane) {
    const cw_route_columns *routes = block->routes;
    double squared = cw_distance_squared(routes->goal[lane], block->aims->destination[lane]);
    if (squared == 0) {
        return false;
    }
    if (!cw_has_lane((routes->turning | routes->linked) & ~routes->arrived, lane)) {
        return true;
    }
    double left = length_left(routes, lane, cw_exact_position(block, lane));
    return sqrt(squared) > TARGET_DRIFT * (left - 2 * block->aims->range[lane]);
}

void cw_routes_review(cw_worker *worker, cw_block *block) {
    const cw_route_columns *routes = cw_routes_of(block);
    cw_lanes riding = block->walking & routes->on_link;
    cw_lanes wanting = block->walking & ~routes->routed;
    CW_EACH_LANE (lane, block->walking & routes->routed & ~riding) {
        bool may_move = block->aims->target[lane] || block->table->follows_targets;
        if (may_move && is_outdated(block, lane)) {
            wanting |= cw_lane_bit(lane);
        }
    }
    CW_EACH_LANE (lane, wanting) {
        cw_route_renew(worker, block, lane);
    }
    CW_EACH_LANE (lane, riding) {
        ride_link(worker, block, lane);
    }
}

// For a walker that has just come to `at`.
static void judge(cw_worker *worker, cw_block *block, uint32_t lane, cw_nav_point at,
                  double reach) {
    cw_route_columns *routes = block->routes;
    const cw_waypoint *next = &routes->next[lane];
    double leg = span(at, next->x, next->z);
    bool at_end = leg <= reach && !cw_has_lane(routes->turning, lane);
    bool linked = cw_has_lane(routes->linked, lane);
    if (is_within_range(block, lane, leg + next->beyond) || (at_end && !linked) ||
        commands_target(worker, block, lane, at)) {
        arrive(block, lane);
    } else if (at_end) {
        routes->on_link |= cw_lane_bit(lane);
    }
}

void cw_route_moved(cw_worker *worker, cw_block *block, uint32_t lane, double reach) {
    const cw_route_columns *routes = block->routes;
    if (cw_has_lane(cw_on_their_way(block), lane)) {
        judge(worker, block, lane, cw_exact_position(block, lane), reach);
    } else if (routes && cw_has_lane(block->walking & routes->arrived, lane)) {
        cw_route_renew(worker, block, lane);
    }
}

// The floor is followed from where the walker was, since another may lie above or below.
static double height_at(cw_worker *worker, uint32_t *triangle, cw_nav_point from, cw_nav_point to) {
    const cw_level *level = worker->world->navigation->level;
    cw_nav_place place;
    cw_nav_locate(level, from, *triangle, &place);
    cw_nav_move(level, worker->nav, NULL, 0, &place, to.x - from.x, to.z - from.z);
    *triangle = place.triangle;
    return place.at.y;
}

static void walk(cw_worker *worker, cw_block *block, uint32_t lane, double stride) {
    const cw_level *level = worker->world->navigation->level;
    cw_route_columns *routes = block->routes;
    const cw_waypoint *next = &routes->next[lane];
    cw_vec3 *facing = &cw_block_vectors(block, &block->table->brain->facts[CW_FACING])[lane];
    cw_nav_point at = cw_exact_position(block, lane);
    double leg = span(at, next->x, next->z);
    double step = cw_min(stride, cw_max(leg + next->beyond - cw_route_stop(block, lane), 0));
    for (;;) {
        cw_nav_point to = cw_waypoint_point(*next);
        if (leg > 0 && step > 0) {
            double x = (to.x - at.x) / leg;
            double z = (to.z - at.z) / leg;
            *facing = (cw_vec3){(float)x + 0.0F, 0, (float)z + 0.0F};
            to = step < leg ? (cw_nav_point){at.x + x * step, at.y, at.z + z * step} : to;
        } else if (leg > 0) {
            break;
        }
        if (step < leg && !level->flat) {
            to.y = height_at(worker, &routes->triangle[lane], at, to);
        }
        if (level->line_count) {
            cw_count_crossings(worker->world, at, to);
        }
        at = to;
        if (step < leg || !cw_has_lane(routes->turning, lane)) {
            break;
        }
        step -= leg;
        cw_route_skip(routes, lane);
        leg = span(at, next->x, next->z);
        if (!level->flat) {
            routes->triangle[lane] =
                cw_nav_leg_triangle(level, &(cw_nav_place){at, CW_NONE}, cw_waypoint_point(*next));
        }
    }
    cw_set_exact_position(block, lane, at);
    judge(worker, block, lane, at, 0);
}

void cw_routes_walk(cw_worker *worker, cw_block *block, cw_lanes lanes, cw_step_limits limits) {
    CW_EACH_LANE (lane, lanes & cw_on_their_way(block)) {
        walk(worker, block, lane, cw_stride_of(limits, speed_of(block, lane)));
    }
}
