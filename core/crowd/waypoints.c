#include "crowd/waypoints.h"

#include "base/maths.h"
#include "crowd/planar.h"

// A path touches the corners that it rounds, so lines are traced for a slightly thinner body.
static const double TRACED_RADIUS = 0.999;
// A swing stays so many radii short of the wall across from the corner. In a doorway,
// bodies that swung round its two sides would cross.
static const double SWING_MARGIN = 12;
// A body makes for the next waypoint once it is this share of its swing from the line to it.
static const double SWUNG_ROUND = 0.9;
// The sine beyond which a wall is that of the corner itself.
static const double INSIDE_THE_TURN = 0.5;
// In radii: a body in a crowd looks so far ahead for walls, and past a waypoint from so far off.
// Tracing whole legs would take a third of a tick.
static const double LOOK_AHEAD = 24, SKIP_RANGE = 2 * CW_WIDEST_SWING;
// The sine below which a swing is too slight to lead anywhere that its path does not.
static const double SLIGHT_SWING = 0.05;

bool cw_waypoint_is_in_sight(const cw_walls *walls, const cw_body *body, cw_nav_point to) {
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
    return squared <= near * near ||
           (squared <= beside * beside && cw_planar_dot(offset, leg) >= 0);
}

// Bodies that turned as soon as they could see the next waypoint would all join one line.
static bool has_swung_round(const cw_body *body, cw_nav_point waypoint, cw_nav_point next) {
    cw_planar offset = {body->x - waypoint.x, body->z - waypoint.z};
    cw_planar leg = cw_planar_unit((cw_planar){next.x - waypoint.x, next.z - waypoint.z});
    return cw_planar_dot(offset, leg) >= 0 ||
           fabs(cw_planar_cross(leg, offset)) >=
               SWUNG_ROUND * fabsf(body->state.swing) * body->radius;
}

static double distance_to(const cw_body *body, cw_nav_point point) {
    cw_planar offset = {point.x - body->x, point.z - body->z};
    return sqrt(cw_planar_dot(offset, offset));
}

static bool can_skip(const cw_walls *walls, const cw_body *body, cw_nav_point waypoint,
                     cw_nav_point next) {
    return distance_to(body, waypoint) < SKIP_RANGE * body->radius &&
           has_swung_round(body, waypoint, next) && cw_waypoint_is_in_sight(walls, body, next);
}

// Where floors lie above floors, only the waypoint itself says which is meant.
static bool can_walk_on(const cw_walls *walls, const cw_body *body, cw_nav_point to) {
    double share = LOOK_AHEAD * body->radius / distance_to(body, to);
    if (!walls->level->flat || share >= 1) {
        return cw_waypoint_is_in_sight(walls, body, to);
    }
    to.x = body->x + (to.x - body->x) * share;
    to.z = body->z + (to.z - body->z) * share;
    return !cw_walls_may_be_near(walls, body->x, body->z, 2 * body->radius) ||
           cw_waypoint_is_in_sight(walls, body, to);
}

cw_waypoint_status cw_waypoint_review(const cw_walls *walls, const cw_body *body,
                                      cw_nav_point waypoint, const cw_nav_point *next,
                                      bool thorough) {
    if (!thorough) {
        return next && is_at(body, waypoint, *next) ? CW_WAYPOINT_PASSED : CW_WAYPOINT_STANDS;
    }
    if (next && can_skip(walls, body, waypoint, *next)) {
        return CW_WAYPOINT_PASSED;
    }
    return can_walk_on(walls, body, waypoint) ? CW_WAYPOINT_STANDS : CW_WAYPOINT_HIDDEN;
}

double cw_waypoint_aim(cw_body *body, cw_nav_point waypoint, const cw_nav_point *next,
                       bool is_goal) {
    cw_planar offset = {waypoint.x - body->x, waypoint.z - body->z};
    double distance = sqrt(cw_planar_dot(offset, offset));
    cw_planar heading = distance > 0 ? cw_planar_scale(offset, 1 / distance) : (cw_planar){1, 0};
    body->heading_x = (float)heading.x + 0.0F;
    body->heading_z = (float)heading.z + 0.0F;
    body->leg = is_goal ? 0 : (float)cw_max(distance, FLT_MIN);
    body->turn = 0;
    if (next && body->state.swing != 0) {
        // It may be so far round that the turn looks reversed from here.
        body->turn = copysignf(1, body->state.swing);
    } else if (next) {
        double side =
            cw_planar_cross(heading, (cw_planar){next->x - waypoint.x, next->z - waypoint.z});
        body->turn = (float)((side > 0) - (side < 0));
    }
    return distance;
}

void cw_waypoint_limit_swing(const cw_walls *walls, cw_body *body, cw_nav_point waypoint,
                             cw_nav_point next) {
    double swing = fabsf(body->state.swing);
    if (swing * body->radius <= SLIGHT_SWING * body->leg) {
        return;
    }
    cw_nav_place place;
    cw_nav_locate(walls->level, waypoint, body->state.triangle - 1, &place);
    const cw_nav_segment *segments = NULL;
    size_t count = cw_nav_walls_near(walls->level, walls->scratch, walls->closed, &place,
                                     (SWING_MARGIN + swing) * body->radius, &segments);
    cw_planar leg = cw_planar_unit((cw_planar){next.x - waypoint.x, next.z - waypoint.z});
    if (count) {
        // The nearest wall is the corner.
        double side = cw_planar_cross(leg, cw_wall_direction(segments, place.at, body->radius));
        body->turn = side > 0 ? 1 : -1;
    }
    for (const cw_nav_segment *wall = segments; wall < segments + count; wall++) {
        double radii = (wall->distance + walls->level->inset) / body->radius;
        cw_planar towards = cw_wall_direction(wall, place.at, body->radius);
        if (cw_planar_cross(leg, towards) * body->turn < INSIDE_THE_TURN) {
            swing = cw_max(cw_min(radii - SWING_MARGIN, swing), 0);
            break;
        }
    }
    body->state.swing = (float)swing * body->turn + 0.0F;
}
