// The HTML report of `clockwork run`.
#pragma once

#include "server/report/emit_stats.h"
#include "server/report/line_flows.h"
#include "server/report/time_series.h"
#include "server/report/timings.h"

typedef enum {
    CW_ENDED_BY_LIMIT, // of ticks or seconds
    CW_ENDED_BY_UNTIL,
    CW_ENDED_BY_EMPTY,
    CW_ENDED_BY_INTERRUPT,
} cw_run_end;

// A run that has ended.
typedef struct {
    const char *scenario; // its file's name
    const cw_hosted *world;
    uint32_t workers;
    const cw_timings *timings;
    const cw_line_flows *flows;
    cw_world_counters before; // the timed ticks
    uint64_t hash, peak_resident_bytes;
    const cJSON *world_facts;
    const cw_emit_stats *emits;
    cw_run_end end;
    bool has_stop_rule; // --until or --until-empty
} cw_run_summary;

void cw_write_run_page(cw_writer *page, const cw_run_summary *run,
                       const cw_time_series *time_series);
