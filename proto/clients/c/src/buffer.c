#include "buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cwc_reserve(cwc_buffer *buffer, size_t more) {
    if (buffer->failed || more <= buffer->capacity - buffer->length) {
        return !buffer->failed;
    }
    size_t capacity = 2 * buffer->length + more + 256;
    bool sane = more < SIZE_MAX / 4 && buffer->length < SIZE_MAX / 4;
    char *bytes = sane ? realloc(buffer->bytes, capacity) : NULL;
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void cwc_append(cwc_buffer *buffer, const void *bytes, size_t count) {
    if (count && cwc_reserve(buffer, count)) {
        memcpy(buffer->bytes + buffer->length, bytes, count);
        buffer->length += count;
    }
}

void cwc_append_field(cwc_buffer *buffer, const char *text) {
    cwc_append(buffer, text, strlen(text) + 1);
}

bool cwc_commit(cwc_buffer *buffer, size_t length) {
    if (!buffer->failed) {
        return true;
    }
    buffer->length = length;
    buffer->failed = false;
    return false;
}

void cwc_erase_front(cwc_buffer *buffer, size_t count) {
    if (count) {
        buffer->length -= count;
        memmove(buffer->bytes, buffer->bytes + count, buffer->length);
    }
}

void cwc_buffer_free(cwc_buffer *buffer) {
    free(buffer->bytes);
    *buffer = (cwc_buffer){0};
}

bool cwc_format_number(char text[CWC_NUMBER_BYTES], double value, bool is_float) {
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, CWC_NUMBER_BYTES, "%.*g", digits, value);
        double read = strtod(text, NULL);
        if (is_float ? (float)read == (float)value : read == value) {
            break;
        }
    }
    // Under a game's -ffast-math, isfinite is always true. The text is no JSON, and so is refused.
    if (strpbrk(text, "nN")) {
        return false;
    }
    // The locale's decimal point may be a comma, or several bytes.
    char *point = text + strspn(text, "0123456789+-e");
    if (*point) {
        const char *fraction = point + strcspn(point, "0123456789");
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    return true;
}

bool cwc_is_utf8(const char *text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code = *at++;
        if (code < 0x80) {
            continue;
        }
        if (code < 0xC0 || code > 0xF4) {
            return false;
        }
        int more = 1 + (code >= 0xE0) + (code >= 0xF0);
        code &= 0x3FU >> more;
        for (int index = 0; index < more; index++) {
            if ((*at & 0xC0) != 0x80) {
                return false;
            }
            code = code << 6 | (*at++ & 0x3FU);
        }
        if (code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) {
            return false;
        }
    }
    return true;
}

// Counts what does not fit.
typedef struct {
    char *bytes;
    size_t size, length;
} sink;

static void put(sink *out, char byte) {
    if (out->length < out->size) {
        out->bytes[out->length] = byte;
    }
    out->length++;
}

static void put_text(sink *out, const char *text, bool escaped) {
    for (; *text; text++) {
        if (escaped && (unsigned char)*text < ' ') {
            put_text(out, *text < 16 ? "\\u000" : "\\u001", false);
            put(out, "0123456789abcdef"[*text & 15]);
            continue;
        }
        if (escaped && (*text == '"' || *text == '\\')) {
            put(out, '\\');
        }
        put(out, *text);
    }
}

// Returns the conversion's last character, or NULL if it is none that is known.
static const char *put_argument(sink *out, const char *conversion, bool quoted, va_list *list) {
    char text[CWC_NUMBER_BYTES] = "%";
    if (*conversion == 's') {
        const char *given = va_arg(*list, const char *);
        put_text(out, given ? given : quoted ? "" : "null", quoted);
        return conversion;
    }
    if (*conversion == 'd') {
        snprintf(text, sizeof text, "%d", va_arg(*list, int));
    } else if (strncmp(conversion, "lld", 3) == 0) {
        snprintf(text, sizeof text, "%lld", va_arg(*list, long long));
        conversion += 2;
    } else if (*conversion == 'g') {
        cwc_format_number(text, va_arg(*list, double), false);
    } else if (*conversion != '%') {
        return NULL;
    }
    put_text(out, text, false);
    return conversion;
}

static size_t format_list(char *bytes, size_t size, const char *format, va_list *list) {
    sink out = {bytes, size, 0};
    bool quoted = false;
    bool escaping = false;
    for (; *format; format++) {
        if (*format != '%') {
            put(&out, *format);
            quoted ^= *format == '"' && !escaping;
            escaping = *format == '\\' && !escaping;
            continue;
        }
        format = put_argument(&out, format + 1, quoted, list);
        if (!format) {
            put_text(&out, "<only %s, %d, %lld and %g can be formatted>", false);
            break;
        }
    }
    if (size) {
        bytes[out.length < size ? out.length : size - 1] = '\0';
    }
    return out.length;
}

size_t clockwork_format(char *buffer, size_t size, const char *format, ...) {
    va_list list;
    va_start(list, format);
    size_t length = format_list(buffer, size, format, &list);
    va_end(list);
    return length;
}

void cwc_write(cwc_buffer *buffer, const char *format, ...) {
    for (size_t length = 0; cwc_reserve(buffer, length + 1);) {
        size_t room = buffer->capacity - buffer->length;
        va_list list;
        va_start(list, format);
        length = format_list(buffer->bytes + buffer->length, room, format, &list);
        va_end(list);
        if (length < room) {
            buffer->length += length;
            return;
        }
    }
}
