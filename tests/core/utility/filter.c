// The screen against cw_utility_choose, on random utilities.
#include "fixture.h"

#include <stdio.h>

enum { MOST_OPTIONS = 6 };

static uint64_t draws;
static cw_score_memo memo;

static double chance(void) {
    return cw_random(7, draws++);
}

#define ONE_OF(...)                                                                                \
    one_of((const char *const[]){__VA_ARGS__}, CW_COUNT_OF(((const char *const[]){__VA_ARGS__})))

static const char *one_of(const char *const *texts, size_t count) {
    return texts[(size_t)(chance() * (double)count)];
}

static void write_consideration(FILE *out) {
    fprintf(out, "{\"input\": \"%s\"",
            ONE_OF("x", "y", "z", "w", "w", "w", "x * y", "count(below_x) / 2"));
    fputs(ONE_OF("", ", \"max\": 2", ", \"min\": 2, \"max\": 0", ", \"max\": 1.7",
                 ", \"min\": 1.9, \"max\": 0.1", ", \"min\": 0.5, \"max\": 0.5",
                 ", \"min\": \"y\", \"max\": \"z + 1\""),
          out);
    // clang-format off
    fprintf(out, ", \"curve\": %s}", ONE_OF(
        TEST_JSON({"type": "linear"}),
        TEST_JSON({"type": "linear", "m": -0.7, "c": 0.1, "b": 0.9}),
        TEST_JSON({"type": "quadratic", "k": 2}),
        TEST_JSON({"type": "quadratic", "k": 2, "m": 0.8}),
        TEST_JSON({"type": "quadratic", "k": 3}),
        TEST_JSON({"type": "quadratic", "k": 3, "c": 0.4, "b": 0.3}),
        TEST_JSON({"type": "quadratic", "k": 0.6, "c": 0.2}),
        TEST_JSON({"type": "quadratic", "k": 5, "m": 2}),
        TEST_JSON({"type": "exponential", "m": 2, "b": -1}),
        TEST_JSON({"type": "exponential", "m": -0.5, "k": 2, "b": 0.1}),
        TEST_JSON({"type": "exponential", "m": 2, "k": 5000, "c": 2500}),
        TEST_JSON({"type": "logistic", "c": 0.6}),
        TEST_JSON({"type": "step", "b": 0.5, "c": 0.2}),
        TEST_JSON({"type": "points", "points": [[0.1, 0.3], [0.4, 1], [0.9, 0.1]]})));
    // clang-format on
}

// With `awkward`, options may be ones that the screen has to leave to the scalar path.
static void write_option(FILE *out, bool awkward) {
    fprintf(out, "{\"run\": \"%s\"", awkward ? ONE_OF("act", "act", "stuck") : "act");
    fprintf(out, ", \"weight\": %s", ONE_OF("1", "1", "0.6", "2", "\"z - 0.3\""));
    fputs(ONE_OF("", "", "", ", \"group\": 10"), out);
    fputs(ONE_OF("", "", ", \"inertia\": 0", ", \"inertia_time\": 0.7"), out);
    fputs(ONE_OF("", "", ", \"when\": \"x > 0.4\"", ", \"while\": \"y < 1.5\""), out);
    fputs(ONE_OF("", "", "", ", \"required_tags\": [\"t\"]", ", \"blocking_tags\": [\"t\"]"), out);
    if (awkward) {
        fputs(ONE_OF("", "", "", "", ", \"for\": {\"a\": \"below_x\"}",
                     ", \"params\": {\"p\": \"random()\"}"),
              out);
    }
    fputs(", \"considerations\": [", out);
    for (int left = (int)(chance() * 4); left > 0; left--) {
        write_consideration(out);
        fputs(left > 1 ? ", " : "", out);
    }
    fputs("]}", out);
}

