// The timed ticks of a run: how long they took, and what the world did in them.
#pragma once

#include "service/service.h"

// Percentiles are exact up to so many ticks, and then come from the histogram.
enum { CW_EXACT_TICKS = 1 << 20 };

// Empty when zeroed. Times are nanoseconds.
typedef struct {
    cw_histogram ticks; // with their count, sum and max
    CW_VECTOR(uint64_t) exact;
    uint64_t phases[CW_PHASES];
    uint64_t overruns; // ticks that took longer than the period
    size_t peak_agents;
} cw_timings;

// Runs one tick and returns how long it took. With `events` the world builds them.
uint64_t cw_timed_tick(cw_service *service, cw_hosted *world, bool events);
// Of the tick that the world has just run.
void cw_timings_add(cw_timings *timings, const cw_world *world, uint64_t duration);
// Call it before reading percentiles.
void cw_timings_sort(cw_timings *timings);
void cw_timings_free(cw_timings *timings);

// These are milliseconds, and 0 without ticks. A percentile is by nearest rank.
double cw_timings_percentile(const cw_timings *timings, uint64_t percent);
// That total, for each tick.
double cw_timings_mean(const cw_timings *timings, uint64_t nanoseconds);
double cw_period_milliseconds(const cw_world *world);
