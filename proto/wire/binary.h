// The fields of stored records. Words are 64 bits, little-endian; texts end with a zero byte.
#pragma once

#include "json/writer.h"

void cw_store_word(char *place, uint64_t word);
void cw_write_word(cw_writer *writer, uint64_t word);
void cw_write_terminated(cw_writer *writer, const char *text);

// Bytes that are yet to be read. A read past their end sets `overrun` and yields 0 or "".
typedef struct {
    const char *next;
    size_t left;
    bool overrun;
} cw_cursor;

const char *cw_cursor_take(cw_cursor *cursor, uint64_t size); // NULL past the end
uint64_t cw_cursor_word(cw_cursor *cursor);
const char *cw_cursor_text(cw_cursor *cursor);