static char *random_utility(bool awkward) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs(ONE_OF("{", "{\"combine\": \"geometric_mean\", "), out);
    fprintf(out, "\"choice\": %s, \"options\": {",
            ONE_OF("\"highest\"", "\"highest\"", "\"weighted_all\"",
                   "{\"method\": \"weighted_top_n\", \"n\": 2}",
                   "{\"method\": \"weighted_top_percent\", \"n\": 30}"));
    for (int left = 1 + (int)(chance() * MOST_OPTIONS); left > 0; left--) {
        fprintf(out, "\"o%d\": ", left);
        write_option(out, awkward);
        fputs(left > 1 ? ", " : "}}", out);
    }
    fclose(out);
    return text;
}

// What a world would keep for a block.
typedef struct {
    cw_numbers seconds, penalties[MOST_OPTIONS];
    const cw_numbers *penalty_columns[MOST_OPTIONS];
    double start_scores[CW_LANES];
    uint16_t running[CW_LANES];
} history;

// Often a round number, so that scores tie.
static double random_value(void) {
    return chance() < 0.3 ? floor(chance() * 5) / 2 : 2 * chance();
}

static void randomise(fixture *f, history *past) {
    for (uint32_t i = 0; i < MOST_OPTIONS; i++) {
        past->penalty_columns[i] = chance() < 0.3 ? &past->penalties[i] : NULL;
    }
    if (f->block->brain->tags.count) {
        lone_block_tag(f->block, "t", cw_mix(draws));
    }
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        lone_block_set(f->block, lane, "x", random_value());
        lone_block_set(f->block, lane, "y", random_value());
        lone_block_set(f->block, lane, "z", random_value());
        lone_block_set(f->block, lane, "w", random_value());
        past->running[lane] = (uint16_t)(chance() * f->utility->option_count);
        past->start_scores[lane] = 0.01 + chance();
        past->seconds.lane[lane] = 8 * chance();
        for (uint32_t i = 0; i < MOST_OPTIONS; i++) {
            past->penalties[i].lane[lane] = past->penalty_columns[i] ? random_value() / 4 : 0;
        }
    }
}

static cw_lanes kept_one_by_one(fixture *f, const history *past, cw_lanes lanes) {
    cw_lanes kept = 0;
    CW_EACH_LANE (lane, lanes) {
        double penalties[MOST_OPTIONS];
        for (uint32_t i = 0; i < MOST_OPTIONS; i++) {
            penalties[i] = past->penalties[i].lane[lane];
        }
        lone_block_focus(f->block, lane);
        f->chooser.running = past->running[lane];
        f->chooser.start_score = past->start_scores[lane];
        f->chooser.running_seconds = past->seconds.lane[lane];
        f->chooser.penalties = penalties;
        uint64_t effects = f->block->draws + fixture_start_checks;
        if (fixture_choose(f).same && f->block->draws + fixture_start_checks == effects) {
            kept |= cw_lane_bit(lane);
        }
        f->chooser.penalties = NULL;
    }
    return kept;
}

static cw_lanes kept_in_batch(fixture *f, const history *past, cw_lanes lanes) {
    const cw_batch_chooser chooser = {&f->block->batch, past->running,         past->start_scores,
                                      &past->seconds,   past->penalty_columns, &memo};
    f->block->batch.portable = false;
    cw_lanes kept = cw_utility_filter(f->scorer, &chooser, lanes);
    f->block->batch.portable = true;
    cr_assert_eq(cw_utility_filter(f->scorer, &chooser, lanes), kept);
    return kept;
}

Test(filter, keeps_no_lane_that_choosing_would_not_and_all_that_it_can) {
    uint64_t kept_count = 0;
    for (uint32_t trial = 0; trial < 600; trial++) {
        bool awkward = trial % 2;
        char *text = random_utility(awkward);
        fixture f = fixture_create(text);
        history past;
        randomise(&f, &past);
        cw_lanes lanes = trial % 3 ? UINT64_MAX : cw_mix(trial);
        cw_lanes expected = kept_one_by_one(&f, &past, lanes);
        cw_lanes kept = kept_in_batch(&f, &past, lanes);
        cr_assert_eq(kept, awkward ? kept & expected : expected, "%s", text);
        kept_count += __builtin_popcountll(kept);
        fixture_destroy(&f);
        free(text);
    }
    cr_expect_gt(kept_count, 5000);
}

