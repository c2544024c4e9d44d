// Flushes the journals of a data folder that have been written, on a thread of its own: once a
// second or, if it is `eager`, as soon as the last round has ended.
#pragma once

#include "server/storage/journal.h"
#include "server/storage/store.h"

#include <stdatomic.h>

typedef struct cw_flusher cw_flusher;

// The flusher may outlive its owner's use of it, so it is counted.
typedef struct {
    cw_journal *journal;
    _Atomic uint32_t references;
    atomic_bool dirty;
} cw_shared_journal;

cw_shared_journal *cw_shared_journal_open(const char *path);
void cw_shared_journal_release(cw_shared_journal *journal);

// `folder` holds the worlds' journals.
cw_flusher *cw_flusher_start(const char *folder, bool eager, cw_store_listener listener);
// After a last round.
void cw_flusher_stop(cw_flusher *flusher);
// The journal has been written or, with NULL, the folder has. Unless the flusher is eager the
// ticket is 0, since the write has survived the process already.
uint64_t cw_flusher_note(cw_flusher *flusher, cw_shared_journal *journal);
