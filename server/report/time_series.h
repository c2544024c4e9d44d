// A run over time, in bounded memory: its ticks are summed in spans, and neighbouring spans merge
// whenever there are too many. The population is counted once in each new span. It only reads the
// world, whose brains must stay the same.
#pragma once

#include "server/report/density.h"
#include "world/api/world.h"

enum { CW_MOST_SPANS = 256 };

// What a span sums, by column. Times are nanoseconds. The brains' columns follow.
enum {
    CW_SUM_TICKS,
    CW_SUM_TIME,
    CW_SUM_SLOWEST, // the greatest, not the sum
    CW_SUM_PHASES,
    CW_SUM_WAITING = CW_SUM_PHASES + CW_PHASES,      // searches, at the end of each tick
    CW_SUM_PLANS,                                    // by cw_plan_status
    CW_SUM_ENDS = CW_SUM_PLANS + CW_PLAN_BUDGET + 1, // of actions, by cw_result from CW_DONE
    CW_SUM_FIXED = CW_SUM_ENDS + CW_TIMEOUT,
};

// The first columns of a brain's counts, which are in agent-ticks. Actions, goals and each
// machine's states have a column each, and one more for "none".
typedef struct {
    const cw_brain *brain;
    size_t agents, actions, goals, *machines;
} cw_brain_columns;

typedef struct {
    const cw_world *world;
    int64_t first_tick;
    size_t span_ticks, span_count, width; // the last span may be short
    double *sums;                         // `width` for each span
    cw_brain_columns *brains;
    size_t brain_count;
    cw_world_counters counters; // as of the last tick
    // Of agents that think, or of all if no brain does; in agent-ticks, over x and z, and x and y.
    cw_density *ground, *upright;
    bool maps_all;
    cw_arena arena;
} cw_time_series;

void cw_time_series_begin(cw_time_series *time_series, const cw_world *world);
// After each tick.
void cw_time_series_add(cw_time_series *time_series, uint64_t duration);
// After the last.
void cw_time_series_end(cw_time_series *time_series);
void cw_time_series_free(cw_time_series *time_series);

static inline double *cw_time_series_span(const cw_time_series *time_series, size_t span) {
    return time_series->sums + span * time_series->width;
}

double cw_time_series_total(const cw_time_series *time_series, size_t column);
