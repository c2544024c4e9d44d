// A streaming writer of compact JSON. Its only state is its bytes: it tells from the last one
// whether a comma is due. So setting `length` back to an earlier value undoes what was written
// since.
#pragma once

#include "base/memory.h"
#include "base/vec3.h"

#include <cjson/cJSON.h>
#include <string.h>

// Empty when zeroed. It owns `bytes`, which are not terminated.
typedef struct {
    char *bytes;
    size_t length, capacity;
} cw_writer;

void cw_writer_free(cw_writer *writer);
// Terminates the bytes, without counting that in `length`, and returns them.
const char *cw_writer_text(cw_writer *writer);
void cw_writer_grow(cw_writer *writer, size_t extra);

// Room for `extra` more bytes, at the returned address.
static inline char *cw_writer_reserve(cw_writer *writer, size_t extra) {
    if (writer->capacity - writer->length <= extra) {
        cw_writer_grow(writer, extra);
    }
    return writer->bytes + writer->length;
}

// Bytes as they are, with no comma.
static inline void cw_write_bytes(cw_writer *writer, const char *bytes, size_t length) {
    if (length) {
        memcpy(cw_writer_reserve(writer, length), bytes, length);
        writer->length += length;
    }
}

#define CW_WRITE_LITERAL(writer, text) cw_write_bytes(writer, "" text, sizeof(text) - 1)

// Text as it is, with no comma, for output that is not JSON.
__attribute__((format(printf, 2, 3))) void cw_write_format(cw_writer *writer, const char *format,
                                                           ...);

void cw_write_begin_object(cw_writer *writer);
void cw_write_end_object(cw_writer *writer);
void cw_write_begin_array(cw_writer *writer);
void cw_write_end_array(cw_writer *writer);
void cw_write_key(cw_writer *writer, const char *key);

void cw_write_null(cw_writer *writer);
void cw_write_bool(cw_writer *writer, bool value);
void cw_write_integer(cw_writer *writer, int64_t value);
// The fewest digits that read back as the same double; null when it is not finite.
void cw_write_number(cw_writer *writer, double value);
// The fewest that read back as the same float: 0.1f is 0.1.
void cw_write_float(cw_writer *writer, float value);
void cw_write_vec3(cw_writer *writer, cw_vec3 value);
// null for NULL. Bytes that are not UTF-8 become U+FFFD.
void cw_write_text(cw_writer *writer, const char *text);
void cw_write_text_span(cw_writer *writer, const char *text, size_t length);
// A string of 16 hexadecimal digits, for hashes.
void cw_write_hex(cw_writer *writer, uint64_t value);
// null for NULL.
void cw_write_tree(cw_writer *writer, const cJSON *value);
// A value that is JSON already, on one line.
void cw_write_raw(cw_writer *writer, const char *json, size_t length);
// The same tree over several lines, for people.
void cw_write_indented(cw_writer *writer, const cJSON *value);

// A key and its value. The last two open a container, which the caller ends.
void cw_put_bool(cw_writer *writer, const char *key, bool value);
void cw_put_integer(cw_writer *writer, const char *key, int64_t value);
void cw_put_number(cw_writer *writer, const char *key, double value);
void cw_put_text(cw_writer *writer, const char *key, const char *text);
void cw_put_object(cw_writer *writer, const char *key);
void cw_put_array(cw_writer *writer, const char *key);
