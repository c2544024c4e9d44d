// Getting within range of a target, which need not be on the floor that the body can reach: it may
// stand across water, or beyond a gap that is too narrow.
#pragma once

#include "nav/path.h"

// Whether the target is within range of the point, and in sight.
bool cw_nav_in_range(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                     cw_nav_point from, cw_nav_point target, double range);

// The triangle in which a straight leg of a path begins. At the turn of a stair, both flights lie
// ahead of one vertex, and only the leg's end tells which is meant.
uint32_t cw_nav_leg_triangle(const cw_level *level, const cw_nav_place *from, cw_nav_point to);
