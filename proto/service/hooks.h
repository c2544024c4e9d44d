// What the program that embeds a service lends it: clocks, threads, storage and a log. Any hook may
// be NULL. All are called on the service's thread, with `user` first.
#pragma once

#include "base/error.h"
#include "base/parallel.h"
#include "json/writer.h"

typedef struct cw_hosted cw_hosted;
typedef struct cw_background cw_background;

typedef enum { CW_LOG_ERROR, CW_LOG_WARN, CW_LOG_INFO, CW_LOG_DEBUG, CW_LOG_TRACE } cw_log_level;

typedef struct {
    void *user;
    const cw_parallel *parallel; // for ticks

    // Called up to `log_level`. The text may hold anything that a client sent, line breaks too.
    void (*log)(void *user, cw_log_level level, const char *text);
    cw_log_level log_level;
    // A monotonic clock, for statistics alone.
    uint64_t (*nanoseconds)(void);
    // Milliseconds since 1970, which keep leases in order over a restart. Without it they count up.
    int64_t (*date)(void *user);
    // An epoch for run tokens that was never drawn before. Without it they count up.
    uint64_t (*draw_epoch)(void *user);

    // A session has new output, can run again or must be closed, for a reason other than
    // cw_session_run. `connection` is what it was opened with. It must not call into the session.
    void (*wake)(void *user, void *connection);
    // The bytes taken from that session and not yet written to its socket.
    size_t (*unsent)(void *user, void *connection);

    // Must have some thread call cw_background_run, and then the service's thread call
    // cw_background_finish, whatever becomes of the session. Without it jobs run in place.
    void (*start_background)(void *user, cw_background *job);

    // A CW_WRITES request, as JSON on one line, that has passed the access, parameter and fencing
    // checks and is about to run. Returning false refuses it. cw_service_apply replays it.
    bool (*before_write)(void *user, const char *request, size_t length, cw_error *error);
    // That request has run; if it did not succeed, it changed nothing.
    void (*after_write)(void *user, bool succeeded);
    // A subscription has begun, and its first cursor is about to be given out.
    void (*after_subscribe)(void *user, cw_hosted *world);
    // Around every tick, real-time or stepped. Returning false refuses it.
    bool (*before_tick)(void *user, cw_hosted *world, cw_error *error);
    void (*after_tick)(void *user, cw_hosted *world);
    // After a world is added, and before it is removed (but not by cw_service_destroy).
    void (*world_added)(void *user, cw_hosted *world);
    void (*world_removed)(void *user, cw_hosted *world);

    // Named saves. The host checks the name; a read appends to `bytes`. Unlike the other hooks,
    // `write_save` may be called from a background job.
    bool (*write_save)(void *user, const char *name, const void *bytes, size_t size,
                       cw_error *error);
    bool (*read_save)(void *user, const char *name, cw_writer *bytes, cw_error *error);

    // Add members to the results of server.info and server.stats.
    void (*write_info)(void *user, cw_writer *result);
    void (*write_stats)(void *user, cw_writer *result);
} cw_service_host;
