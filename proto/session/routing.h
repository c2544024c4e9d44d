// What a node of a fleet does around each message: it finds the worlds that the message names,
// takes the fleet's lock if it changes the library, and has that change reach every node before it
// answers.
#pragma once

#include "service/fleet.h"
#include "session/session.h"

// Of the session's first message. Empty when zeroed.
typedef struct {
    cw_whereabouts found;
    cw_error *refusal; // what each of its requests is answered with, or NULL
    bool has_library;
    bool has_run; // only the other nodes are still awaited
    size_t held;  // of the worlds that it names, in its last turn
} cw_routing;

// Before any of it runs. If this is false, the session waits for a job and then asks again.
bool cw_routing_admit(cw_session *session);
// For each request. It also puts the error's data.
bool cw_routing_refuses(cw_session *session, cw_error *error);
// Whether a world that the rest of the message needs has gone since its last turn.
bool cw_routing_has_lost_world(const cw_session *session);

typedef enum { CW_ROUTING_WAIT, CW_ROUTING_ANSWER, CW_ROUTING_UNCONFIRMED } cw_routing_outcome;

cw_routing_outcome cw_routing_after_turn(cw_session *session, bool finished);
void cw_routing_end(cw_session *session);
