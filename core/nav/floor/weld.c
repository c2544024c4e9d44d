// The floor of a mesh as engines export it: welds repeated vertices, splits edges at T-junctions,
// and triangulates each polygon whichever way it winds.
#include "base/random.h"
#include "nav/floor/floor.h"

// Metres. Vertices are one if they are this near from above, and within a step in height.
#define WELD_DISTANCE 0.001
#define WELD_HEIGHT 0.3
// Metres of height within which two polygons at one place are the same floor twice.
#define OVERLAP_HEIGHT 0.01

typedef struct {
    const cw_level_spec *spec;
    const cw_nav_frame *frame;
    cw_mesh *mesh;
    double tolerance;        // units
    uint32_t *welded;        // by vertex of the spec
    cw_nav_lists neighbours; // by vertex: those that polygons' edges join it to, with repeats
    cw_bvh loose;            // of the vertices on edges that only one polygon has
    cw_nav_numbers loose_vertices, ring, triangles, owners;
    cw_nav_heap junctions;
    cw_outline outline;
} welder;

static size_t bucket_of(int64_t column, int64_t row, size_t buckets) {
    return cw_hash_combine(cw_mix((uint64_t)column), (uint64_t)row) % buckets;
}

static uint32_t find_welded(const welder *w, const uint32_t *heads, const uint32_t *chain,
                            cw_xz point, double height) {
    int64_t cell = (int64_t)w->tolerance + 1;
    for (int i = 0; i < 9; i++) {
        size_t bucket = bucket_of(point.x / cell + i % 3 - 1, point.z / cell + i / 3 - 1,
                                  2 * (size_t)w->spec->point_count);
        // A bound on the chain keeps a tower of vertices from taking quadratic time.
        for (uint32_t at = heads[bucket], left = 1024; at && left; at = chain[at - 1], left--) {
            if (xz_distance(w->mesh->points.items[at - 1], point) <= w->tolerance &&
                fabs(w->mesh->heights.items[at - 1] - height) <= WELD_HEIGHT) {
                return at - 1;
            }
        }
    }
    return CW_NONE;
}

static void weld_vertices(welder *w) {
    uint32_t count = w->spec->point_count;
    uint32_t *heads = cw_allocate(2 * (size_t)count, sizeof *heads); // a vertex plus one
    uint32_t *chain = cw_allocate(count, sizeof *chain);
    int64_t cell = (int64_t)w->tolerance + 1;
    for (uint32_t i = 0; i < count; i++) {
        cw_nav_point given = w->spec->points[i];
        cw_xz point = xz_round(frame_units(w->frame, given.x, given.z));
        w->welded[i] = find_welded(w, heads, chain, point, given.y);
        if (w->welded[i] == CW_NONE) {
            size_t bucket = bucket_of(point.x / cell, point.z / cell, 2 * (size_t)count);
            w->welded[i] = (uint32_t)w->mesh->points.count;
            chain[w->welded[i]] = heads[bucket];
            heads[bucket] = w->welded[i] + 1;
            CW_PUSH(w->mesh->points, point);
            CW_PUSH(w->mesh->heights, given.y);
        }
    }
    free(heads);
    free(chain);
}

static uint32_t corner_of(const welder *w, const cw_level_polygon *polygon, uint32_t corner) {
    return w->welded[w->spec->indices[polygon->first + corner % polygon->count]];
}

// A face that is upright, such as a stair's riser, or that welding has closed up, is no floor.
static bool has_area(const welder *w, const cw_level_polygon *polygon) {
    const cw_xz *points = w->mesh->points.items;
    for (uint32_t i = 2; i < polygon->count; i++) {
        if (xz_orient(points[corner_of(w, polygon, 0)], points[corner_of(w, polygon, i - 1)],
                      points[corner_of(w, polygon, i)])) {
            return true;
        }
    }
    return false;
}

static int compare_numbers(const void *left, const void *right) {
    return sign_of((int64_t) * (const uint32_t *)left - *(const uint32_t *)right);
}

// Leaves in `neighbours` only the edges that one polygon has.
static void find_loose_edges(welder *w) {
    cw_nav_pairs pairs = {0};
    for (uint32_t i = 0; i < w->spec->polygon_count; i++) {
        const cw_level_polygon *polygon = &w->spec->polygons[i];
        for (uint32_t k = has_area(w, polygon) ? 0 : polygon->count; k < polygon->count; k++) {
            CW_PUSH(pairs, (cw_nav_pair){corner_of(w, polygon, k), corner_of(w, polygon, k + 1)});
            CW_PUSH(pairs, (cw_nav_pair){corner_of(w, polygon, k + 1), corner_of(w, polygon, k)});
        }
    }
    size_t vertices = w->mesh->points.count;
    cw_nav_lists all = lists_from_pairs(&pairs, vertices);
    CW_VECTOR(cw_bvh_box) boxes = {0};
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t *others = all.values + all.first[vertex];
        uint32_t count = all.first[vertex + 1] - all.first[vertex];
        size_t before = pairs.count;
        qsort(others, count, sizeof *others, compare_numbers);
        for (uint32_t i = 0; i < count; i++) {
            if ((!i || others[i - 1] != others[i]) &&
                (i + 1 == count || others[i + 1] != others[i])) {
                CW_PUSH(pairs, (cw_nav_pair){vertex, others[i]});
            }
        }
        if (pairs.count > before) {
            CW_PUSH(w->loose_vertices, vertex);
            CW_PUSH(boxes, cw_bvh_box_of(w->mesh->points.items[vertex], 0));
        }
    }
    w->neighbours = lists_from_pairs(&pairs, vertices);
    w->loose = cw_bvh_build(boxes.items, (uint32_t)boxes.count);
    lists_free(&all);
    CW_FREE_VECTOR(boxes);
}

