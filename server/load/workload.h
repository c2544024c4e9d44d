// What a load test is asked to do, and the fixed schedule that follows from it.
//
// Time is cut into periods of one frame, and each period into a slot for each game. Game `g` of `n`
// means to send frame `k` at (k + g / n) periods after the start, whatever the daemon is doing.
#pragma once

#include "server/os/system.h"

#include <math.h>

typedef struct {
    int64_t games, agents; // `agents` in each game
    double tick_rate;
    double ramp, warmup, seconds; // one after another; only the last is measured
    double action_seconds;        // the mean
    double timeout;               // seconds of waiting for the daemon
    int64_t seed;
    bool realtime;
    bool plain;           // columns and ids go as JSON lists in every frame
    const char *scenario; // its path, or NULL for the built-in game
} cw_workload;

static inline uint64_t cw_nanoseconds_of(double seconds) {
    return (uint64_t)(seconds * (double)CW_SECOND + 0.5);
}

// After the start. `frame` may be fractional.
static inline uint64_t cw_intended_time(const cw_workload *workload, size_t game, double frame) {
    double slot = (double)game / (double)workload->games;
    return cw_nanoseconds_of((frame + slot) / workload->tick_rate);
}

// Games join at even intervals of the ramp. Frame 0 is left for starting real-time worlds.
static inline int64_t cw_first_frame(const cw_workload *workload, size_t game) {
    double seconds = workload->ramp * (double)game / (double)workload->games;
    return 1 + llround(seconds * workload->tick_rate);
}

// The share of a period for which a game's frames wait for its real-time world's next tick. Steps
// of the golden ratio spread the waits of the first few games as evenly as those of all, so that
// they do not grow along a ramp and pass for load.
static inline double cw_tick_wait(size_t game) {
    return fmod(0.5 + (double)game * 0.6180339887498949, 1);
}

static inline int64_t cw_first_measured_frame(const cw_workload *workload) {
    return 1 + llround((workload->ramp + workload->warmup) * workload->tick_rate);
}

// The one after the last. At least one is measured.
static inline int64_t cw_end_frame(const cw_workload *workload) {
    int64_t measured = llround(workload->seconds * workload->tick_rate);
    return cw_first_measured_frame(workload) + (measured ? measured : 1);
}

// A frame that takes longer is an overrun. A real-time world may rightly keep a frame waiting for a
// whole period before the tick that answers it.
static inline uint64_t cw_frame_budget(const cw_workload *workload) {
    return cw_nanoseconds_of((workload->realtime ? 2 : 1) / workload->tick_rate);
}
