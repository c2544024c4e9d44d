// A surface of triangles, as half-edges. Triangle t has the edges 3t, 3t + 1 and 3t + 2, each with
// the triangle on its left. An edge without a twin is a wall. Floors may lie above floors.
#pragma once

#include "base/error.h"
#include "nav/mesh/bvh.h"
#include "nav/mesh/lists.h"

typedef struct {
    CW_VECTOR(cw_xz) points;
    CW_VECTOR(double) heights;
    cw_nav_numbers starts; // by edge: the vertex that it leaves
    cw_nav_numbers twins;  // by edge
    // By vertex: an edge that leaves it. Once finished, that is its wall if it has one, and walls
    // that touch at a point have a vertex for each side, so that nothing passes between them.
    cw_nav_numbers leaving;

    bool flat;
    uint32_t *components; // by triangle: equal for those that edges connect
    cw_bvh tree;          // of triangles
    struct {
        uint32_t *triangles; // for each square cell, one to start a walk from
        cw_xz low;
        uint32_t shift, columns, rows;
    } hints;
} cw_mesh;

// A point in a triangle or on its border.
typedef struct {
    cw_xz at;
    uint32_t triangle;
} cw_spot;

static inline uint32_t edge_next(uint32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline uint32_t edge_previous(uint32_t edge) {
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static inline uint32_t mesh_triangles(const cw_mesh *mesh) {
    return (uint32_t)(mesh->starts.count / 3);
}

static inline cw_xz edge_start(const cw_mesh *mesh, uint32_t edge) {
    return mesh->points.items[mesh->starts.items[edge]];
}

static inline cw_xz edge_end(const cw_mesh *mesh, uint32_t edge) {
    return edge_start(mesh, edge_next(edge));
}

static inline uint32_t edge_twin(const cw_mesh *mesh, uint32_t edge) {
    return mesh->twins.items[edge];
}

// The next edge to the left that leaves the same vertex, or CW_NONE at a wall.
static inline uint32_t edge_turn_left(const cw_mesh *mesh, uint32_t edge) {
    return edge_twin(mesh, edge_previous(edge));
}

static inline void mesh_pair(cw_mesh *mesh, uint32_t edge, uint32_t twin) {
    mesh->twins.items[edge] = twin;
    if (twin != CW_NONE) {
        mesh->twins.items[twin] = edge;
    }
}

static inline bool mesh_contains(const cw_mesh *mesh, uint32_t triangle, cw_xz point) {
    cw_xz a = xz_minus(edge_start(mesh, 3 * triangle), point);
    cw_xz b = xz_minus(edge_start(mesh, 3 * triangle + 1), point);
    cw_xz c = xz_minus(edge_start(mesh, 3 * triangle + 2), point);
    return (xz_cross(a, b) | xz_cross(b, c) | xz_cross(c, a)) >= 0;
}

// mesh.c

// Turns the diagonal of the two triangles at `edge`. The edge before it becomes the new diagonal,
// and `edge` takes over from the edge before its twin; likewise for the twin.
void cw_mesh_flip(cw_mesh *mesh, uint32_t edge);
// Whether the circle round the edge's triangle holds the far vertex of its twin's.
bool cw_mesh_wants_flip(const cw_mesh *mesh, uint32_t edge);
// Given points, heights and starts, makes the rest. It fails if two triangles lie on the same side
// of an edge, and then sets `clash` to them.
bool cw_mesh_finish(cw_mesh *mesh, uint32_t clash[2]);
void cw_mesh_free(cw_mesh *mesh);
size_t cw_mesh_bytes(const cw_mesh *mesh);

// walk.c

typedef struct {
    bool arrived;
    uint32_t triangle; // the last one
    uint32_t wall;     // the edge that stopped it
    double fraction;   // of the way
} cw_mesh_walk_end;

// Follows a straight line over the surface. It may run along a wall and graze a corner. The edges
// that it leaves triangles by, or whose start it passes through, are added to `crossed` if given.
cw_mesh_walk_end cw_mesh_walk(const cw_mesh *mesh, cw_spot from, cw_xz to, cw_nav_numbers *crossed);
// Whether the walk arrives, and on the same floor as `to`.
bool cw_mesh_connects(const cw_mesh *mesh, cw_spot from, cw_spot to);
// Sets `triangles` to all that hold the spot: one, two on an edge, or the fan round a vertex.
void cw_mesh_triangles_at(const cw_mesh *mesh, cw_spot spot, cw_nav_numbers *triangles);

// locate.c

double cw_mesh_height(const cw_mesh *mesh, uint32_t triangle, cw_xzf point);
cw_xzf cw_mesh_nearest_in(const cw_mesh *mesh, uint32_t triangle, cw_xzf point);
// The same, rounded to a point that is still in the triangle.
cw_spot cw_mesh_spot_in(const cw_mesh *mesh, uint32_t triangle, cw_xzf point);
// The triangle under or over the point that is nearest in height, or CW_NONE.
uint32_t cw_mesh_find(const cw_mesh *mesh, cw_xz point, double height, uint32_t hint);
// In three dimensions, where a metre of height is `height_scale` units.
cw_spot cw_mesh_nearest(const cw_mesh *mesh, cw_xzf point, double height, double height_scale);
void cw_mesh_make_hints(cw_mesh *mesh);
