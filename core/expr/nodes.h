// The functions that evaluate nodes to a number. Private to this layer.
#pragma once

#include "base/maths.h"
#include "expr/evaluate.h"

typedef double (*cw_node_function)(const cw_expr *expr, cw_scope *scope);

// The quickest one for the node's op, type and operands.
cw_node_function cw_node_function_for(const cw_expr *expr);
// For a node with an operand that is a vec3, or for a distance.
cw_node_function cw_vector_function_for(const cw_expr *expr);
// For a WORLD, OTHER, PERCEIVED, NEAREST or RANDOM_OF node of any kind.
cw_value cw_ask_host(const cw_expr *expr, cw_scope *scope);

// collection_nodes.c: the values of PICK and BEST nodes, which may be of any kind.
cw_value cw_pick_entry(const cw_expr *expr, cw_scope *scope);
cw_value cw_best_result(const cw_expr *expr, cw_scope *scope);
cw_value cw_result_at(const cw_expr *expr, cw_scope *scope);
// For a PICK, FIND, KEY, SUM or BEST node; NULL for any other.
cw_node_function cw_collection_function_for(const cw_expr *expr);

static inline double cw_lerp(double from, double to, double part) {
    return cw_saturate(from + cw_saturate(cw_saturate(to - from) * part));
}
