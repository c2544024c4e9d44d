// What the daemon sends besides results, as data: events, and the notifications that carry them.
// Events come from world/api/event_kinds.h. The feed writes notifications with literals, for speed,
// and a test holds them to this.
#pragma once

#include "service/method.h"
#include "world/api/event.h"

typedef struct {
    const char *name, *description;
    const cw_rpc_param *fields;
} cw_message_type;

// What every event has.
extern const cw_rpc_param cw_event_fields[];
// Each ends with one that has no name.
extern const cw_message_type cw_event_types[CW_EVENT_KINDS + 1];
extern const cw_message_type cw_notification_types[];
