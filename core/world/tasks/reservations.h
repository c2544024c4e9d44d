// The claims that the focused agent's plan and its next action need. It asks for them as it thinks,
// and the commit phase grants them all together or not at all.
#pragma once

#include "world/store/worker.h"

// Whether a step that is still to do has a target to claim, which the agent does not hold.
bool cw_plan_lacks_claims(const cw_worker *worker);
// Has the commit phase free what the agent's action, plan and claim facts no longer need.
void cw_release_unneeded(cw_worker *worker);
// In the commit phase: takes the plan's claims and that of `starting`, which may be NULL. Returns
// 0, or else a target that it cannot have, and then takes none.
cw_handle cw_reserve(cw_worker *worker, const cw_action *starting, cw_handle target);
