// What the focused agent remembers of goals without a plan. Under an option's `for`, a goal fails
// for the agents that its actions were aimed at, and stays open for others.
#pragma once

#include "world/store/sparse_state.h"

// The note for the context that is in the scope, or NULL. `planner` may be CW_UNSET.
cw_note *cw_failure_find(const cw_mind *mind, uint32_t planner, uint32_t goal);
// The same, added if there is none.
cw_note *cw_failure_put(cw_mind *mind, uint32_t planner, uint32_t goal);
void cw_failure_forget(cw_mind *mind, uint32_t planner, uint32_t goal);

static inline uint32_t cw_failure_planner(const cw_note *note) {
    return note->detail & CW_UNSET;
}
