#include "nav/body/motion.h"

enum { MOST_SLIDES = 4 };

// Metres that a point which slides keeps from the wall.
#define POINT_SKIN 1e-4

// The unit vector from the obstacle to the point.
static cw_xzf away_from(const cw_obstacle *obstacle, cw_xzf point, double *distance) {
    cw_xzf from = xzf_of(obstacle->from);
    cw_xzf to = xzf_of(obstacle->to);
    cw_xzf gap = xzf_minus(point, segment_nearest(from, to, point));
    *distance = xzf_length(gap);
    return *distance < 0.01 ? xzf_left(xzf_unit(xzf_minus(to, from)))
                            : xzf_times(gap, 1 / *distance);
}

static double time_to_circle(cw_xzf centre, double radius, cw_xzf from, cw_xzf step) {
    cw_xzf gap = xzf_minus(centre, from);
    double length = xzf_length(step);
    double along = xzf_dot(gap, step) / length;
    double aside = xzf_cross(gap, step) / length;
    if (along <= 0 || fabs(aside) >= radius) {
        return 1;
    }
    return (along - sqrt(radius * radius - aside * aside)) / length;
}

static double time_to(const cw_obstacle *obstacle, cw_xzf from, cw_xzf step) {
    double distance = 0;
    double approach = -xzf_dot(away_from(obstacle, from, &distance), step);
    if (approach <= 0.01 || distance - obstacle->radius >= approach) {
        return 1; // it is convex, so it lies behind its tangent
    }
    if (distance <= obstacle->radius) {
        return 0;
    }
    cw_xzf start = xzf_of(obstacle->from);
    cw_xzf along = xzf_minus(xzf_of(obstacle->to), start);
    double time = cw_min(time_to_circle(start, obstacle->radius, from, step),
                         time_to_circle(xzf_of(obstacle->to), obstacle->radius, from, step));
    double aside = xzf_cross(xzf_unit(along), xzf_minus(from, start));
    double closing = xzf_cross(xzf_unit(along), step) * (aside > 0 ? -1 : 1);
    if (closing > 0 && fabs(aside) >= obstacle->radius) {
        double flank = (fabs(aside) - obstacle->radius) / closing;
        double reach = xzf_dot(xzf_minus(xzf_along(from, step, flank), start), along);
        time = reach >= 0 && reach <= xzf_dot(along, along) ? cw_min(time, flank) : time;
    }
    return cw_max(time, 0);
}

cw_nav_impact cw_nav_first_impact(const cw_nav_scratch *scratch, cw_xzf from, cw_xzf step) {
    cw_nav_impact first = {.fraction = 1, .door = CW_NONE};
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        const cw_obstacle *obstacle = &scratch->obstacles.items[i];
        double time = time_to(obstacle, from, step);
        if (time >= 1 || time > first.fraction) {
            continue;
        }
        double distance = 0;
        cw_xzf normal = away_from(obstacle, xzf_along(from, step, time), &distance);
        // Ties go by the normal, so that the order of the obstacles does not matter.
        bool sooner = time < first.fraction || normal.x < first.normal.x ||
                      (normal.x == first.normal.x && normal.z < first.normal.z);
        first = sooner ? (cw_nav_impact){time, normal, obstacle->door} : first;
    }
    return first;
}

double cw_nav_clip_step(cw_xz from, cw_xzf *step) {
    double room_x = CW_XZ_LIMIT - (step->x < 0 ? -from.x : from.x);
    double room_z = CW_XZ_LIMIT - (step->z < 0 ? -from.z : from.z);
    if (fabs(step->x) <= room_x && fabs(step->z) <= room_z) {
        return 1;
    }
    double kept = cw_min(room_x / cw_max(fabs(step->x), 1), room_z / cw_max(fabs(step->z), 1));
    *step = xzf_times(*step, kept);
    return kept;
}

