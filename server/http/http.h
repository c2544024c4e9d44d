// The HTTP port, on the network thread: the inspector's files, its WebSocket at /rpc, /metrics,
// /healthz and /readyz.
#pragma once

#include "server/config/config.h"
#include "server/http/metrics.h"

// The most HTTP requests that may be open at once. Each has a socket and a duplicate of it.
enum { CW_MOST_REQUESTS = 256, CW_HTTP_SOCKETS = 2 * CW_MOST_REQUESTS };

typedef struct cw_http cw_http;

typedef struct {
    cw_network *network;
    const cw_config *config;
    // Fills in the figures for /metrics. A runner calls it, holding no world.
    void (*take_metrics)(void *user, cw_metrics *metrics);
    // Why it should be sent no new games, or NULL. The network thread calls it.
    const char *(*unready)(void *user);
    void *user;
} cw_http_options;

// Listens on the config's `http`, until the network stops.
cw_http *cw_http_open(const cw_http_options *options, cw_error *error);
// HOST:PORT, with the port that was taken.
const char *cw_http_address(const cw_http *http);
// After the simulation has stopped, and before the network is destroyed.
void cw_http_destroy(cw_http *http);
