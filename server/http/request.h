// One socket of the HTTP port, from its accept to its one response, or to its upgrade to a
// WebSocket. Also the state that all requests share, which is private to this folder.
//
// libuv reads the request's head. libwebsockets parses it, with a duplicate of the socket, and is
// then kept from reading.
// The response goes out through libuv: the library would spin on pipelined input while it waits to
// write, and would close without lingering, which can cost the peer the response.
#pragma once

#include "server/http/http.h"
#include "server/net/connection.h"

#include <libwebsockets.h>

enum { CW_HTTP_HEADER_BYTES = 32 << 10, CW_FRAGMENT_BYTES = 64 << 10 };

typedef enum {
    CW_REQUEST_READING,
    CW_REQUEST_AWAITING_HEALTH,
    CW_REQUEST_AWAITING_METRICS,
    CW_REQUEST_ANSWERED,
    CW_REQUEST_CLOSED,
} cw_http_request_state;

typedef struct cw_http_request {
    cw_http *http;
    struct lws *parser; // NULL once libwebsockets has let go
    TAILQ_ENTRY(cw_http_request) entry;
    uv_tcp_t socket;
    uv_timer_t deadline;
    uv_write_t write;
    uv_shutdown_t shutdown;
    uint32_t open_handles;
    cw_http_request_state state;
    uint64_t round;  // of the metrics request that it awaits
    cw_grant *grant; // of its bearer token, or NULL
    bool head_only;
    cw_writer head, response;
    char peer[CW_ADDRESS_TEXT_BYTES];
} cw_http_request;

struct cw_http {
    cw_network *network;
    const cw_config *config;
    cw_http_options options;
    struct lws_context *context;
    struct lws_vhost *vhost;
    struct cw_metrics_request *metrics_request;
    TAILQ_HEAD(, cw_http_request) requests; // oldest first
    size_t request_count;
    cw_http_request *adopting; // while libwebsockets is being given its socket
    uint64_t *file_hashes;     // of each of the inspector's files
    unsigned char fragment[LWS_PRE + CW_FRAGMENT_BYTES];
};

typedef struct {
    const char *status;  // such as "200 OK"
    const char *type;    // NULL for plain text
    const char *headers; // further ones, each with its line end; may be NULL
    const char *body;
    size_t size;
    bool lasting; // the body outlives the request, and need not be copied
} cw_response;

void cw_http_request_accept(cw_listener *listener);
// libwebsockets has taken the socket of `adopting`, and may parse its head before it returns.
void cw_http_request_adopted(cw_http *http, struct lws *parser);
// Whether this is its first request, the only one that is answered. Stops the parser.
bool cw_http_request_begin(cw_http_request *request);
// After that long it is closed or, if it awaits the simulation, answered with 503.
void cw_http_request_set_timeout(cw_http_request *request, uint64_t seconds);
void cw_http_request_respond(cw_http_request *request, const cw_response *response);
// Responds with one line of plain text.
__attribute__((format(printf, 4, 5))) void cw_http_request_respond_line(cw_http_request *request,
                                                                        const char *status,
                                                                        const char *headers,
                                                                        const char *format, ...);
// It stays valid until the loop's next round.
void cw_http_request_close(cw_http_request *request);

// Has libwebsockets close that socket in the loop's next round, without calling its owner again.
void cw_http_drop(struct lws *socket);
