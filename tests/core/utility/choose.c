#include "fixture.h"

#include <stdio.h>

static fixture f;

static void tear_down(void) {
    fixture_destroy(&f);
}

TestSuite(choose, .fini = tear_down);

static void set(const char *fact, double value) {
    lone_block_set(f.block, 0, fact, value);
}

// clang-format off
#define X_AGAINST_Y "\"options\": " TEST_JSON({"a": {"run": "act", "weight": "x"}, \
                                               "b": {"run": "act", "weight": "y"}})

Test(choose, a_score_is_the_weight_times_the_product) {
    f = fixture_create(TEST_JSON({"options": {"a": {"run": "act", "weight": 2,
        "considerations": [{"input": 0.5}, {"input": 0.4}]}}}));
    cr_expect_float_eq(fixture_choose(&f).score, 0.4, 1e-15);
}

Test(choose, the_geometric_mean_has_no_bias_against_long_lists) {
    f = fixture_create(TEST_JSON({"combine": "geometric_mean", "options": {
        "two": {"run": "act", "considerations": [{"input": 0.9}, {"input": 0.9}]},
        "six": {"run": "act", "considerations": [{"input": 0.9}, {"input": 0.9}, {"input": 0.9},
                                                 {"input": 0.9}, {"input": 0.9}, {"input": 0.9}]},
        "mixed": {"run": "act", "weight": 2, "considerations": [{"input": 0.8}, {"input": 0.2}]}}}));
    uint32_t count = 0;
    const cw_option_report *reports = fixture_explain(&f, &count);
    cr_expect_eq(reports[0].score, 0.9);
    cr_expect_eq(reports[1].score, 0.9);
    cr_expect_float_eq(reports[2].score, 0.8, 1e-15);
}

Test(choose, ties_go_to_the_running_choice_and_then_the_first) {
    f = fixture_create("{" X_AGAINST_Y "}");
    cr_expect_eq(fixture_choose(&f).option, CW_NONE);
    set("x", 1);
    set("y", 1);
    cr_expect_eq(fixture_choose(&f).option, 0);
    fixture_start(&f, (cw_choice){.option = 1, .score = 1});
    f.chooser.running_seconds = 100;
    cr_expect_eq(fixture_choose(&f).option, 1);
    cr_expect(fixture_choose(&f).same);
}

Test(choose, inertia_holds_a_rival_off_until_the_eighth_think) {
    f = fixture_create("{" X_AGAINST_Y "}");
    set("x", 0.8);
    fixture_start(&f, fixture_choose(&f));
    set("y", 1);
    for (int think = 1; think <= 8; think++) {
        f.chooser.running_seconds = think / 10.0;
        cr_expect_eq(fixture_choose(&f).option, think == 8, "think %d", think);
    }
}

Test(choose, penalty_and_bias_apply_only_above_zero_and_the_running_option_has_no_penalty) {
    f = fixture_create("{" X_AGAINST_Y "}");
    f.chooser.penalties = (const double[]){0.25, 0};
    f.chooser.biases = (const double[]){0.125, 5};
    set("x", 1);
    cr_expect_eq(fixture_choose(&f).score, 0.875);
    fixture_start(&f, fixture_choose(&f));
    f.chooser.running_seconds = 100;
    cr_expect_eq(fixture_choose(&f).score, 1.125);
    set("y", 0.5);
    cr_expect_eq(fixture_choose(&f).score, 5.5);
}

Test(choose, a_penalty_fades_steadily) {
    f = fixture_create(TEST_JSON({"options": {"a": {"run": "act", "repetition_penalty": 0.3}}}));
    cr_expect_float_eq(cw_penalty_after(&f.utility->options[0], 0.3, 1), 0.15, 1e-15);
    cr_expect_eq(cw_penalty_after(&f.utility->options[0], 0.3, 3), 0);
}

