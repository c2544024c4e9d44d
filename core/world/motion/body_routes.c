#include "world/motion/body_routes.h"

#include "crowd/waypoints.h"

// In radii: a body in a crowd takes a link from so far off, since it may never get to the spot.
static const double LINK_REACH = 2;

static bool is_on_its_way(const cw_block *block, uint32_t lane) {
    return cw_has_lane(cw_on_their_way(block), lane);
}

static void review(const cw_body_router *router, uint32_t lane, const cw_body *body,
                   bool thorough) {
    cw_route_columns *routes = router->block->routes;
    while (true) {
        bool turns = cw_has_lane(routes->turning, lane);
        cw_nav_point after = turns ? cw_waypoint_point(routes->after[lane]) : (cw_nav_point){0};
        switch (cw_waypoint_review(&router->walls, body, cw_waypoint_point(routes->next[lane]),
                                   turns ? &after : NULL, thorough)) {
        case CW_WAYPOINT_STANDS:
            return;
        case CW_WAYPOINT_PASSED:
            cw_route_skip(routes, lane);
            break;
        case CW_WAYPOINT_HIDDEN:
            cw_route_renew(router->worker, router->block, lane);
            return;
        }
    }
}

void cw_body_route_aim(const cw_body_router *router, uint32_t lane, cw_body *body, bool thorough) {
    const cw_block *block = router->block;
    const cw_route_columns *routes = block->routes;
    bool in_crowd = cw_has_lane(block->steering->in_crowd, lane);
    thorough &= in_crowd;
    if (in_crowd && cw_has_lane(routes->turning, lane)) {
        review(router, lane, body, false);
    }
    if (thorough) {
        review(router, lane, body, true);
        if (!is_on_its_way(block, lane)) {
            return;
        }
        review(router, lane, body, false); // a new route may begin where the body stands
    }
    bool turns = cw_has_lane(routes->turning, lane);
    cw_nav_point next = cw_waypoint_point(routes->next[lane]);
    cw_nav_point after = turns ? cw_waypoint_point(routes->after[lane]) : next;
    double leg = cw_waypoint_aim(body, next, turns ? &after : NULL, !turns);
    if (thorough && turns) {
        cw_waypoint_limit_swing(&router->walls, body, next, after);
    }
    double left = leg + routes->next[lane].beyond - cw_route_stop(block, lane);
    body->remaining = (float)cw_max(turns ? left : cw_min(left, leg), FLT_MIN);
    body->range = turns ? 0 : (float)cw_max(leg - body->remaining, 0);
    cw_handle target = block->aims->target[lane];
    if (target && !cw_has_lane(routes->turning | routes->linked, lane)) {
        body->target = (uint32_t)(target & CW_SLOT_MASK);
    }
}

void cw_body_route_rejoin(const cw_body_router *router, uint32_t lane, const cw_body *body) {
    cw_nav_point next = cw_waypoint_point(router->block->routes->next[lane]);
    if (!cw_waypoint_is_in_sight(&router->walls, body, next)) {
        cw_route_renew(router->worker, router->block, lane);
    }
}

// How near its last waypoint a steered body must come, if it is not in range before that.
static double reach_of(const cw_block *block, uint32_t lane, const cw_body *body) {
    if (cw_has_lane(block->routes->linked, lane)) {
        return LINK_REACH * body->radius;
    }
    bool ends_short = block->routes->next[lane].beyond > cw_route_stop(block, lane);
    return ends_short ? CW_WITHIN_REACH * body->radius : 0;
}

void cw_body_route_move(const cw_body_router *router, uint32_t lane, const cw_body *body,
                        cw_body_outcome outcome) {
    cw_block *block = router->block;
    cw_nav_point to = {body->x, body->y, body->z};
    if (router->walls.level->line_count) {
        cw_count_crossings(router->worker->world, cw_exact_position(block, lane), to);
    }
    cw_set_exact_position(block, lane, to);
    block->steering->states[lane] = body->state;
    if (body->remaining > 0 && outcome != CW_DISPLACED) {
        cw_block_vectors(block, &block->table->brain->facts[CW_FACING])[lane] =
            (cw_vec3){body->facing_x, 0, body->facing_z};
    }
    if (!is_on_its_way(block, lane)) {
        cw_route_moved(router->worker, block, lane, 0);
    } else if (outcome == CW_DISPLACED) {
        cw_route_renew(router->worker, block, lane);
    } else {
        double reach = outcome == CW_REACHED ? INFINITY : reach_of(block, lane, body);
        cw_route_moved(router->worker, block, lane, reach);
    }
}
