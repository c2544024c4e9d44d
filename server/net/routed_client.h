// Reaching a daemon, or whichever node of a fleet has a world: through a list of addresses, with a
// token, and after redirects.
#pragma once

#include "server/net/client.h"

// Checks the form of each of its addresses.
bool cw_endpoint_check(const cw_endpoint *endpoint, cw_error *error);

// Connects anew, to `place` unless that is NULL, or else to the first of the list that answers. It
// gives the token; if that is refused, the error is CW_FORBIDDEN and `refusal` may take the reply.
bool cw_client_open(cw_client *client, cw_endpoint *endpoint, const char *place,
                    const cJSON **refusal, cw_error *error);
// Sends one request, whose `params` are JSON already or empty, and returns the reply of the node
// that has its world. For up to `patience` seconds it waits for a world whose node has died.
const cJSON *cw_client_ask(cw_client *client, cw_endpoint *endpoint, const char *method,
                           const cw_writer *params, double patience, cw_error *error);
