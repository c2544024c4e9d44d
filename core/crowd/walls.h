// What a body needs to know of a level.
#pragma once

#include "crowd/body.h"
#include "crowd/planar.h"
#include "nav/surface.h"

enum { CW_MOST_WALLS = 8 };

// A level as one thread asks about it.
typedef struct {
    const cw_level *level;
    const cw_door_set *closed;
    cw_nav_scratch *scratch;
} cw_walls;

// The point of a wall or closed door that is nearest to a body.
typedef struct {
    float towards_x, towards_z; // a unit vector
    float gap;                  // from the body's edge
} cw_wall_contact;

// A unit vector towards the nearest point of a wall that was found from that point.
cw_planar cw_wall_direction(const cw_nav_segment *wall, cw_nav_point from, double radius);
// Where on the floor the body is, or the nearest place if it is not on it.
cw_nav_place cw_walls_locate(const cw_walls *walls, const cw_body *body);
// Gives the nearest walls within `gap` of the body's edge, and their number.
size_t cw_walls_near(const cw_walls *walls, const cw_body *body, const cw_nav_place *place,
                     double gap, cw_wall_contact contacts[CW_MOST_WALLS]);
// Ends a move that began at `from` on the floor, and short of any wall. Steering has already kept
// it clear of the nearest few; this is what guarantees it.
void cw_walls_confine(const cw_walls *walls, const cw_body *body, cw_nav_place from,
                      cw_body_move *move);
