// Stops time for the agents that have one of their brain's `freeze_tags`. In each tick, all that
// such an agent has timed is moved one tick later, so nothing else needs to know of freezing.
#pragma once

#include "world/store/world_state.h"

// Before the advance phase. It also takes frozen agents out of the walkers.
void cw_freeze_begin(cw_world *world);
// After it: they are walkers again.
void cw_freeze_end(cw_world *world);
