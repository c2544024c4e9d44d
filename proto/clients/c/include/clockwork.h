// A client for Clockwork, the daemon that thinks for a game's characters. C99 or C++.
//
// It starts no threads, and has no state outside its clients. Use a client from one thread at a
// time. These block, and nothing else does:
//   - looking up a host's name, in clockwork_create or after a redirect (never a numeric address);
//   - clockwork_call, clockwork_detach, and whatever is given CLOCKWORK_WAIT, for at most the
//   timeout;
//   - clockwork_poll, for at most the time that it is given.
// Texts are UTF-8, and are copied. An integer id is written as its digits: "7" is the agent 7.
// Every `error` parameter may be NULL.
#ifndef CLOCKWORK_H
#define CLOCKWORK_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// JSON. Every reader takes NULL, so they can be chained.

typedef struct clockwork_json clockwork_json;

typedef enum {
    CLOCKWORK_JSON_NULL, // also of a NULL pointer
    CLOCKWORK_JSON_BOOL,
    CLOCKWORK_JSON_NUMBER,
    CLOCKWORK_JSON_TEXT,
    CLOCKWORK_JSON_ARRAY,
    CLOCKWORK_JSON_OBJECT
} clockwork_json_kind;

clockwork_json_kind clockwork_json_kind_of(const clockwork_json *value);
// An object's member, or NULL.
const clockwork_json *clockwork_json_get(const clockwork_json *object, const char *key);
// An item of an array or object, or NULL. To visit them all, take item 0 and then each next one.
const clockwork_json *clockwork_json_at(const clockwork_json *list, size_t index);
const clockwork_json *clockwork_json_next(const clockwork_json *item);
size_t clockwork_json_count(const clockwork_json *list);
// A member's name, or "".
const char *clockwork_json_key(const clockwork_json *member);
// A string, or a number's digits, so that it reads either kind of id. Otherwise "".
const char *clockwork_json_text(const clockwork_json *value);
// 0 and false for values of other kinds.
double clockwork_json_number(const clockwork_json *value);
bool clockwork_json_bool(const clockwork_json *value);

// snprintf for JSON, with %s, %d, %lld, %g and %%. Between quotes, %s is escaped. %g is exact, and
// has a decimal point in every locale. Returns the whole length, even if `size` cut it short.
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 3, 4)))
#endif
size_t
clockwork_format(char *buffer, size_t size, const char *format, ...);

// Errors. The first three codes are the client's own.

enum {
    CLOCKWORK_DISCONNECTED = -1,
    CLOCKWORK_TIMEOUT = -2,
    CLOCKWORK_NO_MEMORY = -3,
    CLOCKWORK_NOT_JSON = -32700,
    CLOCKWORK_NOT_A_REQUEST = -32600,
    CLOCKWORK_UNKNOWN_METHOD = -32601,
    CLOCKWORK_INVALID = -32602,
    CLOCKWORK_INTERNAL = -32603,
    CLOCKWORK_NOT_FOUND = -32001,
    CLOCKWORK_EXISTS = -32002,
    CLOCKWORK_FORBIDDEN = -32003,
    CLOCKWORK_OVER_LIMIT = -32004,
    CLOCKWORK_FENCED = -32005,
    CLOCKWORK_WRONG_STATE = -32006,
    CLOCKWORK_MOVED = -32007
};

typedef struct {
    int code;
    char message[1024];
    char path[256];             // the place in the parameters, or ""
    const clockwork_json *data; // lasts until the next call or frame, as its source was; or NULL
} clockwork_error;

// The connection.

typedef struct clockwork_client clockwork_client;

// It connects when it first has to, and again when the connection breaks. `address` is HOST:PORT,
// or several nodes of a fleet with commas between them, or NULL for 127.0.0.1:7700. A NULL `token`
// means $CLOCKWORK_TOKEN. `timeout` is the seconds that a call or a frame may take, or 0 for 10.
// Returns NULL if it fails.
clockwork_client *clockwork_create(const char *address, const char *token, double timeout,
                                   clockwork_error *error);
// With a library built with CLOCKWORK_CLIENT_TLS, `address` may be tls://HOST:PORT. The daemon's
// certificate must then be vouched for by the PEM file $CLOCKWORK_TLS_CA, or else by the system's
// authorities. Before the first request, this names another file, or without `verify` accepts any
// certificate, which is unsafe.
bool clockwork_set_tls(clockwork_client *client, const char *ca_file, bool verify,
                       clockwork_error *error);
// Fails the requests that are open, and drops what no frame has sent. Not from a callback.
void clockwork_destroy(clockwork_client *client);

// Calls. `params` is a JSON object, or NULL. A call follows the writes that were queued
// before it, and is never sent twice: after
// CLOCKWORK_DISCONNECTED or CLOCKWORK_TIMEOUT it may or may not have been applied. Callbacks run
// inside clockwork_call, _poll, _attach, _frame and _destroy, and may use the client.

// One of `result` and `error` is NULL. The other lasts until the callback returns.
typedef void clockwork_on_reply(void *context, const clockwork_json *result,
                                const clockwork_error *error);
typedef void clockwork_on_notification(void *context, const char *method,
                                       const clockwork_json *params);

