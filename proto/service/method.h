// A method's description and its handler: the one source for dispatch, the checks on parameters
// and the published description of the protocol.
#pragma once

#include "service/view.h"
#include "json/read.h"

#include <stdatomic.h>

typedef struct cw_session cw_session;

// JSON types, as a mask.
enum {
    CW_IS_NULL = 1,
    CW_IS_BOOL = 2,
    CW_IS_INTEGER = 4, // of magnitude up to CW_JSON_MAX_INTEGER
    CW_IS_NUMBER = 8,  // integers too
    CW_IS_TEXT = 16,
    CW_IS_ARRAY = 32,
    CW_IS_OBJECT = 64,
    CW_IS_ID = CW_IS_INTEGER | CW_IS_TEXT, // cw_read_id checks the rest
};

// A parameter, or a member of a result. A list of them ends with one that has no name.
typedef struct cw_rpc_param {
    const char *name;
    uint32_t types;
    const char *description;
    bool required;
    uint32_t items;             // the types of an array's items; 0 for any
    const char *const *choices; // of a text; ends with NULL
    // The rest is only for the description.
    const char *fallback; // the default, as JSON
    double min, max;      // of a number, unless they are equal
    // An object, or an array's objects: its members, or its name among OpenRPC's components.
    const struct cw_rpc_param *fields;
    const char *component;
} cw_rpc_param;

#define CW_PARAMS(...) ((const cw_rpc_param[]){__VA_ARGS__, {0}})
#define CW_WORLD_PARAM                                                                             \
    { "world", CW_IS_TEXT, "The world's name.", .fallback = "\"default\"" }
// The dispatcher keeps the last one that succeeded, as the world's `sequence`.
#define CW_SEQUENCE_PARAM                                                                          \
    {                                                                                              \
        "sequence", CW_IS_INTEGER,                                                                 \
            "The game's number for this write, which `world.attach` gives back.",                  \
            .min = 1, .max = CW_JSON_MAX_INTEGER                                                   \
    }
#define CW_DESCRIPTION_KEY                                                                         \
    { "description", CW_IS_TEXT, "A note for people." }

// Checks an object against declared params, and takes out the optional members that are null.
bool cw_check_params(const cw_rpc_param *declared, cJSON *params, cw_error *error);
// Fails unless it is an object with only these keys.
bool cw_check_declared_keys(const cJSON *object, const cw_rpc_param *keys, cw_error *error);
// Checks the types of these members, and that the required ones are there. It ignores other
// members, and optional ones that are null.
bool cw_check_declared_types(const cJSON *object, const cw_rpc_param *keys, cw_error *error);

typedef enum {
    CW_WRITES, // needs `game` access, or `full` for the library; fenced; passes the host's
               // before_write
    CW_READS,  // changes nothing, so the read token will do
    CW_ACTS,   // as CW_WRITES, but is not itself replayed: world.step, a named world.save
    CW_OPEN,   // needs no token
} cw_access;

// One request while it runs.
typedef struct {
    cw_service *service;
    cw_session *session; // NULL under cw_service_apply
    cw_caller *caller;   // the same
    cw_rights rights;
    // Whether another game has taken the world from the session. NULL when there is no session.
    bool (*is_fenced)(const cw_session *session, const cw_hosted *world);
    const cw_rpc_method *method;
    // An object. Its keys are declared, their types and choices right and the required ones there.
    // An optional one that was null is absent, unless its types have CW_IS_NULL.
    const cJSON *params;
    cw_hosted *world; // for a method with `in_world`
    // The result's object is open: put its members. On failure they are discarded.
    cw_writer *result;
    // On failure, members put here join the error's `data`.
    cw_writer *error_data;
    cw_arena *arena;          // scratch, until the handler returns
    const char *audit_detail; // what a change to the library did; the handler may set it
    bool journaled;           // it passes the host's before_write, if it writes
    bool may_wait;            // ticks may pass before it runs, as no part of its batch has yet
    bool preparing;           // this is the method's `prepare`, which may also be its handler
    void *prepared;           // the state of the work that the method's `prepare` deferred, or NULL
} cw_call;

