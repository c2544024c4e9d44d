// The daemon's state: the brain library and the worlds. One thread at a time uses a cw_service:
// threads share one through views of it (view.h). Fields may be read freely; change the lists
// through these functions.
#pragma once

#include "service/caller.h"
#include "service/hooks.h"
#include "service/memory_budget.h"
#include "service/overruns.h"
#include "service/presence.h"
#include "service/rewind_window.h"
#include "wire/histogram.h"
#include "wire/limits.h"
#include "world/api/level.h"
#include "world/api/world.h"

#include <pthread.h>

typedef struct cw_rpc_method cw_rpc_method;
typedef struct cw_feed cw_feed;
typedef struct cw_fleet cw_fleet;
typedef struct cw_timeline cw_timeline;
typedef struct cw_library cw_library;
typedef struct cw_shared_summary cw_shared_summary;

// How the service drives a world's timeline, which a higher layer implements.
typedef struct {
    void (*before_tick)(cw_service *service, cw_hosted *world);
    void (*destroy)(cw_timeline *timeline);
} cw_timeline_hooks;

// A world with a name and a clock.
struct cw_hosted {
    char *name;
    uint64_t serial; // no other world of this service ever has it
    cw_world *world;
    bool manual, paused;   // the host ticks it while it is neither
    uint64_t game;         // the attached session's serial, or 0
    int64_t lease;         // the game's, or 0; a later game has a larger one
    int64_t sequence;      // of the game's last write that had one, or 0
    bool has_plain_leases; // from a journal of format 1, whose leases have no check bits
    cw_usage usage;
    cw_rewind_window rewind;
    uint64_t promised_memory; // see cw_memory_promise
    cw_overrun_watch overrun_watch;
    cw_feed *feed;         // its subscriptions and recent events
    cw_timeline *timeline; // owned, or NULL; set by cw_timeline_attach
    const cw_timeline_hooks *timeline_hooks;
    cw_shared_summary *shared; // what other threads may read; see summary.h
    cw_histogram tick_time;    // written under the summary's lock
    uint32_t long_ticks;       // the latest, in a row, that were worth sharing among workers
    uint64_t logged_drops;     // of sends, in all
    int64_t next_drop_log;     // the first tick at which more may be logged
    // The host's, and zero at first.
    uint64_t epoch, overruns;
    uint64_t ticket; // the store's, for its last input; what reveals its state waits for that
    void *user;
};

typedef struct {
    const cw_brain *brain;  // the library holds a reference
    uint64_t version;       // from 1, for each name
    const char *definition; // its JSON as it was put, with its includes unmerged
} cw_library_entry;

typedef struct {
    const cw_level *level; // the library holds a reference
    uint64_t version;      // from 1, for each name
} cw_level_entry;

typedef CW_VECTOR(cw_library_entry) cw_library_entries;
typedef CW_VECTOR(cw_level_entry) cw_level_entries;

typedef struct {
    const cw_rpc_method *const *methods; // ends with NULL
    cw_service_host host;
    cw_limits limits;               // start from cw_default_limits()
    cw_keyring *keyring;            // borrowed; with one, every connection must give a token
    cw_memory_budget *memory;       // borrowed, or NULL
    const cw_fleet *fleet;          // borrowed; NULL for a single daemon
    cw_world_options world_options; // for every world; the epoch is ignored
    uint64_t instance;              // a random number: cursors of another instance are refused
} cw_service_options;

typedef struct {
    _Atomic uint64_t requests, errors, notifications, ticks, sessions_opened, sessions_dropped;
    _Atomic uint64_t sessions, subscriptions, background_jobs, brains; // now
} cw_service_stats;

struct cw_service {
    cw_service_options options;
    cw_service *root;              // itself, unless this is a view
    cw_library_entries library;    // by name; borrowed from `snapshot`
    cw_level_entries levels;       // the same; see levels.h
    cw_library *snapshot;          // see library.h
    uint64_t library_changes;      // puts and removals of brains so far
    CW_VECTOR(cw_hosted *) worlds; // by name; in a view, only those that it holds
    uint64_t started;
    int64_t started_date; // by the host's `date`, or 0
    cw_arena scratch;     // a request's

