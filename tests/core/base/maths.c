// The C library is the oracle for accuracy; the scalar functions are for the array forms' bits.
#include "base/maths.h"

#include "base/memory.h"
#include "base/pack.h"
#include "base/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { SAMPLES = 100000 };

static double between(uint64_t key, uint64_t draw, double low, double high) {
    return low + (high - low) * cw_random(key, draw);
}

// Positive, of any size.
static double any_magnitude(uint64_t key, uint64_t draw) {
    return ldexp(between(key, draw, 1, 2), (int)between(key + 1, draw, -1074, 1024));
}

static double ulps(double got, long double exact) {
    double size = fabs((double)exact);
    return (double)(fabsl(got - exact) / (nextafter(size, INFINITY) - size));
}

static bool same_bits(double left, double right) {
    return left == right && signbit(left) == signbit(right);
}

// The exponential inside cw_pow.
static double pack_exp(double power) {
    return cw_pack_exp(cw_pack_of(power))[0];
}

Test(maths, exp_is_within_two_units) {
    double worst = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        double power = i % 2 ? between(1, i, -708, 709.78) : between(1, i, -2, 2);
        worst = fmax(worst, ulps(pack_exp(power), expl(power)));
    }
    cr_expect_leq(worst, 2, "%g", worst);
}

Test(maths, log_is_within_two_units) {
    double worst = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        double number = i % 2 ? any_magnitude(2, i) : between(2, i, 0.5, 2);
        worst = fmax(worst, ulps(cw_log(number), logl(number)));
    }
    cr_expect_leq(worst, 2, "%g", worst);
}

Test(maths, pow_is_close) {
    double worst = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        double base = between(3, i, i % 2 ? 0 : -20, 20);
        double exponent = i % 2 ? between(4, i, -9, 9) : floor(between(4, i, -70, 70));
        worst = fmax(worst, fabs(cw_pow(base, exponent) / pow(base, exponent) - 1));
    }
    cr_expect_leq(worst, 1e-12, "%g", worst);
}

Test(maths, undefined_is_zero_and_overflow_saturates) {
    const double pairs[][2] = {
        {pack_exp(0), 1},        {pack_exp(710), DBL_MAX},  {pack_exp(DBL_MAX), DBL_MAX},
        {pack_exp(-709), 0},     {pack_exp(-DBL_MAX), 0},   {cw_log(1), 0},
        {cw_log(0), 0},          {cw_log(-1), 0},           {cw_pow(0, 0), 1},
        {cw_pow(0, -1), 0},      {cw_pow(0, 0.5), 0},       {cw_pow(-8, 0.5), 0},
        {cw_pow(-3, 3), -27},    {cw_pow(2, -2), 0.25},     {cw_pow(-1e300, 3), -DBL_MAX},
        {cw_pow(-1e-300, 3), 0}, {cw_pow(-1e-300, 101), 0}, {cw_pow(9, DBL_MAX), DBL_MAX},
        {cw_pow(1, DBL_MAX), 1}, {cw_divide(1, 0), 0},      {cw_divide(0, -1), 0},
        {cw_modulo(1, 0), 0},    {cw_modulo(-4, -2), 0},    {cw_modulo(-1e-30, 1), 0},
    };
    for (size_t i = 0; i < CW_COUNT_OF(pairs); i++) {
        cr_expect(same_bits(pairs[i][0], pairs[i][1]), "pair %zu: %a", i, pairs[i][0]);
    }
}

static double exact_modulo(double dividend, double divisor) {
    double rest = fmod(dividend, divisor);
    rest += rest != 0 && (rest < 0) != (divisor < 0) ? divisor : 0;
    return rest == 0 || rest == divisor ? 0 : rest;
}

Test(maths, modulo_is_exact) {
    for (uint64_t i = 0; i < (uint64_t)4 * SAMPLES; i++) {
        double divisor = i & 1 ? any_magnitude(5, i) : between(5, i, 0.1, 10);
        double times = ldexp(between(7, i, 1, 2), (int)between(8, i, -3, 30));
        // Near a whole multiple, the quotient may round across it.
        double dividend = cw_saturate(divisor * (i & 2 ? floor(times) : times));
        dividend = (i & 4 ? nextafter(dividend, 0) : dividend) * (i & 8 ? -1 : 1);
        divisor *= i & 16 ? -1 : 1;
        if (!same_bits(cw_modulo(dividend, divisor), exact_modulo(dividend, divisor))) {
            cr_assert_fail("%a %% %a", dividend, divisor);
        }
    }
}

static void compare_lanes(const double *inputs, double exponent, bool portable) {
    double results[CW_LANES];
    memcpy(results, inputs, sizeof results);
    cw_pow_lanes(results, exponent, portable);
    for (size_t lane = 0; lane < CW_LANES; lane++) {
        double scalar = cw_pow(inputs[lane], exponent);
        if (!isfinite(scalar) || !same_bits(results[lane], scalar)) {
            cr_assert_fail("%a to the power of %g", inputs[lane], exponent);
        }
    }
}

Test(maths, array_forms_have_the_scalar_bits) {
    const double exponents[] = {0, 1, 2, 3, -1, 7, 64, 65, 0.5, -2.5, 1e300};
    for (uint64_t round = 0; round < 1000; round++) {
        double inputs[CW_LANES] = {0};
        for (uint64_t lane = 1; lane < CW_LANES; lane++) {
            inputs[lane] = lane % 3 ? between(round, lane, 0, 4) : any_magnitude(round, lane);
            inputs[lane] *= lane % 4 ? 1 : -1;
        }
        compare_lanes(inputs, exponents[round % CW_COUNT_OF(exponents)], round % 2);
    }
}
