// Agents are stored in blocks of 64 rows, so one word names any subset of a block: its lanes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CW_LANES = 64 };

typedef uint64_t cw_lanes;

static inline cw_lanes cw_lane_bit(uint32_t lane) {
    return (cw_lanes)1 << lane;
}

static inline bool cw_has_lane(cw_lanes lanes, uint32_t lane) {
    return (lanes >> lane) & 1;
}

// The lanes whose entry in a 16-bit column is `index`.
static inline cw_lanes cw_lanes_equal(const uint16_t *column, uint32_t index) {
    cw_lanes lanes = 0;
#ifdef __SSE2__
    __m128i wanted = _mm_set1_epi16((short)index);
    for (uint32_t lane = 0; lane < CW_LANES; lane += 16) {
        __m128i low = _mm_cmpeq_epi16(_mm_loadu_si128((const void *)(column + lane)), wanted);
        __m128i high = _mm_cmpeq_epi16(_mm_loadu_si128((const void *)(column + lane + 8)), wanted);
        lanes |= (cw_lanes)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << lane;
    }
#else
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        lanes |= (cw_lanes)(column[lane] == index) << lane;
    }
#endif
    return lanes;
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
