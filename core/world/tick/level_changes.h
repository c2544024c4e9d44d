// What follows when a door or the whole level changes: agents step out of walls, and routes and
// plans are reconsidered.
#pragma once

#include "world/store/world_state.h"

// Between the phases of a tick, in any world: catches up with the doors' world facts.
void cw_doors_heed(cw_world *world);
// Between ticks, after the world has been given another level.
void cw_level_changed(cw_world *world);
