// A point turns on the walls' corners. A body turns on the corners of a polygon drawn about the
// circle of its radius, at each corner of a wall and each end of a door. The polygon has a side
// wherever another obstacle comes close or its border meets the circle, so it closes no gap that
// the circle leaves open, and a body that stands anywhere on the circle has a corner to go to.
#include "nav/index/index.h"

enum { TANGENT_SLACK = 4 };

#define COS_30 0.8660254037844386
#define COS_15 0.9659258262890683
#define SAME_DIRECTION 1e-7

typedef struct {
    cw_nav_index *index;
    cw_nav_body walls, all; // with no door closed, and with every one
    cw_nav_heap order;      // of `normals`, by angle
    CW_VECTOR(cw_xzf) normals;
} builder;

// Part of a circle, clockwise from one normal to the other, by at most half a turn.
typedef struct {
    cw_xz centre;
    double radius;
    cw_xzf first, last;
    cw_spot spot; // the centre, or for a door's end the nearest of the floor
    const cw_nav_point *door_end;
} arc;

// Grows with the angle from the arc's start: 0 there, 2 half a turn on, and negative behind it.
static double progress(const arc *a, cw_xzf normal) {
    double ahead = xzf_dot(normal, a->first);
    double aside = xzf_cross(normal, a->first);
    return aside < -SAME_DIRECTION ? -1 : 1 - ahead / (fabs(ahead) + fabs(aside));
}

static void add_normal(builder *b, const arc *a, cw_xzf toward) {
    cw_xzf normal = xzf_unit(xzf_minus(toward, xzf_of(a->centre)));
    double at = progress(a, normal);
    if (at > SAME_DIRECTION && at < progress(a, a->last) - SAME_DIRECTION) {
        heap_push(&b->order, at, (uint32_t)b->normals.count);
        CW_PUSH(b->normals, normal);
    }
}

static void add_normals_of_neighbours(builder *b, const arc *a) {
    cw_nav_scratch *scratch = b->all.scratch;
    cw_obstacle own = {a->centre, a->centre, a->radius, CW_NONE};
    double spare = (a->radius + b->all.clearance.door) * (1 / COS_15 - 1) + 4 * CW_NAV_MARGIN;
    cw_nav_gather(&b->all, a->spot.triangle, (cw_xz_segment){a->centre, a->centre},
                  a->radius + spare);
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        const cw_obstacle *other = &scratch->obstacles.items[i];
        bool attached = xz_equal(other->from, a->centre) || xz_equal(other->to, a->centre);
        if (attached && other->radius == a->radius && other->door == CW_NONE && !a->door_end) {
            continue;
        }
        cw_xzf foot = segment_nearest(xzf_of(other->from), xzf_of(other->to), xzf_of(a->centre));
        cw_xzf points[CW_NAV_MAX_MEETINGS];
        size_t count = cw_nav_meetings(&own, other, points);
        if (xzf_length(xzf_minus(foot, xzf_of(a->centre))) >= a->radius + other->radius) {
            add_normal(b, a, foot);
        }
        for (size_t k = 0; k < count; k++) {
            if (!cw_nav_is_covered(scratch, points[k], true)) {
                add_normal(b, a, points[k]);
            }
        }
    }
}

static void add_if_clear(builder *b, cw_nav_node node) {
    if (cw_nav_is_clear(&b->walls, node_spot(&node), node.at)) {
        CW_PUSH(b->index->nodes, node);
    }
}

