// Bodies on a level: aims each along its route, and keeps the route of use while a crowd takes the
// body off it. Any worker may call these for a block that it owns.
#pragma once

#include "crowd/walls.h"
#include "world/motion/routing.h"

// What one worker needs for one block.
typedef struct {
    cw_worker *worker;
    cw_block *block;
    cw_walls walls;
} cw_body_router;

static inline cw_body_router cw_body_router_of(cw_worker *worker, cw_block *block) {
    const cw_world *world = worker->world;
    return (cw_body_router){
        worker, block, cw_walls_of(world->navigation->level, cw_closed_doors(world), worker->nav)};
}

// For a lane that is on its way. One that was steered in the last step may pass waypoints, and with
// `thorough` may get a new route, or find that it has none.
void cw_body_route_aim(const cw_body_router *router, uint32_t lane, cw_body *body, bool thorough);
// For one that was steered, and is about to walk straight to its waypoint again.
void cw_body_route_rejoin(const cw_body_router *router, uint32_t lane, const cw_body *body);
// Ends the step of a body that was not CW_UNHINDERED.
void cw_body_route_move(const cw_body_router *router, uint32_t lane, const cw_body *body,
                        cw_body_outcome outcome);
