// The part of the advance phase that moves agents with a body. It copies them into a crowd
// (core/crowd), has that take a step, and writes the results back.
#pragma once

#include "world/store/world_state.h"

static inline bool cw_has_bodies(const cw_table *table) {
    return table->brain->body_radius > 0 && table->world->settings.simulated;
}

// The least range at which the lane's target can be reached: 0 unless both have bodies.
double cw_bodies_least_range(const cw_block *block, uint32_t lane);
// Walkers steer, and standing bodies give way to them. Targets must have been tracked.
void cw_bodies_advance(cw_world *world);
void cw_bodies_destroy(cw_bodies *bodies);
