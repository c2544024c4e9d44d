// Inserts the points into a box one by one, keeping the triangles Delaunay; forces the outline's
// edges in by flips (Sloan, 1993); and keeps the triangles that the outline winds round once.
#include "base/random.h"
#include "nav/floor/floor.h"

#include <assert.h>

enum { BOX_CORNERS = 4, BOX = CW_XZ_LIMIT / 2 + 4096, WORK_PER_POINT = 256, BASE_WORK = 1 << 25 };

typedef struct {
    bool fixed;
    int32_t winding; // how much greater it is on the edge's left than on its right
} edge_tag;

typedef struct {
    cw_mesh mesh;
    CW_VECTOR(edge_tag) tags;
    cw_nav_numbers stack;
    cw_nav_numbers inputs; // by vertex: its first number in the outline
    uint32_t *vertices;    // by number in the outline
    CW_VECTOR(cw_outline_edge) pending, crossed;
    int64_t work; // that is left; some outlines would take quadratic time
    double tolerance;
    const cw_nav_frame *frame;
    cw_error *error;
} triangulation;

bool cw_fail_at(cw_error *error, const cw_nav_frame *frame, cw_xzf place, const char *cause) {
    cw_xzf metres = frame_metres(frame, xzf_of(xz_round(place)));
    return cw_fail(error, CW_INVALID, "%s at (%.12g, %.12g)", cause, metres.x, metres.z);
}

static uint32_t add_triangle(triangulation *t, uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t corners[] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        t->mesh.leaving.items[corners[i]] = (uint32_t)t->mesh.starts.count;
        CW_PUSH(t->mesh.starts, corners[i]);
        CW_PUSH(t->mesh.twins, CW_NONE);
        CW_PUSH(t->tags, (edge_tag){0});
    }
    return (uint32_t)t->mesh.starts.count - 3;
}

static uint32_t add_vertex(triangulation *t, cw_xz point, uint32_t input) {
    CW_PUSH(t->mesh.points, point);
    CW_PUSH(t->mesh.leaving, CW_NONE);
    CW_PUSH(t->inputs, input);
    return (uint32_t)t->inputs.count - 1;
}

static void flip(triangulation *t, uint32_t edge) {
    uint32_t twin = edge_twin(&t->mesh, edge);
    edge_tag *tags = t->tags.items;
    tags[edge] = tags[edge_previous(twin)];
    tags[twin] = tags[edge_previous(edge)];
    tags[edge_previous(edge)] = tags[edge_previous(twin)] = (edge_tag){0};
    cw_mesh_flip(&t->mesh, edge);
    t->work--;
}

// Flips the edges on the stack, and those round them, until they are Delaunay.
static void restore(triangulation *t) {
    while (t->stack.count) {
        uint32_t edge = t->stack.items[--t->stack.count];
        if (!t->tags.items[edge].fixed && cw_mesh_wants_flip(&t->mesh, edge)) {
            uint32_t twin = edge_twin(&t->mesh, edge);
            flip(t, edge);
            CW_PUSH(t->stack, edge);
            CW_PUSH(t->stack, edge_next(edge));
            CW_PUSH(t->stack, twin);
            CW_PUSH(t->stack, edge_next(twin));
        }
    }
}

