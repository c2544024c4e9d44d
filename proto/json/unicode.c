#include "json/unicode.h"

#include "json/parse.h"

#include <string.h>

size_t cw_utf8_decode(const char *text, size_t length, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80) {
        return 1;
    }
    size_t size = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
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

static uint32_t unit_at(cw_text_span text, size_t at, bool big_endian) {
    const unsigned char *bytes = (const unsigned char *)text.bytes + at;
    return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

static bool decode_utf16(cw_arena *arena, cw_text_span *text, bool big_endian, cw_error *error) {
    char *start = cw_arena_take(arena, text->length / 2 * 3 + 1);
    char *out = start;
    size_t at = 0;
    for (; at + 1 < text->length; at += 2) {
        uint32_t code = unit_at(*text, at, big_endian);
        if (cw_is_high_surrogate(code) && at + 3 < text->length &&
            cw_is_low_surrogate(unit_at(*text, at + 2, big_endian))) {
            at += 2;
            code = cw_join_surrogates(code, unit_at(*text, at, big_endian));
        } else if (cw_is_high_surrogate(code) || cw_is_low_surrogate(code)) {
            break;
        }
        out = cw_utf8_encode(out, code);
    }
    bool whole = at == text->length;
    *text = (cw_text_span){start, (size_t)(out - start)};
    if (!whole) {
        cw_fail(error, CW_INVALID, "the text is UTF-16, but has half a character");
        cw_place_error(*text, text->length, error);
    }
    return whole;
}

bool cw_decode_file(cw_arena *arena, cw_text_span *text, cw_error *error) {
    if (starts_with(*text, "\xFF\xFE\0\0", 4) || starts_with(*text, "\0\0\xFE\xFF", 4)) {
        cw_fail(error, CW_INVALID, "the text is UTF-32; save it as UTF-8");
        cw_place_error(*text, 0, error);
        return false;
    }
    // JSON starts with an ASCII character, so one zero byte in the first two means UTF-16.
    bool unmarked = text->length >= 2 && !text->bytes[0] != !text->bytes[1];
    bool big_endian = starts_with(*text, "\xFE\xFF", 2) || (unmarked && !text->bytes[0]);
    if ((unmarked || big_endian || starts_with(*text, "\xFF\xFE", 2)) &&
        !decode_utf16(arena, text, big_endian, error)) {
        return false;
    }
    while (starts_with(*text, "\xEF\xBB\xBF", 3)) {
        text->bytes += 3;
        text->length -= 3;
    }
    return true;
}
