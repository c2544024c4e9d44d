#include "nav/mesh/mesh.h"

// Metres by which four vertices may miss a plane and still have their diagonal turned.
#define PLANAR 1e-4

void cw_mesh_flip(cw_mesh *mesh, uint32_t edge) {
    uint32_t *starts = mesh->starts.items;
    uint32_t twin = edge_twin(mesh, edge);
    uint32_t before = edge_previous(edge);
    uint32_t twin_before = edge_previous(twin);
    uint32_t outer = edge_twin(mesh, before);
    uint32_t twin_outer = edge_twin(mesh, twin_before);
    starts[edge] = starts[twin_before];
    starts[twin] = starts[before];
    mesh_pair(mesh, edge, twin_outer);
    mesh_pair(mesh, twin, outer);
    mesh_pair(mesh, before, twin_before);
    const uint32_t kept[] = {edge_next(edge), edge_next(twin), before, twin_before};
    for (size_t i = 0; i < CW_COUNT_OF(kept); i++) {
        mesh->leaving.items[starts[kept[i]]] = kept[i];
    }
}

bool cw_mesh_wants_flip(const cw_mesh *mesh, uint32_t edge) {
    uint32_t twin = edge_twin(mesh, edge);
    if (twin == CW_NONE) {
        return false;
    }
    cw_xz far = edge_start(mesh, edge_previous(twin));
    cw_xz a = xz_minus(edge_start(mesh, edge), far);
    cw_xz b = xz_minus(edge_end(mesh, edge), far);
    cw_xz c = xz_minus(edge_start(mesh, edge_previous(edge)), far);
    return (__int128)xz_dot(a, a) * xz_cross(b, c) + (__int128)xz_dot(b, b) * xz_cross(c, a) +
               (__int128)xz_dot(c, c) * xz_cross(a, b) >
           0;
}

typedef struct {
    uint64_t ends; // the lesser vertex, the greater, and whether it runs from the greater
    uint32_t edge;
} keyed_edge;

static int compare_edges(const void *left, const void *right) {
    const keyed_edge *a = left;
    const keyed_edge *b = right;
    if (a->ends != b->ends) {
        return a->ends < b->ends ? -1 : 1;
    }
    return sign_of((int64_t)a->edge - b->edge);
}

