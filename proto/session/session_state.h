// The inside of a session, private to this layer.
#pragma once

#include "session/session.h"

typedef struct cw_subscription cw_subscription;

// A world.step between its ticks. It holds no pointer to its world, which others may delete.
typedef struct {
    uint64_t world; // its serial; 0 when no step is under way
    int64_t wanted, stepped, tick;
    size_t start; // of its events in the reply
    bool events;
} cw_stepping;

struct cw_background {
    cw_service *service;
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
} cw_answer;

struct cw_session {
    cw_service *service;
    void *connection;
    uint64_t serial;
    cw_rights rights;
    bool running, ticked; // in this turn
    bool closing, dropped;

    cw_message *first, *last; // the first is the one being run
    size_t queued;
    bool begun;          // whether the first has been
    cJSON *next_request; // of it
    cw_answer answer;
    cw_stepping step;
    cw_background *job;

    // A reply is built apart, because notifications may go out while it waits.
    cw_writer reply, output, error_data;
    CW_VECTOR(cw_subscription *) subscriptions;
    int64_t last_subscription;
    bool resuming;                // a new subscription has past events to send
    CW_VECTOR(uint64_t) attached; // the serials of worlds whose game it is, or was
};

// All that the client has not been sent yet.
size_t cw_session_backlog(const cw_session *session);
void cw_session_wake(cw_session *session);
void cw_session_drop(cw_session *session);
// Whether it was this world's game and another has attached since. A NULL session never is.
bool cw_session_is_fenced(const cw_session *session, const cw_hosted *world);

// Runs the step's next tick. At its end, completes the result and sets `step->world` to 0.
bool cw_step_advance(cw_service *service, cw_session *session, cw_stepping *step, cw_writer *result,
                     cw_error *error);

// Cancels the job, and frees it as soon as it has finished.
void cw_background_abandon(cw_background *job);
