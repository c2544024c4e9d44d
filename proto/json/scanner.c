#include "json/scanner.h"

#include "base/c_locale.h"
#include "json/decimal.h"
#include "json/error_hints.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_DIGITS = 19, HUGE_EXPONENT = 100000, PLAIN_RUN = 32 };

static size_t offset_of(const cw_scanner *scanner) {
    return (size_t)(scanner->at - scanner->start);
}

static size_t bytes_left(const cw_scanner *scanner) {
    return scanner->source.length - offset_of(scanner);
}

bool cw_scan_fail(cw_scanner *scanner, const char *message) {
    cw_fail(scanner->error, CW_INVALID, "%s", message);
    cw_place_error(scanner->source, offset_of(scanner), scanner->error);
    return false;
}

bool cw_scan_unexpected(cw_scanner *scanner, const char *wanted) {
    cw_fail_unexpected(scanner->source, offset_of(scanner), wanted, scanner->error);
    cw_place_error(scanner->source, offset_of(scanner), scanner->error);
    return false;
}

bool cw_scan_gap(cw_scanner *scanner) {
    for (;;) {
        char *at = scanner->at;
        while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') {
            at++;
        }
        scanner->at = at;
        if (!scanner->file || at[0] != '/' || (at[1] != '/' && at[1] != '*')) {
            return true;
        }
        if (at[1] == '/') {
            scanner->at += strcspn(at, "\r\n");
            continue;
        }
        for (at += 2; at[0] != '*' || at[1] != '/'; at++) {
            if (!*at) {
                return cw_scan_fail(scanner, "this comment is never closed with */");
            }
        }
        scanner->at = at + 2;
    }
}

// Reads "\uXXXX" if it is there.
static bool scan_unit(cw_scanner *scanner, uint32_t *unit) {
    const char *at = scanner->at;
    if (at[0] != '\\' || at[1] != 'u') {
        return false;
    }
    *unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!isxdigit((unsigned char)at[i])) {
            return false;
        }
        *unit = *unit << 4 | (uint32_t)(at[i] <= '9' ? at[i] - '0' : (at[i] | 0x20) - 'a' + 10);
    }
    scanner->at += 6;
    return true;
}

static bool scan_escape(cw_scanner *scanner, uint32_t *code) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    char *start = scanner->at;
    const char *letter = start[1] ? strchr(letters, start[1]) : NULL;
    if (letter) {
        *code = (uint32_t)meanings[letter - letters];
        scanner->at += 2;
        return true;
    }
    if (!scan_unit(scanner, code)) {
        return cw_scan_fail(scanner, "unknown escape in a string; write a backslash as \\\\");
    }
    uint32_t low = 0;
    if (cw_is_high_surrogate(*code) && scan_unit(scanner, &low) && cw_is_low_surrogate(low)) {
        *code = cw_join_surrogates(*code, low);
    }
    if (*code && !cw_is_high_surrogate(*code) && !cw_is_low_surrogate(*code)) {
        return true;
    }
    scanner->at = start;
    return cw_scan_fail(scanner, *code ? "this escape is half of a surrogate pair"
                                       : "a string cannot hold \\u0000");
}

static bool fail_in_string(cw_scanner *scanner, char *opening, bool curly) {
    char byte = *scanner->at;
    if (bytes_left(scanner) && byte != '\n' && byte != '\r') {
        return cw_scan_fail(scanner, byte == '\t' ? "a tab in a string must be written as \\t"
                                                  : "a string holds a raw control character");
    }
    scanner->at = opening;
    return cw_scan_fail(scanner, curly ? "this string is not closed on its line; a curly quote "
                                         "cannot close it, only a straight one (\")"
                                       : "this string is not closed on its line");
}