static bool is_loose(const welder *w, uint32_t from, uint32_t to) {
    const uint32_t *first = w->neighbours.first + from;
    return bsearch(&to, w->neighbours.values + first[0], first[1] - first[0], sizeof to,
                   compare_numbers);
}

// Whether another polygon's edge runs from the vertex along the one from a to b. A wall that only
// points at the edge makes no junction.
static bool runs_along(const welder *w, uint32_t vertex, cw_xz a, cw_xz b) {
    cw_xz start = w->mesh->points.items[vertex];
    for (uint32_t i = w->neighbours.first[vertex]; i < w->neighbours.first[vertex + 1]; i++) {
        cw_xz end = w->mesh->points.items[w->neighbours.values[i]];
        cw_xz far = xz_dot(xz_minus(end, start), xz_minus(b, a)) > 0 ? b : a;
        double longer = cw_max(xz_distance(start, end), xz_distance(start, far));
        if (fabs((double)xz_orient(start, end, far)) <= 4 * w->tolerance * longer) {
            return true;
        }
    }
    return false;
}

static void add_junctions(welder *w, uint32_t from, uint32_t to, const cw_nav_set *own) {
    cw_xz a = w->mesh->points.items[from];
    cw_xz b = w->mesh->points.items[to];
    const double *heights = w->mesh->heights.items;
    double reach = 2 * w->tolerance;
    cw_bvh_cursor cursor;
    cw_bvh_start(&cursor, &w->loose, a, b, reach);
    for (uint32_t item = 0; cw_bvh_next(&cursor, &item);) {
        uint32_t vertex = w->loose_vertices.items[item];
        cw_xz point = w->mesh->points.items[vertex];
        double part = segment_fraction(xzf_of(a), xzf_of(b), xzf_of(point));
        double height = heights[from] + part * (heights[to] - heights[from]);
        if (part > 0 && part < 1 && !set_has(own, vertex) &&
            segments_within(point, point, a, b, reach) &&
            fabs(height - heights[vertex]) <= WELD_HEIGHT && runs_along(w, vertex, a, b)) {
            heap_push(&w->junctions, part, vertex);
        }
    }
    while (w->junctions.count) {
        CW_PUSH(w->ring, heap_pop(&w->junctions).item);
    }
}

static bool add_polygon(welder *w, uint32_t number, cw_nav_set *own, cw_error *error) {
    const cw_level_polygon *polygon = &w->spec->polygons[number];
    set_clear(own, w->mesh->points.count);
    for (uint32_t i = 0; i < polygon->count; i++) {
        set_add(own, corner_of(w, polygon, i));
    }
    w->ring.count = w->triangles.count = w->outline.points.count = w->outline.edges.count = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        uint32_t from = corner_of(w, polygon, i);
        CW_PUSH(w->ring, from);
        if (is_loose(w, from, corner_of(w, polygon, i + 1))) {
            add_junctions(w, from, corner_of(w, polygon, i + 1), own);
        }
    }
    for (size_t i = 0; i < w->ring.count; i++) {
        CW_PUSH(w->outline.points, w->mesh->points.items[w->ring.items[i]]);
    }
    cw_outline_close_ring(&w->outline, 0, false);
    if (w->ring.count == 3) {
        CW_PUSH(w->triangles, w->outline.edges.items[0].from);
        CW_PUSH(w->triangles, w->outline.edges.items[0].to);
        CW_PUSH(w->triangles, 2);
    } else if (!cw_triangulate(&w->outline, w->frame, &w->triangles, error)) {
        return cw_fail_within(error, "mesh.polygons[%u]", number);
    }
    for (size_t i = 0; i < w->triangles.count; i++) {
        CW_PUSH(w->mesh->starts, w->ring.items[w->triangles.items[i]]);
        CW_PUSH(w->owners, number);
    }
    return true;
}

static cw_xzf centre_of(const cw_mesh *mesh, uint32_t triangle) {
    cw_xzf sum = {0};
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        sum = xzf_along(sum, xzf_of(edge_start(mesh, edge)), 1.0 / 3);
    }
    return sum;
}

// Whether the point lies in the triangle by more than the tolerance.
static bool is_well_inside(const welder *w, uint32_t triangle, cw_xz point) {
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        cw_xz a = edge_start(w->mesh, edge);
        cw_xz b = edge_end(w->mesh, edge);
        if ((double)xz_orient(a, b, point) <= 0 ||
            (double)xz_orient(a, b, point) <= 2 * w->tolerance * xz_distance(a, b)) {
            return false;
        }
    }
    return true;
}

