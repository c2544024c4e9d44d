#include "server/load/summary.h"

#include "server/os/files.h"
#include "server/page/page.h"

#include <inttypes.h>

enum { MOST_RAMP_ROWS = 16 };

cw_load_figures cw_load_figures_of(const cw_tally *tally) {
    cw_load_figures figures = {
        {{"frame", "frame_ms", &tally->frames.latency},
         {"reply", "reply_ms", &tally->reply},
         {"send lag", "send_lag_ms", &tally->send_lag}},
        {{"frames", "frames", .total = tally->answered},
         {"facts set", "facts", .total = tally->facts},
         {"events", "events", .total = tally->heard.events},
         {"plans", "plans", .total = tally->heard.plans},
         {"actions started", "actions_started", .total = tally->heard.actions_started},
         {"actions ended", "actions_ended", .total = tally->heard.actions_ended},
         {"stale reports", "stale_reports", .total = tally->stale},
         {"bytes sent", "bytes_sent", .total = tally->bytes_sent},
         {"bytes received", "bytes_received", .total = tally->bytes_received}}};
    double seconds = cw_tally_seconds(tally);
    for (cw_load_count *count = figures.counts; count < CW_END_OF(figures.counts, CW_LOAD_COUNTS);
         count++) {
        count->per_second = seconds > 0 ? (double)count->total / seconds : 0;
    }
    return figures;
}

const char *cw_load_headline(const cw_load_summary *summary) {
    const cw_workload *workload = summary->tally->workload;
    cw_arena *arena = summary->arena;
    return cw_arena_format(
        arena, "%s game%s of %s agent%s at %g Hz %s, %.1f s measured",
        cw_figure(arena, (double)workload->games), workload->games == 1 ? "" : "s",
        cw_figure(arena, (double)workload->agents), workload->agents == 1 ? "" : "s",
        workload->tick_rate, workload->realtime ? "against real-time worlds" : "in lock step",
        cw_tally_seconds(summary->tally));
}

size_t cw_intervals_reached(const cw_tally *tally) {
    return (size_t)((tally->end_frame - 2 + tally->interval_frames) / tally->interval_frames);
}

double cw_interval_start(const cw_tally *tally, size_t interval) {
    return (double)((int64_t)interval * tally->interval_frames) / tally->workload->tick_rate;
}

int64_t cw_interval_games(const cw_tally *tally, size_t interval) {
    int64_t last = (int64_t)(interval + 1) * tally->interval_frames;
    return cw_games_at(tally->workload, last < tally->end_frame ? last : tally->end_frame - 1);
}

static void write_headings(cw_writer *text, const char *first) {
    cw_write_format(text, "\n%-16s", first);
    for (size_t i = 0; i < CW_PERCENTILES; i++) {
        cw_write_format(text, " %9s", cw_percentiles[i].label);
    }
}

static void write_percentiles(cw_writer *text, const char *label, const cw_histogram *histogram) {
    cw_write_format(text, "\n%-16s", label);
    for (size_t i = 0; i < CW_PERCENTILES; i++) {
        cw_write_format(text, " %9.2f", cw_milliseconds_at(histogram, cw_percentiles[i].fraction));
    }
}

static void merge_frames(cw_frames *sum, const cw_frames *more) {
    for (size_t i = 0; i < CW_HISTOGRAM_BUCKETS; i++) {
        sum->latency.buckets[i] += more->latency.buckets[i];
    }
    sum->latency.count += more->latency.count;
    sum->latency.max = sum->latency.max > more->latency.max ? sum->latency.max : more->latency.max;
    sum->overruns += more->overruns;
}

static void write_ramp(cw_writer *text, const cw_load_summary *summary) {
    const cw_tally *tally = summary->tally;
    size_t intervals = (size_t)fmin(ceil(tally->workload->ramp / cw_interval_start(tally, 1)),
                                    (double)cw_intervals_reached(tally));
    size_t rows = intervals < MOST_RAMP_ROWS ? intervals : MOST_RAMP_ROWS;
    write_headings(text, "ramp, frame ms");
    cw_write_format(text, " %9s", "overruns");
    for (size_t row = 1, interval = 0; row <= rows; row++) {
        cw_frames frames = {0};
        while (interval < row * intervals / rows) {
            merge_frames(&frames, &tally->timeline[interval++]);
        }
        int64_t games = cw_interval_games(tally, interval - 1);
        write_percentiles(
            text,
            cw_arena_format(summary->arena, "%" PRId64 " game%s", games, games == 1 ? "" : "s"),
            &frames.latency);
        cw_write_format(text, " %9" PRIu64, frames.overruns);
    }
    CW_WRITE_LITERAL(text, "\n");
}

