// Straight lines of walking and of sight.
#include "nav/body/motion.h"

// Metres above its ends at which a line of sight passes a mesh's `walls` and floors.
#define EYE_HEIGHT 1.5

typedef struct {
    const cw_level *level;
    cw_nav_point from, to;
    cw_xz_segment segment;
    double kept;         // the part of the way that the segment covers
    cw_nav_impact first; // along the segment
} ray;

static ray ray_of(const cw_level *level, cw_nav_point from, cw_xz start, cw_nav_point to,
                  cw_xzf end) {
    cw_xzf step = xzf_minus(end, xzf_of(start));
    double kept = cw_nav_clip_step(start, &step);
    return (ray){level, from,
                 to,    {start, xz_round(xzf_along(xzf_of(start), step, 1))},
                 kept,  {.fraction = INFINITY, .door = CW_NONE}};
}

static cw_xzf step_of(const ray *r) {
    return xzf_of(xz_minus(r->segment.to, r->segment.from));
}

static void stop_at(ray *r, double fraction, cw_xz_segment wall, uint32_t door) {
    if (fraction < r->first.fraction) {
        cw_xzf normal = xzf_left(xzf_unit(xzf_of(xz_minus(wall.to, wall.from))));
        normal = xzf_times(normal, xzf_dot(normal, step_of(r)) > 0 ? -1 : 1);
        r->first = (cw_nav_impact){fraction, normal, door};
    }
}

static double height_at(const ray *r, double fraction) {
    return r->from.y + (r->to.y - r->from.y) * fraction * r->kept;
}

// Doors, and a mesh's `walls`, block a line that so much as touches them. Those that share an end
// then leave no gap.
static bool touches(const ray *r, cw_xz_segment wall, double *fraction) {
    if (!segments_within(r->segment.from, r->segment.to, wall.from, wall.to, CW_NAV_MARGIN)) {
        return false;
    }
    double before = (double)xz_orient(wall.from, wall.to, r->segment.from);
    double after = (double)xz_orient(wall.from, wall.to, r->segment.to);
    cw_xzf from = xzf_of(r->segment.from);
    cw_xzf to = xzf_of(r->segment.to);
    *fraction = before == after ? cw_min(segment_fraction(from, to, xzf_of(wall.from)),
                                         segment_fraction(from, to, xzf_of(wall.to)))
                                : cw_max(cw_min(before / (before - after), 1), 0);
    return true;
}

static void meet_doors(ray *r, const cw_door_set *closed) {
    for (uint32_t door = 0; closed && door < r->level->door_count; door++) {
        cw_xz_segment ends = r->level->geometry->doors[door];
        double fraction = 0;
        if (cw_door_set_has(closed, door) && touches(r, ends, &fraction)) {
            double gap = fabs(height_at(r, fraction) - r->level->doors[door].from.y);
            if (r->level->flat || !(gap > CW_LEVEL_HEADROOM)) {
                stop_at(r, fraction, ends, door);
            }
        }
    }
}

static void meet_walls(ray *r) {
    const cw_level_geometry *geometry = r->level->geometry;
    cw_bvh_cursor cursor;
    cw_bvh_start(&cursor, &geometry->wall_tree, r->segment.from, r->segment.to, CW_NAV_MARGIN);
    for (uint32_t wall = 0; cw_bvh_next(&cursor, &wall);) {
        double fraction = 0;
        if (touches(r, geometry->wall_segments[wall], &fraction)) {
            double eye = height_at(r, fraction) + EYE_HEIGHT;
            if (eye >= geometry->walls[wall].bottom && eye <= geometry->walls[wall].top) {
                stop_at(r, fraction, geometry->wall_segments[wall], CW_NONE);
            }
        }
    }
}

static void meet_floors(ray *r) {
    const cw_mesh *mesh = &r->level->geometry->floor;
    cw_bvh_cursor cursor;
    cw_bvh_start(&cursor, &mesh->tree, r->segment.from, r->segment.to, 0);
    for (uint32_t triangle = 0; !mesh->flat && cw_bvh_next(&cursor, &triangle);) {
        double before =
            height_at(r, 0) + EYE_HEIGHT - cw_mesh_height(mesh, triangle, xzf_of(r->segment.from));
        double after =
            height_at(r, 1) + EYE_HEIGHT - cw_mesh_height(mesh, triangle, xzf_of(r->segment.to));
        if (before * after >= 0) {
            continue;
        }
        double fraction = before / (before - after);
        cw_xzf through = xzf_along(xzf_of(r->segment.from), step_of(r), fraction);
        if (mesh_contains(mesh, triangle, xz_round(through))) {
            stop_at(r, fraction, (cw_xz_segment){0}, CW_NONE);
        }
    }
}

