// Internal: why a search has no plan. Both functions add to `work`.
#pragma once

#include "planner/heuristic/levels.h"

// Follows `requires` back from `wants` to the facts that nothing supplies and, given `levels`, to
// the quantities that fall short. The names go in `arena`.
const char *const *cw_find_blockers(cw_problem *problem, const cw_levels *levels, cw_arena *arena,
                                    uint32_t *count, uint64_t *work);
// Whether the goal is out of reach for a reason that no choice of targets could change.
bool cw_fails_at_any_target(cw_problem *problem, cw_arena *arena, uint64_t *work);