    // Of the request that is running.
    cw_caller *caller; // NULL unless a connection sent it

    // Of a view's turn.
    bool holds_library, library_edited;
    bool worlds_changed; // since their summaries were published
    bool has_place;      // among limits.worlds, for the world that the request is making
    uint64_t ticket;     // the store's, for the last input of this turn

    // Only the root's are used.
    cw_names method_names;
    cw_service_stats stats;
    _Atomic uint64_t last_serial;
    _Atomic size_t places; // worlds, and those being made
    _Atomic size_t copies; // see copies.h
    bool has_views;
    pthread_rwlock_t directory; // guards the root's `worlds` and its library
    pthread_mutex_t timing;     // guards the next
    cw_histogram request_time;
};

cw_service *cw_service_create(const cw_service_options *options);
// Close its views and sessions, and finish its background jobs first.
void cw_service_destroy(cw_service *service);

__attribute__((format(printf, 3, 4))) void
cw_service_log(const cw_service *service, cw_log_level level, const char *format, ...);
// The host's clock, or 0.
uint64_t cw_service_now(const cw_service *service);
void cw_service_count_request(const cw_service *service, uint64_t nanoseconds);
cw_histogram cw_service_request_times(const cw_service *service);

// Valid until the library changes. `error` may be NULL; else a miss offers the nearest name.
const cw_library_entry *cw_service_brain(const cw_service *service, const char *name,
                                         cw_error *error);
// Retains the brain, copies the definition and makes it the default; the last default is kept as
// another version. `version` 0 takes the next one. The caller has checked limits.brains.
const cw_library_entry *cw_service_put_brain(cw_service *service, const cw_brain *brain,
                                             const char *definition, uint64_t version);
// With all its versions.
void cw_service_remove_brain(cw_service *service, const char *name);

// Reserves memory until the request ends, as cw_memory_reserve does. Only a connection's request is
// ever refused, so a replay is not. A tick must not call it.
bool cw_service_reserve_memory(const cw_service *service, cw_memory_use use, uint64_t bytes,
                               const char *what, cw_error *error);

// Among those that it holds. For a name from a request, give `error`: a world that the caller may
// not use is then refused, and a miss offers the nearest name.
cw_hosted *cw_service_world(const cw_service *service, const char *name, cw_error *error);
// Whether the name is well-formed, allowed and free, and limits.worlds leaves room. The room is
// then kept until the request ends.
bool cw_service_check_new_world(cw_service *service, const char *name, cw_error *error);
// The default settings, under the service's limits.
cw_world_settings cw_service_world_settings(const cw_service *service);
// The options for one cw_world_create or cw_world_load, with a newly drawn epoch.
cw_world_options cw_service_world_options(cw_service *service);
// After the check: takes over the world.
cw_hosted *cw_service_add_world(cw_service *service, const char *name, cw_world *world, bool manual,
                                bool paused);
// Destroys it, and ends its subscriptions with a notification.
void cw_service_remove_world(cw_service *service, cw_hosted *world);
// The same, for a world that lives on elsewhere. The notification says where to ask for it.
void cw_service_release_world(cw_service *service, cw_hosted *world, const char *address);
// Hands a world without subscriptions to another service, in which its name must be free. It keeps
// its lease, its timeline and its recent events.
void cw_service_move_world(cw_service *from, cw_service *to, cw_hosted *world);

// Every tick goes through here: it plays the timeline, steps the world, times it, logs its searches
// at CW_LOG_TRACE and publishes to its subscribers. With `events`, cw_world_events has the tick's
// even if nobody subscribes. Fails only when the host's before_tick refuses.
bool cw_service_tick(cw_service *service, cw_hosted *world, bool events, cw_error *error);
