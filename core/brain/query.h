// A compiled query: how a brain finds agents, points or values.
#pragma once

#include "expr/tree.h"

typedef enum {
    CW_QUERY_AGENTS,
    CW_QUERY_POINTS,
    CW_QUERY_VALUES,
    CW_QUERY_PERCEIVED,
    CW_QUERY_LIST,
} cw_query_kind;

typedef struct {
    const char *name;
    cw_query_kind kind;
    cw_type type;            // of a result
    const cw_expr *where;    // reads CW_LOCAL_IT
    const cw_expr *order_by; // likewise; the least comes first
    uint32_t limit;          // UINT32_MAX without one
    double cache;            // seconds
    uint32_t reads;          // of its expressions

    // Agents, found or perceived
    uint32_t tag;
    const char *brain;
    const cw_expr *within;
    double fov_cosine; // of half the angle; -1 sees all round
    uint32_t senses;   // a mask of those that count as having perceived

    const cw_expr *around; // of agents or points: an agent or a vec3; NULL for the agent itself
    // If points are around another agent: that agent, or its last known position.
    const cw_expr *followed;

    // Points and values
    const cw_value *values; // for points, the offsets of the ring or grid
    uint32_t value_count;   // for a list, its size

    cw_collection_ref list; // also of a map, whose keys are the `values`
    bool is_implied; // the brain did not declare it: each list and map is a query of its own name
} cw_query;
