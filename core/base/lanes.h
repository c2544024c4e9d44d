// Agents are stored in blocks of 64 rows, so one word names any subset of a block: its lanes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CW_LANES = 64 };

typedef uint64_t cw_lanes;

static inline cw_lanes cw_lane_bit(uint32_t lane) {
    return (cw_lanes)1 << lane;
}

static inline bool cw_has_lane(cw_lanes lanes, uint32_t lane) {
    return (lanes >> lane) & 1;
}

static inline bool cw_take_lane(cw_lanes *lanes, uint32_t *lane) {
    if (!*lanes) {
        return false;
    }
    *lane = (uint32_t)__builtin_ctzll(*lanes);
    *lanes &= *lanes - 1;
    return true;
}

// Visits, in order, the lanes that were set when the loop began.
#define CW_EACH_LANE(lane, lanes)                                                                  \
    for (cw_lanes lane##_rest = (lanes), lane##_once = 1; lane##_once; lane##_once = 0)            \
        for (uint32_t lane = 0; cw_take_lane(&lane##_rest, &(lane));)