// The running option's weight is set to the rival's scalar score, and then to the number just
// below: the screen keeps the first and not the second only if it computed those very bits.
Test(filter, gives_the_scalar_bits_for_every_curve) {
    for (uint32_t trial = 0; trial < 200; trial++) {
        char *text = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&text, &size);
        fputs(ONE_OF("{", "{\"combine\": \"geometric_mean\", "), out);
        fputs("\"options\": {\"own\": {\"run\": \"act\", \"weight\": \"speed\"}, \"rival\": "
              "{\"run\": \"act\", \"weight\": 0.7, \"considerations\": [",
              out);
        write_consideration(out);
        fputs(", ", out);
        write_consideration(out);
        fputs("]}}}", out);
        fclose(out);
        fixture f = fixture_create(text);
        history past;
        randomise(&f, &past);
        past.penalty_columns[1] = NULL;
        cw_lanes expected = 0;
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            past.running[lane] = 0;
            past.seconds.lane[lane] = 1e9;
            uint32_t count = 0;
            lone_block_focus(f.block, lane);
            double score = fixture_explain(&f, &count)[1].score;
            bool ties = (lane + trial) % 2;
            lone_block_set(f.block, lane, "speed", ties ? score : nextafter(score, 0));
            expected |= ties && score > 0 ? cw_lane_bit(lane) : 0;
        }
        cr_assert_eq(kept_in_batch(&f, &past, UINT64_MAX), expected, "%s", text);
        fixture_destroy(&f);
        free(text);
    }
}

static cw_choice choose_afresh(fixture *f, uint32_t lane, const cw_score_memo *with) {
    lone_block_focus(f->block, lane);
    f->block->draws = 0;
    f->chooser.memo = with;
    return fixture_choose(f);
}

Test(filter, its_memo_changes_no_choice) {
    for (uint32_t trial = 0; trial < 400; trial++) {
        char *text = random_utility(trial % 2);
        fixture f = fixture_create(text);
        history past;
        randomise(&f, &past);
        memo.wanted = cw_mix(trial);
        kept_in_batch(&f, &past, cw_mix(trial + 1000));
        memo.stale = cw_mix(trial + 2000);
        CW_EACH_LANE (lane, memo.stale) {
            lone_block_set(f.block, lane, "w", random_value());
        }
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            cw_choice expected = choose_afresh(&f, lane, NULL);
            cw_choice found = choose_afresh(&f, lane, &memo);
            if (found.option != expected.option || found.score != expected.score) {
                cr_assert_fail("%s: lane %u has %a, not %a", text, lane, found.score,
                               expected.score);
            }
        }
        fixture_destroy(&f);
        free(text);
    }
}

Test(filter, its_memo_serves_the_wanted_lanes_until_they_are_stale) {
    // clang-format off
    fixture f = fixture_create(TEST_JSON({"options": {
        "only": {"run": "act", "considerations": [{"input": "x"}]}}}));
    // clang-format on
    const history past = {0};
    lone_block_set(f.block, 5, "x", 0.25);
    memo.wanted = cw_lane_bit(5);
    kept_in_batch(&f, &past, cw_lane_bit(0));
    lone_block_set(f.block, 5, "x", 0.75);
    cr_expect_eq(choose_afresh(&f, 5, &memo).score, 0.25);
    memo.stale = cw_lane_bit(5);
    cr_expect_eq(choose_afresh(&f, 5, &memo).score, 0.75);
    fixture_destroy(&f);
}

Test(filter, passes_over_an_option_whose_query_finds_nothing) {
    // clang-format off
    fixture f = fixture_create(TEST_JSON({"options": {
        "idle": {"run": "act"}, "flee": {"run": "act", "group": 10, "for": {"a": "below_x"}}}}));
    // clang-format on
    const history past = {0};
    lone_block_set(f.block, 5, "x", 2);
    cr_expect_eq(kept_in_batch(&f, &past, UINT64_MAX), ~cw_lane_bit(5));
    fixture_destroy(&f);
}
