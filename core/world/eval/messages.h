// Events between agents: `send` posts them, and they wait in the receiver's sparse state for its
// next think.
#pragma once

#include "world/eval/deferred.h"

void cw_message_send(cw_worker *worker, const cw_statement *send);
// Puts a sent event into the receiver's own terms. One that its brain does not name is dropped.
void cw_message_post(cw_worker *worker, const cw_deferred *op);
// Delivers the events that wait for the focused agent, oldest first.
void cw_messages_receive(cw_worker *worker);
// Delivers one now, with a value for each of its fields.
void cw_message_deliver(cw_worker *worker, uint32_t event, const cw_value *fields);

// A value of one brain's type as a fact of another's; false when it cannot be.
bool cw_value_translate(cw_type from, const cw_fact *to, cw_value *value);