// The exact walk has the last word, so no error in the sliding can take a body through a wall.
static bool advance(const cw_nav_body *body, cw_spot *spot, cw_xzf to) {
    cw_xz target = xz_round(to);
    for (size_t i = 0; body->closed && i < body->scratch->obstacles.count; i++) {
        const cw_obstacle *obstacle = &body->scratch->obstacles.items[i];
        if (obstacle->door != CW_NONE &&
            segments_cross(spot->at, target, obstacle->from, obstacle->to)) {
            return false;
        }
    }
    cw_mesh_walk_end end = cw_mesh_walk(body->mesh, *spot, target, NULL);
    if (end.arrived) {
        *spot = (cw_spot){target, end.triangle};
    }
    return end.arrived;
}

// Rounding, here and in the caller's floats, would let a body creep into a wall that it slides on.
static cw_xzf ease_out(const cw_nav_scratch *scratch, cw_xzf at, double most) {
    cw_xz sum = {0}; // whole units, which add up the same in any order
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        const cw_obstacle *obstacle = &scratch->obstacles.items[i];
        double distance = 0;
        cw_xzf normal = away_from(obstacle, at, &distance);
        double depth = cw_min(obstacle->radius + CW_NAV_MARGIN - distance, most);
        if (depth > 0 && xzf_length(xzf_of(sum)) < CW_XZ_LIMIT) {
            sum = xz_minus(sum, xz_round(xzf_times(normal, -depth)));
        }
    }
    double length = xz_length(sum);
    return xzf_along(at, xzf_of(sum), length > most ? most / length : 1);
}

static bool slide(const cw_nav_body *body, cw_spot *spot, cw_xzf step) {
    double most_eased = cw_max(2 * CW_NAV_MARGIN, 0.01 * xzf_length(step));
    cw_xzf at = xzf_of(spot->at);
    cw_xzf last_normal = {0};
    for (int slides = 0; slides < MOST_SLIDES; slides++) {
        cw_nav_impact impact = cw_nav_first_impact(body->scratch, at, step);
        cw_xzf next = xzf_along(at, step, impact.fraction);
        if (!advance(body, spot, next)) {
            break;
        }
        if (impact.fraction >= 1 && !slides) {
            return true;
        }
        at = next;
        step = xzf_times(step, 1 - impact.fraction);
        step = xzf_along(step, impact.normal, -xzf_dot(step, impact.normal));
        if (xzf_dot(step, step) < 1 || xzf_dot(step, last_normal) < -1) {
            break; // done, or in a corner
        }
        last_normal = impact.normal;
    }
    advance(body, spot, ease_out(body->scratch, at, most_eased));
    return false;
}

// A point may touch walls, as its paths do.
static bool move_point(const cw_nav_body *body, cw_spot *spot, cw_xz target) {
    cw_mesh_walk_end end = cw_mesh_walk(body->mesh, *spot, target, NULL);
    if (!end.arrived || !cw_nav_is_clear(body, *spot, target)) {
        return false;
    }
    *spot = (cw_spot){target, end.triangle};
    return true;
}

bool cw_nav_move(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                 double radius, cw_nav_place *place, double dx, double dz) {
    double scale = level->geometry->frame.scale;
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, cw_nav_clearance(level, radius));
    cw_spot spot = cw_nav_spot_of(level, place);
    cw_xzf step = {cw_narrow(dx) * scale, cw_narrow(dz) * scale};
    cw_nav_clip_step(spot.at, &step);
    bool unhindered = body.clearance.wall == 0 &&
                      move_point(&body, &spot, xz_round(xzf_along(xzf_of(spot.at), step, 1)));
    if (!unhindered) {
        if (body.clearance.wall == 0) {
            body.clearance.wall = cw_max(POINT_SKIN * scale, 2 * CW_NAV_MARGIN);
        }
        cw_nav_gather(&body, spot.triangle, (cw_xz_segment){spot.at, spot.at},
                      1.01 * xzf_length(step) + 4 * CW_NAV_MARGIN);
        unhindered = slide(&body, &spot, step);
    }
    *place = place_of(level, spot);
    return unhindered;
}
