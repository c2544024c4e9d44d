#include "base/error.h"

#include "base/c_locale.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// After truncation, drops the last character if it takes several bytes: it may be incomplete.
static void mend_cut(char *text, size_t size, int wanted) {
    if (wanted < 0 || (size_t)wanted < size) {
        return;
    }
    size_t end = size - 1;
    while (end > 0 && ((unsigned char)text[end - 1] & 0xC0) == 0x80) {
        end--;
    }
    text[end > 0 && (unsigned char)text[end - 1] >= 0xC0 ? end - 1 : end] = '\0';
}

bool cw_fail(cw_error *error, cw_error_code code, const char *format, ...) {
    cw_error fresh = {.code = code}; // the arguments may point into `error`
    va_list arguments;
    va_start(arguments, format);
    int length = cw_vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    mend_cut(fresh.message, sizeof fresh.message, length);
    *error = fresh;
    return false;
}

bool cw_fail_within(cw_error *error, const char *format, ...) {
    char path[sizeof error->path];
    va_list arguments;
    va_start(arguments, format);
    int length = cw_vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < sizeof path) {
        bool dot = length && error->path[0] && error->path[0] != '[';
        length += snprintf(path + length, sizeof path - (size_t)length, "%s%s", dot ? "." : "",
                           error->path);
    }
    mend_cut(path, sizeof path, length);
    memcpy(error->path, path, sizeof path);
    return false;
}

bool cw_fail_unknown(cw_error *error, cw_error_code code, const char *what, const char *name,
                     const char *nearest) {
    if (nearest) {
        return cw_fail(error, code, "unknown %s '%s'; did you mean '%s'?", what, name, nearest);
    }
    return cw_fail(error, code, "unknown %s '%s'", what, name);
}
