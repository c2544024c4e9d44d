// Walking on a level: finding routes (store/routes.h), following them, and taking links. Any worker
// may call these for a block that it owns.
//
// A walker has arrived when the rest of its path is within its range, or when its target is within
// range and in sight. Its action fails when no path leads to such a place.
#pragma once

#include "world/motion/movement.h"
#include "world/store/navigation.h"
#include "world/store/routes.h"

typedef enum { CW_ROUTE_FOUND, CW_ROUTE_NEEDLESS, CW_ROUTE_BLOCKED } cw_route_status;

// Replaces the lane's route with one from where it stands, and does nothing about the result.
cw_route_status cw_route_find(cw_worker *worker, cw_block *block, uint32_t lane);
// The same for a walker in the advance phase, which may thereby arrive or fail.
void cw_route_renew(cw_worker *worker, cw_block *block, uint32_t lane);
// Once a tick, before anyone moves: renews the routes that are missing or whose targets have moved,
// and carries on those who are on a link.
void cw_routes_review(cw_worker *worker, cw_block *block);

// The walkers that have a waypoint to make for.
static inline cw_lanes cw_on_their_way(const cw_block *block) {
    const cw_route_columns *routes = block->routes;
    return routes ? block->walking & routes->routed & ~(routes->on_link | routes->arrived) : 0;
}

// How far short of the end of its path such a walker stops.
static inline double cw_route_stop(const cw_block *block, uint32_t lane) {
    return cw_has_lane(block->routes->linked, lane) ? 0
                                                    : block->aims->range[lane] * CW_STOPPING_SHARE;
}

// Takes those of the lanes that are on their way a step, straight from where they stand.
void cw_routes_walk(cw_worker *worker, cw_block *block, cw_lanes lanes, cw_step_limits limits);
// After something else has moved a walker: it may have arrived, or left its range. Within `reach`
// of its last waypoint, it has come to the end of its route.
void cw_route_moved(cw_worker *worker, cw_block *block, uint32_t lane, double reach);
