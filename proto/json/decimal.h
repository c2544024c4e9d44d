// Exact conversions between numbers and decimal text, private to this layer. The usual magnitudes
// take 128-bit integer arithmetic; the rest go to the C library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The most bytes that any of the printers writes.
enum { CW_DECIMAL_ROOM = 40 };

// The double nearest to digits × 10^exponent. False when it needs strtod.
bool cw_decimal_to_double(uint64_t digits, int exponent, double *result);

// Each returns the end of what it wrote. Numbers must be finite.
char *cw_print_integer(char *out, int64_t value);
char *cw_print_double(char *out, double value);
char *cw_print_float(char *out, float value);
