// Prometheus's text format, version 0.0.4.
#pragma once

#include "wire/histogram.h"

// What Prometheus needs of a cw_histogram.
typedef struct {
    uint64_t count, sum, bands[CW_HISTOGRAM_BANDS];
} cw_bands;

cw_bands cw_bands_of(const cw_histogram *histogram);

// A metric whose samples are being written. Only its labels change from one to the next.
typedef struct {
    cw_writer *text;
    const char *name;
    const char *world;                       // a label, unless NULL
    const char *label, *value;               // another, unless NULL
    const char *second_label, *second_value; // a third, only with that one
} cw_metric;

// Writes its HELP and TYPE.
cw_metric cw_metric_begin(cw_writer *text, const char *name, const char *type, const char *help);
void cw_metric_count(const cw_metric *metric, uint64_t count);
void cw_metric_seconds(const cw_metric *metric, uint64_t nanoseconds);
// Takes `label` for its bounds.
void cw_metric_histogram(const cw_metric *metric, const cw_bands *bands);