Test(choose, the_most_urgent_group_with_a_candidate_wins_whatever_is_retained) {
    f = fixture_create(TEST_JSON({"options": {
        "calm": {"run": "act", "weight": 100},
        "urgent": {"run": "act", "group": 10, "weight": "x"},
        "hopeless": {"run": "stuck", "group": 1}}}));
    fixture_start(&f, fixture_choose(&f));
    cr_expect_eq(f.chooser.running, 0);
    set("x", 0.01);
    cr_expect_eq(fixture_choose(&f).option, 1);
}

Test(choose, only_choices_that_could_win_are_asked_whether_they_can_start) {
    f = fixture_create(TEST_JSON({"options": {"low": {"run": "act", "weight": 1},
        "middle": {"run": "act", "weight": 2}, "high": {"run": "stuck", "weight": 3}}}));
    fixture_start(&f, fixture_choose(&f));
    cr_expect_eq(f.chooser.running, 1);
    cr_expect_eq(fixture_start_checks, 2);
    cr_expect(fixture_choose(&f).same);
    cr_expect_eq(fixture_start_checks, 3);
}

Test(choose, a_running_choice_outlives_its_when_but_not_its_tags) {
    f = fixture_create(TEST_JSON({"options": {"a": {"run": "act", "when": "x > 0",
        "required_tags": ["armed"], "blocking_tags": ["stunned"]}}}));
    set("x", 1);
    cr_expect_eq(fixture_choose(&f).option, CW_NONE);
    lone_block_tag(f.block, "armed", 1);
    fixture_start(&f, fixture_choose(&f));
    set("x", 0);
    cr_expect(fixture_choose(&f).same);
    lone_block_tag(f.block, "stunned", 1);
    cr_expect_eq(fixture_choose(&f).option, CW_NONE);
}

Test(choose, every_combination_is_a_context_up_to_the_cap) {
    f = fixture_create(TEST_JSON({"options": {"pair": {"run": "act",
        "for": {"a": "digits", "b": "above_a"}, "params": {"sum": "a + b"},
        "weight": "10 * a + b"}}}));
    uint32_t count = 0;
    fixture_explain(&f, &count);
    cr_expect_eq(count, 36);
    cw_choice choice = fixture_choose(&f);
    cr_expect_eq(choice.score, 89);
    cr_expect(choice.context[0].number == 8 && choice.context[1].number == 9);
    cr_expect_eq(choice.context[2].number, 17);
    f.chooser.max_contexts = 10;
    cr_expect_eq(fixture_choose(&f).score, 24);
    for (uint32_t i = 0; i < f.block->brain->local_count; i++) {
        cr_expect_eq(f.block->scope.locals[i].number, 0);
    }
}

Test(choose, combinations_that_come_to_nothing_take_bounded_work) {
    f = fixture_create(TEST_JSON({"options": {"deep": {"run": "act",
        "for": {"a": "digits", "b": "digits", "c": "digits", "d": "digits", "e": "below_x"}}}}));
    cr_expect_eq(fixture_choose(&f).option, CW_NONE);
    cr_expect_leq(f.block->queries_run, 5 * f.chooser.max_contexts);
}

Test(choose, inertia_belongs_to_one_context_and_goes_with_it) {
    f = fixture_create(TEST_JSON({"options": {"o": {"run": "act", "for": {"a": "below_x"},
        "weight": "a / 10"}}}));
    set("x", 4);
    fixture_start(&f, fixture_choose(&f));
    set("x", 6);
    cr_expect(fixture_choose(&f).same);
    cr_expect_float_eq(fixture_choose(&f).score, 0.8, 1e-15);
    set("x", 3);
    cr_expect_not(fixture_choose(&f).same);
    cr_expect_eq(fixture_choose(&f).score, 0.2);
}

Test(choose, points_within_the_tolerance_are_one_context) {
    f = fixture_create(TEST_JSON({"options": {"o": {"run": "act", "for": {"spot": "spots"}}}}));
    fixture_start(&f, fixture_choose(&f));
    lone_block_place(f.block, 0, (cw_vec3){0.4F, 0, 0});
    cr_expect(fixture_choose(&f).same);
    lone_block_place(f.block, 0, (cw_vec3){0.6F, 0, 0});
    cr_expect_not(fixture_choose(&f).same);
}

