// Runs a brain's queries for the focused agent. Candidates are tested nearest first, so what a
// `where` draws never depends on how the index is laid out.
#pragma once

#include "world/store/worker.h"

// Up to `most` results, valid until the matching cw_query_end. Calls nest.
const cw_value *cw_query_begin(cw_worker *worker, uint32_t query, uint32_t most, uint32_t *count);
void cw_query_end(cw_worker *worker);
// How many that would give. Where no order of testing could show, it neither sorts nor collects.
uint32_t cw_query_count(cw_worker *worker, uint32_t query, uint32_t most);

typedef bool (*cw_query_test)(cw_worker *worker, const cw_value *result, const void *context);

// Passes over what an action could not claim, and the failed targets that it still avoids at
// `tick`.
typedef struct {
    uint32_t action;
    int64_t tick;
} cw_target_filter;

// The first result that passes the test. The filter, which may be NULL, applies before the query's
// limit is counted.
bool cw_query_first(cw_worker *worker, uint32_t query, const cw_target_filter *filter,
                    cw_query_test test, const void *context, cw_value *found);

// A point of a ring or a grid. False if the level has no floor there. `hint` is a triangle near it,
// or CW_NONE, and becomes the point's.
bool cw_point_around(const cw_world *world, cw_vec3 centre, cw_vec3 offset, uint32_t *hint,
                     cw_vec3 *point);

// Whether results come in the order of their present distance from the agent.
bool cw_query_is_nearest_first(const cw_worker *worker, uint32_t query);
// Whether an earlier result, which if an agent must live, would still be one but for where anyone
// has moved since: `within`, `fov` and `limit` are not asked again.
bool cw_query_still_admits(cw_worker *worker, uint32_t query, cw_value result);

// Those of `lanes`, in the open block, for which the query has a result. Moves the focus.
cw_lanes cw_query_any(cw_worker *worker, uint32_t query, cw_lanes lanes);

// The squared distance to the grid's nearest member within the radius, or DBL_MAX.
double cw_nearest_squared(cw_worker *worker, const cw_grid *grid, cw_vec3 centre, double radius);
