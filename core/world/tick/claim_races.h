// Grants claims, in the commit phase. An agent that finds its target taken chooses again on the
// spot, before the next agent is served, so a crowd that wanted one thing is spread out in one
// tick.
#pragma once

#include "world/store/worker.h"

// Serves the focused agent. Does nothing if it no longer waits for a claim.
void cw_grant_claims(cw_worker *worker);
