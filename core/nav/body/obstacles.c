// The walls and doors near a point or a segment.
#include "nav/state.h"

#define FOUR_WORDS UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX
const cw_door_set cw_nav_all_doors = {{FOUR_WORDS, FOUR_WORDS, FOUR_WORDS, FOUR_WORDS}};
_Static_assert(CW_LEVEL_MAX_DOORS == 16 * 64, "cw_nav_all_doors has every word set");

typedef struct {
    const cw_nav_body *body;
    cw_xz_segment segment;
    double length;
    double wall_reach, door_reach;
    bool gathers; // otherwise the first wall ends it
} flood;

// Most edges lie well to one side of the segment's line, or cross it; both are quick to see.
static inline bool is_near(const flood *f, cw_xz a, cw_xz b, double reach) {
    cw_xz along = xz_minus(f->segment.to, f->segment.from);
    double side_a = (double)xz_cross(along, xz_minus(a, f->segment.from));
    double side_b = (double)xz_cross(along, xz_minus(b, f->segment.from));
    double band = reach * f->length;
    if (cw_min(side_a, side_b) > band || cw_max(side_a, side_b) < -band) {
        return false;
    }
    return segments_within(f->segment.from, f->segment.to, a, b, reach);
}

static void meet_doors(const flood *f, uint32_t triangle) {
    const cw_level_geometry *geometry = f->body->level->geometry;
    const cw_nav_lists *lists = &geometry->triangle_doors;
    cw_nav_scratch *scratch = f->body->scratch;
    for (uint32_t i = lists->first[triangle]; i < lists->first[triangle + 1]; i++) {
        uint32_t door = lists->values[i];
        cw_xz_segment ends = geometry->doors[door];
        if (!cw_door_set_has(f->body->closed, door) || !set_add(&scratch->met_doors, door) ||
            !is_near(f, ends.from, ends.to, f->door_reach)) {
            continue;
        }
        if (f->gathers) {
            CW_PUSH(scratch->obstacles,
                    (cw_obstacle){ends.from, ends.to, f->body->clearance.door, door});
        } else {
            CW_PUSH(scratch->doors, door);
        }
    }
}

static bool spread(const flood *f, uint32_t first) {
    const cw_mesh *mesh = f->body->mesh;
    cw_nav_scratch *scratch = f->body->scratch;
    double reach = f->body->closed ? cw_max(f->wall_reach, f->door_reach) : f->wall_reach;
    set_clear(&scratch->flooded, mesh_triangles(mesh));
    set_clear(&scratch->met_doors, CW_LEVEL_MAX_DOORS);
    set_add(&scratch->flooded, first);
    scratch->flood.count = 0;
    CW_PUSH(scratch->flood, first);
    for (size_t next = 0; next < scratch->flood.count; next++) {
        uint32_t triangle = scratch->flood.items[next];
        if (f->body->closed) {
            meet_doors(f, triangle);
        }
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            uint32_t twin = edge_twin(mesh, edge);
            if (twin != CW_NONE && set_has(&scratch->flooded, twin / 3)) {
                continue;
            }
            cw_xz a = edge_start(mesh, edge);
            cw_xz b = edge_end(mesh, edge);
            if (twin != CW_NONE) {
                if (is_near(f, a, b, reach)) {
                    set_add(&scratch->flooded, twin / 3);
                    CW_PUSH(scratch->flood, twin / 3);
                }
            } else if (f->wall_reach > 0 && is_near(f, a, b, f->wall_reach)) {
                if (!f->gathers) {
                    return false;
                }
                CW_PUSH(scratch->obstacles, (cw_obstacle){a, b, f->body->clearance.wall, CW_NONE});
            }
        }
    }
    return true;
}

void cw_nav_gather(const cw_nav_body *body, uint32_t triangle, cw_xz_segment segment,
                   double extra) {
    flood f = {body,
               segment,
               xz_distance(segment.from, segment.to),
               body->clearance.wall + extra,
               body->clearance.door + extra,
               true};
    body->scratch->obstacles.count = 0;
    spread(&f, triangle);
}

