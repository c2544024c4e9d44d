// The HTTP port, on the network thread: the inspector's files, its WebSocket at /rpc, /metrics and
// /healthz.
#pragma once

#include "server/daemon/hooks.h"

// Plain requests at once. Each has a socket and a duplicate of it.
enum { CW_MOST_REQUESTS = 256, CW_HTTP_SOCKETS = 2 * CW_MOST_REQUESTS };

typedef struct cw_http cw_http;

// Listens on the config's `http`, until the daemon's network stops.
cw_http *cw_http_open(const cw_daemon *daemon, cw_error *error);
// HOST:PORT, with the port that was taken.
const char *cw_http_address(const cw_http *http);
// After the simulation has stopped, and before the network is destroyed.
void cw_http_destroy(cw_http *http);
