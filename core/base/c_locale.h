// Reads and prints numbers with a decimal point, whatever locale the process has.
#pragma once

#include <stdarg.h>
#include <stddef.h>

// strtod, vsnprintf and snprintf, in the "C" locale.
double cw_strtod(const char *text, char **end);
__attribute__((format(printf, 3, 0))) int cw_vsnprintf(char *out, size_t size, const char *format,
                                                       va_list arguments);
__attribute__((format(printf, 3, 4))) int cw_snprintf(char *out, size_t size, const char *format,
                                                      ...);
