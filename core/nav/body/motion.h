// When a moving disc first touches an obstacle.
#pragma once

#include "nav/state.h"

typedef struct {
    double fraction; // of the step; 1 if nothing is touched
    cw_xzf normal;
    uint32_t door;
} cw_nav_impact;

// Among the gathered obstacles. One that is already touched only stops a step towards it.
cw_nav_impact cw_nav_first_impact(const cw_nav_scratch *scratch, cw_xzf from, cw_xzf step);
// Shortens a step so that it ends within the range of coordinates, and returns the part kept.
double cw_nav_clip_step(cw_xz from, cw_xzf *step);
