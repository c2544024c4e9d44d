#include "server/storage/record.h"

#include <inttypes.h>
#include <xxhash.h>

enum { WORD_BYTES = 8, KIND_BITS = 8, KIND_MASK = 0xFF };

void cw_record_write_preamble(cw_writer *writer) {
    CW_WRITE_LITERAL(writer, CW_JOURNAL_MAGIC);
    cw_write_word(writer, CW_JOURNAL_FORMAT);
}

size_t cw_record_begin(cw_writer *writer) {
    size_t mark = writer->length;
    cw_writer_reserve(writer, CW_RECORD_OVERHEAD);
    writer->length += CW_RECORD_OVERHEAD;
    return mark;
}

void cw_record_end(cw_writer *writer, size_t mark, cw_record_kind kind) {
    char *record = writer->bytes + mark;
    size_t size = writer->length - mark - CW_RECORD_OVERHEAD;
    uint64_t head = (uint64_t)size << KIND_BITS | kind;
    cw_store_word(record, head);
    cw_store_word(record + WORD_BYTES,
                  XXH3_64bits_withSeed(record + CW_RECORD_OVERHEAD, size, head));
}

void cw_record_write_progress(cw_writer *writer, cw_record_kind kind, const char *world,
                              uint64_t value) {
    size_t mark = cw_record_begin(writer);
    cw_write_terminated(writer, world);
    cw_write_word(writer, value);
    cw_record_end(writer, mark, kind);
}

bool cw_record_read_preamble(cw_cursor *file, uint64_t *format, cw_error *error) {
    const char *magic = cw_cursor_take(file, sizeof CW_JOURNAL_MAGIC - 1);
    *format = cw_cursor_word(file);
    if (!magic || !*format || memcmp(magic, CW_JOURNAL_MAGIC, sizeof CW_JOURNAL_MAGIC - 1) != 0) {
        return cw_fail(error, CW_INVALID, "not a Clockwork journal or recording");
    }
    if (*format > CW_JOURNAL_FORMAT) {
        return cw_fail(error, CW_INVALID,
                       "its format, %" PRIu64 ", is newer than the %d that this build reads",
                       *format, CW_JOURNAL_FORMAT);
    }
    return true;
}

bool cw_record_next(cw_cursor *file, cw_record_kind *kind, cw_cursor *fields) {
    cw_cursor rest = *file;
    uint64_t head = cw_cursor_word(&rest);
    uint64_t checksum = cw_cursor_word(&rest);
    uint64_t size = head >> KIND_BITS;
    const char *bytes = cw_cursor_take(&rest, size);
    if (rest.overrun || !head || XXH3_64bits_withSeed(bytes, size, head) != checksum) {
        return false;
    }
    *kind = (cw_record_kind)(head & KIND_MASK);
    *fields = (cw_cursor){.next = bytes, .left = size};
    *file = rest;
    return true;
}

cw_tail cw_record_tail(cw_cursor file, size_t *size) {
    *size = file.left;
    while (*size && !file.next[*size - 1]) {
        --*size;
    }
    if (!*size) {
        return CW_TAIL_CLEAN;
    }
    uint64_t claimed = CW_RECORD_OVERHEAD + (cw_cursor_word(&file) >> KIND_BITS);
    return *size <= claimed ? CW_TAIL_TORN : CW_TAIL_DAMAGED;
}
