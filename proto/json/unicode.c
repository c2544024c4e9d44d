#include "json/unicode.h"

#include "json/parse.h"

#include <iconv.h>
#include <string.h>

size_t cw_utf8_decode(const char *text, size_t length, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80) {
        return 1;
    }
    size_t size = 2 + (size_t)(*code >= 0xE0) + (size_t)(*code >= 0xF0);
    if (*code < 0xC0 || *code > 0xF4 || size > length) {
        return 0;
    }
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3F);
    }
    bool surrogate = cw_is_high_surrogate(*code) || cw_is_low_surrogate(*code);
    return *code < smallest[size] || *code > 0x10FFFF || surrogate ? 0 : size;
}

char *cw_utf8_encode(char *out, uint32_t code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--) {
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    return out;
}

bool cw_is_utf8(const char *text, size_t length) {
    uint32_t code = 0;
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = cw_utf8_decode(text + at, length - at, &code);
        if (!size) {
            return false;
        }
    }
    return true;
}

void cw_place_error(cw_text_span text, size_t offset, cw_error *error) {
    error->line = error->column = 1;
    for (size_t i = 0; i < offset && i < text.length; i++) {
        char byte = text.bytes[i];
        bool before_feed = i + 1 < text.length && text.bytes[i + 1] == '\n';
        if (byte == '\n' || (byte == '\r' && !before_feed)) {
            error->line++;
            error->column = 1;
        } else {
            error->column += (byte & 0xC0) != 0x80;
        }
    }
}

static bool starts_with(cw_text_span text, const char *mark, size_t length) {
    return text.length >= length && !memcmp(text.bytes, mark, length);
}

static bool refuse_encoding(cw_text_span text, const char *message, cw_error *error) {
    cw_fail(error, CW_INVALID, "%s", message);
    cw_place_error(text, 0, error);
    return false;
}

// iconv takes the byte order from the mark.
static bool decode_utf16(cw_arena *arena, cw_text_span *text, cw_error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return refuse_encoding(*text, "this system cannot convert UTF-16; save the text as UTF-8",
                               error);
    }
    size_t room = text->length / 2 * 3;
    char *start = cw_arena_take(arena, room);
    char *out = start;
    char *in = (char *)text->bytes;
    size_t left = text->length;
    bool whole = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (cw_text_span){start, (size_t)(out - start)};
    if (!whole) {
        cw_fail(error, CW_INVALID, "the text is UTF-16, but has half a character");
        cw_place_error(*text, text->length, error);
    }
    return whole;
}

bool cw_decode_file(cw_arena *arena, cw_text_span *text, cw_error *error) {
    if (starts_with(*text, "\xFF\xFE\0\0", 4) || starts_with(*text, "\0\0\xFE\xFF", 4)) {
        return refuse_encoding(*text, "the text is UTF-32; save it as UTF-8", error);
    }
    if (starts_with(*text, "\xFF\xFE", 2) || starts_with(*text, "\xFE\xFF", 2)) {
        if (!decode_utf16(arena, text, error)) {
            return false;
        }
    } else if (text->length >= 2 && !text->bytes[0] != !text->bytes[1]) {
        // JSON starts with an ASCII character, which UTF-16 pads with a zero byte.
        return refuse_encoding(
            *text, "the text looks like UTF-16 without a byte-order mark; save it as UTF-8", error);
    }
    while (starts_with(*text, "\xEF\xBB\xBF", 3)) {
        text->bytes += 3;
        text->length -= 3;
    }
    return true;
}
