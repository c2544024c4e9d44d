// The nearest place at which a body is clear. That is the point itself, or the nearest point of an
// obstacle's border, or where two borders meet. The tree's boxes and these candidates wait in one
// heap, so the first candidate that passes is the answer.
#include "nav/state.h"

// Pairs of obstacles. Only a radius that spans hundreds of walls comes near this.
enum { MOST_PAIRS = 1 << 21 };

typedef struct {
    const cw_nav_body *body;
    const cw_closest_request *request;
    cw_xzf point;
    double reach; // the farthest that a candidate lies from its triangle
    size_t pairs;
} search;

static void push_box(const search *s, uint32_t node) {
    double distance = cw_bvh_distance(&s->body->mesh->tree.nodes.items[node].box, s->point,
                                      s->request->point.y, height_scale_of(s->body->level));
    heap_push(&s->body->scratch->nearest, distance - s->reach, 2 * node);
}

static void push_candidate(const search *s, uint32_t triangle, cw_xzf at) {
    const cw_mesh *mesh = s->body->mesh;
    cw_nav_scratch *scratch = s->body->scratch;
    cw_xzf gap = xzf_minus(at, s->point);
    double rise = 0;
    if (!mesh->flat) {
        rise = cw_mesh_height(mesh, triangle, cw_mesh_nearest_in(mesh, triangle, at));
        rise = (rise - s->request->point.y) * height_scale_of(s->body->level);
    }
    double distance = sqrt(xzf_dot(gap, gap) + rise * rise);
    if (distance <= s->request->limit && !cw_nav_is_covered(scratch, at, false)) {
        heap_push(&scratch->nearest, distance, 2 * (uint32_t)scratch->candidates.count + 1);
        CW_PUSH(scratch->candidates, (cw_candidate){at, triangle});
    }
}

static void push_border(search *s, uint32_t triangle, cw_obstacle obstacle) {
    cw_nav_scratch *scratch = s->body->scratch;
    double radius = obstacle.radius + CW_NAV_MARGIN;
    cw_xzf foot = segment_nearest(xzf_of(obstacle.from), xzf_of(obstacle.to), s->point);
    if (xzf_length(xzf_minus(s->point, foot)) - radius > s->request->limit) {
        return;
    }
    cw_nav_gather(s->body, triangle, (cw_xz_segment){obstacle.from, obstacle.to},
                  radius + 2 * CW_NAV_MARGIN);
    cw_xzf normal = xzf_left(xzf_unit(xzf_of(xz_minus(obstacle.to, obstacle.from))));
    push_candidate(s, triangle, xzf_along(foot, normal, radius));
    push_candidate(s, triangle, xzf_along(foot, xzf_unit(xzf_minus(s->point, foot)), radius));
    if (obstacle.door != CW_NONE) {
        push_candidate(s, triangle, xzf_along(foot, normal, -radius));
    }
    s->pairs += scratch->obstacles.count;
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        cw_xzf points[CW_NAV_MAX_MEETINGS];
        size_t count = cw_nav_meetings(&obstacle, &scratch->obstacles.items[i], points);
        for (size_t k = 0; k < count; k++) {
            push_candidate(s, triangle, points[k]);
        }
    }
}

static void push_triangle(search *s, uint32_t triangle) {
    const cw_nav_body *body = s->body;
    const cw_mesh *mesh = body->mesh;
    if (s->request->islands && s->request->islands[triangle] != s->request->island) {
        return;
    }
    body->scratch->obstacles.count = 0;
    push_candidate(s, triangle, xzf_of(cw_mesh_spot_in(mesh, triangle, s->point).at));
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        if (edge_twin(mesh, edge) == CW_NONE && body->clearance.wall > 0) {
            push_border(s, triangle,
                        (cw_obstacle){edge_start(mesh, edge), edge_end(mesh, edge),
                                      body->clearance.wall, CW_NONE});
        }
    }
    if (!body->closed) {
        return;
    }
    const cw_nav_lists *doors = &body->level->geometry->triangle_doors;
    for (uint32_t i = doors->first[triangle]; i < doors->first[triangle + 1]; i++) {
        uint32_t door = doors->values[i];
        cw_xz_segment ends = body->level->geometry->doors[door];
        if (cw_door_set_has(body->closed, door)) {
            push_border(s, triangle, (cw_obstacle){ends.from, ends.to, body->clearance.door, door});
        }
    }
}

static bool passes(const search *s, cw_candidate candidate, cw_spot *spot) {
    const cw_mesh *mesh = s->body->mesh;
    cw_xz at = xz_round(candidate.at);
    cw_mesh_walk_end end =
        cw_mesh_walk(mesh, cw_mesh_spot_in(mesh, candidate.triangle, candidate.at), at, NULL);
    cw_spot found = {at, end.triangle};
    if (!end.arrived || !cw_nav_is_clear(s->body, found, at) ||
        (s->request->accept && !s->request->accept(s->request->context, found))) {
        return false;
    }
    *spot = found;
    return true;
}

bool cw_nav_closest(const cw_nav_body *body, const cw_closest_request *request, cw_spot *spot) {
    cw_nav_scratch *scratch = body->scratch;
    search s = {body, request, units_of(body->level, request->point),
                (body->closed ? body->clearance.door : body->clearance.wall) + CW_NAV_MARGIN, 0};
    scratch->nearest.count = scratch->candidates.count = 0;
    push_box(&s, 0);
    while (scratch->nearest.count && scratch->nearest.items[0].key <= request->limit) {
        uint32_t item = heap_pop(&scratch->nearest).item;
        if (item % 2) {
            if (passes(&s, scratch->candidates.items[item / 2], spot)) {
                return true;
            }
            continue;
        }
        const cw_bvh_node *node = &body->mesh->tree.nodes.items[item / 2];
        for (uint32_t i = 0; i < node->count && s.pairs < MOST_PAIRS; i++) {
            push_triangle(&s, body->mesh->tree.items[node->first + i]);
        }
        if (!node->count) {
            push_box(&s, node->first);
            push_box(&s, node->first + 1);
        }
    }
    return false;
}

bool cw_nav_fits(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                 double radius, const cw_nav_place *place) {
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, cw_nav_clearance(level, radius));
    cw_spot spot = cw_nav_spot_of(level, place);
    return cw_nav_is_clear(&body, spot, spot.at);
}

bool cw_nav_nearest(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                    double radius, cw_nav_point point, cw_nav_place *place) {
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, cw_nav_clearance(level, radius));
    double miss = 0;
    cw_spot spot = cw_nav_spot_on(level, body.mesh, point, CW_NONE, &miss);
    point.y = miss > 0 ? point.y : place_of(level, spot).at.y;
    bool found =
        cw_nav_is_clear(&body, spot, spot.at) ||
        cw_nav_closest(&body, &(cw_closest_request){.point = point, .limit = INFINITY}, &spot);
    *place = place_of(level, spot);
    return found;
}
