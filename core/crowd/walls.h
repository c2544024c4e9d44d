// What a body needs to know of a level.
#pragma once

#include "crowd/body.h"
#include "crowd/planar.h"
#include "nav/surface.h"
#include "nav/wall_grid.h"

enum { CW_MOST_WALLS = 8 };

// A level as one thread asks about it.
typedef struct {
    const cw_level *level;
    const cw_door_set *closed;
    cw_nav_scratch *scratch;
    const cw_wall_grid *grid;
} cw_walls;

// `level` may be NULL.
static inline cw_walls cw_walls_of(const cw_level *level, const cw_door_set *closed,
                                   cw_nav_scratch *scratch) {
    return (cw_walls){level, closed, scratch, level ? cw_level_wall_grid(level) : NULL};
}

// False only if no wall or door is within `reach` of the point.
static inline bool cw_walls_may_be_near(const cw_walls *walls, double x, double z, double reach) {
    const uint32_t *first = &walls->grid->first[cw_wall_grid_cell(walls->grid, x, z)];
    return first[0] != first[1] || reach > CW_WALL_GRID_REACH;
}

// The point of a wall or closed door that is nearest to a body.
typedef struct {
    float towards_x, towards_z; // a unit vector
    float gap;                  // from the body's edge
} cw_wall_contact;

// A unit vector towards the nearest point of a wall that was found from that point.
cw_planar cw_wall_direction(const cw_nav_segment *wall, cw_nav_point from, double radius);
// Gives the nearest walls within `gap` of the body's edge, and their number. If that is
// CW_MOST_WALLS there may be more.
size_t cw_walls_near(const cw_walls *walls, const cw_body *body, double gap,
                     cw_wall_contact contacts[CW_MOST_WALLS]);
// Moves the body, and keeps it on the floor and short of any wall. Steering has already kept it
// clear of the nearest few; this is what guarantees it.
void cw_walls_confine(const cw_walls *walls, cw_body *body, cw_planar step);
