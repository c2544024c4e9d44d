// The HTML form of a load test's results.
#include "server/load/summary.h"
#include "server/os/files.h"
#include "server/page/chart.h"

static cw_tone tone_of(uint64_t faults) {
    return faults ? CW_TONE_BAD : CW_TONE_GOOD;
}

static const char *percentile_text(cw_arena *arena, const cw_histogram *histogram, size_t which) {
    double milliseconds = cw_milliseconds_at(histogram, cw_percentiles[which].fraction);
    return histogram->count ? cw_figure(arena, milliseconds) : "none";
}

static void write_headlines(cw_writer *page, const cw_load_summary *summary) {
    const cw_tally *tally = summary->tally;
    cw_arena *arena = summary->arena;
    for (size_t i = 0; i < summary->verdict.count; i++) {
        cw_page_notice(page, CW_TONE_BAD,
                       cw_arena_format(arena, "Failed: %s.", summary->verdict.failures[i]));
    }
    if (!summary->verdict.count && summary->verdict.timed) {
        cw_page_notice(page, CW_TONE_GOOD, "Passed: it ran to its end, within its thresholds.");
    } else if (!summary->verdict.count) {
        cw_page_notice(page, CW_TONE_PLAIN, "It ran to its end. No threshold on latency was set.");
    }
    if (tally->errors) {
        cw_page_notice(page, CW_TONE_BAD,
                       cw_arena_format(arena, "The first error: %s.", tally->first_error.message));
    }
    cw_tile tiles[CW_PERCENTILES + 2] = {
        [CW_PERCENTILES] = {"Overruns", cw_figure(arena, (double)tally->frames.overruns),
                            .note = cw_arena_format(arena, "over %.1f ms",
                                                    (double)cw_frame_budget(tally->workload) / 1e6),
                            .tone = tone_of(tally->frames.overruns)},
        {"Errors", cw_figure(arena, (double)tally->errors), .tone = tone_of(tally->errors)}};
    for (size_t i = 0; i < CW_PERCENTILES; i++) {
        tiles[i] = (cw_tile){cw_arena_format(arena, "Frame, %s", cw_percentiles[i].label),
                             percentile_text(arena, &tally->frames.latency, i), .unit = "ms"};
    }
    cw_page_tiles(page, tiles, CW_COUNT_OF(tiles));
}

static void add_limits(cw_chart *chart, const cw_load_summary *summary) {
    _Static_assert(1 + CW_PERCENTILES <= CW_CHART_LIMITS, "room for each threshold");
    double budget = (double)cw_frame_budget(summary->tally->workload) / 1e6;
    chart->limits[0] = (cw_chart_limit){"overrun", budget, summary->thresholds->overruns >= 0};
    for (size_t i = 0, count = 1; i < CW_PERCENTILES; i++) {
        double most = summary->thresholds->milliseconds[i];
        if (most >= 0) {
            chart->limits[count++] = (cw_chart_limit){
                cw_arena_format(summary->arena, "--%s %g", cw_percentiles[i].flag, most), most,
                true};
        }
    }
}

static cw_chart_span measured_window(const cw_workload *workload) {
    double start = workload->ramp + workload->warmup;
    return (cw_chart_span){"measured", start, start + workload->seconds};
}

static void write_timeline(cw_writer *page, const cw_load_summary *summary) {
    enum { START, P50, P99, MAX, GAMES, OVERRUNS, COLUMNS };
    const cw_tally *tally = summary->tally;
    size_t points = cw_intervals_reached(tally);
    double *columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i] = CW_NEW(summary->arena, double, points + 1);
    }
    for (size_t i = 0; i < points; i++) {
        const cw_histogram *latency = &tally->timeline[i].latency;
        columns[START][i] = cw_interval_start(tally, i);
        columns[P50][i] = cw_milliseconds_at(latency, 0.5);
        columns[P99][i] = cw_milliseconds_at(latency, 0.99);
        columns[MAX][i] = cw_milliseconds_at(latency, 1);
        columns[GAMES][i] = (double)cw_interval_games(tally, i);
        columns[OVERRUNS][i] = (double)tally->timeline[i].overruns;
    }
    const cw_series series[] = {{"p50", columns[P50]},
                                {"p99", columns[P99]},
                                {"max", columns[MAX]},
                                {"games", columns[GAMES]},
                                {"overruns", columns[OVERRUNS]}};
    cw_page_begin_section(
        page, "Over time",
        "Each frame is placed at the time when it was meant to be sent. The "
        "figures are of the shaded window, which leaves out the ramp and the warm-up.");
    cw_chart_span window = measured_window(tally->workload);
    cw_chart latency = {"Frame latency", "s",    "ms", columns[START],
                        points,          series, 3,    .span = window};
    add_limits(&latency, summary);
    cw_page_chart(page, &latency);
    cw_chart lesser = {"Games", "s", NULL, columns[START], points, &series[3], 1, .span = window};
    cw_page_chart(page, &lesser);
    lesser.title = "Overruns";
    lesser.series = &series[4];
    cw_page_chart(page, &lesser);
    cw_page_end_section(page);
}

static void write_timings(cw_writer *page, cw_arena *arena, const cw_load_timing *timings) {
    enum { COLUMNS = 1 + CW_PERCENTILES };
    const char *cells[(1 + CW_LOAD_TIMINGS) * COLUMNS] = {"Milliseconds"};
    for (size_t column = 1; column < COLUMNS; column++) {
        cells[column] = cw_percentiles[column - 1].label;
        for (size_t row = 1; row <= CW_LOAD_TIMINGS; row++) {
            cells[row * COLUMNS] = timings[row - 1].label;
            cells[row * COLUMNS + column] =
                percentile_text(arena, timings[row - 1].histogram, column - 1);
        }
    }
    cw_page_begin_section(
        page, "Latency",
        "Each is from a frame's intended time: until the game had its decisions, "
        "until the reply to its batch, and until the generator had it ready to send.");
    cw_page_table(page, cells, 1 + CW_LOAD_TIMINGS, COLUMNS, 1);
    cw_page_end_section(page);
}

static void write_counts(cw_writer *page, cw_arena *arena, const cw_load_count *counts) {
    enum { COLUMNS = 3 };
    const char *cells[(1 + CW_LOAD_COUNTS) * COLUMNS] = {"What", "A second", "In all"};
    for (size_t i = 0; i < CW_LOAD_COUNTS; i++) {
        const char **row = &cells[(i + 1) * COLUMNS];
        row[0] = counts[i].label;
        row[1] = cw_figure(arena, counts[i].per_second);
        row[2] = cw_figure(arena, (double)counts[i].total);
    }
    cw_page_begin_section(page, "Throughput", NULL);
    cw_page_table(page, cells, 1 + CW_LOAD_COUNTS, COLUMNS, 1);
    cw_page_end_section(page);
}

void cw_write_load_page(cw_writer *page, const cw_load_summary *summary) {
    cw_arena *arena = summary->arena;
    cw_load_figures figures = cw_load_figures_of(summary->tally);
    cw_page_begin(page, "Load test",
                  cw_arena_format(arena, "%s, on %s. The generator used %.0f%% of one CPU.",
                                  cw_load_headline(summary),
                                  summary->daemon ? summary->daemon : "a daemon of its own",
                                  100 * summary->tally->generator_cpus));
    write_headlines(page, summary);
    write_timeline(page, summary);
    write_timings(page, arena, figures.timings);
    write_counts(page, arena, figures.counts);
    cw_page_end(page);
}
