// A walk among loads opens every node along the edge of the heavy members. When many walks start
// from one point, the grid makes that its anchor, and keeps each node's true distance from it.
#pragma once

#include "space/grid.h"

// Tells a grid that has loads of a walk about to be narrowed. No other thread may be using it.
void cw_grid_note_walk(cw_grid *grid, cw_vec3 centre, uint32_t limit);
