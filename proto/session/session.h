// One connection's requests, run and answered in order, and its queue of output. Everything here
// but cw_background_run is for the service's thread.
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

// `connection` is handed back to the host's hooks.
cw_session *cw_session_open(cw_service *service, void *connection);
// Drops what is queued, ends its subscriptions and cancels its background job.
void cw_session_close(cw_session *session);

// Queues a message, and takes it over.
void cw_session_submit(cw_session *session, cw_message *message);
// The sum of cw_message_size over the messages that it has not finished.
size_t cw_session_queued(const cw_session *session);

// Takes one turn: a whole message, or a batch up to the next point at which it yields, which is
// between the ticks of a world.step or at a background job. Worlds may tick between turns.
cw_session_state cw_session_run(cw_session *session);
// What cw_session_run would find, without running anything.
cw_session_state cw_session_get_state(const cw_session *session);

// Whole lines to send. Swap the writer for an empty one, or copy it and set its length to 0.
cw_writer *cw_session_output(cw_session *session);

// world.step is defined in this layer, because a session yields between its ticks.
extern const cw_rpc_method cw_method_world_step;

// On any thread, once.
void cw_background_run(cw_background *job);
// Back on the service's thread: wakes the session, which frees the job in its next turn; or frees
// it now if the session has closed.
void cw_background_finish(cw_background *job);