// Waits for the result, which lasts until the next clockwork_call. Returns NULL if it fails.
const clockwork_json *clockwork_call(clockwork_client *client, const char *method,
                                     const char *params, clockwork_error *error);
// Queues a call. If this returns true, `on_reply` (which may be NULL) is called exactly once.
bool clockwork_send(clockwork_client *client, const char *method, const char *params,
                    clockwork_on_reply *on_reply, void *context, clockwork_error *error);
// Sends, receives and runs callbacks, waiting at most `seconds` for anything. A frame does so too.
void clockwork_poll(clockwork_client *client, double seconds);
// Sets who gets the notifications that a call of "subscribe" asked for.
void clockwork_listen(clockwork_client *client, clockwork_on_notification *on_notification,
                      void *context);

// The game.

typedef enum { CLOCKWORK_NO_WAIT, CLOCKWORK_WAIT } clockwork_waiting;
typedef enum { CLOCKWORK_DONE, CLOCKWORK_FAILED } clockwork_result;

typedef struct {
    const char *type, *agent;
    const char *action, *run, *target, *result; // "" when it has none
    long long tick;
    bool has_position;
    float position[3];
    const clockwork_json *json; // the whole event
} clockwork_event;

typedef struct {
    const clockwork_event *items;
    size_t count;
} clockwork_events;

// Is asked at every attach to add each id that the game has. It must not use the client.
typedef struct clockwork_roster clockwork_roster;
typedef void clockwork_on_roster(void *context, clockwork_roster *roster);
void clockwork_roster_add(clockwork_roster *roster, const char *agent);

// Becomes the game of a world (NULL for "default"), now and after every reconnect. With a roster,
// the world's other agents are removed, and each id that it lacks gives an "agent.missing" event.
// `types` is NULL for all events, or else a list, ending in NULL, of those wanted besides
// "action.start" and "action.end". With CLOCKWORK_NO_WAIT, frames go on with it.
bool clockwork_attach(clockwork_client *client, const char *world, clockwork_on_roster *on_roster,
                      void *context, const char *const *types, clockwork_waiting waiting,
                      clockwork_error *error);

// Sends the writes so far and gives the world up, so that it can attach to another. Events that no
// frame has given are dropped. If it fails, it has detached all the same.
bool clockwork_detach(clockwork_client *client, clockwork_error *error);

// Set a fact with the next frame. They return false, and do nothing, for NaN, an infinity, a text
// that is not UTF-8, or want of memory. A text is an enum's label or an id; NULL is no agent.
bool clockwork_set_bool(clockwork_client *client, const char *agent, const char *fact, bool value);
bool clockwork_set_number(clockwork_client *client, const char *agent, const char *fact,
                          double value);
// At a float's own precision: 0.6f arrives as 0.6.
bool clockwork_set_float(clockwork_client *client, const char *agent, const char *fact,
                         float value);
bool clockwork_set_vec3(clockwork_client *client, const char *agent, const char *fact, float x,
                        float y, float z);
bool clockwork_set_text(clockwork_client *client, const char *agent, const char *fact,
                        const char *value);
// For a list or a map.
bool clockwork_set_json(clockwork_client *client, const char *agent, const char *fact,
                        const char *value);

// These go with the next frame too, in the order of all writes, and apply exactly once. `facts` and
// `data` are JSON objects, or NULL. They return false, and do nothing, as the setters do, or when
// 100,000 are waiting for the daemon.
bool clockwork_spawn(clockwork_client *client, const char *agent, const char *brain,
                     const char *facts);
bool clockwork_remove(clockwork_client *client, const char *agent);
bool clockwork_send_event(clockwork_client *client, const char *agent, const char *event,
                          const char *data);
// `position` is x, y and z, or NULL for where `of` is. Without `sense`, only the pair's facts are
// set.
bool clockwork_perceive(clockwork_client *client, const char *agent, const char *of,
                        const char *sense, const float *position, const char *facts);
bool clockwork_tag(clockwork_client *client, const char *agent, const char *tag, bool held);

// Ends an action with the next frame, and then sets `facts`, a JSON object or NULL. It is sent
// until the daemon has it. A report of an action that has ended is ignored. Returns false, and
// does nothing, if `facts` is no object, or for want of memory.
bool clockwork_report(clockwork_client *client, const char *agent, const char *run,
                      clockwork_result result, const char *facts);

// Sends the writes, runs `ticks` ticks (0 for a real-time world), and gives the new
// events, which last until the next frame. With CLOCKWORK_NO_WAIT they are what has arrived so
// far, and a daemon that is away is no error. If it fails, they are kept for the next frame.
// It fails for bad writes, which the error's `data` lists in "rejected"; all others have applied.
bool clockwork_frame(clockwork_client *client, int ticks, clockwork_waiting waiting,
                     clockwork_events *events, clockwork_error *error);

// Whether it is connected, and its world's game, as far as it knows.
bool clockwork_attached(const clockwork_client *client);
// Why it is not connected, for a game's log; NULL while it is, and until it has first failed.
const clockwork_error *clockwork_failure(const clockwork_client *client);
// The last tick of its world that it has heard of.
long long clockwork_tick(const clockwork_client *client);
// How often it could not resume. Events other than those of open actions were lost.
int clockwork_gaps(const clockwork_client *client);

#ifdef __cplusplus
}
#endif

#endif
