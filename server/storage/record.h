// The format of journals and recordings, which is one: a checkpoint, then the inputs since.
//
// A file opens with CW_JOURNAL_MAGIC and the format's number. Each record is a word that holds its
// size and kind, a checksum, and its fields. Words are 64 bits, little-endian; texts end with a
// zero byte. Zeroes after the last record are room that was reserved.
#pragma once

#include "base/error.h"
#include "json/writer.h"

#define CW_JOURNAL_MAGIC "CWJOURNL"

enum { CW_JOURNAL_FORMAT = 1, CW_RECORD_OVERHEAD = 16 };

typedef enum {
    // The checkpoint: one START, then BRAINs and WORLDs, then READY.
    CW_RECORD_START = 1, // CW_SIMULATION_VERSION, the limits as JSON
    CW_RECORD_BRAIN,     // version, source, definition
    CW_RECORD_WORLD,     // name, manual, paused, epoch, its byte stream under zstd, any timeline
    CW_RECORD_READY,
    // A request that succeeded: the number of epochs that it drew and each of them, the size of the
    // named save that it read and those bytes, then its JSON.
    CW_RECORD_REQUEST,
    CW_RECORD_TICK, // a world's name, the tick that it has reached
    CW_RECORD_HASH, // a world's name, its hash
    CW_RECORD_END,  // of a recording that was closed in good order
} cw_record_kind;

void cw_record_write_preamble(cw_writer *writer);
// Returns the mark that cw_record_end takes. Between the two, write the fields.
size_t cw_record_begin(cw_writer *writer);
void cw_record_end(cw_writer *writer, size_t mark, cw_record_kind kind);
void cw_record_write_word(cw_writer *writer, uint64_t word);
void cw_record_write_text(cw_writer *writer, const char *text);
// A whole TICK or HASH record.
void cw_record_write_progress(cw_writer *writer, cw_record_kind kind, const char *world,
                              uint64_t value);

// Bytes that are yet to be read. A read past their end sets `overrun` and yields 0 or "".
typedef struct {
    const char *next;
    size_t left;
    bool overrun;
} cw_cursor;

const char *cw_cursor_take(cw_cursor *cursor, uint64_t size); // NULL past the end
uint64_t cw_cursor_word(cw_cursor *cursor);
const char *cw_cursor_text(cw_cursor *cursor);

bool cw_record_read_preamble(cw_cursor *file, cw_error *error);
// False, with `file` where it was, unless a whole and intact record is next.
bool cw_record_next(cw_cursor *file, cw_record_kind *kind, cw_cursor *fields);

typedef enum {
    CW_TAIL_CLEAN,
    CW_TAIL_TORN,    // part of one record, as a crash leaves
    CW_TAIL_DAMAGED, // a bad record with more after it
} cw_tail;

// What is left where cw_record_next has failed, and its size without the reserved room.
cw_tail cw_record_tail(cw_cursor file, size_t *size);
