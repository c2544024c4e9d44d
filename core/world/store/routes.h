// The paths that walkers follow on a level. A route ends at the walker's goal or at the start of
// the first link, beyond which it is found again. A block has no routes until it needs one.
#pragma once

#include "nav/level.h"
#include "world/store/residues.h"

typedef struct {
    double x, z;
    float y;
    float beyond; // the length from here to the target, or to the start of the link
} cw_waypoint;

// Of a route that turns, or that ends at a link.
typedef struct {
    uint32_t count, next;
    uint32_t link;       // or CW_NONE
    double waited;       // seconds on the link
    cw_waypoint landing; // at its far end
    cw_waypoint points[];
} cw_route;

struct cw_route_columns {
    cw_lanes routed;  // a walker that is not gets a route before it next moves
    cw_lanes turning; // `next` is not the last waypoint, and `after` follows it
    cw_lanes linked;  // the last waypoint is the start of a link
    cw_lanes on_link; // they wait at its start until they have taken its time
    cw_lanes arrived; // in range, and following the target with `until`
    cw_lanes blocked; // found no way, and fail at their deadline
    cw_waypoint next[CW_LANES], after[CW_LANES];
    cw_vec3 goal[CW_LANES];      // where the target was when the route was found
    uint32_t triangle[CW_LANES]; // where it last walked, on a level that is not flat
    cw_route *route[CW_LANES];   // NULL for one straight leg to the target
};

static inline cw_nav_point cw_waypoint_point(cw_waypoint waypoint) {
    return (cw_nav_point){waypoint.x, waypoint.y, waypoint.z};
}

// The position with its residue. A float alone could lie on the wrong side of a wall.
static inline cw_nav_point cw_exact_position(const cw_block *block, uint32_t lane) {
    cw_vec3 position = cw_block_vectors(block, &block->table->brain->facts[CW_POSITION])[lane];
    cw_vec3 residue = cw_residue_of(block, lane);
    return (cw_nav_point){(double)position.x + residue.x, position.y,
                          (double)position.z + residue.z};
}

// Also marks the lane as moved.
void cw_set_exact_position(cw_block *block, uint32_t lane, cw_nav_point point);

cw_route_columns *cw_routes_of(cw_block *block);
// Gives a lane that has no route a record with so many waypoints, for the caller to fill in.
cw_route *cw_route_create(cw_block *block, uint32_t lane, uint32_t count);
// Makes the record's waypoint of that number the next.
void cw_route_seek(cw_route_columns *routes, uint32_t lane, uint32_t next);

// For a lane that is `turning`: it makes for the waypoint after the next.
static inline void cw_route_skip(cw_route_columns *routes, uint32_t lane) {
    cw_route_seek(routes, lane, routes->route[lane]->next + 1);
}

// A walker gets another before it next moves. The block need not have routes.
void cw_route_drop(cw_block *block, uint32_t lane);
