// A parsed line, private to this layer.
#pragma once

#include "session/framing.h"

struct cw_message {
    cw_message *next; // in a session's queue
    cw_arena arena;   // holds everything, this structure too
    size_t size;
    const char *text; // terminated
    size_t length;
    bool unparsed; // a long line, which is left to the session's thread
    cJSON *json;   // NULL when there is an error, or nothing to answer
    cw_error *error;
    const char *closes; // why the connection ends here, or NULL
};

// Sets its `json` or its `error`.
void cw_message_parse(cw_message *message, const cw_service_options *options);
