// Finding the triangle at a point, or the nearest.
#include "nav/mesh/mesh.h"

enum { HINT_STEPS = 12, CELLS_PER_TRIANGLE = 8 };

// Metres. No other floor is nearer to a point than one that is this near.
#define SAME_FLOOR 0.15

double cw_mesh_height(const cw_mesh *mesh, uint32_t triangle, cw_xzf point) {
    if (mesh->flat) {
        return mesh->heights.items[0];
    }
    const uint32_t *vertices = &mesh->starts.items[3 * triangle];
    const double *heights = mesh->heights.items;
    cw_xz a = mesh->points.items[vertices[0]];
    cw_xz b = xz_minus(mesh->points.items[vertices[1]], a);
    cw_xz c = xz_minus(mesh->points.items[vertices[2]], a);
    cw_xzf offset = xzf_minus(point, xzf_of(a));
    double rise = xzf_cross(offset, xzf_of(c)) * (heights[vertices[1]] - heights[vertices[0]]) +
                  xzf_cross(xzf_of(b), offset) * (heights[vertices[2]] - heights[vertices[0]]);
    return heights[vertices[0]] + rise / (double)xz_cross(b, c);
}

cw_xzf cw_mesh_nearest_in(const cw_mesh *mesh, uint32_t triangle, cw_xzf point) {
    cw_xzf best = point;
    double least = INFINITY;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        cw_xzf a = xzf_of(edge_start(mesh, edge));
        cw_xzf b = xzf_of(edge_end(mesh, edge));
        if (xzf_cross(xzf_minus(b, a), xzf_minus(point, a)) < 0) {
            double distance = segment_distance_squared(a, b, point);
            best = distance < least ? segment_nearest(a, b, point) : best;
            least = cw_min(distance, least);
        }
    }
    return best;
}

cw_spot cw_mesh_spot_in(const cw_mesh *mesh, uint32_t triangle, cw_xzf point) {
    static const cw_xz steps[] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                  {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    cw_xz rounded = xz_round(cw_mesh_nearest_in(mesh, triangle, point));
    for (size_t i = 0; i < CW_COUNT_OF(steps); i++) {
        if (mesh_contains(mesh, triangle, xz_minus(rounded, steps[i]))) {
            return (cw_spot){xz_minus(rounded, steps[i]), triangle};
        }
    }
    // The triangle is thinner here than a unit, as at a sharp vertex.
    cw_xz best = edge_start(mesh, 3 * triangle);
    for (uint32_t edge = 3 * triangle + 1; edge < 3 * triangle + 3; edge++) {
        if (xz_distance(edge_start(mesh, edge), rounded) < xz_distance(best, rounded)) {
            best = edge_start(mesh, edge);
        }
    }
    return (cw_spot){best, triangle};
}

// Steps towards the point from triangle to triangle, until it is there or walls are in the way.
static uint32_t approach(const cw_mesh *mesh, uint32_t triangle, cw_xz point) {
    for (int step = 0; step < HINT_STEPS && triangle < mesh_triangles(mesh); step++) {
        const uint32_t *twins = &mesh->twins.items[3 * triangle];
        cw_xz a = xz_minus(edge_start(mesh, 3 * triangle), point);
        cw_xz b = xz_minus(edge_start(mesh, 3 * triangle + 1), point);
        cw_xz c = xz_minus(edge_start(mesh, 3 * triangle + 2), point);
        const int64_t sides[] = {xz_cross(a, b), xz_cross(b, c), xz_cross(c, a)};
        if ((sides[0] | sides[1] | sides[2]) >= 0) {
            return triangle;
        }
        uint32_t next = CW_NONE;
        for (int i = 0; i < 3; i++) {
            next = sides[i] < 0 && twins[i] < next ? twins[i] : next;
        }
        triangle = next / 3;
    }
    return CW_NONE;
}

static uint32_t search_tree(const cw_mesh *mesh, cw_xz point, double height) {
    cw_bvh_cursor cursor;
    cw_bvh_start(&cursor, &mesh->tree, point, point, 0);
    uint32_t best = CW_NONE;
    double least = INFINITY;
    for (uint32_t triangle = 0; least > 0 && cw_bvh_next(&cursor, &triangle);) {
        if (mesh_contains(mesh, triangle, point)) {
            double gap = fabs(cw_mesh_height(mesh, triangle, xzf_of(point)) - height);
            gap = mesh->flat ? 0 : gap;
            best = gap < least || best == CW_NONE ? triangle : best;
            least = cw_min(gap, least);
        }
    }
    return best;
}

static uint32_t try_hint(const cw_mesh *mesh, uint32_t hint, cw_xz point, double height) {
    uint32_t triangle = approach(mesh, hint, point);
    if (triangle == CW_NONE || mesh->flat) {
        return triangle;
    }
    double gap = fabs(cw_mesh_height(mesh, triangle, xzf_of(point)) - height);
    return gap <= SAME_FLOOR ? triangle : CW_NONE;
}

uint32_t cw_mesh_find(const cw_mesh *mesh, cw_xz point, double height, uint32_t hint) {
    uint32_t column = (uint32_t)(point.x - mesh->hints.low.x) >> mesh->hints.shift;
    uint32_t row = (uint32_t)(point.z - mesh->hints.low.z) >> mesh->hints.shift;
    if (column >= mesh->hints.columns || row >= mesh->hints.rows) {
        return CW_NONE;
    }
    uint32_t triangle = try_hint(mesh, hint, point, height);
    if (triangle == CW_NONE) {
        hint = mesh->hints.triangles[row * mesh->hints.columns + column];
        triangle = try_hint(mesh, hint, point, height);
    }
    return triangle == CW_NONE ? search_tree(mesh, point, height) : triangle;
}

cw_spot cw_mesh_nearest(const cw_mesh *mesh, cw_xzf point, double height, double height_scale) {
    const cw_bvh_node *nodes = mesh->tree.nodes.items;
    uint32_t stack[CW_BVH_DEPTH] = {0};
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t depth = 1; depth;) {
        const cw_bvh_node *node = &nodes[stack[--depth]];
        if (cw_bvh_distance(&node->box, point, height, height_scale) >= least) {
            continue;
        }
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t triangle = mesh->tree.items[node->first + i];
            cw_xzf nearest = cw_mesh_nearest_in(mesh, triangle, point);
            cw_xzf gap = xzf_minus(nearest, point);
            double rise = (cw_mesh_height(mesh, triangle, nearest) - height) * height_scale;
            double distance = sqrt(xzf_dot(gap, gap) + rise * rise);
            best = distance < least ? triangle : best;
            least = cw_min(distance, least);
        }
        if (!node->count) {
            bool second_is_nearer =
                cw_bvh_distance(&nodes[node->first + 1].box, point, height, height_scale) <
                cw_bvh_distance(&nodes[node->first].box, point, height, height_scale);
            stack[depth++] = node->first + !second_is_nearer;
            stack[depth++] = node->first + second_is_nearer;
        }
    }
    return cw_mesh_spot_in(mesh, best, point);
}