// Goes on from the first byte that is not plain ASCII.
static bool scan_string_rest(cw_scanner *scanner, char *opening) {
    char *out = scanner->at;
    bool curly = false;
    while (*scanner->at != '"') {
        uint32_t code = 0;
        if ((unsigned char)*scanner->at < ' ') {
            return fail_in_string(scanner, opening, curly);
        }
        if (*scanner->at != '\\') {
            size_t size = cw_utf8_decode(scanner->at, bytes_left(scanner), &code);
            if (!size) {
                return cw_scan_unexpected(scanner, "a character");
            }
            scanner->at += size;
            curly |= code == 0x201C || code == 0x201D;
        } else if (!scan_escape(scanner, &code)) {
            return false;
        }
        out = cw_utf8_encode(out, code);
    }
    *out = '\0';
    scanner->at++;
    return true;
}

// Packed columns are long strings. The compiler tests all of a run's bytes at once.
static char *skip_plain_runs(char *at, const char *end) {
    for (; end - at >= PLAIN_RUN; at += PLAIN_RUN) {
        unsigned char special = 0;
        for (size_t index = 0; index < PLAIN_RUN; index++) {
            special |= ((signed char)at[index] < ' ') | (at[index] == '"') | (at[index] == '\\');
        }
        if (special) {
            break;
        }
    }
    return at;
}

bool cw_scan_string(cw_scanner *scanner, char **text) {
    char *opening = scanner->at;
    char *at = *text = opening + 1;
    while ((signed char)*at >= ' ' && *at != '"' && *at != '\\') {
        if (++at == opening + PLAIN_RUN) {
            at = skip_plain_runs(at, opening + bytes_left(scanner));
        }
    }
    if (*at == '"') {
        *at = '\0';
        scanner->at = at + 1;
        return true;
    }
    scanner->at = at;
    return scan_string_rest(scanner, opening);
}

static inline bool is_digit(char byte) {
    return (unsigned char)(byte - '0') < 10;
}

// `*digits` wraps when there are too many, which the caller tells from their count.
static inline char *scan_digits(char *at, uint64_t *digits) {
    uint64_t value = *digits;
    for (; is_digit(*at); at++) {
        value = value * 10 + (uint64_t)(*at - '0');
    }
    *digits = value;
    return at;
}

static char *scan_exponent(char *at, int *exponent) {
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (!is_digit(*at)) {
        return NULL;
    }
    int value = 0;
    for (; is_digit(*at); at++) {
        value = value < HUGE_EXPONENT ? value * 10 + (*at - '0') : value;
    }
    *exponent += negative ? -value : value;
    return at;
}

bool cw_scan_number(cw_scanner *scanner, double *number) {
    bool negative = *scanner->at == '-';
    char *first = scanner->at + negative;
    uint64_t digits = 0;
    char *at = scan_digits(first, &digits);
    ptrdiff_t count = at - first;
    int exponent = 0;
    if (!count) {
        scanner->at = first;
        return cw_scan_unexpected(scanner, "a digit");
    }
    if (*first == '0' && count > 1) {
        return cw_scan_fail(scanner, "a number cannot have a leading zero");
    }
    if (*at == '.') {
        char *fraction = at + 1;
        at = scan_digits(fraction, &digits);
        if (at == fraction) {
            return cw_scan_fail(scanner, "a number needs a digit after its point");
        }
        count += at - fraction - (*first == '0');
        exponent = (int)(fraction - at);
    }
    if ((*at | 0x20) == 'e') {
        at = scan_exponent(at + 1, &exponent);
        if (!at) {
            return cw_scan_fail(scanner, "a number needs a digit in its exponent");
        }
    }
    if (!exponent && count < MOST_DIGITS) {
        *number = (double)(int64_t)digits;
    } else if (count > MOST_DIGITS || !cw_decimal_to_double(digits, exponent, number)) {
        *number = cw_strtod(first, NULL);
        if (isinf(*number)) {
            return cw_scan_fail(scanner, "this number is too large: numbers must be finite");
        }
    }
    *number = negative ? -*number : *number;
    scanner->at = at;
    return true;
}
