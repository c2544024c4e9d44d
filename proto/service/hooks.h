// What the program that embeds a service lends it: clocks, threads, storage and a log. Any hook may
// be NULL. Each is called with the `user` of the view whose turn it is (view.h), on that thread.
#pragma once

#include "base/error.h"
#include "base/parallel.h"
#include "brain/renames.h"
#include "nav/level.h"
#include "json/writer.h"

typedef struct cw_hosted cw_hosted;
typedef struct cw_background cw_background;
typedef struct cw_rewind cw_rewind;
typedef struct cw_service cw_service;

typedef enum { CW_LOG_ERROR, CW_LOG_WARN, CW_LOG_INFO, CW_LOG_DEBUG, CW_LOG_TRACE } cw_log_level;

// A CW_WRITES request that has passed the access, parameter and fencing checks. It changes one
// world, or makes one, or else changes the library.
typedef struct {
    const char *request; // JSON on one line
    size_t length;
    cw_hosted *world;      // or NULL
    const char *new_world; // or NULL
    bool deletes_world;    // and cannot fail
} cw_change;

typedef struct {
    void *user;
    const cw_parallel *parallel; // for ticks

    // Called up to `log_level`. The text may hold anything that a client sent, line breaks too.
    void (*log)(void *user, cw_log_level level, const char *text);
    // The same with members for a log of JSON: names and values by turns, up to a NULL name.
    void (*log_fields)(cw_log_level level, const char *text, const char *const *fields);
    cw_log_level log_level;
    // A monotonic clock, for statistics alone.
    uint64_t (*nanoseconds)(void);
    // Milliseconds since 1970, which keep leases in order over a restart. Without it they count up.
    int64_t (*date)(void *user);
    // An epoch for run tokens that was never drawn before. Without it they count up.
    uint64_t (*draw_epoch)(void *user);

    // These three are called from any thread, with the root's `user` and what the session was
    // opened with. They must not call into the session.

    // Takes whole lines, and leaves `lines` empty. They may go out once the store has committed
    // `ticket`. Without it they collect in cw_session_output.
    void (*send)(void *user, void *connection, cw_writer *lines, uint64_t ticket);
    // The session can run again or must be closed, for a reason other than cw_session_run.
    void (*wake)(void *user, void *connection);
    // The bytes taken from that session and not yet written to its socket.
    size_t (*unsent)(void *user, void *connection);

    // Must have some thread call cw_background_run, and then the session's thread call
    // cw_background_finish, whatever becomes of the session. Without it jobs run in place.
    void (*start_background)(void *user, void *connection, cw_background *job);

    // The change is about to be made. Returning false refuses it.
    bool (*before_write)(void *user, const cw_change *change, cw_error *error);
    // During a change, as the functions of the same names in view.h describe.
    bool (*reserve)(void *user, size_t bytes, cw_error *error);
    bool (*take_brain)(void *user, const cw_brain *brain, cw_error *error);
    bool (*take_level)(void *user, const cw_level *level, cw_error *error);
    void (*upgrade_world)(void *user, cw_hosted *world, const cw_brain *brain,
                          const cw_renames *renames);
    void (*set_world_level)(void *user, cw_hosted *world, const cw_level *level);
    // The request has run; if it did not succeed, it changed nothing.
    void (*after_write)(void *user, bool succeeded);
    // A subscription has begun, and its first cursor is about to be given out.
    void (*after_subscribe)(void *user, cw_hosted *world);
    // Around every tick, real-time or stepped, and before its events are sent. Returning false
    // refuses it.
    bool (*before_tick)(void *user, cw_hosted *world, cw_error *error);
    void (*after_tick)(void *user, cw_hosted *world);
    // After cw_service_add_world.
    void (*world_added)(void *user, cw_hosted *world);

    // Named saves. The host checks the name; a read appends to `bytes`. Unlike the other hooks,
    // these may be called from a background job, with the root's `user`.
    bool (*write_save)(void *user, const char *name, const void *bytes, size_t size,
                       cw_error *error);
    bool (*read_save)(void *user, const char *name, cw_writer *bytes, cw_error *error);

    // What it takes to bring a world back to a tick of its window. Any thread may play that into an
    // empty service, and close it.
    cw_rewind *(*open_rewind)(void *user, const cw_hosted *world, int64_t tick);
    bool (*play_rewind)(cw_rewind *rewind, cw_service *empty, cw_error *error);
    void (*close_rewind)(cw_rewind *rewind);
    // During a change: a replay of it is to get this save from `read_save`.
    bool (*take_save)(void *user, const cw_writer *save, cw_error *error);

    // Add members to the results of server.info and server.stats.
    void (*write_info)(void *user, cw_writer *result);
    void (*write_stats)(void *user, cw_writer *result);
} cw_service_host;
