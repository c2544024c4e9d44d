#include "fixture.h"

#include <stdio.h>

// The result of one consideration of x, given the rest of its keys.
static double respond(const char *keys, double x) {
    char text[512];
    snprintf(
        text, sizeof text,
        "{\"options\": {\"o\": {\"run\": \"act\", \"considerations\": [{\"input\": \"x\", %s}]}}}",
        keys);
    fixture f = fixture_create(text);
    lone_block_set(f.block, 0, "x", x);
    uint32_t count = 0;
    double y = fixture_explain(&f, &count)[0].considerations[0].y;
    cr_expect_eq(fixture_choose(&f).score, y);
    fixture_destroy(&f);
    return y;
}

#define EXPECT_RESPONSE(x, y, ...) cr_expect_float_eq(respond(#__VA_ARGS__, x), y, 5e-7)

// clang-format off
Test(curves, logistic) {
    const double expected[] = {0.018819, 0.121646, 0.5, 0.878354, 0.981181};
    for (int i = 0; i < 5; i++) {
        EXPECT_RESPONSE(i / 4.0, expected[i], "curve": {"type": "logistic", "c": 0.5});
    }
    EXPECT_RESPONSE(0.5, 0.75, "curve": {"type": "logistic", "k": -0.5, "b": 1, "c": 0.5});
}

Test(curves, exponential) {
    EXPECT_RESPONSE(0.5, 0.414214, "curve": {"type": "exponential", "m": 2, "b": -1});
    EXPECT_RESPONSE(0.5, 0.25, "curve": {"type": "exponential", "m": 2, "k": 2, "c": 3});
    cr_expect_eq(respond("\"curve\": {\"type\": \"exponential\", \"m\": 2, \"b\": -1}", 0), 0);
}

Test(curves, powers_agree_with_the_c_library) {
    for (int i = 0; i <= 100; i++) {
        double x = i / 100.0;
        cr_expect_float_eq(respond("\"curve\": {\"type\": \"exponential\", \"m\": 0.03}", x),
                           pow(0.03, x), 1e-12);
        cr_expect_float_eq(respond("\"curve\": {\"type\": \"logistic\", \"c\": 0.4}", x),
                           1 / (1 + pow(1000 * M_E, 0.4 - x)), 1e-12);
    }
    cr_expect_eq(respond("\"curve\": {\"type\": \"exponential\", \"m\": 2, \"b\": -1}", 1), 1);
}

Test(curves, linear_and_quadratic) {
    EXPECT_RESPONSE(0.3, 0.3, "curve": {"type": "linear"});
    EXPECT_RESPONSE(0.5, 0.4, "curve": {"type": "linear", "m": -2, "c": 0.2, "b": 1});
    EXPECT_RESPONSE(0.25, 0.75, "curve": {"type": "quadratic", "m": -4, "k": 2, "c": 0.5, "b": 1});
    EXPECT_RESPONSE(0, 0.375, "curve": {"type": "quadratic", "k": 3, "c": 0.5, "b": 0.5});
    EXPECT_RESPONSE(0.25, 0.5, "curve": {"type": "quadratic", "k": 0.5});
}

Test(curves, step) {
    EXPECT_RESPONSE(0.49, 0, "curve": {"type": "step"});
    EXPECT_RESPONSE(0.5, 1, "curve": {"type": "step"});
    EXPECT_RESPONSE(0.6, 0.25, "curve": {"type": "step", "c": 0.2, "b": 0.25});
}

Test(curves, points_are_joined_and_level_beyond_the_ends) {
    const double expected[] = {0.2, 0.2, 0.6, 1, 0.5, 0.5};
    for (int i = 0; i < 6; i++) {
        EXPECT_RESPONSE(i / 5.0, expected[i],
                        "curve": {"type": "points", "points": [[0.2, 0.2], [0.6, 1], [0.8, 0.5]]});
    }
}

Test(curves, results_are_clamped_and_undefined_parts_are_zero) {
    EXPECT_RESPONSE(1, 1, "curve": {"type": "linear", "m": 5});
    EXPECT_RESPONSE(1, 0, "curve": {"type": "linear", "m": -5});
    EXPECT_RESPONSE(0, 0.1, "curve": {"type": "quadratic", "k": 0.5, "c": 0.5, "b": 0.1});
    EXPECT_RESPONSE(0.5, 0.1, "curve": {"type": "exponential", "m": -2, "b": 0.1});
    EXPECT_RESPONSE(0.5, 0.25, "curve": {"type": "exponential", "m": -0.5, "k": 4});
    EXPECT_RESPONSE(1, 1, "curve": {"type": "exponential", "m": 1e300, "k": 1e300});
}

Test(curves, bounds_scale_invert_or_make_a_threshold) {
    EXPECT_RESPONSE(15, 0.25, "min": 10, "max": 30);
    EXPECT_RESPONSE(99, 1, "min": 10, "max": 30);
    EXPECT_RESPONSE(15, 0.75, "min": 30, "max": 10);
    EXPECT_RESPONSE(DBL_MAX, 0, "min": 30, "max": 10);
    EXPECT_RESPONSE(9.99, 0, "min": 10, "max": 10);
    EXPECT_RESPONSE(10, 1, "min": 10, "max": 10);
    EXPECT_RESPONSE(2, 0.25, "min": "x - 1", "max": "x + 3");
}
// clang-format on
