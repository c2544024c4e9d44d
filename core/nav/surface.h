// Questions about a level that need no index: where a point is, what is near it, what it sees, and
// how far a body gets. They work for any radius from 0 to CW_NAV_MAX_RADIUS at no cost up front.
//
// A radius is the body's own: a mesh's `inset` is taken off it here. A body fits a gap of exactly
// twice its radius.
#pragma once

#include "nav/level.h"

// One thread's working memory, for any number of levels. It grows to what its queries need, and
// then allocates no more. What a query returns by pointer lives in it, until its next query.
typedef struct cw_nav_scratch cw_nav_scratch;

cw_nav_scratch *cw_nav_scratch_create(void);
void cw_nav_scratch_destroy(cw_nav_scratch *scratch);

// A point on the floor, with the floor's height.
typedef struct {
    cw_nav_point at;
    uint32_t triangle; // serves as the next hint
} cw_nav_place;

// Puts `point` on the floor: the one under or over it that is nearest in height. If there is none
// it returns false, with the nearest point of any floor. `hint` is the triangle of a place nearby,
// or CW_NONE; any number is safe. A good hint makes this a few multiplications. It changes the
// result only where the point lies on an edge, and there only `triangle` and the last bits of y.
bool cw_nav_locate(const cw_level *level, cw_nav_point point, uint32_t hint, cw_nav_place *place);

// The nearest place where a body stands clear of walls and closed doors. False if it fits nowhere.
bool cw_nav_nearest(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                    double radius, cw_nav_point point, cw_nav_place *place);
// Whether a body stands clear of walls and closed doors there.
bool cw_nav_fits(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                 double radius, const cw_nav_place *place);

// Moves a body by (dx, dz), sliding along walls and closed doors, and gives it the floor's height.
// It never leaves the floor or passes a wall, however long the step, and one that already overlaps
// a wall gets no deeper. Returns whether nothing was in the way.
bool cw_nav_move(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                 double radius, cw_nav_place *place, double dx, double dz);

typedef struct {
    double from_x, from_z, to_x, to_z; // the floor is on the side of (-dz, dx); a door has two
    double distance;                   // from the place
    uint32_t door; // or CW_NONE for a wall, which is `inset` short of the real one
} cw_nav_segment;

// The walls and closed doors within `range` on the place's own floor, nearest first. Those that
// can only be got at by leaving the range are left out. A body that has none within r + d needs no
// other test until it has moved by d.
size_t cw_nav_walls_near(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                         const cw_nav_place *place, double range, const cw_nav_segment **segments);

typedef struct {
    cw_nav_point at;           // as far as it got
    double fraction;           // of the way
    double normal_x, normal_z; // a unit vector away from what was hit; zero if that is no wall
    uint32_t door;             // that was hit, or CW_NONE
} cw_nav_hit;

// Whether a body can walk straight from one point to the other, and end on that point's floor.
// `hit` may be NULL. A start that is off the floor is a hit at once.
bool cw_nav_trace(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                  double radius, cw_nav_point from, cw_nav_point to, cw_nav_hit *hit);
// The same for a line of sight, which crosses '~', and which a mesh's `walls` and floors block in
// place of its edges. It may graze a corner, but not pass between two walls that touch.
bool cw_nav_visible(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                    cw_nav_point from, cw_nav_point to, cw_nav_hit *hit);
