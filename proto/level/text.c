#include "level/text.h"

#include "base/c_locale.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 400, LONGEST_QUOTE = 24 };

static bool is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

bool cw_text_fail(const cw_text_cursor *cursor, size_t offset, const char *format, ...) {
    char message[sizeof cursor->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cw_fail(cursor->error, CW_INVALID, "%s", message);
    cw_place_error(cursor->text, offset, cursor->error);
    return false;
}

bool cw_text_expected(const cw_text_cursor *cursor, const char *wanted) {
    const char *found = cursor->text.bytes + cursor->at;
    size_t left = cursor->text.length - cursor->at;
    int length = 0;
    while ((size_t)length < left && length < LONGEST_QUOTE && found[length] > ' ' &&
           found[length] < 0x7F) {
        length++;
    }
    if (length) {
        return cw_text_fail(cursor, cursor->at, "expected %s, found '%.*s'", wanted, length, found);
    }
    if (!left || is_one_of(*found, "\r\n")) {
        return cw_text_fail(cursor, cursor->at, "expected %s, found the end of the %s", wanted,
                            left ? "line" : "text");
    }
    return cw_text_fail(cursor, cursor->at, "expected %s, found the byte 0x%02X", wanted,
                        (unsigned char)*found);
}

char cw_text_peek(const cw_text_cursor *cursor) {
    return cursor->at < cursor->text.length ? cursor->text.bytes[cursor->at] : '\0';
}

bool cw_text_has_more(cw_text_cursor *cursor) {
    while (is_one_of(cw_text_peek(cursor), " \t")) {
        cursor->at++;
    }
    return cursor->at < cursor->text.length && !is_one_of(cw_text_peek(cursor), "\r\n");
}

bool cw_text_skip_blank(cw_text_cursor *cursor) {
    while (is_one_of(cw_text_peek(cursor), " \t\r\n")) {
        cursor->at++;
    }
    return cursor->at < cursor->text.length;
}

cw_text_span cw_text_line(cw_text_cursor *cursor) {
    cw_text_span line = {cursor->text.bytes + cursor->at, 0};
    for (char byte = 0; cursor->at < cursor->text.length && (byte = cw_text_peek(cursor)) != '\r' &&
                        byte != '\n';) {
        cursor->at++;
        line.length++;
    }
    cursor->at += cw_text_peek(cursor) == '\r';
    cursor->at += cw_text_peek(cursor) == '\n';
    while (line.length && is_one_of(line.bytes[line.length - 1], " \t")) {
        line.length--;
    }
    return line;
}

bool cw_text_take_word(cw_text_cursor *cursor, const char *word) {
    size_t length = strlen(word);
    if (!cw_text_has_more(cursor) || cursor->text.length - cursor->at < length ||
        strncasecmp(cursor->text.bytes + cursor->at, word, length) != 0) {
        return false;
    }
    cursor->at += length;
    char next = (char)(cw_text_peek(cursor) | ' '); // in lower case
    if ((next >= 'a' && next <= 'z') || cw_text_peek(cursor) == '_') {
        cursor->at -= length;
        return false;
    }
    return true;
}

bool cw_text_number(cw_text_cursor *cursor, const char *ends, double most, double *number) {
    cw_text_has_more(cursor);
    cw_text_cursor after = *cursor;
    char digits[LONGEST_NUMBER + 1];
    size_t length = 0;
    while (length < LONGEST_NUMBER && is_one_of(cw_text_peek(&after), "0123456789.-+eE")) {
        digits[length++] = after.text.bytes[after.at++];
    }
    digits[length] = '\0';
    char *end = NULL;
    *number = cw_strtod(digits, &end);
    char next = cw_text_peek(&after);
    bool ended =
        after.at == after.text.length || is_one_of(next, " \t\r\n") || is_one_of(next, ends);
    if (!length || *end || !ended) {
        return cw_text_expected(cursor, next == ',' && length && !ended
                                            ? "a number with a decimal point and no comma"
                                            : "a number");
    }
    if (fabs(*number) > most) {
        return cw_text_fail(cursor, cursor->at, "%.40s is out of range: the limit is %.10g", digits,
                            most);
    }
    cursor->at = after.at;
    return true;
}