// Polygons that overlap without sharing an edge would be floors that nothing connects. This looks
// just inside each wall, at its middle and near its ends.
static bool check_overlaps(const welder *w, cw_error *error) {
    const cw_mesh *mesh = w->mesh;
    for (uint32_t probe = 0; probe < 3 * mesh->starts.count; probe++) {
        uint32_t edge = probe / 3;
        if (edge_twin(mesh, edge) != CW_NONE) {
            continue;
        }
        cw_xzf along = xzf_of(xz_minus(edge_end(mesh, edge), edge_start(mesh, edge)));
        cw_xzf on = xzf_along(xzf_of(edge_start(mesh, edge)), along, 0.02 + 0.48 * (probe % 3));
        cw_xz point = xz_round(xzf_along(on, xzf_minus(centre_of(mesh, edge / 3), on), 0.01));
        double height = cw_mesh_height(mesh, edge / 3, xzf_of(point));
        cw_bvh_cursor cursor;
        cw_bvh_start(&cursor, &mesh->tree, point, point, 0);
        for (uint32_t other = 0, left = 256; left && cw_bvh_next(&cursor, &other); left--) {
            if (other != edge / 3 && is_well_inside(w, other, point) &&
                fabs(cw_mesh_height(mesh, other, xzf_of(point)) - height) <= OVERLAP_HEIGHT) {
                cw_fail_at(error, w->frame, on, "two polygons overlap at one height");
                return cw_fail_within(error, "mesh.polygons");
            }
        }
    }
    return true;
}

// How many of the vertex's triangles cover the direction in which its fan begins.
static uint32_t count_turns(const cw_mesh *mesh, uint32_t vertex) {
    cw_xz centre = mesh->points.items[vertex];
    uint32_t first = mesh->leaving.items[vertex];
    cw_xz heading = xz_minus(edge_end(mesh, first), centre);
    uint32_t turns = 0;
    uint32_t edge = first;
    do {
        turns += xz_cross(xz_minus(edge_end(mesh, edge), centre), heading) >= 0 &&
                 xz_cross(heading, xz_minus(edge_start(mesh, edge_previous(edge)), centre)) > 0;
        edge = edge_turn_left(mesh, edge);
    } while (edge != CW_NONE && edge != first);
    return turns;
}

// A fan of more than a full turn overlaps itself at its vertex, where no path could turn.
static bool check_fans(const welder *w, cw_error *error) {
    for (uint32_t vertex = 0; vertex < w->mesh->points.count; vertex++) {
        if (count_turns(w->mesh, vertex) > 1) {
            cw_fail_at(error, w->frame, xzf_of(w->mesh->points.items[vertex]),
                       "polygons go more than once round a vertex, and overlap");
            return cw_fail_within(error, "mesh.polygons");
        }
    }
    return true;
}

static bool weld(welder *w, cw_nav_set *own, cw_error *error) {
    weld_vertices(w);
    find_loose_edges(w);
    for (uint32_t i = 0; i < w->spec->polygon_count; i++) {
        if (has_area(w, &w->spec->polygons[i]) && !add_polygon(w, i, own, error)) {
            return false;
        }
    }
    if (!w->owners.count) {
        cw_fail(error, CW_INVALID, "no polygon has any area seen from above; y must be up");
        return cw_fail_within(error, "mesh.polygons");
    }
    uint32_t clash[2];
    if (!cw_mesh_finish(w->mesh, clash)) {
        cw_fail_at(error, w->frame, centre_of(w->mesh, clash[1]),
                   "they share an edge, and overlap");
        cw_fail(error, CW_INVALID, "polygons %u and %u (counting from 0) clash: %s",
                w->owners.items[3 * clash[0]], w->owners.items[3 * clash[1]], error->message);
        return cw_fail_within(error, "mesh.polygons[%u]", w->owners.items[3 * clash[1]]);
    }
    return check_overlaps(w, error) && check_fans(w, error);
}

bool cw_floor_from_polygons(const cw_level_spec *spec, const cw_nav_frame *frame, cw_mesh *mesh,
                            cw_error *error) {
    welder w = {.spec = spec,
                .frame = frame,
                .mesh = mesh,
                .tolerance = WELD_DISTANCE * frame->scale,
                .welded = cw_allocate(spec->point_count, sizeof(uint32_t))};
    cw_nav_set own = {0};
    bool sound = weld(&w, &own, error);
    free(own.stamps);
    free(w.welded);
    lists_free(&w.neighbours);
    cw_bvh_free(&w.loose);
    CW_FREE_VECTOR(w.loose_vertices);
    CW_FREE_VECTOR(w.ring);
    CW_FREE_VECTOR(w.triangles);
    CW_FREE_VECTOR(w.owners);
    CW_FREE_VECTOR(w.junctions);
    cw_outline_free(&w.outline);
    return sound;
}