static void create_weighted(const char *choice) {
    char text[512];
    snprintf(text, sizeof text, "{%s, \"options\": %s}", choice, TEST_JSON({
        "c": {"run": "act", "weight": 0.5, "inertia": 0}, "a": {"run": "act", "weight": "1 + x"},
        "b": {"run": "act", "weight": 0.8, "inertia": 0}, "d": {"run": "stuck", "weight": 9}}));
    f = fixture_create(text);
}

static void expect_shares(double a, double b, double c) {
    enum { DRAWS = 20000 };
    double counts[4] = {0};
    for (int i = 0; i < DRAWS; i++) {
        counts[fixture_choose(&f).option]++;
    }
    const double weights[] = {c, a, b, 0};
    for (int i = 0; i < 4; i++) {
        double share = weights[i] / (a + b + c);
        double deviation = sqrt(DRAWS * share * (1 - share));
        cr_expect_leq(fabs(counts[i] - DRAWS * share), 4 * deviation, "option %d", i);
    }
}

Test(choose, weighted_all_draws_by_score) {
    create_weighted("\"choice\": \"weighted_all\"");
    expect_shares(1, 0.8, 0.5);
}

Test(choose, weighted_top_n_draws_among_the_best_that_can_start) {
    create_weighted("\"choice\": " TEST_JSON({"method": "weighted_top_n", "n": 2}));
    expect_shares(1, 0.8, 0);
}

Test(choose, weighted_top_percent_draws_among_those_near_the_best) {
    create_weighted("\"choice\": " TEST_JSON({"method": "weighted_top_percent", "n": 25}));
    expect_shares(1, 0.8, 0);
}

Test(choose, group_choice_overrides_the_method) {
    create_weighted("\"choice\": \"weighted_all\", \"group_choice\": {\"100\": \"highest\"}");
    expect_shares(1, 0, 0);
}

Test(choose, a_draw_stands_until_the_choice_leaves_the_pool) {
    create_weighted("\"choice\": " TEST_JSON({"method": "weighted_top_percent", "n": 25}));
    fixture_start(&f, (cw_choice){.option = 2, .score = 0.8});
    cr_expect(fixture_choose(&f).same);
    cr_expect_eq(f.block->draws, 0);
    set("x", 0.1);
    cr_expect_eq(fixture_choose(&f).option, 1);
}

Test(choose, explains_every_verdict) {
    f = fixture_create(TEST_JSON({"options": {
        "chosen": {"run": "act", "considerations": [{"input": "x + 5", "max": 10}]},
        "candidate": {"run": "act", "weight": 0.1},
        "zero": {"run": "act", "considerations": [{"input": "x"}, {"input": 0.25}]},
        "cannot": {"run": "stuck"},
        "alone": {"run": "act", "for": {"a": "below_x"}},
        "when": {"run": "act", "when": "x > 0"},
        "while": {"run": "act", "while": "x > 0"},
        "tags": {"run": "act", "required_tags": ["armed"]},
        "later": {"run": "act", "group": 200}}}));
    const cw_option_verdict verdicts[] = {
        CW_OPTION_CHOSEN, CW_OPTION_CANDIDATE, CW_OPTION_ZERO, CW_OPTION_CANNOT_START,
        CW_OPTION_NO_CONTEXT, CW_OPTION_WHEN_FALSE, CW_OPTION_WHILE_FALSE, CW_OPTION_TAGS,
        CW_OPTION_LESS_URGENT};
    uint32_t count = 0;
    const cw_option_report *reports = fixture_explain(&f, &count);
    cr_assert_eq(count, CW_COUNT_OF(verdicts));
    for (uint32_t i = 0; i < count; i++) {
        cr_expect_eq(reports[i].verdict, verdicts[i], "option %u", i);
    }
    cw_consideration_report first = reports[0].considerations[0];
    cr_expect(first.input == 5 && first.min == 0 && first.max == 10 && first.x == 0.5);
    cr_expect_eq(reports[2].considerations[1].y, 0.25);
}
// clang-format on
