// A k-d tree over the members of one crowded slot. Members on the very same spot are split by
// rank, so even there the nearest few are found without looking at the rest. It owns its arrays,
// and keeps them from one build to the next.
#pragma once

#include "base/memory.h"
#include "space/box.h"

typedef struct {
    cw_vec3 position;
    uint32_t ticket;
    uint64_t rank;
} cw_tree_entry;

typedef struct {
    cw_box box;
    uint64_t least_rank;
    uint32_t first, count; // its entries
    uint32_t children;     // the first of two adjacent nodes; 0 for a leaf
} cw_tree_node;

// Empty when zeroed.
typedef struct {
    CW_VECTOR(cw_tree_entry) entries;
    CW_VECTOR(cw_tree_node) nodes; // the root is first
} cw_tree;

// Makes the nodes for the entries, of which there must be some, and reorders those.
void cw_tree_build(cw_tree *tree);
void cw_tree_free(cw_tree *tree);
