// Names that a state or a tree's node binds for the tasks beneath it.
#pragma once

#include "expr/tree.h"

// One bit for each of the brain's bindings, from `first_binding`.
typedef uint64_t cw_bindings;

typedef struct {
    const char *name;
    const cw_expr *value;
    uint32_t local; // the binding that keeps it; an action's has one only if the action reads it
} cw_param;

// A name has one value for an agent, so whoever binds it keeps the value that it had before, in the
// agent's `outer_values`, and puts that back when it ends.
typedef struct {
    const cw_param *items;
    uint32_t count;
    uint32_t first_outer; // among the brain's `outer_value_count`
    cw_bindings binds;
} cw_params;
