// The journal file of a data directory. Room is reserved before a request runs and its record is
// written after it has succeeded, so a full disk refuses requests, and one that crashes the daemon
// is not played again. A thread of its own flushes the file and replaces it with a compacted one.
#pragma once

#include "server/storage/checkpoint.h"

typedef struct cw_journal cw_journal;

// Where the records of a recovered journal end, and what follows them.
typedef struct {
    uint64_t length;
    cw_tail tail;
    size_t tail_size;
} cw_journal_end;

// Changes nothing yet. The file's records no longer lead to the service's state, so append only
// deletions until cw_journal_checkpoint has succeeded.
cw_journal *cw_journal_open(const char *path, cw_journal_end end);
// Replaces the file with this checkpoint, which it takes over, and waits for that.
bool cw_journal_checkpoint(cw_journal *journal, cw_checkpoint *checkpoint, cw_error *error);
// The `last` checkpoint, which it takes over, replaces the file; if that fails, the file stays. It
// may be NULL.
bool cw_journal_close(cw_journal *journal, cw_checkpoint *last, cw_error *error);

// Makes sure of room for so many more bytes. It holds back enough of the disk for some deletions
// and for another checkpoint like the last, so that a full disk is never a dead end.
bool cw_journal_reserve(cw_journal *journal, size_t bytes, cw_error *error);
// The same, for a deletion: it may use what is held back.
bool cw_journal_reserve_for_deletion(cw_journal *journal, size_t bytes, cw_error *error);
// Into reserved room. From here the records survive the process. If the disk fails all the same,
// the process exits, since it could only go on by acknowledging what it has not kept.
void cw_journal_append(cw_journal *journal, const cw_writer *records);
// From any thread. What was appended then survives a power cut; without this, within a second.
void cw_journal_sync(cw_journal *journal);

// Starts to replace everything appended so far with this checkpoint, which it takes over. Not while
// `compacting`.
void cw_journal_compact(cw_journal *journal, cw_checkpoint *checkpoint);

typedef struct {
    uint64_t bytes, checkpoints;
    bool compacting;
} cw_journal_stats;

cw_journal_stats cw_journal_get_stats(cw_journal *journal);