// A handler that fails has changed nothing. An error's path starts at the params.
typedef bool cw_handler(cw_call *call, cw_error *error);

struct cw_rpc_method {
    const char *name, *description;
    cw_handler *handler;
    cw_access access;
    // `world` names a world that must exist. Unless the method reads, the dispatcher refuses a
    // session that is fenced from it, or from one in a parameter `worlds`.
    bool in_world;
    // A CW_WRITES method changes its world if it is `in_world`, or has `creates_world` and makes
    // the one that `world` names, or else changes the library.
    bool creates_world, deletes_world;
    const char *new_world_param; // if it is not `world`
    // Adds the worlds that a request needs, from params that are not yet checked. Without it, those
    // are the ones in its params `world` and `worlds`, which may be "all".
    void (*holds)(const cJSON *params, cw_hold_set *holds);
    // Its time is in proportion to its params, so the network thread may run a short request.
    bool quick;
    bool for_games;     // `game` access will do although it holds the library: the handler checks
    bool for_operators; // it needs `full` access although it leaves the library alone
    bool of_node;       // it is about this process, so a node answers it while its store is away
    bool audited;       // as are all that make or delete a world or change the library
    bool partial;  // a read that gives a part of its result when it reaches limits.read_candidates
    bool unfenced; // a fenced session may call it all the same
    bool secret;   // its params hold a token, so its errors are never logged
    // Slow work that a change needs first. It changes nothing, and ends with cw_call_defer of work
    // that has no `finish`; the request is then dispatched again. The handler must manage without.
    cw_handler *prepare;
    const cw_rpc_param *params, *result; // NULL for none
};

// Work that needs nothing of the service, such as a search from frozen input.
typedef struct {
    void *state;
    // On any thread. It should return soon after `cancelled` is set.
    void (*run)(void *state, const atomic_bool *cancelled);
    // In the session's next turn: puts the result's members, as a handler would. Not called when
    // the session has closed.
    bool (*finish)(void *state, cw_writer *result, cw_error *error);
    void (*destroy)(void *state); // always called, on any thread
    bool is_search;               // it may run for minutes, so other work does not queue behind it
} cw_work;

// End a handler with `return cw_call_defer(...)`: its session alone waits for the work.
bool cw_call_defer(cw_call *call, cw_work work, cw_error *error);
// Whether no more of its batch follows, so that ticks may pass before it is answered.
bool cw_call_is_last(const cw_call *call);
// Runs the work now, and destroys it.
bool cw_call_run(cw_call *call, cw_work work, cw_error *error);
// As cw_call_defer, unless more of its batch follows: then the work runs in place, so that no tick
// falls inside the batch.
bool cw_call_defer_last(cw_call *call, cw_work work, cw_error *error);

// Runs one request, given as JSON, with no session: no token, fence, before_write or yielding. A
// journal is replayed through this. `result`, unless it is NULL, gets the result's object.
bool cw_service_apply(cw_service *service, const char *request, size_t length, cw_writer *result,
                      cw_error *error);
// The same through the host's before_write, for a change that the daemon makes by itself.
bool cw_service_submit(cw_service *service, const char *request, size_t length, cw_error *error);
// cw_service_apply from a method's name and its params, which may be NULL.
bool cw_service_call(cw_service *service, const char *method, const cJSON *params,
                     cw_writer *result, cw_error *error);

static inline bool cw_holds_library(const cw_rpc_method *method) {
    return method->access == CW_WRITES && !method->in_world && !method->creates_world;
}

// The least that a caller needs.
cw_rights cw_rights_needed(const cw_rpc_method *method);

// Bounds what the queries of a read test in that world, by limits.read_candidates. The dispatcher
// does this for a method with `in_world`. The second fails if the bound was reached.
void cw_begin_read(const cw_service *service, cw_world *world);
bool cw_end_read(const cw_service *service, cw_world *world, cw_error *error);

// For a method's `holds`: adds the world of the param `world`, or the default one.
void cw_hold_named_world(const cJSON *params, cw_hold_set *holds);

// The JSON-RPC code of an error.
int cw_rpc_code(cw_error_code code);
