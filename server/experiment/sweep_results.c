#include "server/experiment/sweep_results.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/page/chart.h"
#include "json/read.h"

#include <math.h>

// Members of a run's line that say how it was run, or that parallel runs share.
static bool is_figure(const char *key) {
    const char *const *others = CW_KEYS("seed", "set", "workers", "tick", "phase_ms", "interrupted",
                                        "peak_resident_bytes", "cache_hits");
    while (*others && strcmp(*others, key) != 0) {
        others++;
    }
    return !*others;
}

static void add_figures(cw_sweep_results *results, cw_estimates *estimates, const char *path,
                        const cJSON *json, cw_arena *arena) {
    if (cJSON_IsNumber(json) || cJSON_IsBool(json)) {
        uint32_t figure = cw_names_add(&results->figures, path);
        while (estimates->count <= figure) {
            CW_PUSH(*estimates, (cw_estimate){0});
        }
        cw_estimate_add(&estimates->items[figure],
                        cJSON_IsBool(json) ? cJSON_IsTrue(json) : json->valuedouble);
    }
    for (const cJSON *member = cJSON_IsObject(json) ? json->child : NULL; member;
         member = member->next) {
        add_figures(results, estimates, cw_arena_format(arena, "%s.%s", path, member->string),
                    member, arena);
    }
}

void cw_sweep_add(cw_sweep_results *results, size_t variant, const char *line) {
    cw_arena arena = {0};
    cw_error never;
    const cJSON *json = cw_json_parse(&arena, line, strlen(line), (cw_json_options){0}, &never);
    while (results->estimates.count <= variant) {
        CW_PUSH(results->estimates, (cw_estimates){0});
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, json) {
        if (is_figure(member->string)) {
            add_figures(results, &results->estimates.items[variant], member->string, member,
                        &arena);
        }
    }
    results->runs++;
    results->cut_short += results->has_stop_rule &&
                          strcmp(cw_json_member(json, "ended_by")->valuestring, "limit") == 0;
    cw_arena_free(&arena);
}

void cw_sweep_results_free(cw_sweep_results *results) {
    for (size_t index = 0; index < results->estimates.count; index++) {
        CW_FREE_VECTOR(results->estimates.items[index]);
    }
    CW_FREE_VECTOR(results->estimates);
    cw_names_free(&results->figures);
}

static cw_estimate estimate_of(const cw_sweep_results *results, size_t variant, size_t figure) {
    const cw_estimates *estimates = &results->estimates.items[variant];
    return figure < estimates->count ? estimates->items[figure] : (cw_estimate){0};
}

// With enough digits that the margin's first two show.
static const char *beside_margin(cw_arena *arena, double value, double margin) {
    if (!(margin > 0) || fabs(value) >= 1e15 || margin < 1e-9) {
        return cw_arena_format(arena, "%.6g", value);
    }
    return cw_arena_format(arena, "%.*f", (int)fmax(0, 1 - floor(log10(margin))), value);
}

static const char *cut_short_note(const cw_sweep_results *results, cw_arena *arena) {
    return cw_arena_format(arena,
                           "%zu of %zu runs reached their last tick before their condition held, "
                           "so their times are too short.",
                           results->cut_short, results->runs);
}

static void write_text_row(cw_writer *text, const char *name, cw_estimate estimate, size_t seeds,
                           cw_arena *arena) {
    double margin = cw_estimate_margin(&estimate);
    cw_write_format(text, "  %12s", beside_margin(arena, estimate.mean, margin));
    if (seeds > 1) {
        cw_write_format(text, " ± %-10s",
                        isnan(margin) ? "?" : beside_margin(arena, margin, margin));
    }
    CW_WRITE_LITERAL(text, " ");
    cw_write_printable(text, name);
    cw_write_format(text, estimate.count < seeds ? " (in %zu runs)\n" : "\n",
                    (size_t)estimate.count);
}

// The rest are in the lines and on the page.
static bool is_headline(const char *name) {
    const char *last = strrchr(name, '.');
    if (strncmp(name, "emits.", strlen("emits.")) == 0) {
        bool of_field = strstr(name, ".fields.") != NULL;
        return strcmp(last, of_field ? ".mean" : ".count") == 0;
    }
    if (strncmp(name, "tick_ms.", strlen("tick_ms.")) == 0) {
        return strcmp(last, ".p99") == 0;
    }
    return last ? strncmp(name, "timeline.", strlen("timeline.")) != 0
                : strcmp(name, "time") == 0 || strcmp(name, "agents") == 0;
}

void cw_write_sweep_text(cw_writer *text, const cw_sweep_results *results) {
    cw_arena arena = {0};
    for (size_t variant = 0; variant < results->estimates.count; variant++) {
        const char *label = cw_variant_label(results->variants, variant, true, &arena);
        cw_write_printable(text, *label ? label : results->scenario);
        cw_write_format(text, results->seeds > 1 ? ": means, with 95%% confidence\n" : ":\n");
        for (size_t figure = 0; figure < results->figures.count; figure++) {
            cw_estimate estimate = estimate_of(results, variant, figure);
            if (estimate.count && is_headline(results->figures.items[figure])) {
                write_text_row(text, results->figures.items[figure], estimate, results->seeds,
                               &arena);
            }
        }
    }
    if (results->cut_short) {
        cw_write_format(text, "%s\n", cut_short_note(results, &arena));
    }
    cw_arena_free(&arena);
}

enum { COLUMNS = 6 };

