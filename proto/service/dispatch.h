// From a request to its handler, private to this layer.
#pragma once

#include "service/method.h"

enum {
    CW_RPC_PARSE_ERROR = -32700,
    CW_RPC_INVALID_REQUEST = -32600,
    CW_RPC_UNKNOWN_METHOD = -32601,
};

typedef struct {
    const cJSON *id; // NULL for a notification, and when it is unusable
    const char *method;
    cJSON *params; // may be NULL
} cw_request;

// Checks the JSON-RPC envelope. It sets the id even when it fails.
bool cw_request_read(cJSON *json, cw_request *request, cw_error *error);
const cw_rpc_method *cw_find_method(const cw_service *service, const char *name, cw_error *error);

// Checks access, params and fencing, then runs the handler. It fills in the call's params, world
// and arena. `text` is the request as it was sent, for the host's journal.
bool cw_dispatch(cw_call *call, cJSON *params, const char *text, size_t length, cw_error *error);
