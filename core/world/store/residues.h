// What a walker's position has lost to rounding. Far from the origin a float is coarser than a
// step, so without this a step would be rounded the same way at every tick. A block has no residues
// until one of its agents needs them.
#pragma once

#include "world/store/table.h"

// Within this many strides of the origin, rounding changes a step by less than 1%, and dither
// keeps that from adding up.
#define CW_NEAR_STRIDES 65536.0
// Within this distance, it cannot take a walker out of a range that it has just entered.
#define CW_NEAR_DISTANCE 8192.0

// No less than any of the coordinates.
static inline double cw_magnitude(cw_vec3 position) {
    return fabsf(position.x) + fabsf(position.y) + fabsf(position.z);
}

// Positive when a walker with this stride needs a residue here.
static inline double cw_beyond_near(cw_vec3 position, double stride) {
    double near = stride * CW_NEAR_STRIDES;
    return cw_magnitude(position) - (near < CW_NEAR_DISTANCE ? near : CW_NEAR_DISTANCE);
}

static inline cw_vec3 cw_residue_of(const cw_block *block, uint32_t lane) {
    return block->residues ? block->residues[lane] : (cw_vec3){0};
}

void cw_residue_set(cw_block *block, uint32_t lane, cw_vec3 residue);
// Adds to the position and its residue. The caller marks the lane as moved.
void cw_move_by(cw_block *block, uint32_t lane, double x, double y, double z);
