#include "json/decimal.h"

#include "base/c_locale.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 wide;

enum { MOST_FIVES = 27, MOST_EXACT_TENS = 22, MOST_LEADING_ZEROS = 5 };

// clang-format off
static const uint64_t fives[MOST_FIVES + 1] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
    19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
    59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125};
// clang-format on

static const double tens[MOST_EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

bool cw_decimal_to_double(uint64_t digits, int exponent, double *result) {
    if (digits <= UINT64_C(1) << 53 && abs(exponent) <= MOST_EXACT_TENS) {
        // Both operands are exact, so the one operation rounds correctly.
        *result = exponent < 0 ? (double)digits / tens[-exponent] : (double)digits * tens[exponent];
        return true;
    }
    if (!digits || exponent > 0 || exponent < -MOST_FIVES) {
        return false;
    }
    // A quotient of over 60 bits, whose lowest also stands for the remainder, rounds as the exact
    // one would.
    int digits_shift = __builtin_clzll(digits);
    int divisor_shift = __builtin_clzll(fives[-exponent]);
    wide dividend = (wide)(digits << digits_shift) << 62;
    uint64_t divisor = fives[-exponent] << divisor_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (wide)quotient * divisor != dividend;
    *result = (double)quotient * power_of_two(exponent + divisor_shift - digits_shift - 62);
    return true;
}

static int count_digits(uint64_t value) {
    value |= 1;
    int guess = (64 - __builtin_clzll(value)) * 1233 >> 12; // 1233 / 4096 is about log10(2)
    return guess + (value >= fives[guess] << guess);
}

static char *print_digits(char *out, uint64_t value, int count) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    int left = count;
    for (; left >= 2; left -= 2, value /= 100) {
        memcpy(out + left - 2, pairs + value % 100 * 2, 2);
    }
    if (left) {
        *out = (char)('0' + value);
    }
    return out + count;
}

char *cw_print_integer(char *out, int64_t value) {
    uint64_t magnitude = (uint64_t)value;
    if (value < 0) {
        *out++ = '-';
        magnitude = -magnitude;
    }
    return print_digits(out, magnitude, count_digits(magnitude));
}

// digits / 10^places, which is no integer.
static char *print_fraction(char *out, uint64_t digits, int places) {
    int count = count_digits(digits);
    if (places - count > MOST_LEADING_ZEROS) {
        out = count > 1 ? print_fraction(out, digits, count - 1) : print_digits(out, digits, 1);
        *out++ = 'e';
        return cw_print_integer(out, count - 1 - places);
    }
    if (count <= places) {
        *out++ = '0';
        *out++ = '.';
        return print_digits(out, digits, places);
    }
    char *end = print_digits(out + 1, digits, count);
    for (int whole = count - places; whole > 0; whole--, out++) {
        out[0] = out[1];
    }
    *out = '.';
    return end;
}

// Prints significand / 2^shift, which is no integer, or returns NULL if it is too small. It scales
// the interval of decimals that round to the number until that spans ten integers or more, then
// drops digits while one is left in it.
static char *print_shortest(char *out, uint64_t significand, int shift, bool narrow_below) {
    int places = (shift * 1233 >> 12) + 2;
    if (places > MOST_FIVES) {
        return NULL;
    }
    int excess = shift + 2 - places;
    wide unit = fives[places];
    wide scaled = 4 * unit * significand;
    uint64_t below = (uint64_t)((scaled - (narrow_below ? unit : 2 * unit)) >> excess);
    uint64_t highest = (uint64_t)((scaled + 2 * unit - 1) >> excess);
    uint64_t digits = (uint64_t)(scaled >> excess);
    bool round_up = (scaled >> (excess - 1)) & 1;
    for (; highest / 10 > below / 10; places--) {
        round_up = digits % 10 >= 5;
        digits /= 10;
        highest /= 10;
        below /= 10;
    }
    digits += digits <= below || (round_up && digits < highest);
    return print_fraction(out, digits, places);
}

static char *print_by_trial(char *out, double value, bool single) {
    bool subnormal = value < (single ? FLT_MIN : DBL_MIN);
    int exact_digits = single ? FLT_DIG : DBL_DIG;
    int precision = subnormal ? 1 : exact_digits;
    for (;; precision++) {
        int length = cw_snprintf(out, CW_DECIMAL_ROOM - 1, "%.*g", precision, value);
        double back = cw_strtod(out, NULL);
        if (back == value || (single && back <= FLT_MAX && (float)back == (float)value)) {
            return out + length;
        }
    }
}

static char *print_number(char *out, double value, bool single) {
    if (signbit(value)) {
        *out++ = '-';
        value = -value;
    }
    if (value >= 0x1p53) {
        return print_by_trial(out, value, single);
    }
    if ((double)(int64_t)value == value) {
        return cw_print_integer(out, (int64_t)value);
    }
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    int unused = single ? DBL_MANT_DIG - FLT_MANT_DIG : 0;
    char *end = print_shortest(out, (fraction | UINT64_C(1) << 52) >> unused,
                               1075 - (int)(bits >> 52) - unused, !fraction);
    return end ? end : print_by_trial(out, value, single);
}

char *cw_print_double(char *out, double value) {
    return print_number(out, value, false);
}

char *cw_print_float(char *out, float value) {
    return print_number(out, value, true);
}
