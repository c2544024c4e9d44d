#include "base/random.h"
#include "server/page/chart.h"
#include "server/report/density.h"
#include "server/report/scaling.h"
#include "server/report/timings.h"
#include "world/api/agents.h"
#include "json/read.h"
#include "json/tree.h"

#include <criterion/criterion.h>

Test(page, writes_figures_for_people) {
    const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0"},       {-0.0, "0"},      {0.012345, "0.0123"},       {12.55001, "12.6"},
                 {999.4, "999"}, {999.6, "1,000"}, {-1234567.2, "-1,234,567"}, {1e20, "1e+20"}};
    cw_arena arena = {0};
    for (size_t index = 0; index < CW_COUNT_OF(cases); index++) {
        cr_expect_str_eq(cw_figure(&arena, cases[index].value), cases[index].text);
    }
    cw_arena_free(&arena);
}

Test(page, charts_gaps_zeroes_and_a_lone_point_with_finite_coordinates) {
    const double x[] = {0, 1, 2};
    const cw_series series[] = {{"<a>", (const double[]){NAN, 2, NAN}},
                                {"b", (const double[]){0, 0, 0}}};
    for (size_t way = 0; way < 6; way++) {
        cw_writer page = {0};
        cw_page_chart(&page, &(cw_chart){.x = x,
                                         .points = 1 + way / 2,
                                         .series = series,
                                         .series_count = 2,
                                         .stacked = way % 2,
                                         .shares = way % 2});
        const char *html = cw_writer_text(&page);
        cr_expect(strstr(html, "&#60;a&#62;") && !strstr(html, "nan") && !strstr(html, "inf"), "%s",
                  html);
        cw_writer_free(&page);
    }
}

Test(density, agrees_with_binning_afterwards_however_it_grew) {
    enum { POINTS = 300, CELLS = CW_DENSITY_SIDE * CW_DENSITY_SIDE };
    for (uint64_t seed = 0; seed < 30; seed++) {
        cw_density *density = cw_allocate(1, sizeof *density);
        double *expected = cw_allocate(CELLS, sizeof(double));
        float points[POINTS][2];
        for (size_t index = 0; index < POINTS; index++) {
            double reach = pow(10, (double)seed * (double)index / POINTS);
            for (size_t axis = 0; axis < 2; axis++) {
                points[index][axis] =
                    (float)(1000 + reach * (cw_random(seed, 2 * index + axis) - 0.3));
            }
            cw_density_add(density, points[index][0], points[index][1], (double)index + 1);
        }
        for (size_t index = 0; index < POINTS; index++) {
            double column = floor(points[index][0] / density->cell) - density->corner[0];
            double row = floor(points[index][1] / density->cell) - density->corner[1];
            cr_assert(fmin(column, row) >= 0 && fmax(column, row) < CW_DENSITY_SIDE);
            expected[(size_t)(row * CW_DENSITY_SIDE + column)] += (double)index + 1;
        }
        cr_expect(memcmp((void *)expected, (void *)density->sums, sizeof density->sums) == 0,
                  "seed %d", (int)seed);
        free(expected);
        free(density);
    }
}

Test(timings, stop_growing_and_stay_close) {
    cw_world_settings settings = cw_world_default_settings();
    cw_world *world = cw_world_create(&settings, &(cw_world_options){0});
    cw_timings timings = {0};
    for (uint64_t tick = 1; tick <= CW_EXACT_TICKS + CW_EXACT_TICKS / 4; tick++) {
        cw_timings_add(&timings, world, tick);
    }
    cr_expect_eq(timings.exact.count, CW_EXACT_TICKS);
    cr_expect_float_eq(cw_timings_percentile(&timings, 99), 1.2976, 0.04);
    cr_expect_eq(cw_timings_percentile(&timings, 100), 1.31072);
    cw_timings_free(&timings);
    cw_world_destroy(world);
}

// Apostrophes stand for quotes.
static cJSON *parse(cw_arena *arena, const char *text) {
    char *copy = cw_arena_text(arena, text, strlen(text));
    for (char *quote = copy; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    cw_error error;
    cJSON *json = cw_json_parse(arena, copy, strlen(copy), (cw_json_options){0}, &error);
    cr_assert(json, "%s", error.message);
    return json;
}

static void expect_scaled(const char *scenario, double factor, const char *expected) {
    cw_arena arena = {0};
    cw_writer text = {0};
    const cJSON *scaled = cw_scale_scenario(&arena, parse(&arena, scenario), factor);
    cw_write_tree(&text, scaled);
    cr_expect(cw_json_equal(scaled, parse(&arena, expected)), "%s", cw_writer_text(&text));
    cw_writer_free(&text);
    cw_arena_free(&arena);
}

Test(scaling, keeps_the_mix_and_the_density_of_a_plane) {
    expect_scaled("{'facts':{'well':[1,1,1]},'spawn':["
                  "{'ids':['al'],'facts':{'position':[5,0,5],'facing':[1,0,0]}},"
                  "{'count':10,'area':{'min':[-50,0,0],'max':[50,2,80]}}],'timeline':["
                  "{'rate':1.5,'remove':{'area':{'min':[0,-9,0],'max':[1,9,1]}}},"
                  "{'at':3,'send':{'count':2,'data':{'to':[1,0,2]}}}]}",
                  4,
                  "{'facts':{'well':[2,1,2]},'spawn':["
                  "{'ids':['al'],'facts':{'position':[10,0,10],'facing':[1,0,0]}},"
                  "{'count':40,'area':{'min':[-100,0,0],'max':[100,2,160]}},"
                  "{'count':3,'facts':{'position':[10,0,10],'facing':[1,0,0]},"
                  "'area':{'min':[-100,0,0],'max':[100,2,160]}}],'timeline':["
                  "{'rate':6,'remove':{'area':{'min':[0,-9,0],'max':[2,9,2]}}},"
                  "{'at':3,'send':{'count':8,'data':{'to':[2,0,4]}}}]}");
}

Test(scaling, follows_a_line_and_lets_no_group_die_out) {
    expect_scaled("{'spawn':[{'ids':[1,2]},{'count':2},{'count':0},"
                  "{'count':100,'area':{'min':[0,0,7],'max':[40,0,7]}}]}",
                  0.25,
                  "{'spawn':[{'ids':[1,2]},{'count':1},{'count':0},"
                  "{'count':25,'area':{'min':[0,0,7],'max':[10,0,7]}}]}");
    expect_scaled("{'spawn':[{'ids':[1]}]}", 3, "{'spawn':[{'ids':[1]},{'count':2}]}");
}

Test(scaling, spreads_a_group_that_has_one_spot) {
    expect_scaled("{'spawn':[{'count':2,'facts':{'position':[1,0,1]}},"
                  "{'count':5,'area':{'min':[0,0,0],'max':[9,0,9]}}]}",
                  4,
                  "{'spawn':[{'count':2,'facts':{'position':[2,0,2]}},"
                  "{'count':20,'area':{'min':[0,0,0],'max':[18,0,18]}},"
                  "{'count':6,'facts':{'position':[2,0,2]},"
                  "'area':{'min':[0,0,0],'max':[18,0,18]}}]}");
}
