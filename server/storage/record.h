// The format of logs and recordings, which is one: a checkpoint, then the inputs since.
//
// A file opens with CW_JOURNAL_MAGIC and the format's number. Each record is a word that holds its
// size and kind, a checksum, and its fields (wire/binary.h). Zeroes after the last record are room
// that was reserved.
#pragma once

#include "base/error.h"
#include "wire/binary.h"

#define CW_JOURNAL_MAGIC "CWJOURNL"

enum { CW_JOURNAL_FORMAT = 2, CW_RECORD_OVERHEAD = 16 };

typedef enum {
    // The checkpoint: START, BRAINs, FILES, each world's WORLD, LEASE and FEED, then READY.
    CW_RECORD_START = 1, // CW_SIMULATION_VERSION, the limits as JSON
    CW_RECORD_BRAIN,     // version, source, definition
    CW_RECORD_WORLD,     // name, manual, paused, epoch, its byte stream under zstd, any timeline
    CW_RECORD_READY,
    // A request that succeeded, in format 1: the number of words that it drew from the host (epochs
    // and dates)
    // and each of them, the size of the named save that it read and those bytes, then its JSON.
    CW_RECORD_REQUEST,
    CW_RECORD_TICK, // a world's name, the tick that it has reached
    CW_RECORD_HASH, // a world's name, its hash
    CW_RECORD_END,  // of a recording that was closed in good order

    // Format 2 adds these.
    CW_RECORD_LEASE, // a world's name, lease, whether leases are plain, sequence; expiry and rewind
                     // in µs
    CW_RECORD_FEED,  // a world's name, its feed under zstd
    CW_RECORD_FILES, // the digests of brain files; also among the inputs, when they change
    CW_RECORD_INTEREST, // a world's name, its feed without the events
    CW_RECORD_GROUP,    // a number; see file_store.c. A replay passes over it
    CW_RECORD_LEVEL,    // version, source; in a checkpoint, after the BRAINs
    // A request that changed one world: the number of brains that it took from the library and
    // their sources, the same for levels, and then a REQUEST's fields.
    CW_RECORD_INPUT,
    // What a request to the library did: whole records, of BRAIN, LEVEL and the kinds below.
    CW_RECORD_CHANGE,
    CW_RECORD_BRAIN_GONE,   // its name
    CW_RECORD_LEVEL_GONE,   // its name
    CW_RECORD_UPGRADE,      // a world's name, a brain's source, the renames of facts and of states
    CW_RECORD_NEW_LEVEL,    // a world's name, a level's source
    CW_RECORD_VERSION,      // as BRAIN, which it follows, but it is not the default
    CW_RECORD_VERSION_GONE, // a brain's name, a version
} cw_record_kind;

void cw_record_write_preamble(cw_writer *writer);
// Returns the mark that cw_record_end takes. Between the two, write the fields.
size_t cw_record_begin(cw_writer *writer);
void cw_record_end(cw_writer *writer, size_t mark, cw_record_kind kind);
// A whole TICK or HASH record.
void cw_record_write_progress(cw_writer *writer, cw_record_kind kind, const char *world,
                              uint64_t value);

bool cw_record_read_preamble(cw_cursor *file, uint64_t *format, cw_error *error);
// False, with `file` where it was, unless a whole and intact record is next.
bool cw_record_next(cw_cursor *file, cw_record_kind *kind, cw_cursor *fields);

typedef enum {
    CW_TAIL_CLEAN,
    CW_TAIL_TORN,    // part of one record, as a crash leaves
    CW_TAIL_DAMAGED, // a bad record with more after it
} cw_tail;

// What is left where cw_record_next has failed, and its size without the reserved room.
cw_tail cw_record_tail(cw_cursor file, size_t *size);
