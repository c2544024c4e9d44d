#include "server/report/capacity_report.h"

#include "server/os/files.h"
#include "server/page/chart.h"

#include <inttypes.h>

static const struct {
    const char *name, *cause;
} ends[] = {
    [CW_BY_TICK_TIME] = {"tick_time", NULL},
    [CW_BY_AGENTS] = {"agents", "a larger trial could pass limits.agents"},
    [CW_BY_MEMORY] = {"memory", "a larger trial could take over half of the free memory"},
    [CW_BY_TIME_LIMIT] = {"time_limit", "the search reached --time-limit"},
    [CW_BY_INTERRUPT] = {"interrupt", "the search was interrupted"},
};

const cw_trial *cw_best_trial(const cw_capacity_result *result) {
    // Each trial that holds is larger than the last that did.
    for (size_t index = result->trials.count; index-- > 0;) {
        if (result->trials.items[index].held) {
            return &result->trials.items[index];
        }
    }
    return NULL;
}

static void write_criterion(cw_writer *text, const cw_capacity_result *result) {
    cw_write_format(text,
                    "A size holds if 99%% of %" PRId64 " ticks, after %" PRId64
                    " of warm-up, take at most %.4g ms.",
                    result->ticks, result->warmup, 1000 / result->tick_rate);
}

void cw_write_capacity_heading(cw_writer *text, const cw_capacity_result *result) {
    write_criterion(text, result);
    cw_write_format(text, "\n%10s %10s %10s %10s %10s", "agents", "scale", "p50 ms", "p99 ms",
                    "max ms");
}

void cw_write_trial_line(cw_writer *text, const cw_trial *trial) {
    cw_write_format(text, "%10" PRIu64 " %10.*f %10.3f %10.3f %10.3f  %s", trial->agents,
                    trial->scale < 1 ? 4 : 2, trial->scale, trial->p50, trial->p99, trial->max,
                    trial->held ? "holds" : "misses");
}

void cw_write_capacity_verdict(cw_writer *text, const cw_capacity_result *result) {
    const cw_trial *best = cw_best_trial(result);
    const char *cause = ends[result->end].cause;
    cw_arena arena = {0};
    if (best) {
        cw_write_format(text, "This machine holds %s%s agent%s", cause ? "at least " : "",
                        cw_figure(&arena, (double)best->agents), best->agents == 1 ? "" : "s");
    } else {
        CW_WRITE_LITERAL(text, "No size was found to hold");
    }
    cw_write_format(text, " at %g Hz on %u worker%s%s%s.", result->tick_rate, result->workers,
                    result->workers == 1 ? "" : "s", cause ? "; " : "", cause ? cause : "");
    if (best && best->searches_waiting) {
        cw_write_format(text,
                        " At that size, %s of them ended waiting for a plan: a larger plan_budget "
                        "would serve them, and take more time.",
                        cw_figure(&arena, (double)best->searches_waiting));
    }
    cw_arena_free(&arena);
}

static void write_trial(cw_writer *writer, const cw_trial *trial) {
    cw_write_begin_object(writer);
    cw_put_integer(writer, "agents", (int64_t)trial->agents);
    cw_put_number(writer, "scale", trial->scale);
    cw_put_bool(writer, "held", trial->held);
    cw_put_integer(writer, "ticks", (int64_t)trial->ticks);
    cw_put_object(writer, "tick_ms");
    cw_put_number(writer, "p50", trial->p50);
    cw_put_number(writer, "p99", trial->p99);
    cw_put_number(writer, "max", trial->max);
    cw_write_end_object(writer);
    cw_put_integer(writer, "searches_waiting", (int64_t)trial->searches_waiting);
    cw_write_end_object(writer);
}

void cw_write_capacity_json(cw_writer *writer, const cw_capacity_result *result) {
    const cw_trial *best = cw_best_trial(result);
    cw_write_begin_object(writer);
    cw_put_integer(writer, "capacity", best ? (int64_t)best->agents : 0);
    cw_put_number(writer, "scale", best ? best->scale : 0);
    cw_put_text(writer, "limited_by", ends[result->end].name);
    cw_put_number(writer, "tick_rate", result->tick_rate);
    cw_put_integer(writer, "workers", result->workers);
    cw_put_array(writer, "trials");
    for (size_t index = 0; index < result->trials.count; index++) {
        write_trial(writer, &result->trials.items[index]);
    }
    cw_write_end_array(writer);
    cw_write_end_object(writer);
}

static int compare_agents(const void *left, const void *right) {
    uint64_t one = ((const cw_trial *)left)->agents;
    uint64_t other = ((const cw_trial *)right)->agents;
    return (one > other) - (one < other);
}

static void write_trials(cw_writer *page, const cw_capacity_result *result, cw_arena *arena) {
    enum { COLUMNS = 7 };
    size_t count = result->trials.count;
    cw_trial *trials = cw_arena_copy(arena, result->trials.items, count * sizeof *trials);
    qsort(trials, count, sizeof *trials, compare_agents);
    double *agents = CW_NEW(arena, double, count);
    double *p50 = CW_NEW(arena, double, count);
    double *p99 = CW_NEW(arena, double, count);
    const char **cells = CW_NEW(arena, const char *, (count + 1) * COLUMNS);
    const char *headings[COLUMNS] = {"Verdict",         "Agents",     "Scale",
                                     "Ticks timed",     "Median, ms", "99th percentile, ms",
                                     "Searches waiting"};
    memcpy(cells, headings, sizeof headings);
    for (size_t index = 0; index < count; index++) {
        const cw_trial *trial = &trials[index];
        agents[index] = (double)trial->agents;
        p50[index] = trial->p50;
        p99[index] = trial->p99;
        const char *row[COLUMNS] = {trial->held ? "holds" : "misses",
                                    cw_figure(arena, agents[index]),
                                    cw_figure(arena, trial->scale),
                                    cw_figure(arena, (double)trial->ticks),
                                    cw_figure(arena, trial->p50),
                                    cw_figure(arena, trial->p99),
                                    cw_figure(arena, (double)trial->searches_waiting)};
        memcpy(cells + (index + 1) * COLUMNS, row, sizeof row);
    }
    const cw_series series[] = {{.name = "median", .values = p50},
                                {.name = "99th percentile", .values = p99}};
    cw_page_chart(page, &(cw_chart){.title = "Tick time by number of agents",
                                    .y_unit = "ms",
                                    .x = agents,
                                    .points = count,
                                    .series = series,
                                    .series_count = CW_COUNT_OF(series),
                                    .limits = {{"period", 1000 / result->tick_rate, false}}});
    cw_page_table(page, cells, count + 1, COLUMNS, 1);
}

void cw_write_capacity_page(cw_writer *page, const cw_capacity_result *result) {
    cw_arena arena = {0};
    cw_writer text = {0};
    cw_page_begin(page, "Capacity", result->scenario);
    cw_write_capacity_verdict(&text, result);
    cw_page_notice(page, cw_best_trial(result) ? CW_TONE_GOOD : CW_TONE_BAD, cw_writer_text(&text));
    if (result->trials.count) {
        text.length = 0;
        write_criterion(&text, result);
        cw_page_begin_section(page, "Trials", cw_writer_text(&text));
        write_trials(page, result, &arena);
        cw_page_end_section(page);
    }
    cw_page_end(page);
    cw_writer_free(&text);
    cw_arena_free(&arena);
}
