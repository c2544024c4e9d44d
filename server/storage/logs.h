// The open logs of a store, one for the library and one for each world: whether each can take an
// input, and when it gets a checkpoint. A log's functions are for whoever holds its world, or the
// library. A world's log is its `user`.
#pragma once

#include "server/config/config.h"
#include "server/config/file_digests.h"
#include "server/os/background.h"
#include "server/os/system.h"
#include "server/storage/store.h"
#include "service/view.h"

#include <stdatomic.h>
#include <sys/queue.h>

typedef struct cw_logs cw_logs;

typedef enum {
    CW_CHECKPOINT_NONE,
    CW_CHECKPOINT_POSTED,
    CW_CHECKPOINT_WRITING
} cw_checkpoint_state;

typedef struct cw_log {
    cw_logs *logs;
    char *world;                  // NULL for the library
    cw_store_log *stored;         // NULL while the store has had no room to make it
    _Atomic uint64_t work, bytes; // since the last checkpoint; nanoseconds of replay
    _Atomic uint64_t checkpoint_bytes;

    // For a store that is full or away.
    atomic_bool refusing;
    atomic_bool outdated; // it has had no checkpoint since it was opened, so no input can follow
    bool behind;          // its real-time world has ticked meanwhile
    uint64_t retry_at, removals_seen; // of a checkpoint that ends `outdated`
    cw_error *failure;                // the last try's, or NULL

    // Under the monitor.
    LIST_ENTRY(cw_log) entry;
    cw_checkpoint_state state;
    uint64_t next_checkpoint; // no earlier, after a failure
} cw_log;

// Has `run` called in a turn with those holds.
typedef void cw_turn_poster(void *user, const cw_hold_set *holds,
                            void (*run)(void *argument, cw_service *view), void *argument);

struct cw_logs {
    cw_store *store;
    const cw_config *config;
    const cw_file_digests *digests; // belong to the library
    cw_log *library;
    bool library_has_worlds; // it is a journal of format 1
    cw_turn_poster *post;    // NULL until turns are taken
    void *post_user;
    cw_background_pool *background;

    _Atomic uint64_t count, work, bytes, checkpoint_bytes; // of all logs
    _Atomic uint64_t checkpoints, refusing, removals;

    cw_monitor monitor;
    LIST_HEAD(, cw_log) all;
    uint32_t checkpointing;
};

// It takes over the store.
cw_logs *cw_logs_create(cw_store *store, const cw_config *config, const cw_file_digests *digests);
// Before turns are taken: gives the library and every world a log with a fresh checkpoint. False if
// some have none, and refuse changes until they do.
bool cw_logs_begin(cw_logs *logs, cw_service *service, cw_error *error);
// From any thread, about once a second: starts the checkpoints that are due and found no turn.
void cw_logs_sweep(cw_logs *logs);
// After the last turn. With `service`, what has changed gets a checkpoint; false if one fails.
bool cw_logs_close(cw_logs *logs, cw_service *service, cw_error *error);

// For a log that the store has opened. `stored` may be NULL, for a world that it does not have yet.
cw_log *cw_log_open(cw_logs *logs, const char *world, cw_store_log *stored);
// For a world that a request is about to make, which will be its first input.
cw_log *cw_log_create(cw_logs *logs, const char *world, const cw_service *service, cw_error *error);
// Deletes it from the store, and frees it unless that fails.
bool cw_log_remove(cw_log *log, uint64_t *ticket, cw_error *error);
// Leaves it in the store, and frees it.
void cw_log_close(cw_log *log);

// Takes a checkpoint, and waits for the store.
bool cw_log_checkpoint(cw_log *log, const cw_service *service, cw_error *error);
// Before a change that will be acknowledged: tries again for the checkpoint that it lacks.
void cw_log_retry(cw_log *log, const cw_service *service);
// Room for a record with so many bytes besides its own few.
bool cw_log_reserve(cw_log *log, const cw_service *service, size_t bytes, cw_error *error);
// Counts a record that was appended, and the time that it would take to replay.
void cw_log_count(cw_log *log, size_t bytes, uint64_t nanoseconds);
