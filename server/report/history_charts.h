// A time series' columns as charts over simulated time, and its density as a map.
#pragma once

#include "server/page/chart.h"
#include "server/report/time_series.h"

typedef struct {
    cw_writer *page;
    const cw_time_series *time_series;
    cw_arena *arena;
} cw_history_page;

// For each span, the column's mean over its ticks, times `factor`.
double *cw_history_values(const cw_history_page *history, size_t column, double factor);
// Fills in the chart's time axis, and draws it.
void cw_history_chart(const cw_history_page *history, cw_chart chart);
// Stacks series from the largest. Those that are always 0 are left out, and the least merge if
// colours run out. With `pale_last`, the last stays on top.
void cw_history_stack(const cw_history_page *history, const char *title, const cw_series *series,
                      size_t count, bool pale_last);

// Each writes whole sections, or nothing when there is nothing to show.
void cw_history_population(const cw_history_page *history);
void cw_history_density(const cw_history_page *history);
