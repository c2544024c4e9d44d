// A load test's results as text, as JSON and as an HTML page.
#pragma once

#include "server/load/verdict.h"

typedef struct {
    const cw_tally *tally;
    cw_load_verdict verdict;
    const cw_thresholds *thresholds;
    const char *daemon; // its address, or NULL for one of its own
    cw_arena *arena;    // for texts
} cw_load_summary;

void cw_write_load_text(cw_writer *text, const cw_load_summary *summary);
void cw_write_load_json(cw_writer *json, const cw_load_summary *summary);
void cw_write_load_page(cw_writer *page, const cw_load_summary *summary);

// The rest is what the three share.

typedef struct {
    const char *label, *key;
    const cw_histogram *histogram;
} cw_load_timing;

typedef struct {
    const char *label, *key;
    uint64_t total;
    double per_second;
} cw_load_count;

enum { CW_LOAD_TIMINGS = 3, CW_LOAD_COUNTS = 9 };

typedef struct {
    cw_load_timing timings[CW_LOAD_TIMINGS];
    cw_load_count counts[CW_LOAD_COUNTS];
} cw_load_figures;

cw_load_figures cw_load_figures_of(const cw_tally *tally);
// Such as "16 games of 1,000 agents at 30 Hz in lock step, 10 s measured".
const char *cw_load_headline(const cw_load_summary *summary);
// The intervals of the timeline that the test reached, and the seconds at which one begins.
size_t cw_intervals_reached(const cw_tally *tally);
double cw_interval_start(const cw_tally *tally, size_t interval);
// The games that had joined by its end.
int64_t cw_interval_games(const cw_tally *tally, size_t interval);
