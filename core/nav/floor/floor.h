// From a level's spec to the triangles of its floor.
#pragma once

#include "nav/level.h"
#include "nav/mesh/mesh.h"

// A piece of outline between two points, with the floor on its left.
typedef struct {
    uint32_t from, to;
} cw_outline_edge;

typedef struct {
    CW_VECTOR(cw_xz) points; // may repeat
    CW_VECTOR(cw_outline_edge) edges;
    double tolerance; // a point this near to an edge lies on it
} cw_outline;

// Adds a ring's edges, turned to have the floor inside or, for a hole, outside. Its points are the
// outline's last ones, from `first` on.
void cw_outline_close_ring(cw_outline *outline, uint32_t first, bool hole);
void cw_outline_free(cw_outline *outline);

// A constrained Delaunay triangulation of what the outline encloses: adds three numbers of points
// for each triangle. Rings may touch at points and along edges, but may not cross or overlap.
bool cw_triangulate(const cw_outline *outline, const cw_nav_frame *frame, cw_nav_numbers *triangles,
                    cw_error *error);

// Each makes a finished mesh, which the caller frees even after a failure.
bool cw_floor_from_grid(const cw_level_spec *spec, const cw_nav_frame *frame, bool sight,
                        cw_mesh *mesh, cw_error *error);
bool cw_floor_from_rings(const cw_level_spec *spec, const cw_nav_frame *frame, cw_mesh *mesh,
                         cw_error *error);
bool cw_floor_from_polygons(const cw_level_spec *spec, const cw_nav_frame *frame, cw_mesh *mesh,
                            cw_error *error);

// Fails with "CAUSE at (x, z)".
bool cw_fail_at(cw_error *error, const cw_nav_frame *frame, cw_xzf place, const char *cause);
