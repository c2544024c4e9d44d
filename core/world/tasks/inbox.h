// Hands the events that an agent receives to its tasks.
#pragma once

#include "world/store/worker.h"

// Delivers the events that wait for the focused agent, oldest first.
void cw_messages_receive(cw_worker *worker);
// Delivers one now, with a value for each of its fields.
void cw_message_deliver(cw_worker *worker, uint32_t event, const cw_value *fields);