static bool pair_edges(cw_mesh *mesh, uint32_t clash[2]) {
    size_t count = mesh->starts.count;
    keyed_edge *edges = cw_allocate(count, sizeof *edges);
    for (uint32_t edge = 0; edge < count; edge++) {
        uint64_t a = mesh->starts.items[edge];
        uint64_t b = mesh->starts.items[edge_next(edge)];
        edges[edge] = (keyed_edge){a < b ? a << 32 | b << 1 : b << 32 | a << 1 | 1, edge};
        CW_PUSH(mesh->twins, CW_NONE);
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    bool sound = true;
    for (size_t i = 1; i < count && sound; i++) {
        sound = edges[i].ends != edges[i - 1].ends;
        clash[0] = edges[i - 1].edge / 3;
        clash[1] = edges[i].edge / 3;
        if ((edges[i].ends ^ edges[i - 1].ends) == 1) {
            mesh_pair(mesh, edges[i].edge, edges[i - 1].edge);
        }
    }
    free(edges);
    return sound;
}

static bool is_planar(const cw_mesh *mesh, uint32_t edge) {
    uint32_t twin = edge_twin(mesh, edge);
    uint32_t far = mesh->starts.items[edge_previous(twin)];
    uint32_t near = mesh->starts.items[edge_previous(edge)];
    const cw_xz *points = mesh->points.items;
    const double *heights = mesh->heights.items;
    return fabs(cw_mesh_height(mesh, edge / 3, xzf_of(points[far])) - heights[far]) <= PLANAR ||
           fabs(cw_mesh_height(mesh, twin / 3, xzf_of(points[near])) - heights[near]) <= PLANAR;
}

// Lines cross fewer triangles when those are Delaunay. It is only for speed, so it may stop early.
static void improve(cw_mesh *mesh) {
    cw_nav_numbers stack = {0};
    size_t flips = 16 * mesh->starts.count;
    for (uint32_t first = 0; first < mesh->starts.count; first++) {
        CW_PUSH(stack, first);
        while (stack.count) {
            uint32_t edge = stack.items[--stack.count];
            if (flips && cw_mesh_wants_flip(mesh, edge) && is_planar(mesh, edge)) {
                uint32_t twin = edge_twin(mesh, edge);
                cw_mesh_flip(mesh, edge);
                flips--;
                CW_PUSH(stack, edge);
                CW_PUSH(stack, edge_next(edge));
                CW_PUSH(stack, twin);
                CW_PUSH(stack, edge_next(twin));
            }
        }
    }
    CW_FREE_VECTOR(stack);
}

// Gives each fan of triangles a vertex of its own, and drops the vertices that have none.
static void split_fans(cw_mesh *mesh) {
    cw_mesh old = *mesh;
    bool *done = cw_allocate(mesh->starts.count, sizeof *done);
    memset(&mesh->points, 0, sizeof mesh->points);
    memset(&mesh->heights, 0, sizeof mesh->heights);
    mesh->leaving.count = 0;
    for (int walls = 1; walls >= 0; walls--) {
        for (uint32_t first = 0; first < mesh->starts.count; first++) {
            if (done[first] || (walls && edge_twin(mesh, first) != CW_NONE)) {
                continue;
            }
            CW_PUSH(mesh->points, old.points.items[mesh->starts.items[first]]);
            CW_PUSH(mesh->heights, old.heights.items[mesh->starts.items[first]]);
            CW_PUSH(mesh->leaving, first);
            for (uint32_t e = first; e != CW_NONE && !done[e]; e = edge_turn_left(mesh, e)) {
                done[e] = true;
                mesh->starts.items[e] = (uint32_t)mesh->points.count - 1;
            }
        }
    }
    free(old.points.items);
    free(old.heights.items);
    free(done);
}

static void find_components(cw_mesh *mesh) {
    mesh->components = new_roots(mesh_triangles(mesh));
    for (uint32_t edge = 0; edge < mesh->starts.count; edge++) {
        if (edge_twin(mesh, edge) < edge) {
            join_roots(mesh->components, edge / 3, edge_twin(mesh, edge) / 3);
        }
    }
    for (uint32_t triangle = 0; triangle < mesh_triangles(mesh); triangle++) {
        mesh->components[triangle] = find_root(mesh->components, triangle);
    }
}

static void build_tree(cw_mesh *mesh) {
    cw_bvh_box *boxes = cw_allocate(mesh_triangles(mesh), sizeof *boxes);
    for (uint32_t edge = 0; edge < mesh->starts.count; edge++) {
        uint32_t vertex = mesh->starts.items[edge];
        cw_bvh_box box = cw_bvh_box_of(mesh->points.items[vertex], mesh->heights.items[vertex]);
        boxes[edge / 3] = edge % 3 ? cw_bvh_join(boxes[edge / 3], box) : box;
    }
    mesh->tree = cw_bvh_build(boxes, mesh_triangles(mesh));
    free(boxes);
}

bool cw_mesh_finish(cw_mesh *mesh, uint32_t clash[2]) {
    if (!pair_edges(mesh, clash)) {
        return false;
    }
    split_fans(mesh);
    mesh->flat = true;
    for (size_t i = 0; i < mesh->heights.count; i++) {
        mesh->flat &= mesh->heights.items[i] == mesh->heights.items[0];
    }
    improve(mesh);
    split_fans(mesh); // flips have moved the walls' numbers
    find_components(mesh);
    build_tree(mesh);
    cw_mesh_make_hints(mesh);
    return true;
}

void cw_mesh_free(cw_mesh *mesh) {
    CW_FREE_VECTOR(mesh->points);
    CW_FREE_VECTOR(mesh->heights);
    CW_FREE_VECTOR(mesh->starts);
    CW_FREE_VECTOR(mesh->twins);
    CW_FREE_VECTOR(mesh->leaving);
    free(mesh->components);
    free(mesh->hints.triangles);
    cw_bvh_free(&mesh->tree);
}

size_t cw_mesh_bytes(const cw_mesh *mesh) {
    size_t numbers = mesh->starts.capacity + mesh->twins.capacity + mesh->leaving.capacity +
                     mesh_triangles(mesh) + (size_t)mesh->hints.columns * mesh->hints.rows;
    return numbers * sizeof(uint32_t) + mesh->points.capacity * sizeof(cw_xz) +
           mesh->heights.capacity * sizeof(double) + cw_bvh_bytes(&mesh->tree);
}
