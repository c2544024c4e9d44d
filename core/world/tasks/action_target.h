// Whether an action is open to the focused agent, and what it would aim at.
#pragma once

#include "world/api/inspect.h"
#include "world/store/worker.h"

typedef struct {
    cw_value target;
    cw_vec3 position; // of the target
    uint32_t variant;
} cw_offer;

// CW_ACTION_READY when it could start now. Leaves the target in `offer` and in the scope. With a
// `for`, the offer is of the first values, in their queries' order, with which it could.
cw_action_verdict cw_action_assess(cw_worker *worker, uint32_t action, cw_offer *offer);
// The same for one variant, with the target that a plan chose from its query, unless `planned` is
// NULL.
cw_action_verdict cw_action_assess_planned(cw_worker *worker, uint32_t index,
                                           const cw_value *planned, cw_offer *offer);
// What fails of its `requires`, at the first of its targets.
cw_false_clauses cw_action_unmet(cw_worker *worker, uint32_t index, cw_arena *arena);
// The focused agent as a planner, or CW_UNSET for the default one, sees it.
cw_situation cw_situation_of(cw_worker *worker, uint32_t planner);
bool cw_requires_waived(cw_scope *scope, uint32_t action);