bool cw_nav_sweep(const cw_nav_body *body, cw_spot from, cw_xz to) {
    body->scratch->doors.count = 0;
    if (!body->closed && body->clearance.wall == 0) {
        return true;
    }
    flood f = {
        body, {from.at, to}, xz_distance(from.at, to), body->clearance.wall, body->clearance.door,
        false};
    return spread(&f, from.triangle);
}

bool cw_nav_is_clear(const cw_nav_body *body, cw_spot from, cw_xz to) {
    return cw_nav_sweep(body, from, to) && !body->scratch->doors.count;
}

bool cw_nav_point_passes(const cw_nav_body *body, cw_spot from, cw_spot to) {
    if (!cw_mesh_connects(body->mesh, from, to)) {
        return false;
    }
    cw_nav_body point = *body;
    point.clearance = (cw_clearance){0, CW_NAV_LEAST_CLEARANCE};
    cw_nav_sweep(&point, from, to.at);
    const cw_level_geometry *geometry = body->level->geometry;
    for (size_t i = 0; i < body->scratch->doors.count; i++) {
        cw_xz_segment door = geometry->doors[body->scratch->doors.items[i]];
        if (!segments_within(from.at, from.at, door.from, door.to, geometry->slack)) {
            return false;
        }
    }
    return true;
}

bool cw_nav_is_covered(const cw_nav_scratch *scratch, cw_xzf point, bool walls_only) {
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        const cw_obstacle *obstacle = &scratch->obstacles.items[i];
        if ((!walls_only || obstacle->door == CW_NONE) &&
            segment_distance_squared(xzf_of(obstacle->from), xzf_of(obstacle->to), point) <
                obstacle->radius * obstacle->radius) {
            return true;
        }
    }
    return false;
}

static int compare_segments(const cw_nav_segment *a, const cw_nav_segment *b) {
    const double left[] = {a->distance, a->from_x, a->from_z, a->to_x, a->to_z, a->door};
    const double right[] = {b->distance, b->from_x, b->from_z, b->to_x, b->to_z, b->door};
    size_t i = 0;
    while (i + 1 < CW_COUNT_OF(left) && left[i] == right[i]) {
        i++;
    }
    return (left[i] > right[i]) - (left[i] < right[i]);
}

// Shell's sort, since qsort may allocate.
static void sort_segments(cw_nav_segment *segments, size_t count) {
    for (size_t gap = count / 3 + 1, last = 0; last != 1; last = gap, gap = gap / 3 + 1) {
        for (size_t i = gap; i < count; i++) {
            cw_nav_segment moved = segments[i];
            size_t at = i;
            for (; at >= gap && compare_segments(&moved, &segments[at - gap]) < 0; at -= gap) {
                segments[at] = segments[at - gap];
            }
            segments[at] = moved;
        }
    }
}

size_t cw_nav_walls_near(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                         const cw_nav_place *place, double range, const cw_nav_segment **segments) {
    const cw_nav_frame *frame = &level->geometry->frame;
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, (cw_clearance){0});
    cw_spot spot = cw_nav_spot_of(level, place);
    cw_nav_gather(&body, spot.triangle, (cw_xz_segment){spot.at, spot.at}, range * frame->scale);
    scratch->segments.count = 0;
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        const cw_obstacle *near = &scratch->obstacles.items[i];
        cw_xzf from = frame_metres(frame, xzf_of(near->from));
        cw_xzf to = frame_metres(frame, xzf_of(near->to));
        double gap =
            segment_distance_squared(xzf_of(near->from), xzf_of(near->to), xzf_of(spot.at));
        CW_PUSH(scratch->segments,
                (cw_nav_segment){from.x, from.z, to.x, to.z, sqrt(gap) / frame->scale, near->door});
    }
    sort_segments(scratch->segments.items, scratch->segments.count);
    *segments = scratch->segments.items;
    return scratch->segments.count;
}
