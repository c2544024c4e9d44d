// The inside of a session, for this layer and for the methods that act on a connection.
#pragma once

#include "service/feed/subscriber.h"
#include "session/routing.h"

// A world.step between its ticks. It holds no pointer to its world, which others may delete.
typedef struct {
    uint64_t world; // its serial; 0 when no step is under way
    int64_t wanted, stepped, tick;
    size_t start; // in the firsts events in the reply
    bool events;
} cw_stepping;

struct cw_background {
    cw_service *root;
    cw_session *session; // NULL once that has closed
    cw_work work;
    atomic_bool cancelled;
    bool finished;
};

// The request that is being answered.
typedef struct {
    bool silent;        // a notification
    size_t start, body; // in the reply: where its answer begins, and where the `result` does
    uint64_t started;
    const char *method;
    bool secret; // as in cw_rpc_method
} cw_answer;

struct cw_session {
    cw_service *root;
    cw_service *service; // the view of the current turn
    void *connection;
    uint64_t serial;
    cw_caller caller;      // it owns the grant and the address
    uint32_t wrong_tokens; // that it has given
    cw_presence *presence;
    bool ticked;                  // in this turn
    atomic_bool closing, dropped; // feeds read them, and set the second
    bool ended;
    uint64_t ticket; // the store's, for all that the message's turns have seen
    cw_turn turn;
    bool planned;                         // the turn is that of the first message
    CW_VECTOR(cw_grant *) planned_grants; // of the tokens that the message gives
    cw_arena turn_names;                  // those that the message does not hold

    cw_message *first, *last; // the first is the one being run
    size_t queued;
    bool begun;          // whether the first has started to run
    cJSON *next_request; // in the first
    cJSON *request;      // the one being answered
    cw_answer answer;
    cw_stepping step;
    cw_background *job;
    cw_routing routing;

    // A reply is built apart, because notifications may go out while it waits.
    cw_writer reply, output, error_data;
    cw_subscriber subscriber;
    CW_VECTOR(uint64_t) attached; // the serials of worlds whose game it is, or was
};

void cw_session_wake(cw_session *session);

// In authentication.c.

// What a session with that grant, which may be NULL, may do.
cw_rights cw_rights_of(const cw_session *session, const cw_grant *grant);
// For server.auth. A failure changes nothing.
bool cw_session_authenticate(cw_session *session, const char *token, cw_error *error);
// While a turn is planned: adds the grant of a token that the message gives, unless it is wrong.
void cw_session_plan_grant(cw_session *session, const char *token);
void cw_session_forget_planned_grants(cw_session *session);
// Between messages: takes up what a reload has added to its token.
void cw_session_renew_grant(cw_session *session);
// Starts to close it if its token is revoked.
void cw_session_notice_revocation(cw_session *session);

// Whether it was this world's game and another has attached since. A NULL session never is.
bool cw_session_is_fenced(const cw_session *session, const cw_hosted *world);

// Runs the step's next tick. At its end, completes the result and sets `step->world` to 0.
bool cw_step_advance(cw_service *service, cw_session *session, cw_stepping *step, cw_writer *result,
                     cw_error *error);

// The session waits for it.
void cw_background_start(cw_session *session, cw_work work);
// Cancels the job, and frees it as soon as it has finished.
void cw_background_abandon(cw_background *job);
