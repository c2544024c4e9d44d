// Events between agents: `send` posts them, and they wait in the receiver's sparse state for its
// next think.
#pragma once

#include "world/eval/deferred.h"

void cw_message_send(cw_worker *worker, const cw_statement *send);
// Puts a sent event into the receiver's own terms. One that its brain does not name is dropped.
void cw_message_post(cw_worker *worker, const cw_deferred *op);
