// Takes a crowd of bodies through one step, after which none overlaps another.
//
//     cw_crowd_clear, cw_crowd_reserve..., cw_crowd_allocate, cw_crowd_configure,
//     cw_crowd_put..., cw_crowd_step
#pragma once

#include "base/parallel.h"
#include "crowd/storage.h"

void cw_crowd_free(cw_crowd *crowd);
void cw_crowd_clear(cw_crowd *crowd);
// Counts so many more bodies of one radius, at the next indexes.
void cw_crowd_reserve(cw_crowd *crowd, float radius, size_t count);
// Sizes the arrays for the bodies that were reserved.
void cw_crowd_allocate(cw_crowd *crowd);

// Call it once `bodies` has the body at that index. Threads may put different indexes at once.
static inline void cw_crowd_put(cw_crowd *crowd, const cw_tiles *tiles, size_t index) {
    cw_body *body = &crowd->bodies[index];
    crowd->slots[index] = body->slot = cw_tile_slot(tiles, (float)body->x, (float)body->z);
    crowd->outcomes[index] = CW_UNHINDERED;
}

// Sets what holds for the steps that follow, and the most workers that will take them.
void cw_crowd_configure(cw_crowd *crowd, cw_crowd_settings settings, uint32_t workers);
// `parallel` may be NULL.
void cw_crowd_step(cw_crowd *crowd, const cw_parallel *parallel);
