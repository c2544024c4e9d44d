// What the focused agent remembers of goals without a plan. Under an option's `for`, a goal fails
// for the agents that its actions were aimed at, and stays open for others.
#pragma once

#include "world/store/sparse_state.h"

// The item for the context that is in the scope, or NULL. `planner` may be CW_UNSET.
cw_sparse_item *cw_failure_find(const cw_worker *worker, uint32_t planner, uint32_t goal);
// The same, added if there is none.
cw_sparse_item *cw_failure_put(cw_worker *worker, uint32_t planner, uint32_t goal);
void cw_failure_forget(cw_worker *worker, uint32_t planner, uint32_t goal);

static inline uint32_t cw_failure_planner(const cw_sparse_item *item) {
    return item->detail & CW_UNSET;
}
// The failure whose retry goes on in the background, or NULL.
cw_sparse_item *cw_failure_in_background(const cw_block *block, uint32_t lane, uint32_t planner,
                                         uint32_t goal);
