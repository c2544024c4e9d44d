// The path that a walker follows on a level.
#include "world/store/routes.h"
#include "world/parts/part.h"
#include "world/store/navigation.h"

#include <string.h>

static bool is_used(const cw_table *table) {
    return table->aims && table->world->settings.simulated;
}

static void release(cw_block *block, uint32_t lane) {
    cw_route_drop(block, lane);
    if (block->routes) {
        cw_set_lane(&block->routes->blocked, lane, false);
    }
}

static void code_waypoint(cw_codec *codec, cw_waypoint *waypoint) {
    CW_CODE(cw_code_real, codec, waypoint->x);
    CW_CODE(cw_code_real, codec, waypoint->z);
    cw_vec3 rest = cw_code_vector(codec, (cw_vec3){waypoint->y, waypoint->beyond, 0});
    if (codec->reading) {
        double most = 2.0 * CW_LEVEL_MAX_COORDINATE;
        cw_codec_require(codec,
                         fabs(waypoint->x) <= most && fabs(waypoint->z) <= most && rest.y >= 0);
        waypoint->y = rest.x;
        waypoint->beyond = rest.y;
    }
}

// The waypoints that have been passed are left out.
static void code_record(cw_codec *codec, cw_block *block, uint32_t lane, size_t count) {
    cw_route_columns *routes = block->routes;
    cw_route *route =
        codec->reading ? cw_route_create(block, lane, (uint32_t)count) : routes->route[lane];
    for (uint32_t index = route->next; index < route->count; index++) {
        cw_waypoint empty = {0};
        if (codec->reading) {
            route->points[index] = empty;
        }
        code_waypoint(codec, &route->points[index]);
    }
    CW_CODE(cw_code_optional, codec, route->link, codec->world->navigation->level->link_count);
    if (route->link != CW_NONE) {
        code_waypoint(codec, &route->landing);
        CW_CODE(cw_code_real, codec, route->waited);
        cw_code_lane(codec, &routes->on_link, lane);
    }
    if (codec->reading) {
        cw_route_seek(routes, lane, 0);
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    if (!codec->world->navigation) {
        return;
    }
    cw_route_columns *routes = block->routes;
    bool routed = cw_code_bool(codec, routes && cw_has_lane(routes->routed, lane));
    bool blocked = cw_code_bool(codec, routes && cw_has_lane(routes->blocked, lane));
    if (codec->reading && (routed || blocked)) {
        cw_codec_require(codec, cw_has_lane(block->running, lane) &&
                                    cw_has_lane(block->walking, lane) == routed &&
                                    routed != blocked);
        routes = cw_routes_of(block);
        cw_set_lane(&routes->routed, lane, routed);
        cw_set_lane(&routes->blocked, lane, blocked);
    }
    if (!routed) {
        return;
    }
    assert(routes);
    cw_code_lane(codec, &routes->arrived, lane);
    CW_CODE(cw_code_vector, codec, routes->goal[lane]);
    CW_CODE(cw_code_word, codec, routes->triangle[lane]);
    const cw_route *route = routes->route[lane];
    size_t count = cw_code_count(codec, route ? route->count - route->next : 0);
    if (count) {
        code_record(codec, block, lane, count);
    } else {
        code_waypoint(codec, &routes->next[lane]);
    }
}

// The radius may have changed, so only a link that is being taken carries over.
static void migrate(const cw_migration *move) {
    const cw_route_columns *old = move->old->routes;
    if (!old || !cw_has_lane(move->block->running, move->lane)) {
        return;
    }
    cw_route_columns *routes = cw_routes_of(move->block);
    cw_set_lane(&routes->blocked, move->lane, cw_has_lane(old->blocked, move->old_lane));
    if (cw_has_lane(old->on_link, move->old_lane)) {
        const cw_route *before = old->route[move->old_lane];
        cw_route *route = cw_route_create(move->block, move->lane, 1);
        route->link = before->link;
        route->waited = before->waited;
        route->landing = before->landing;
        route->points[0] = old->next[move->old_lane];
        cw_route_seek(routes, move->lane, 0);
        routes->goal[move->lane] = old->goal[move->old_lane];
        routes->triangle[move->lane] = CW_NONE;
        routes->routed |= cw_lane_bit(move->lane);
        routes->on_link |= cw_lane_bit(move->lane);
    }
}

static const char *validate(const cw_block *block, uint32_t lane) {
    const cw_route_columns *routes = block->routes;
    if (routes && cw_has_lane(routes->routed & ~block->walking, lane)) {
        return "an agent has a route, but does not walk";
    }
    if (routes && cw_has_lane(routes->blocked & ~block->running, lane)) {
        return "an agent without an action has found no way";
    }
    return NULL;
}

static size_t records(const cw_block *block, uint32_t lane) {
    return block->routes && block->routes->route[lane];
}

static void copy(cw_block *block, cw_arena *arena) {
    if (!block->routes) {
        return;
    }
    block->routes = cw_arena_copy(arena, block->routes, sizeof *block->routes);
    CW_EACH_LANE (lane, block->alive) {
        cw_route **route = &block->routes->route[lane];
        if (*route) {
            size_t bytes = sizeof **route + (*route)->count * sizeof(cw_waypoint);
            *route = cw_arena_copy(arena, *route, bytes);
        }
    }
}

const cw_part cw_routes_part = {
    .is_used = is_used,
    .release = release,
    .code = code,
    .since_version = 2,
    .copy = copy,
    .migrate = migrate,
    .validate = validate,
    .records = records,
};
