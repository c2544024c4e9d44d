// Encodings of text, and places in it.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *bytes;
    size_t length;
} cw_text_span;

// The length of the well-formed character at `text`, or 0. `length` must not be 0.
size_t cw_utf8_decode(const char *text, size_t length, uint32_t *code);
// Writes up to 4 bytes, and returns their end.
char *cw_utf8_encode(char *out, uint32_t code);

// Drops a byte-order mark, and converts UTF-16 that has one into the arena.
bool cw_decode_file(cw_arena *arena, cw_text_span *text, cw_error *error);
// Sets the error's line and column to those of that offset.
void cw_place_error(cw_text_span text, size_t offset, cw_error *error);

static inline bool cw_is_high_surrogate(uint32_t code) {
    return code >= 0xD800 && code < 0xDC00;
}

static inline bool cw_is_low_surrogate(uint32_t code) {
    return code >= 0xDC00 && code < 0xE000;
}

static inline uint32_t cw_join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}