// The corner between the sides with these normals.
static void add_corner(builder *b, const arc *a, cw_xzf first, cw_xzf second) {
    const cw_mesh *mesh = b->walls.mesh;
    double out = (a->radius + CW_NAV_MARGIN) / (1 + xzf_dot(first, second));
    cw_nav_node node = {
        .at = xz_round(xzf_along(xzf_of(a->centre), xzf_along(first, second, 1), out)),
        .before = xz_round(xzf_times(xzf_left(first), CW_NAV_DIRECTION)),
        .after = xz_round(xzf_times(xzf_left(second), -CW_NAV_DIRECTION)),
        .slack = TANGENT_SLACK};
    if (!a->door_end) {
        cw_mesh_walk_end end = cw_mesh_walk(mesh, a->spot, node.at, NULL);
        node.triangle = end.triangle;
        if (end.arrived) {
            add_if_clear(b, node);
        }
        return;
    }
    double headroom = CW_LEVEL_HEADROOM + a->radius / b->index->level->geometry->frame.scale;
    cw_bvh_cursor cursor;
    cw_bvh_start(&cursor, &mesh->tree, node.at, node.at, 0);
    while (cw_bvh_next(&cursor, &node.triangle)) {
        double gap = fabs(cw_mesh_height(mesh, node.triangle, xzf_of(node.at)) - a->door_end->y);
        if (mesh_contains(mesh, node.triangle, node.at) && (mesh->flat || !(gap > headroom))) {
            add_if_clear(b, node);
        }
    }
}

static void add_sides(builder *b, const arc *a, cw_xzf from, cw_xzf to) {
    while (xzf_dot(from, to) < COS_30 - SAME_DIRECTION) {
        // The last two sides share what is left, so that neither is a sliver.
        cw_xzf next = xzf_dot(from, to) > 0.5
                          ? xzf_unit(xzf_along(from, to, 1))
                          : xzf_along(xzf_times(from, COS_30), xzf_left(from), -0.5);
        add_corner(b, a, from, next);
        from = next;
    }
    add_corner(b, a, from, to);
}

static void add_arc(builder *b, const arc *a) {
    b->normals.count = 0;
    add_normals_of_neighbours(b, a);
    cw_xzf from = a->first;
    double reached = 0;
    while (b->order.count) {
        cw_heap_entry next = heap_pop(&b->order);
        if (next.key > reached + SAME_DIRECTION) {
            add_sides(b, a, from, b->normals.items[next.item]);
            from = b->normals.items[next.item];
            reached = next.key;
        }
    }
    add_sides(b, a, from, a->last);
}

static void add_vertex(builder *b, uint32_t vertex) {
    const cw_mesh *mesh = b->walls.mesh;
    cw_nav_index *index = b->index;
    uint32_t wall = mesh->leaving.items[vertex];
    bool open = edge_twin(mesh, wall) != CW_NONE;
    index->vertex_nodes[vertex] = open ? CW_NAV_OPEN_VERTEX : CW_NONE;
    if (open) {
        return;
    }
    uint32_t last = wall;
    while (edge_turn_left(mesh, last) != CW_NONE) {
        last = edge_turn_left(mesh, last);
    }
    cw_xz at = mesh->points.items[vertex];
    cw_xz before = xz_minus(edge_start(mesh, edge_previous(last)), at);
    cw_xz after = xz_minus(edge_end(mesh, wall), at);
    int64_t turn = xz_cross(before, after);
    if (turn < 0) {
        return; // the floor has less than half a turn here
    }
    if (index->clearance.wall == 0) {
        // Even in a straight wall, since a look stops at the first vertex that a ray meets.
        index->vertex_nodes[vertex] = (uint32_t)index->nodes.count;
        CW_PUSH(index->nodes, (cw_nav_node){at, before, after, wall / 3, 0});
    } else if (turn > 0 || xz_dot(before, after) > 0) {
        add_arc(b, &(arc){at,
                          index->clearance.wall,
                          xzf_left(xzf_unit(xzf_times(xzf_of(before), -1))),
                          xzf_left(xzf_unit(xzf_of(after))),
                          {at, wall / 3},
                          NULL});
    }
}

static void add_door_end(builder *b, cw_xz end, cw_xz other, const cw_nav_point *given) {
    const cw_level *level = b->index->level;
    bool any_floor = isnan(given->y);
    cw_spot spot = cw_mesh_nearest(b->all.mesh, xzf_of(end), any_floor ? 0 : given->y,
                                   any_floor ? 0 : height_scale_of(level));
    cw_xzf normal = xzf_left(xzf_unit(xzf_of(xz_minus(end, other))));
    add_arc(b, &(arc){end, b->index->clearance.door, normal, xzf_times(normal, -1), spot, given});
}

typedef struct {
    const cw_nav_body *body;
    cw_spot end;
} link_end;