// A point on an edge makes a triangle without area, which the first flip removes.
static void insert_point(triangulation *t, cw_xz point, uint32_t input) {
    cw_mesh *mesh = &t->mesh;
    uint32_t ab = mesh->leaving.items[mesh->points.count - 1] / 3 * 3;
    for (uint32_t i = 0; i < 3; i++) {
        while (xz_orient(edge_start(mesh, ab + i), edge_end(mesh, ab + i), point) < 0) {
            ab = edge_twin(mesh, ab + i) / 3 * 3;
            i = 0;
            t->work--;
        }
    }
    uint32_t vertex = add_vertex(t, point, input);
    uint32_t c = mesh->starts.items[ab + 2];
    uint32_t bc = add_triangle(t, mesh->starts.items[ab + 1], c, vertex);
    uint32_t ca = add_triangle(t, c, mesh->starts.items[ab], vertex);
    mesh->starts.items[ab + 2] = vertex;
    mesh_pair(mesh, bc, edge_twin(mesh, ab + 1));
    mesh_pair(mesh, ca, edge_twin(mesh, ab + 2));
    mesh_pair(mesh, ab + 1, bc + 2);
    mesh_pair(mesh, bc + 1, ca + 2);
    mesh_pair(mesh, ca + 1, ab + 2);
    const uint32_t outer[] = {ab, bc, ca};
    for (int i = 0; i < 3; i++) {
        CW_PUSH(t->stack, outer[i]);
        if (!xz_orient(edge_start(mesh, outer[i]), edge_end(mesh, outer[i]), point)) {
            uint32_t twin = edge_twin(mesh, outer[i]);
            flip(t, outer[i]);
            CW_PUSH(t->stack, edge_next(twin));
        }
    }
    restore(t);
}

typedef struct {
    uint64_t curve; // its place on a Z-order curve
    uint32_t round, input;
} ordered_point;

static int compare_points(const void *left, const void *right) {
    const ordered_point *a = left;
    const ordered_point *b = right;
    if (a->round != b->round) {
        return a->round > b->round ? -1 : 1;
    }
    if (a->curve != b->curve) {
        return a->curve < b->curve ? -1 : 1;
    }
    return sign_of((int64_t)a->input - b->input);
}

static uint64_t spread_bits(int32_t coordinate) {
    uint64_t bits = (uint32_t)(coordinate + BOX);
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFFU;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FFU;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0FU;
    bits = (bits | bits << 2) & 0x3333333333333333U;
    return (bits | bits << 1) & 0x5555555555555555U;
}

// In random rounds that double in size, which keeps flips few, and along a curve within each,
// which keeps the search for the next point short.
static void insert_points(triangulation *t, const cw_outline *outline) {
    size_t count = outline->points.count;
    ordered_point *order = cw_allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        cw_xz point = outline->points.items[i];
        uint64_t curve = spread_bits(point.x) << 1 | spread_bits(point.z);
        order[i] = (ordered_point){curve, (uint32_t)__builtin_ctzll(cw_mix(curve) | 1U << 30), i};
    }
    qsort(order, count, sizeof *order, compare_points);
    for (size_t i = 0; i < count && t->work > 0; i++) {
        if (!i || order[i].curve != order[i - 1].curve) {
            insert_point(t, outline->points.items[order[i].input], order[i].input);
        }
        t->vertices[order[i].input] = (uint32_t)t->inputs.count - 1;
    }
    free(order);
}

// The edge from one vertex to another, which must exist.
static uint32_t find_edge(triangulation *t, cw_outline_edge ends) {
    const cw_mesh *mesh = &t->mesh;
    uint32_t first = mesh->leaving.items[ends.from];
    for (uint32_t e = first; e != CW_NONE; e = edge_turn_left(mesh, e), t->work--) {
        if (mesh->starts.items[edge_next(e)] == ends.to) {
            return e;
        }
    }
    // Only a corner of the box has a fan that ends.
    while (mesh->starts.items[edge_next(first)] != ends.to) {
        first = edge_next(edge_twin(mesh, first));
    }
    return first;
}

static bool lies_on(const triangulation *t, cw_outline_edge ends, uint32_t vertex) {
    const cw_xz *points = t->mesh.points.items;
    cw_xz along = xz_minus(points[ends.to], points[ends.from]);
    cw_xz offset = xz_minus(points[vertex], points[ends.from]);
    int64_t reach = xz_dot(offset, along);
    int64_t whole = xz_dot(along, along);
    bool between = reach > 0 && reach < whole && xz_dot(offset, offset) < whole &&
                   xz_dot(offset, offset) < 2 * reach;
    return vertex == ends.to ||
           (between && fabs((double)xz_cross(along, offset)) <= t->tolerance * xz_length(along));
}