static void fill_row(const char **row, const char *label, cw_estimate estimate, cw_arena *arena) {
    double margin = cw_estimate_margin(&estimate);
    row[0] = label;
    row[1] = cw_arena_format(arena, "%zu", (size_t)estimate.count);
    if (estimate.count) {
        row[2] = beside_margin(arena, estimate.mean, margin);
        row[4] = cw_arena_format(arena, "%.6g", estimate.min);
        row[5] = cw_arena_format(arena, "%.6g", estimate.max);
    }
    if (!isnan(margin)) {
        row[3] =
            cw_arena_format(arena, "%s to %s", beside_margin(arena, estimate.mean - margin, margin),
                            beside_margin(arena, estimate.mean + margin, margin));
    }
}

static const char **new_table(cw_arena *arena, const char *first, size_t rows) {
    const char **cells = CW_NEW(arena, const char *, (rows + 1) * COLUMNS);
    memcpy(cells, CW_KEYS(first, "Runs", "Mean", "95% confidence interval", "Least", "Most"),
           COLUMNS * sizeof *cells);
    return cells;
}

// The values of the one setting that is swept, if they are rising numbers; otherwise NULL.
static const double *axis_of(const cw_sweep_results *results, cw_arena *arena) {
    const cw_variants *variants = results->variants;
    const cw_setting *swept = variants->settings;
    while (swept->count == 1) {
        swept++;
    }
    double *x = CW_NEW(arena, double, swept->count);
    for (size_t index = 0; index < swept->count; index++) {
        x[index] = cJSON_GetNumberValue(swept->values[index]);
        if (!(x[index] >= 0) || (index && x[index] <= x[index - 1])) {
            return NULL;
        }
    }
    return swept->count == variants->count ? x : NULL;
}

static void write_chart(cw_writer *page, const cw_sweep_results *results, size_t figure,
                        cw_arena *arena) {
    size_t count = results->estimates.count;
    const double *x = axis_of(results, arena);
    double *values = CW_NEW(arena, double, 3 * count);
    for (size_t variant = 0; variant < count; variant++) {
        cw_estimate estimate = estimate_of(results, variant, figure);
        double margin = cw_estimate_margin(&estimate);
        x = estimate.min < 0 ? NULL : x; // a chart has no room below zero
        values[variant] = estimate.count ? estimate.mean : NAN;
        values[count + variant] = isnan(margin) ? NAN : fmax(0, estimate.mean - margin);
        values[2 * count + variant] = estimate.mean + margin;
    }
    const cw_series series[] = {
        {"mean", values}, {"lower bound", values + count}, {"upper bound", values + 2 * count}};
    if (x && count > 1) {
        cw_page_chart(page, &(cw_chart){.x = x,
                                        .points = count,
                                        .series = series,
                                        .series_count = results->seeds > 1 ? 3 : 1});
    }
}

static void write_comparison(cw_writer *page, const cw_sweep_results *results, size_t figure) {
    cw_arena arena = {0};
    size_t count = results->estimates.count;
    const char **cells = new_table(&arena, "Setting", count);
    for (size_t variant = 0; variant < count; variant++) {
        fill_row(cells + (variant + 1) * COLUMNS,
                 cw_variant_label(results->variants, variant, true, &arena),
                 estimate_of(results, variant, figure), &arena);
    }
    cw_page_begin_section(page, results->figures.items[figure], NULL);
    if (is_headline(results->figures.items[figure])) {
        write_chart(page, results, figure, &arena);
    }
    cw_page_table(page, cells, count + 1, COLUMNS, 1);
    cw_page_end_section(page);
    cw_arena_free(&arena);
}

static void write_one_variant(cw_writer *page, const cw_sweep_results *results, cw_arena *arena) {
    size_t count = results->figures.count;
    const char **cells = new_table(arena, "Figure", count);
    for (size_t figure = 0; figure < count; figure++) {
        fill_row(cells + (figure + 1) * COLUMNS, results->figures.items[figure],
                 estimate_of(results, 0, figure), arena);
    }
    cw_page_begin_section(page, "Over all seeds",
                          cw_variant_label(results->variants, 0, false, arena));
    cw_page_table(page, cells, count + 1, COLUMNS, 1);
    cw_page_end_section(page);
}

void cw_write_sweep_page(cw_writer *page, const cw_sweep_results *results) {
    cw_arena arena = {0};
    size_t wanted = results->variants->count * results->seeds;
    cw_page_begin(
        page, results->scenario,
        cw_arena_format(&arena,
                        "%zu runs, with %zu seed%s for each setting. `time` is simulated "
                        "seconds, and a bool's mean is the share of runs in which it was true.",
                        results->runs, results->seeds, results->seeds == 1 ? "" : "s"));
    if (results->runs < wanted) {
        cw_page_notice(page, CW_TONE_BAD, "The sweep stopped early. These runs had ended by then.");
    }
    if (results->cut_short) {
        cw_page_notice(page, CW_TONE_BAD, cut_short_note(results, &arena));
    }
    if (results->variants->count == 1) {
        write_one_variant(page, results, &arena);
    }
    for (int headlines = 1; results->variants->count > 1 && headlines >= 0; headlines--) {
        for (size_t figure = 0; figure < results->figures.count; figure++) {
            if (is_headline(results->figures.items[figure]) == headlines) {
                write_comparison(page, results, figure);
            }
        }
    }
    cw_page_end(page);
    cw_arena_free(&arena);
}