static bool is_beside_end(void *context, cw_spot spot) {
    const link_end *link = context;
    return cw_mesh_connects(link->body->mesh, link->end, spot);
}

// A ladder stands against a wall, so a body takes it from the nearest place where it fits.
static cw_nav_node link_node(builder *b, cw_nav_point given) {
    double miss = 0;
    cw_spot spot = cw_nav_spot_on(b->index->level, b->walls.mesh, given, CW_NONE, &miss);
    link_end end = {&b->walls, spot};
    cw_closest_request request = {.point = place_of(b->index->level, spot).at,
                                  .limit = 2 * b->walls.clearance.wall,
                                  .accept = is_beside_end,
                                  .context = &end};
    bool usable =
        cw_nav_is_clear(&b->walls, spot, spot.at) || cw_nav_closest(&b->walls, &request, &spot);
    return (cw_nav_node){.at = spot.at, .triangle = usable ? spot.triangle : CW_NONE};
}

static void add_links(builder *b) {
    cw_nav_index *index = b->index;
    const cw_mesh *mesh = b->walls.mesh;
    index->islands = cw_allocate(mesh_triangles(mesh), sizeof(uint32_t));
    memcpy(index->islands, mesh->components, mesh_triangles(mesh) * sizeof(uint32_t));
    index->least_ratio = 1;
    for (uint32_t i = 0; i < index->level->link_count; i++) {
        const cw_level_link *link = &index->level->links[i];
        cw_nav_node from = link_node(b, link->from);
        cw_nav_node to = link_node(b, link->to);
        if (from.triangle == CW_NONE || to.triangle == CW_NONE) {
            from.triangle = to.triangle = CW_NONE;
        } else {
            double cost = link->cost * index->level->geometry->frame.scale;
            double length = xz_distance(from.at, to.at);
            if (cost < length - CW_NAV_MARGIN) {
                index->least_ratio = cw_min(index->least_ratio, cost / length);
            }
            index->one_way |= !link->both_ways;
            join_roots(index->islands, from.triangle, to.triangle);
        }
        CW_PUSH(index->nodes, from);
        CW_PUSH(index->nodes, to);
    }
    for (uint32_t triangle = 0; triangle < mesh_triangles(mesh); triangle++) {
        index->islands[triangle] = find_root(index->islands, triangle);
    }
}

static void list_by_triangle(cw_nav_index *index, cw_nav_scratch *scratch) {
    const cw_mesh *mesh = &index->level->geometry->floor;
    cw_nav_pairs pairs = {0};
    for (uint32_t i = 0; i < index->nodes.count; i++) {
        const cw_nav_node *node = &index->nodes.items[i];
        if (node->triangle != CW_NONE && (node->slack || i < link_nodes(index))) {
            cw_mesh_triangles_at(mesh, node_spot(node), &scratch->seeds);
            for (size_t k = 0; k < scratch->seeds.count; k++) {
                CW_PUSH(pairs, (cw_nav_pair){scratch->seeds.items[k], i});
            }
        }
    }
    if (pairs.count) {
        index->triangle_nodes = lists_from_pairs(&pairs, mesh_triangles(mesh));
    }
}

void cw_nav_make_nodes(cw_nav_index *index, cw_nav_scratch *scratch) {
    const cw_level *level = index->level;
    const cw_level_geometry *geometry = level->geometry;
    builder b = {.index = index,
                 .walls = cw_nav_body_of(level, scratch, NULL, index->clearance),
                 .all = cw_nav_body_of(level, scratch, &cw_nav_all_doors, index->clearance)};
    add_links(&b);
    index->vertex_nodes = cw_allocate(geometry->floor.points.count, sizeof(uint32_t));
    for (uint32_t vertex = 0; vertex < geometry->floor.points.count; vertex++) {
        add_vertex(&b, vertex);
    }
    for (uint32_t door = 0; door < level->door_count; door++) {
        cw_xz_segment ends = geometry->doors[door];
        add_door_end(&b, ends.from, ends.to, &level->doors[door].from);
        add_door_end(&b, ends.to, ends.from, &level->doors[door].to);
    }
    list_by_triangle(index, scratch);
    CW_FREE_VECTOR(b.order);
    CW_FREE_VECTOR(b.normals);
}
