// Where a daemon keeps what must outlast it: a log for the library, one for each world, and named
// saves. file_store.h keeps them in a folder.
//
// A log is a checkpoint and the records since (record.h), which the store need not understand. A
// world's log replays by itself, without the library or any other world.
//
// Writes are acknowledged asynchronously. Each gets a ticket, and the store tells its listener when
// all tickets up to some number are committed. Replies and events that depend on a write wait for
// its ticket, while its world goes on. Ticket 0 needs no wait.
//
// Any thread may call these. The calls for one log come one at a time, from whoever holds its world
// or the library, except that `checkpoint` may run beside `reserve` and `append`. Those two are on
// the path of every tick, so they must not wait for a network. The others may: they delay one
// world.
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "json/writer.h"

typedef struct cw_store cw_store;
typedef struct cw_store_log cw_store_log; // each kind of store defines its own, and casts

typedef struct {
    cw_store_log *log;
    const cw_writer *record; // exactly one
} cw_store_write;

// Called from the store's threads, with none of its locks held.
typedef struct {
    void *user;
    void (*committed)(void *user, uint64_t ticket);
} cw_store_listener;

typedef struct {
    // The ids of the worlds that this daemon should recover as it starts.
    bool (*list)(cw_store *store, cw_names *ids, cw_error *error);
    // Takes over that world's log, or with NULL the library's, and appends its bytes to `contents`.
    // The library's may be new, and have none. Nothing is appended to a log that was opened until
    // a checkpoint has replaced what it held.
    cw_store_log *(*open)(cw_store *store, const char *id, cw_writer *contents, bool *is_new,
                          cw_error *error);
    // A log for a new world, which starts with that checkpoint. Fails if the name is taken.
    cw_store_log *(*create)(cw_store *store, const char *world, const cw_writer *checkpoint,
                            cw_error *error);
    // What messages call it, such as a path.
    const char *(*place)(const cw_store_log *log);

    // Promises that the next append, of up to so many bytes, will be taken. A store that is full or
    // away fails here, with the message that the client gets, so the change is never made.
    bool (*reserve)(cw_store_log *log, size_t bytes, cw_error *error);
    // Commits all of the writes or none. If there are several, the library's is the last.
    uint64_t (*append)(cw_store *store, const cw_store_write *writes, size_t count);
    // The end of what has been appended.
    uint64_t (*mark)(cw_store_log *log);
    // Replaces everything before the mark with this checkpoint, and waits until that is committed.
    bool (*checkpoint)(cw_store_log *log, const cw_writer *checkpoint, uint64_t mark,
                       cw_error *error);

    // Keeps the log as it is now for a person to look at, marked with `why`, and logs where.
    bool (*keep_copy)(cw_store_log *log, const char *why, cw_error *error);
    // Deletes the world, which needs no room. Unless it fails, it also closes the log.
    bool (*remove)(cw_store_log *log, uint64_t *ticket, cw_error *error);
    // Lets go of the log once its writes are committed. Another daemon may then open it.
    void (*close_log)(cw_store_log *log);

    // A name is checked with cw_check_save_name. A read appends to `bytes`.
    bool (*write_save)(cw_store *store, const char *name, const void *bytes, size_t size,
                       cw_error *error);
    bool (*read_save)(cw_store *store, const char *name, size_t most, cw_writer *bytes,
                      cw_error *error);

    // After every log is closed.
    void (*close)(cw_store *store);
} cw_store_functions;

// The first member of a store's own struct.
struct cw_store {
    const cw_store_functions *call;
};

// 1 to 128 letters, digits, '_', '-' and '.', which start with no '.'.
bool cw_check_save_name(const char *name, cw_error *error);
