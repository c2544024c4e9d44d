// Keeps a path of use to a body that its neighbours have taken off it.
#pragma once

#include "crowd/walls.h"

typedef enum {
    CW_WAYPOINT_STANDS,
    CW_WAYPOINT_PASSED, // the body should make for the next one
    CW_WAYPOINT_HIDDEN, // it needs a new path
} cw_waypoint_status;

// Whether the body can walk straight there.
bool cw_waypoint_is_in_sight(const cw_walls *walls, const cw_body *body, cw_nav_point to);

// `next` is NULL if the body must reach the waypoint itself: it is the goal, or a link starts
// there. Lines are traced only if `thorough` is set, which a body in a crowd needs a few times a
// second. They may stop short, so before it walks on alone its waypoint must be in sight.
cw_waypoint_status cw_waypoint_review(const cw_walls *walls, const cw_body *body,
                                      cw_nav_point waypoint, const cw_nav_point *next,
                                      bool thorough);

// Heads the body for a waypoint at which its path goes on to `next`, if that is not NULL.
// Returns the distance to it.
double cw_waypoint_aim(cw_body *body, cw_nav_point waypoint, const cw_nav_point *next,
                       bool is_goal);
// Narrows the swing of a body that has been aimed to the room that there is beside its waypoint. It
// needs this as often as a thorough review.
void cw_waypoint_limit_swing(const cw_walls *walls, cw_body *body, cw_nav_point waypoint,
                             cw_nav_point next);
