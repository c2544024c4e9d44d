// A bounding volume hierarchy over boxes, whose memory is linear whatever their shapes.
#pragma once

#include "nav/mesh/geometry.h"

typedef struct {
    cw_xz low, high;
    float bottom, top; // metres
} cw_bvh_box;

typedef struct {
    cw_bvh_box box;
    uint32_t first; // a leaf's first item, or the first of two children
    uint32_t count; // of a leaf's items; 0 for a node with children
} cw_bvh_node;

typedef struct {
    CW_VECTOR(cw_bvh_node) nodes; // the root first; none when there are no items
    uint32_t *items;
    uint32_t item_count;
} cw_bvh;

enum { CW_BVH_DEPTH = 64 };

cw_bvh_box cw_bvh_box_of(cw_xz point, double height);
cw_bvh_box cw_bvh_join(cw_bvh_box a, cw_bvh_box b);
cw_bvh cw_bvh_build(const cw_bvh_box *boxes, uint32_t count);
void cw_bvh_free(cw_bvh *tree);
size_t cw_bvh_bytes(const cw_bvh *tree);
// From a point, in units; a metre of height counts as `height_scale` of them.
double cw_bvh_distance(const cw_bvh_box *box, cw_xzf point, double height, double height_scale);

// Yields at least every item whose box comes within `margin` of a segment, seen from above.
typedef struct {
    const cw_bvh *tree;
    cw_xz from, to;
    double margin;
    uint32_t next, end, depth, stack[CW_BVH_DEPTH];
} cw_bvh_cursor;

void cw_bvh_start(cw_bvh_cursor *cursor, const cw_bvh *tree, cw_xz from, cw_xz to, double margin);
bool cw_bvh_next(cw_bvh_cursor *cursor, uint32_t *item);
