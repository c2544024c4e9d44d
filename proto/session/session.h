// One connection's requests, run and answered in order, and its queue of output. One thread at
// a time uses a session, though not always the same one.
#pragma once

#include "service/method.h"
#include "session/framing.h"

typedef enum {
    CW_SESSION_IDLE,    // nothing is queued
    CW_SESSION_READY,   // it has more to do: run it again, after others have had a turn
    CW_SESSION_WAITING, // for a background job; the host's `wake` says when that is over
    CW_SESSION_BLOCKED, // too much output is unread: run it again when some has been written
    CW_SESSION_CLOSING, // send what output it has, then close it
    CW_SESSION_DROPPED, // it fell too far behind its subscriptions: close it at once
} cw_session_state;

// `connection` is handed back to the host's hooks. `peer`, its address for the log, is copied.
cw_session *cw_session_open(cw_service *service, void *connection, const char *peer);
// Drops what is queued and cancels its background job. Its remaining turns end its subscriptions;
// when it is no longer READY, it can be closed.
void cw_session_end(cw_session *session);
// If the service has no views, it need not be ended first.
void cw_session_close(cw_session *session);

// Queues a message, and takes it over.
void cw_session_submit(cw_session *session, cw_message *message);
// The sum of cw_message_size over the messages that it has not finished.
size_t cw_session_queued(const cw_session *session);

typedef struct {
    cw_hold_set holds;
    bool quick; // all of it is short requests of `quick` methods
    bool steps; // but for a world.step, which takes as long as a tick of its world
    // For a fleet.
    cw_hold_set named; // the worlds that it names, wherever they are
    bool needs_store;  // not all of it is about the node alone
} cw_turn;

// What the next turn of a READY session needs. Valid until that turn.
const cw_turn *cw_session_plan(cw_session *session);
// Takes one turn, in a view that holds what it needs: a whole message, or a batch up to the next
// point at which it yields, which is between the ticks of a world.step or at a background job.
// Worlds may tick between turns. Parsing a long line is a turn of its own.
cw_session_state cw_session_run_in(cw_session *session, cw_service *view);
// The same, if the service has no views.
cw_session_state cw_session_run(cw_session *session);
// What cw_session_run would find, without running anything.
cw_session_state cw_session_get_state(cw_session *session);

// Without the host's `send`: whole lines to send. Swap the writer for an empty one, or copy it and
// set its length to 0.
cw_writer *cw_session_output(cw_session *session);

// world.step is defined in this layer, because a session yields between its ticks.
extern const cw_rpc_method cw_method_world_step;

bool cw_background_is_search(const cw_background *job);
// On any thread, once.
void cw_background_run(cw_background *job);
// On the thread that has the session: wakes the session, which frees the job in its next turn; or
// frees it now if the session has closed.
void cw_background_finish(cw_background *job);
