// Arithmetic that gives the same bits on every CPU, and the choice between instruction sets. Given
// finite arguments, no function here yields a NaN, an infinity or a negative zero: an undefined
// result is 0 and overflow saturates.
#pragma once

#include "base/lanes.h"

#include <float.h>

// Written so that each is one instruction, in scalar and in vectorised code.
static inline double cw_min(double left, double right) {
    return left < right ? left : right;
}

static inline double cw_max(double left, double right) {
    return left > right ? left : right;
}

// For anything but a NaN, which + - * cannot make of finite numbers.
static inline double cw_saturate(double number) {
    return cw_max(cw_min(number, DBL_MAX), -DBL_MAX) + 0.0;
}

static inline double cw_divide(double dividend, double divisor) {
    return divisor == 0 ? 0 : cw_saturate(dividend / divisor);
}

// Takes the divisor's sign, and is smaller than the divisor.
double cw_modulo(double dividend, double divisor);
// Within 2 units in the last place.
double cw_log(double number);
// Multiplies for a whole exponent of up to 64, so squares are exact; otherwise it is
// exp(exponent * log(|base|)), with the sign that a whole exponent gives.
double cw_pow(double base, double exponent);

// The same, to the bit, in place on CW_LANES finite values of any alignment.
void cw_pow_lanes(double *bases, double exponent, bool portable);

#ifdef __x86_64__
#define CW_AVX2 __attribute__((target("avx2")))
#else
#define CW_AVX2
#endif

// Whether to call the CW_AVX2 version of a function.
static inline bool cw_use_avx2(bool portable) {
#ifdef __x86_64__
    return !portable && __builtin_cpu_supports("avx2");
#else
    (void)portable;
    return false;
#endif
}

// A function that is compiled as part of each caller, and so for the caller's instruction set.
#define CW_KERNEL static inline __attribute__((always_inline))

#define CW_UNWRAP(...) __VA_ARGS__

// Defines `static void name(bool portable, PARAMETERS)`, which runs a CW_KERNEL as vectorised for
// AVX2 or for the baseline:
//     CW_DISPATCH(scale, scale_kernel, (double *values, double by), (values, by))
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define CW_DISPATCH(name, kernel, parameters, arguments)                                           \
    CW_AVX2 static void name##_avx2 parameters {                                                   \
        kernel arguments;                                                                          \
    }                                                                                              \
    static void name(bool portable, CW_UNWRAP parameters) {                                        \
        if (cw_use_avx2(portable)) {                                                               \
            name##_avx2 arguments;                                                                 \
        } else {                                                                                   \
            kernel arguments;                                                                      \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)