void cw_write_load_text(cw_writer *text, const cw_load_summary *summary) {
    const cw_tally *tally = summary->tally;
    cw_arena *arena = summary->arena;
    cw_load_figures figures = cw_load_figures_of(tally);
    cw_write_format(text, "%s\n", cw_load_headline(summary));
    if (tally->workload->ramp > 0) {
        write_ramp(text, summary);
    }
    write_headings(text, "milliseconds");
    for (const cw_load_timing *row = figures.timings;
         row < CW_END_OF(figures.timings, CW_LOAD_TIMINGS); row++) {
        if (tally->workload->realtime || row->histogram != &tally->reply) { // else it is the frame
            write_percentiles(text, row->label, row->histogram);
        }
    }
    cw_write_format(text, "\n\n%-16s %19s %19s\n", "throughput", "a second", "in all");
    for (const cw_load_count *row = figures.counts; row < CW_END_OF(figures.counts, CW_LOAD_COUNTS);
         row++) {
        cw_write_format(text, "%-16s %19s %19s\n", row->label, cw_figure(arena, row->per_second),
                        cw_figure(arena, (double)row->total));
    }
    cw_write_format(text, "\noverruns         %" PRIu64 " (frames over %.1f ms)\n",
                    tally->frames.overruns, (double)cw_frame_budget(tally->workload) / 1e6);
    cw_write_format(text, "errors           %" PRIu64 "\n", tally->errors);
    if (tally->unanswered) {
        cw_write_format(text, "unanswered       %" PRIu64 "\n", tally->unanswered);
    }
    cw_write_format(text, "generator        %.0f%% of one CPU\n\n%s", 100 * tally->generator_cpus,
                    summary->verdict.count   ? "FAILED"
                    : summary->verdict.timed ? "passed"
                                             : "finished; no threshold on latency was set");
}

static void put_percentiles(cw_writer *json, const char *key, const cw_histogram *histogram) {
    cw_put_object(json, key);
    cw_put_integer(json, "count", (int64_t)histogram->count);
    for (size_t i = 0; i < CW_PERCENTILES; i++) {
        double milliseconds = cw_milliseconds_at(histogram, cw_percentiles[i].fraction);
        cw_put_number(json, cw_percentiles[i].key, histogram->count ? milliseconds : NAN);
    }
    cw_write_end_object(json);
}

static void put_workload(cw_writer *json, const cw_workload *workload) {
    cw_put_object(json, "workload");
    cw_put_text(json, "scenario", workload->scenario);
    cw_put_integer(json, "games", workload->games);
    cw_put_integer(json, "agents", workload->agents);
    cw_put_number(json, "tick_rate", workload->tick_rate);
    cw_put_bool(json, "realtime", workload->realtime);
    cw_put_bool(json, "plain", workload->plain);
    cw_put_number(json, "ramp", workload->ramp);
    cw_put_number(json, "warmup_seconds", workload->warmup);
    cw_put_number(json, "seconds", workload->seconds);
    cw_put_number(json, "action_seconds", workload->action_seconds);
    cw_put_integer(json, "seed", workload->seed);
    cw_write_end_object(json);
}

static void put_timeline(cw_writer *json, const cw_tally *tally) {
    cw_put_array(json, "timeline");
    for (size_t i = 0; i < cw_intervals_reached(tally); i++) {
        cw_write_begin_object(json);
        cw_put_number(json, "start", cw_interval_start(tally, i));
        cw_put_integer(json, "games", cw_interval_games(tally, i));
        put_percentiles(json, "frame_ms", &tally->timeline[i].latency);
        cw_put_integer(json, "overruns", (int64_t)tally->timeline[i].overruns);
        cw_write_end_object(json);
    }
    cw_write_end_array(json);
}

static void put_counts(cw_writer *json, const cw_load_count *counts) {
    cw_put_object(json, "totals");
    for (size_t i = 0; i < CW_LOAD_COUNTS; i++) {
        cw_put_integer(json, counts[i].key, (int64_t)counts[i].total);
    }
    cw_write_end_object(json);
    cw_put_object(json, "per_second");
    for (size_t i = 0; i < CW_LOAD_COUNTS; i++) {
        cw_put_number(json, counts[i].key, counts[i].per_second);
    }
    cw_write_end_object(json);
}

void cw_write_load_json(cw_writer *json, const cw_load_summary *summary) {
    const cw_tally *tally = summary->tally;
    cw_load_figures figures = cw_load_figures_of(tally);
    cw_write_begin_object(json);
    cw_put_bool(json, "passed", !summary->verdict.count);
    cw_put_array(json, "failures");
    for (size_t i = 0; i < summary->verdict.count; i++) {
        cw_write_text(json, summary->verdict.failures[i]);
    }
    cw_write_end_array(json);
    cw_put_bool(json, "complete", !tally->cut_short);
    put_workload(json, tally->workload);
    cw_put_number(json, "seconds", cw_tally_seconds(tally));
    for (size_t i = 0; i < CW_LOAD_TIMINGS; i++) {
        put_percentiles(json, figures.timings[i].key, figures.timings[i].histogram);
    }
    cw_put_number(json, "budget_ms", (double)cw_frame_budget(tally->workload) / 1e6);
    cw_put_integer(json, "overruns", (int64_t)tally->frames.overruns);
    cw_put_integer(json, "errors", (int64_t)tally->errors);
    cw_put_text(json, "first_error", tally->errors ? tally->first_error.message : NULL);
    cw_put_integer(json, "unanswered", (int64_t)tally->unanswered);
    put_counts(json, figures.counts);
    cw_put_number(json, "generator_cpus", tally->generator_cpus);
    put_timeline(json, tally);
    cw_write_end_object(json);
}
