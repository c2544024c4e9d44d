// The insides of a level and of a scratch, and the helpers that queries share.
#pragma once

#include "base/arena.h"
#include "nav/mesh/mesh.h"
#include "nav/path.h"
#include "nav/wall_grid.h"

#include <stdatomic.h>

typedef struct {
    cw_xz from, to;
} cw_xz_segment;

struct cw_level_geometry {
    cw_nav_frame frame;
    cw_mesh floor;
    cw_mesh sight; // empty unless a grid has '~'
    double slack;  // units by which a point may miss the floor and count as on it

    cw_xz_segment *doors;
    cw_nav_lists triangle_doors; // the doors that touch each triangle
    cw_wall_grid *wall_grid;

    bool has_walls;
    const cw_level_wall *walls;
    cw_xz_segment *wall_segments;
    uint32_t wall_count;
    cw_bvh wall_tree;

    cw_arena arena;
    atomic_uint references;
    atomic_flag lock;                           // of `kept`; held for a few instructions at a time
    cw_nav_index *kept[2][CW_NAV_KEPT_INDEXES]; // by effort, the last asked for first
};

// Units that a body's centre keeps from walls and from closed doors. The first is 0 for a point.
// The second never is, so that nothing slips between a door and its jamb.
typedef struct {
    double wall, door;
} cw_clearance;

// Points that are made to be clear stand this many units farther off, to survive rounding.
#define CW_NAV_MARGIN 2.0
#define CW_NAV_LEAST_CLEARANCE 16.0

// A wall or a door, and how far it is kept from.
typedef struct {
    cw_xz from, to;
    double radius;
    uint32_t door; // or CW_NONE
} cw_obstacle;

// A node of the index that is in sight of a point.
typedef struct {
    uint32_t node;
    enum { CW_SIGHTING_UNTESTED, CW_SIGHTING_CLEAR, CW_SIGHTING_BLOCKED } state; // for the body
    cw_xz offset;                                                                // from the point
    uint32_t first, end; // the entries of its label that a path from the point can use
} cw_sighting;

typedef CW_VECTOR(cw_sighting) cw_sightings;

typedef struct {
    cw_xz right, left;
    uint32_t edge;
    // Whether the vertex that bounds that side is away from all walls. The ray through it then
    // belongs to the cone on its left.
    bool right_open, left_open;
    uint8_t right_beyond,
        left_beyond; // the sides of the searched box that the edge's ends are past
} cw_view_cone;

typedef struct {
    double cost, estimate;
    uint32_t parent, link;
} cw_search_node;

typedef struct {
    uint32_t node;
    uint32_t link; // by which it is reached, or CW_NONE
} cw_route_step;

typedef struct {
    cw_xzf at;
    uint32_t triangle; // that it is in or near
} cw_candidate;

struct cw_nav_scratch {
    cw_nav_set flooded, met_doors;
    cw_nav_numbers flood, doors, seeds, crossed, path_doors;
    CW_VECTOR(cw_obstacle) obstacles;
    CW_VECTOR(cw_nav_segment) segments;

    CW_VECTOR(cw_view_cone) cones;
    cw_nav_numbers corners;
    cw_sightings from_start, from_goal, from_node;
    CW_VECTOR(uint64_t) hubs; // all ones between queries
    CW_VECTOR(cw_search_node) searched;
    cw_nav_set opened, finishing, regions;
    cw_nav_numbers region_stack;
    cw_nav_heap open, nearest;
    CW_VECTOR(cw_candidate) candidates;
    CW_VECTOR(cw_route_step) route;
    CW_VECTOR(cw_nav_waypoint) waypoints, sloped;
};

// A body on a level.
typedef struct {
    const cw_level *level;
    const cw_mesh *mesh;
    cw_nav_scratch *scratch;
    const cw_door_set *closed; // NULL if none is
    cw_clearance clearance;
} cw_nav_body;

static inline cw_nav_place place_of(const cw_level *level, cw_spot spot) {
    cw_xzf metres = frame_metres(&level->geometry->frame, xzf_of(spot.at));
    const cw_mesh *mesh = &level->geometry->floor;
    double height =
        level->flat ? level->low.y : cw_mesh_height(mesh, spot.triangle, xzf_of(spot.at));
    return (cw_nav_place){{metres.x, height, metres.z}, spot.triangle};
}

static inline cw_xzf units_of(const cw_level *level, cw_nav_point point) {
    return frame_units(&level->geometry->frame, point.x, point.z);
}

// Units in a metre of height, when nearness is measured.
static inline double height_scale_of(const cw_level *level) {
    return level->flat ? 0 : level->geometry->frame.scale;
}

// place.c

// The spot of cw_nav_locate on `mesh`, and the units by which the point misses it from above.
cw_spot cw_nav_spot_on(const cw_level *level, const cw_mesh *mesh, cw_nav_point point,
                       uint32_t hint, double *miss);
// Of a place that a caller holds, which may have been rounded to floats meanwhile.
cw_spot cw_nav_spot_of(const cw_level *level, const cw_nav_place *place);
cw_clearance cw_nav_clearance(const cw_level *level, double radius);
cw_nav_body cw_nav_body_of(const cw_level *level, cw_nav_scratch *scratch,
                           const cw_door_set *closed, cw_clearance clearance);

// obstacles.c. Each spreads over the floor from a triangle at the segment, so it ignores other
// floors.

// Lists in `obstacles` the walls and closed doors within their clearance plus `extra` of a segment.
void cw_nav_gather(const cw_nav_body *body, uint32_t triangle, cw_xz_segment segment, double extra);
// Whether the body is clear of walls all along a segment that lies on the floor. If so, `doors`
// lists the closed doors that it touches.
bool cw_nav_sweep(const cw_nav_body *body, cw_spot from, cw_xz to);
// Whether it is clear of both.
bool cw_nav_is_clear(const cw_nav_body *body, cw_spot from, cw_xz to);
// Whether a point could go straight from one spot to the other. It may start on a closed door.
bool cw_nav_point_passes(const cw_nav_body *body, cw_spot from, cw_spot to);
// Every door.
extern const cw_door_set cw_nav_all_doors;

enum { CW_NAV_MAX_MEETINGS = 28 };
// The points at which the borders of two obstacles meet, a margin beyond their clearances.
size_t cw_nav_meetings(const cw_obstacle *a, const cw_obstacle *b,
                       cw_xzf points[CW_NAV_MAX_MEETINGS]);
// Whether one of the gathered obstacles, or one of their walls, is too near the point.
bool cw_nav_is_covered(const cw_nav_scratch *scratch, cw_xzf point, bool walls_only);

// closest.c

typedef struct {
    cw_nav_point point;
    double limit;            // units
    const uint32_t *islands; // by triangle; if given, only `island` is searched
    uint32_t island;
    bool (*accept)(void *context, cw_spot spot); // may be NULL
    void *context;
} cw_closest_request;

// The accepted spot nearest to the point at which the body is clear.
bool cw_nav_closest(const cw_nav_body *body, const cw_closest_request *request, cw_spot *spot);

// cache.c: drops the level's own references.
void cw_nav_forget_indexes(cw_level_geometry *geometry);
