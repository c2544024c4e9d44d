#include "server/report/run_page.h"

#include "scenario/timeline.h"
#include "server/os/files.h"
#include "server/os/system.h"
#include "server/report/history_charts.h"
#include "server/report/outcomes.h"
#include "wire/values.h"

#include <inttypes.h>

static const double TO_MILLISECONDS = 1 / (double)CW_MILLISECOND;

static double tick_rate_of(const cw_run_summary *run) {
    return cw_world_get_settings(run->world->world)->tick_rate;
}

static const char *percentage(cw_arena *arena, double part, double whole) {
    return cw_arena_format(arena, "%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

static void write_heading(const cw_history_page *history, const cw_run_summary *run) {
    const cw_world *world = run->world->world;
    cw_page_begin(history->page, run->scenario,
                  cw_arena_format(history->arena,
                                  "World '%s' with seed %" PRId64
                                  ", at %g Hz on %u worker%s. Its hash at tick %" PRId64
                                  " is %016" PRIx64 ".",
                                  run->world->name, (int64_t)cw_world_get_settings(world)->seed,
                                  tick_rate_of(run), run->workers, run->workers == 1 ? "" : "s",
                                  cw_world_tick(world), run->hash));
    if (run->end == CW_ENDED_BY_INTERRUPT) {
        cw_page_notice(history->page, CW_TONE_BAD,
                       "The run stopped early. This is what it had done by then.");
    } else if (run->has_stop_rule) {
        bool held = run->end != CW_ENDED_BY_LIMIT;
        cw_page_notice(history->page, held ? CW_TONE_GOOD : CW_TONE_BAD,
                       cw_arena_format(history->arena, "Its condition %s %.6g simulated seconds.",
                                       held ? "held after" : "did not hold in",
                                       (double)cw_world_tick(world) / tick_rate_of(run)));
    }
}

static cw_tile time_tile(cw_arena *arena, const char *label, double milliseconds, const char *note,
                         cw_tone tone) {
    bool brief = milliseconds < 0.1;
    return (cw_tile){label, cw_figure(arena, brief ? milliseconds * 1000 : milliseconds),
                     brief ? "µs" : "ms", note, tone};
}

static void write_tiles(const cw_history_page *history, const cw_run_summary *run) {
    cw_arena *arena = history->arena;
    const cw_timings *timings = run->timings;
    double period = cw_period_milliseconds(run->world->world);
    double ticks = (double)timings->ticks.count;
    double p99 = cw_timings_percentile(timings, 99);
    double spent = (double)timings->ticks.sum * TO_MILLISECONDS;
    const cw_tile tiles[] = {
        {"Most agents", cw_figure(arena, (double)timings->peak_agents), NULL,
         cw_arena_format(arena, "%s at the end",
                         cw_figure(arena, (double)cw_world_agent_count(run->world->world))),
         CW_TONE_PLAIN},
        {"Simulated", cw_figure(arena, ticks / tick_rate_of(run)), "s",
         cw_arena_format(arena, "%s × real time", cw_figure(arena, ticks * period / spent)),
         CW_TONE_PLAIN},
        time_tile(arena, "Median tick", cw_timings_percentile(timings, 50),
                  cw_arena_format(arena, "of %s ticks", cw_figure(arena, ticks)), CW_TONE_PLAIN),
        time_tile(arena, "99th percentile", p99,
                  cw_arena_format(arena, "%s of the period", percentage(arena, p99, period)),
                  p99 <= period ? CW_TONE_GOOD : CW_TONE_BAD),
        time_tile(arena, "Slowest tick", cw_timings_percentile(timings, 100),
                  cw_arena_format(arena, "%s over %s ms",
                                  cw_figure(arena, (double)timings->overruns),
                                  cw_figure(arena, period)),
                  CW_TONE_PLAIN),
        {"Peak memory", cw_figure(arena, (double)run->peak_resident_bytes / 1e6), "MB", "resident",
         CW_TONE_PLAIN},
    };
    cw_page_tiles(history->page, tiles, CW_COUNT_OF(tiles));
}

static void write_tick_times(const cw_history_page *history, const cw_run_summary *run) {
    const cw_time_series *time_series = history->time_series;
    double *slowest = CW_NEW(history->arena, double, time_series->span_count);
    double *mean = cw_history_values(history, CW_SUM_TIME, TO_MILLISECONDS);
    double *rest = cw_history_values(history, CW_SUM_TIME, TO_MILLISECONDS);
    cw_series phases[CW_PHASES + 1];
    for (size_t phase = 0; phase < CW_PHASES; phase++) {
        phases[phase] = (cw_series){
            .name = cw_phase_names[phase],
            .values = cw_history_values(history, CW_SUM_PHASES + phase, TO_MILLISECONDS)};
    }
    for (size_t span = 0; span < time_series->span_count; span++) {
        slowest[span] = cw_time_series_span(time_series, span)[CW_SUM_SLOWEST] * TO_MILLISECONDS;
        for (size_t phase = 0; phase < CW_PHASES; phase++) {
            rest[span] = fmax(0, rest[span] - phases[phase].values[span]);
        }
    }
    phases[CW_PHASES] = (cw_series){
        .name = run->world->timeline ? "timeline and the rest" : "the rest", .values = rest};
    bool spans = time_series->span_ticks > 1;
    cw_page_begin_section(history->page, "Tick time",
                          spans
                              ? cw_arena_format(history->arena, "Each point stands for %zu ticks.",
                                                time_series->span_ticks)
                              : NULL);
    cw_chart chart = {.title = "By phase",
                      .y_unit = "ms",
                      .series = phases,
                      .series_count = CW_COUNT_OF(phases),
                      .stacked = true,
                      .pale_last = true,
                      .shares = true,
                      .limits = {{"period", cw_period_milliseconds(run->world->world), false}}};
    cw_history_chart(history, chart);
    if (spans) {
        const cw_series lines[] = {{.name = "mean", .values = mean},
                                   {.name = "slowest", .values = slowest}};
        chart.title = "Mean and slowest";
        chart.series = lines;
        chart.series_count = CW_COUNT_OF(lines);
        chart.stacked = chart.pale_last = chart.shares = false;
        cw_history_chart(history, chart);
    }
    cw_page_end_section(history->page);
}

static const char *describe_timeline(cw_arena *arena, const cw_timeline_totals *totals) {
    return cw_arena_format(
        arena, "The timeline spawned %s and removed %s, delivered %s events, and skipped %s.",
        cw_figure(arena, (double)totals->done[CW_TIMELINE_SPAWN]),
        cw_figure(arena, (double)totals->done[CW_TIMELINE_REMOVE]),
        cw_figure(arena, (double)totals->done[CW_TIMELINE_SEND]),
        cw_figure(arena, (double)totals->skipped));
}

static void write_brains(const cw_history_page *history, const cw_run_summary *run) {
    enum { COLUMNS = 4 };
    const cw_time_series *time_series = history->time_series;
    const cw_timeline *timeline = run->world->timeline;
    cw_arena *arena = history->arena;
    size_t count = time_series->brain_count;
    cw_series *series = CW_NEW(arena, cw_series, count + 1);
    const char **cells = CW_NEW(arena, const char *, (count + 1) * COLUMNS);
    memcpy(cells, CW_KEYS("Brain", "Kind", "Agents on average", "At the end"),
           COLUMNS * sizeof *cells);
    for (size_t index = 0; index < count; index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(time_series->world, index, &agents);
        size_t column = time_series->brains[index].agents;
        series[index] =
            (cw_series){.name = brain->name, .values = cw_history_values(history, column, 1)};
        const char **row = cells + (index + 1) * COLUMNS;
        row[0] = brain->name;
        row[1] = brain->roots.count ? "thinks" : "passive";
        row[2] = cw_figure(arena, cw_time_series_total(time_series, column) /
                                      (double)run->timings->ticks.count);
        row[3] = cw_figure(arena, (double)agents);
    }
    cw_page_begin_section(history->page, "Population",
                          timeline ? describe_timeline(arena, &timeline->totals) : NULL);
    if (timeline) {
        cw_history_stack(history, "Agents by brain", series, count, false);
    }
    cw_page_table(history->page, cells, count + 1, COLUMNS, 2);
    cw_page_end_section(history->page);
}

typedef struct {
    const char *title, *heading;
    size_t column, count;
    const char *names[CW_TIMEOUT], *meanings[CW_TIMEOUT];
} outcome_list;

static double total_of(const cw_history_page *history, const outcome_list *list) {
    double total = 0;
    for (size_t index = 0; index < list->count; index++) {
        total += cw_time_series_total(history->time_series, list->column + index);
    }
    return total;
}

static void write_outcomes(const cw_history_page *history, const outcome_list *list,
                           double tick_rate) {
    enum { COLUMNS = 4 };
    const char *cells[(CW_TIMEOUT + 1) * COLUMNS] = {list->heading, "Meaning", "Count", "Share"};
    cw_series series[CW_TIMEOUT];
    for (size_t index = 0; index < list->count; index++) {
        double count = cw_time_series_total(history->time_series, list->column + index);
        series[index] =
            (cw_series){.name = list->names[index],
                        .values = cw_history_values(history, list->column + index, tick_rate)};
        const char **row = cells + (index + 1) * COLUMNS;
        row[0] = list->names[index];
        row[1] = list->meanings[index];
        row[2] = cw_figure(history->arena, count);
        row[3] = percentage(history->arena, count, total_of(history, list));
    }
    cw_history_chart(history, (cw_chart){.title = list->title,
                                         .series = series,
                                         .series_count = list->count,
                                         .stacked = true});
    cw_page_table(history->page, cells, list->count + 1, COLUMNS, 2);
}

// Rather than for a moment, as when every agent first plans.
static bool searches_queued(const cw_time_series *time_series) {
    size_t spans = 0;
    for (size_t span = 0; span < time_series->span_count; span++) {
        spans += cw_time_series_span(time_series, span)[CW_SUM_WAITING] > 0;
    }
    return spans > time_series->span_count / 50;
}

static void write_plans(const cw_history_page *history, const cw_run_summary *run) {
    outcome_list list = {"Searches that ended, each second", "Status", CW_SUM_PLANS,
                         CW_PLAN_BUDGET + 1,
                         .meanings = {"The agent got a plan", "No plan reaches the goal",
                                      "The search gave up at max_nodes"}};
    for (cw_plan_status status = 0; status <= CW_PLAN_BUDGET; status++) {
        list.names[status] = cw_plan_status_text(status);
    }
    double total = total_of(history, &list);
    bool queued = searches_queued(history->time_series);
    if (total == 0 && !queued) {
        return;
    }
    double hits = (double)(history->time_series->counters.cache_hits - run->before.cache_hits);
    cw_page_begin_section(history->page, "Plan outcomes",
                          cw_arena_format(history->arena,
                                          "The plan cache answered %s of the searches.",
                                          percentage(history->arena, hits, total)));
    write_outcomes(history, &list, tick_rate_of(run));
    if (queued) {
        cw_series waiting = {.name = "waiting",
                             .values = cw_history_values(history, CW_SUM_WAITING, 1)};
        cw_history_chart(history, (cw_chart){.title = "Searches left waiting for plan_budget",
                                             .series = &waiting,
                                             .series_count = 1});
    }
    cw_page_end_section(history->page);
}

static void write_actions(const cw_history_page *history, const cw_run_summary *run) {
    outcome_list list = {"Actions that ended, each second", "Result", CW_SUM_ENDS, CW_TIMEOUT,
                         .meanings = {"It finished, and its effects applied",
                                      "It could not be done",
                                      "Its agent turned to something else, or it lost its target",
                                      "It outlasted its timeout"}};
    for (cw_result result = CW_DONE; result <= CW_TIMEOUT; result++) {
        list.names[result - CW_DONE] = cw_result_name(result);
    }
    if (total_of(history, &list) > 0) {
        cw_page_begin_section(history->page, "Action outcomes", NULL);
        write_outcomes(history, &list, tick_rate_of(run));
        cw_page_end_section(history->page);
    }
}

void cw_write_run_page(cw_writer *page, const cw_run_summary *run,
                       const cw_time_series *time_series) {
    cw_arena arena = {0};
    cw_history_page history = {page, time_series, &arena};
    write_heading(&history, run);
    if (time_series->span_count) {
        write_tiles(&history, run);
        cw_write_outcomes_sections(page, run->world_facts, run->emits);
        write_tick_times(&history, run);
        write_brains(&history, run);
        cw_history_population(&history);
        cw_history_density(&history);
        cw_page_line_flows(page, run->flows);
        write_plans(&history, run);
        write_actions(&history, run);
    } else {
        cw_page_notice(page, CW_TONE_PLAIN, "No tick was timed, so there is nothing to show.");
    }
    cw_page_end(page);
    cw_arena_free(&arena);
}
