// Arithmetic that gives the same bits on every CPU. Given finite arguments, no function here yields
// a NaN, an infinity or a negative zero: an undefined result is 0 and overflow saturates.
#pragma once

#include "base/kernels.h"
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
