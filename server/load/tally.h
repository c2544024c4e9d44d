// What a load test has seen. A frame belongs to the moment at which it was meant to be sent,
// however late it is answered.
#pragma once

#include "base/error.h"
#include "server/load/workload.h"
#include "wire/histogram.h"

typedef struct {
    cw_histogram latency;
    uint64_t overruns;
} cw_frames;

typedef struct {
    uint64_t events, plans, actions_started, actions_ended;
} cw_event_counts;

typedef struct {
    const cw_workload *workload;

    // Of the measured frames.
    cw_frames frames;
    cw_histogram reply, send_lag;
    cw_event_counts heard;
    uint64_t answered, facts, stale, bytes_sent, bytes_received;
    uint64_t last_answer; // after the start

    // Of the whole run.
    cw_frames *timeline;
    size_t intervals;
    int64_t interval_frames;
    int64_t end_frame; // the one after the last that was due
    uint64_t errors, unanswered;
    cw_error first_error;
    double generator_cpus;
    const char *cut_short; // why, or NULL
} cw_tally;

// Borrows the workload.
void cw_tally_init(cw_tally *tally, const cw_workload *workload);
void cw_tally_free(cw_tally *tally);

static inline bool cw_is_measured(const cw_tally *tally, int64_t frame) {
    return frame >= cw_first_measured_frame(tally->workload) &&
           frame < cw_end_frame(tally->workload);
}

// `now` is after the start. An unanswered frame counts with the time that it has waited so far.
void cw_tally_frame(cw_tally *tally, size_t game, int64_t frame, uint64_t now, bool answered);
__attribute__((format(printf, 3, 4))) void cw_tally_error(cw_tally *tally, size_t game,
                                                          const char *format, ...);

// The time that the measured frames took: as planned, or longer if the daemon fell behind.
double cw_tally_seconds(const cw_tally *tally);
// The games that had joined by that frame.
int64_t cw_games_at(const cw_workload *workload, int64_t frame);
// A percentile of the histogram, in milliseconds.
double cw_milliseconds_at(const cw_histogram *histogram, double fraction);