// Lists the edges that a segment crosses, up to the first vertex that lies on it, and returns that.
static uint32_t trace_segment(triangulation *t, cw_outline_edge ends) {
    const cw_mesh *mesh = &t->mesh;
    const uint32_t *starts = mesh->starts.items;
    cw_xz from = mesh->points.items[ends.from];
    cw_xz to = mesh->points.items[ends.to];
    t->crossed.count = 0;
    uint32_t edge = mesh->leaving.items[ends.from];
    while (xz_orient(from, to, edge_end(mesh, edge)) > 0 ||
           xz_orient(from, to, edge_start(mesh, edge_previous(edge))) <= 0) {
        edge = edge_turn_left(mesh, edge);
        t->work--;
    }
    for (edge = edge_next(edge);; t->work--) {
        cw_outline_edge crossed = {starts[edge], starts[edge_next(edge)]};
        if (lies_on(t, ends, crossed.from)) {
            return crossed.from;
        }
        if (lies_on(t, ends, crossed.to)) {
            return crossed.to;
        }
        CW_PUSH(t->crossed, crossed);
        uint32_t twin = edge_twin(mesh, edge);
        bool apex_is_left = xz_orient(from, to, edge_start(mesh, edge_previous(twin))) > 0;
        edge = apex_is_left ? edge_next(twin) : edge_previous(twin);
    }
}

static bool fail_crossing(triangulation *t, cw_xz from, cw_xz to, uint32_t edge) {
    double before = (double)xz_orient(edge_start(&t->mesh, edge), edge_end(&t->mesh, edge), from);
    double after = (double)xz_orient(edge_start(&t->mesh, edge), edge_end(&t->mesh, edge), to);
    cw_xzf place = xzf_along(xzf_of(from), xzf_of(xz_minus(to, from)), before / (before - after));
    return cw_fail_at(t->error, t->frame, place, "two edges cross");
}

static bool flip_crossed(triangulation *t, cw_outline_edge ends) {
    const cw_mesh *mesh = &t->mesh;
    cw_xz from = mesh->points.items[ends.from];
    cw_xz to = mesh->points.items[ends.to];
    while (t->crossed.count && t->work > 0) {
        size_t kept = 0;
        for (size_t i = 0; i < t->crossed.count; i++, t->work--) {
            cw_outline_edge crossed = t->crossed.items[i];
            uint32_t edge = find_edge(t, crossed);
            if (t->tags.items[edge].fixed) {
                return fail_crossing(t, from, to, edge);
            }
            cw_outline_edge turned = {mesh->starts.items[edge_previous(edge)],
                                      mesh->starts.items[edge_previous(edge_twin(mesh, edge))]};
            const cw_xz *points = mesh->points.items;
            if (segments_cross(points[crossed.from], points[crossed.to], points[turned.from],
                               points[turned.to])) {
                flip(t, edge);
                crossed = turned;
            }
            if (segments_cross(from, to, points[crossed.from], points[crossed.to])) {
                t->crossed.items[kept++] = crossed;
            }
        }
        t->crossed.count = kept;
    }
    return true;
}

static bool insert_segment(triangulation *t, cw_outline_edge whole) {
    CW_PUSH(t->pending, whole);
    while (t->pending.count && t->work > 0) {
        cw_outline_edge ends = t->pending.items[--t->pending.count];
        if (ends.from == ends.to) {
            continue;
        }
        uint32_t reached = trace_segment(t, ends);
        if (reached != ends.to) {
            CW_PUSH(t->pending, (cw_outline_edge){reached, ends.to});
            CW_PUSH(t->pending, (cw_outline_edge){ends.from, reached});
            t->work--;
        } else if (!flip_crossed(t, ends)) {
            return false;
        } else if (!t->crossed.count) {
            uint32_t edge = find_edge(t, ends);
            edge_tag *tag = &t->tags.items[edge];
            *tag = (edge_tag){true, tag->winding + 1};
            t->tags.items[edge_twin(&t->mesh, edge)] = (edge_tag){true, -tag->winding};
        }
    }
    return true;
}

