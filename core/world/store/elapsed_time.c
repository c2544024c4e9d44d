#include "world/store/elapsed_time.h"

#include "base/maths.h"

#include <string.h>

// Adding a count to the bits of 1.5 * 2^52 converts it exactly, which vector units before AVX-512
// have no instruction for.
CW_KERNEL double ticks_between(int64_t then, int64_t now) {
    int64_t bits = 0x4338000000000000 + now - then;
    double biased = 0;
    memcpy(&biased, &bits, sizeof biased);
    return biased - 0x1.8p52;
}

// A block's agents mostly thought last in the same tick, and then one division serves them all.
CW_KERNEL void divide_lanes(int64_t now, double rate, const int64_t *restrict ticks,
                            double *restrict seconds) {
    int64_t differences = 0;
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        differences |= ticks[lane] ^ ticks[0];
    }
    double first = ticks_between(ticks[0], now) / rate;
    for (uint32_t lane = 0; !differences && lane < CW_LANES; lane++) {
        seconds[lane] = first;
    }
    for (uint32_t lane = 0; differences && lane < CW_LANES; lane++) {
        seconds[lane] = ticks_between(ticks[lane], now) / rate;
    }
}

CW_KERNEL void multiply_lanes(int64_t now, double period, const int64_t *restrict ticks,
                              double *restrict seconds) {
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        seconds[lane] = ticks_between(ticks[lane], now) * period;
    }
}

CW_DISPATCH(divide, divide_lanes, (int64_t now, double rate, const int64_t *ticks, double *seconds),
            (now, rate, ticks, seconds))
CW_DISPATCH(multiply, multiply_lanes,
            (int64_t now, double period, const int64_t *ticks, double *seconds),
            (now, period, ticks, seconds))

void cw_seconds_by_lane(const cw_world *world, const cw_ticks *ticks, cw_numbers *seconds) {
    divide(world->options.portable, world->tick, world->settings.tick_rate, ticks->lane,
           seconds->lane);
}

void cw_fading_seconds_by_lane(const cw_world *world, const cw_ticks *ticks, cw_numbers *seconds) {
    multiply(world->options.portable, world->tick, 1 / world->settings.tick_rate, ticks->lane,
             seconds->lane);
}
