// Getting within range of a target, which need not be on the floor that the body can reach: it may
// stand across water, or beyond a gap that is too narrow.
#pragma once

#include "nav/path.h"

// Whether the target is within range of the point, and in sight.
bool cw_nav_in_range(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                     cw_nav_point from, cw_nav_point target, double range);

typedef struct {
    bool arrives;     // there is a path to the target, or to where it is in range
    bool stops_short; // one cannot go on from the target itself, but only from `end`
    double cost;
    cw_nav_point end;
} cw_nav_approach;

// The other members mean nothing unless it arrives, or the range is infinite.
cw_nav_approach cw_nav_approach_target(const cw_nav_query *query, cw_nav_point from,
                                       cw_nav_point target, double range);
// Whether it arrives, which is quicker to tell.
bool cw_nav_can_approach(const cw_nav_query *query, cw_nav_point from, cw_nav_point target,
                         double range);
// The same, and moves `at` to the approach's `end` if so.
bool cw_nav_advance(const cw_nav_query *query, cw_nav_point *at, cw_nav_point target, double range);

// The triangle in which a straight leg of a path begins. At the turn of a stair, both flights lie
// ahead of one vertex, and only the leg's end tells which is meant.
uint32_t cw_nav_leg_triangle(const cw_level *level, const cw_nav_place *from, cw_nav_point to);