void cw_mesh_make_hints(cw_mesh *mesh) {
    cw_bvh_box bounds = mesh->tree.nodes.items[0].box;
    cw_xz size = xz_minus(bounds.high, bounds.low);
    uint32_t shift = 0;
    while (((int64_t)(size.x >> shift) + 1) * ((size.z >> shift) + 1) >
           (int64_t)mesh_triangles(mesh) * CELLS_PER_TRIANGLE) {
        shift++;
    }
    uint32_t columns = (uint32_t)(size.x >> shift) + 1;
    uint32_t rows = (uint32_t)(size.z >> shift) + 1;
    uint32_t *cells = cw_allocate((size_t)columns * rows, sizeof *cells);
    uint32_t last = CW_NONE;
    for (uint32_t cell = 0; cell < columns * rows; cell++) {
        uint32_t column = cell % columns;
        uint32_t row = cell / columns;
        cw_xzf corner = {(double)column + 0.5, (double)row + 0.5};
        cw_xz centre = xz_round(xzf_along(xzf_of(bounds.low), corner, (double)(1U << shift)));
        cells[cell] = approach(mesh, last, centre);
        if (cells[cell] == CW_NONE) {
            cells[cell] = search_tree(mesh, centre, bounds.bottom);
        }
        last = cells[cell];
    }
    // A cell whose centre is in a wall borrows a small triangle that lies in it.
    for (uint32_t edge = 0; edge < mesh->starts.count; edge++) {
        cw_xz offset = xz_minus(edge_start(mesh, edge), bounds.low);
        uint32_t *cell = &cells[(uint32_t)(offset.z >> shift) * columns + (offset.x >> shift)];
        *cell = *cell == CW_NONE ? edge / 3 : *cell;
    }
    mesh->hints.triangles = cells;
    mesh->hints.low = bounds.low;
    mesh->hints.shift = shift;
    mesh->hints.columns = columns;
    mesh->hints.rows = rows;
}
