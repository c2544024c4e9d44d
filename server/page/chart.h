// Line and stacked charts for a page, as inline SVG. Pointing at one shows the values there.
#pragma once

#include "server/page/page.h"

// After as many series, colours repeat. The last of them is kept for "the rest".
enum { CW_CHART_COLOURS = 12 };

typedef struct {
    const char *name;
    const double *values; // one for each point, none negative; NAN leaves a gap in a line
} cw_series;

// A dashed level, such as a budget. Unless `always`, it is left out when the values are so far
// below it that it would flatten them.
typedef struct {
    const char *name; // NULL for none
    double value;
    bool always;
} cw_chart_limit;

enum { CW_CHART_LIMITS = 5 };

// A shaded stretch of the x axis.
typedef struct {
    const char *name; // NULL for none
    double start, end;
} cw_chart_span;

typedef struct {
    const char *title;           // may be NULL
    const char *x_unit, *y_unit; // such as "s" and "ms"; may be NULL
    const double *x;             // ascending; a few hundred points look best
    size_t points;
    const cw_series *series;
    size_t series_count;
    bool stacked;   // areas, the first at the bottom, rather than lines
    bool pale_last; // the last series is only a remainder
    bool shares;    // the legend gives each series' share of a stack
    cw_chart_limit limits[CW_CHART_LIMITS];
    cw_chart_span span;
} cw_chart;

// Writes nothing when there is no point or no series.
void cw_page_chart(cw_writer *page, const cw_chart *chart);
