#include "wire/binary.h"

#include <endian.h>

void cw_store_word(char *place, uint64_t word) {
    uint64_t little = htole64(word);
    memcpy(place, &little, sizeof little);
}

void cw_write_word(cw_writer *writer, uint64_t word) {
    cw_store_word(cw_writer_reserve(writer, sizeof(uint64_t)), word);
    writer->length += sizeof(uint64_t);
}

void cw_write_terminated(cw_writer *writer, const char *text) {
    cw_write_bytes(writer, text, strlen(text) + 1);
}

const char *cw_cursor_take(cw_cursor *cursor, uint64_t size) {
    if (size > cursor->left) {
        cursor->overrun = true;
        return NULL;
    }
    const char *taken = cursor->next;
    cursor->next += size;
    cursor->left -= size;
    return taken;
}

uint64_t cw_cursor_word(cw_cursor *cursor) {
    uint64_t little = 0;
    const char *bytes = cw_cursor_take(cursor, sizeof(uint64_t));
    if (bytes) {
        memcpy(&little, bytes, sizeof little);
    }
    return le64toh(little);
}

const char *cw_cursor_text(cw_cursor *cursor) {
    const char *text = cw_cursor_take(cursor, strnlen(cursor->next, cursor->left) + 1);
    return text ? text : "";
}
