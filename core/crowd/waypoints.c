#include "crowd/waypoints.h"

#include "base/maths.h"
#include "crowd/planar.h"

// A path touches the corners that it rounds, so lines are traced for a slightly thinner body.
static const double TRACED_RADIUS = 0.999;

static bool can_walk_to(const cw_walls *walls, const cw_body *body, cw_nav_point to) {
    double radius = cw_min(body->radius * TRACED_RADIUS, CW_NAV_MAX_RADIUS);
    return cw_nav_trace(walls->level, walls->scratch, walls->closed, radius,
                        (cw_nav_point){body->x, body->y, body->z}, to, NULL);
}

// Whether it will be there within a step, or is beside it and already along the next leg.
static bool is_at(const cw_body *body, cw_nav_point waypoint, cw_nav_point next) {
    cw_planar offset = {body->x - waypoint.x, body->z - waypoint.z};
    cw_planar leg = {next.x - waypoint.x, next.z - waypoint.z};
    double squared = cw_planar_dot(offset, offset);
    double near = cw_min(body->stride, body->radius / 2);
    double beside = (double)body->radius + body->stride;
    return squared <= near * near || (squared <= beside * beside && cw_planar_dot(offset, leg) >= 0);
}

cw_waypoint_status cw_waypoint_review(const cw_walls *walls, const cw_body *body,
                                      cw_nav_point waypoint, const cw_nav_point *next,
                                      bool thorough) {
    if (!thorough) {
        return next && is_at(body, waypoint, *next) ? CW_WAYPOINT_PASSED : CW_WAYPOINT_STANDS;
    }
    if (next && can_walk_to(walls, body, *next)) {
        return CW_WAYPOINT_PASSED;
    }
    return can_walk_to(walls, body, waypoint) ? CW_WAYPOINT_STANDS : CW_WAYPOINT_HIDDEN;
}