static bool fail_winding(triangulation *t, uint32_t edge, int32_t winding) {
    cw_xzf middle =
        xzf_along(xzf_of(edge_start(&t->mesh, edge)), xzf_of(edge_end(&t->mesh, edge)), 1);
    return cw_fail_at(t->error, t->frame, xzf_times(middle, 0.5),
                      winding > 1 ? "polygons overlap"
                                  : "a hole lies outside its polygon or in another hole, or a "
                                    "ring is twisted,");
}

static bool collect_floor(triangulation *t, cw_nav_numbers *triangles) {
    const cw_mesh *mesh = &t->mesh;
    enum { UNSEEN, OUTSIDE, INSIDE };
    uint8_t *states = cw_allocate(mesh_triangles(mesh), 1);
    bool sound = true;
    CW_PUSH(t->stack, mesh->leaving.items[0] / 3);
    states[t->stack.items[0]] = OUTSIDE;
    while (t->stack.count && sound) {
        uint32_t triangle = t->stack.items[--t->stack.count];
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3 && sound; edge++) {
            uint32_t twin = edge_twin(mesh, edge);
            if (states[triangle] == INSIDE) {
                CW_PUSH(*triangles, t->inputs.items[mesh->starts.items[edge]]);
            }
            if (twin != CW_NONE && states[twin / 3] == UNSEEN) {
                int32_t winding = (states[triangle] == INSIDE) - t->tags.items[edge].winding;
                sound = winding == 0 || winding == 1 || fail_winding(t, edge, winding);
                states[twin / 3] = winding ? INSIDE : OUTSIDE;
                CW_PUSH(t->stack, twin / 3);
            }
        }
    }
    free(states);
    return sound;
}

static bool triangulate(triangulation *t, const cw_outline *outline, cw_nav_numbers *triangles) {
    static const cw_xz box[BOX_CORNERS] = {{-BOX, -BOX}, {BOX, -BOX}, {BOX, BOX}, {-BOX, BOX}};
    for (int i = 0; i < BOX_CORNERS; i++) {
        add_vertex(t, box[i], CW_NONE);
    }
    add_triangle(t, 0, 1, 2);
    add_triangle(t, 0, 2, 3);
    mesh_pair(&t->mesh, 2, 3);
    insert_points(t, outline);
    for (size_t i = 0; i < outline->edges.count && t->work > 0; i++) {
        cw_outline_edge edge = outline->edges.items[i];
        if (!insert_segment(t, (cw_outline_edge){t->vertices[edge.from], t->vertices[edge.to]})) {
            return false;
        }
    }
    for (uint32_t edge = 0; edge < t->mesh.starts.count && t->work > 0; edge++) {
        CW_PUSH(t->stack, edge);
        restore(t);
    }
    if (t->work <= 0) {
        return cw_fail(t->error, CW_OVER_LIMIT,
                       "too many long edges pass close by too many vertices; split the long ones");
    }
    return collect_floor(t, triangles);
}

bool cw_triangulate(const cw_outline *outline, const cw_nav_frame *frame, cw_nav_numbers *triangles,
                    cw_error *error) {
    triangulation t = {.vertices = cw_allocate(outline->points.count, sizeof(uint32_t)),
                       .work = BASE_WORK + WORK_PER_POINT * (int64_t)outline->points.count,
                       .tolerance = outline->tolerance,
                       .frame = frame,
                       .error = error};
    bool sound = triangulate(&t, outline, triangles);
    assert(triangles->count % 3 == 0 || !sound);
    cw_mesh_free(&t.mesh);
    CW_FREE_VECTOR(t.tags);
    CW_FREE_VECTOR(t.stack);
    CW_FREE_VECTOR(t.inputs);
    CW_FREE_VECTOR(t.pending);
    CW_FREE_VECTOR(t.crossed);
    free(t.vertices);
    return sound;
}