static bool report(const ray *r, cw_nav_hit *hit) {
    bool clear = r->first.fraction > 1;
    if (hit) {
        double fraction = cw_min(r->first.fraction, 1);
        cw_xz end = xz_round(xzf_along(xzf_of(r->segment.from), step_of(r), fraction));
        cw_xzf metres = frame_metres(&r->level->geometry->frame, xzf_of(end));
        *hit = (cw_nav_hit){{metres.x, height_at(r, fraction), metres.z},
                            clear ? 1 : fraction * r->kept,
                            r->first.normal.x + 0.0,
                            r->first.normal.z + 0.0,
                            r->first.door};
    }
    return clear;
}

static void meet_obstacles(ray *r, const cw_nav_body *body, cw_spot start) {
    if (!body->closed && body->clearance.wall == 0) {
        return;
    }
    cw_nav_gather(body, start.triangle, r->segment, 0);
    cw_nav_impact impact = cw_nav_first_impact(body->scratch, xzf_of(start.at), step_of(r));
    if (impact.fraction < cw_min(r->first.fraction, 1)) {
        r->first = impact;
    }
}

// An end that misses the surface by no more than `slack` units is put on it.
static bool trace_surface(const cw_nav_body *body, double slack, cw_nav_point from, cw_nav_point to,
                          cw_nav_hit *hit) {
    const cw_level *level = body->level;
    const cw_mesh *mesh = body->mesh;
    double miss = 0;
    cw_spot start = cw_nav_spot_on(level, mesh, from, CW_NONE, &miss);
    if (miss > slack) {
        if (hit) {
            *hit = (cw_nav_hit){.at = from, .door = CW_NONE};
        }
        return false;
    }
    cw_spot goal = cw_nav_spot_on(level, mesh, to, start.triangle, &miss);
    ray r = ray_of(level, from, start.at, to, miss > slack ? units_of(level, to) : xzf_of(goal.at));
    cw_mesh_walk_end end = cw_mesh_walk(mesh, start, r.segment.to, NULL);
    if (!end.arrived) {
        stop_at(&r, end.fraction,
                (cw_xz_segment){edge_start(mesh, end.wall), edge_end(mesh, end.wall)}, CW_NONE);
    } else if (!mesh->flat && (miss > slack || !cw_mesh_connects(mesh, start, goal))) {
        r.first.fraction = 1; // it ends under or over the goal
    }
    if (mesh != &level->geometry->floor) {
        meet_doors(&r, body->closed);
    } else if (hit || r.first.fraction > 1) {
        meet_obstacles(&r, body, start);
    }
    bool clear = report(&r, hit);
    if (hit) {
        cw_xz at = xz_round(units_of(level, hit->at));
        hit->at.y = cw_mesh_height(mesh, cw_mesh_walk(mesh, start, at, NULL).triangle, xzf_of(at));
    }
    return clear;
}

bool cw_nav_trace(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                  double radius, cw_nav_point from, cw_nav_point to, cw_nav_hit *hit) {
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, cw_nav_clearance(level, radius));
    return trace_surface(&body, level->geometry->slack, from, to, hit);
}

bool cw_nav_visible(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                    cw_nav_point from, cw_nav_point to, cw_nav_hit *hit) {
    const cw_level_geometry *geometry = level->geometry;
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, cw_nav_clearance(level, 0));
    if (!geometry->has_walls) {
        body.mesh = geometry->sight.starts.count ? &geometry->sight : body.mesh;
        return trace_surface(&body, geometry->slack + level->inset * geometry->frame.scale, from,
                             to, hit);
    }
    if (level->flat) {
        from.y = to.y = level->low.y;
    }
    ray r = ray_of(level, from, xz_round(units_of(level, from)), to, units_of(level, to));
    meet_walls(&r);
    meet_doors(&r, body.closed);
    meet_floors(&r);
    return report(&r, hit);
}
