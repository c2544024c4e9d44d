// Events between agents. `send` queues them in its worker, a commit posts them, and they wait in
// the receiver's sparse state for its next think.
//
// Two limits keep a chain reaction small. One sender has an allowance for each commit, and the
// world takes `max_sends` from a tick, in the senders' spawn order, and as many from the requests
// between two ticks. Workers drop what lies beyond these as they go.
#pragma once

#include "world/store/worker.h"

void cw_message_send(cw_worker *worker, const cw_statement *send);
// Posts what has been sent since the last call, and tells the game of what was dropped.
void cw_messages_post(cw_worker *worker);
