// Durations counted in buckets a sixteenth of an octave wide, so that percentiles cost constant
// memory and are within about 3%.
#pragma once

#include "json/writer.h"

enum { CW_HISTOGRAM_BUCKETS = 40 * 16, CW_HISTOGRAM_BANDS = 20 };

// Round durations in nanoseconds, and the frames of 60 and 30 Hz, in rising order.
extern const uint64_t cw_histogram_bounds[CW_HISTOGRAM_BANDS];

// Empty when zeroed. Values are nanoseconds.
typedef struct {
    uint64_t count, sum, max;
    uint64_t buckets[CW_HISTOGRAM_BUCKETS];
    uint64_t bands[CW_HISTOGRAM_BANDS]; // exact counts: up to each bound, above the one before
} cw_histogram;

void cw_histogram_add(cw_histogram *histogram, uint64_t nanoseconds);
// `fraction` is from 0 to 1. 0 when it is empty.
uint64_t cw_histogram_percentile(const cw_histogram *histogram, double fraction);
// Puts KEY: {count, mean, p50, p99, max}, in milliseconds.
void cw_put_histogram(cw_writer *writer, const char *key, const cw_histogram *histogram);
