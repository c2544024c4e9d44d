#include "server/http/metrics_request.h"
#include "server/http/origin.h"
#include "server/http/routes.h"
#include "server/http/websocket.h"
#include "server/os/log.h"

#include <assert.h>

// Sockets that libwebsockets holds beyond the connections and requests: its own, and closing ones.
enum { SPARE_SOCKETS = 4096 };

static const char plain_refusal[] = "HTTP/1.1 400 Bad Request\r\n"
                                    "Content-Type: text/plain; charset=utf-8\r\n"
                                    "Connection: close\r\n\r\n"
                                    "this daemon needs TLS: use https://\n";

static void lose_parser(cw_http_request *request) {
    lws_set_opaque_user_data(request->parser, NULL);
    request->parser = NULL;
    if (request->state == CW_REQUEST_READING) {
        cw_http_request_close(request); // it could not be parsed, and the socket has been shut
    }
}

// Only if the head is so malformed that the library finds other lines in it than head.c did.
static bool expects_body(struct lws *parser) {
    char length[4] = "";
    lws_hdr_copy(parser, length, sizeof length, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    return strcmp(length, "0") != 0;
}

static int on_request_event(cw_http_request *request, enum lws_callback_reasons reason) {
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        if (expects_body(request->parser)) {
            return -1;
        }
        if (cw_http_request_begin(request)) {
            cw_route_request(request);
        }
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: // the headers are gone by the first message
        return request->state == CW_REQUEST_READING && cw_route_upgrade(request) ? 0 : -1;
    case LWS_CALLBACK_ESTABLISHED:
        return cw_websocket_open(request);
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        lose_parser(request);
        return 0;
    default:
        return 0;
    }
}

static int on_websocket_event(cw_connection *connection, enum lws_callback_reasons reason,
                              const void *detail, size_t length) {
    switch (reason) {
    case LWS_CALLBACK_RECEIVE:
        return cw_websocket_receive(connection, detail, length);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return cw_websocket_write(connection);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        return cw_websocket_receive_close(connection);
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        cw_websocket_lost(connection);
        return 0;
    default:
        return 0;
    }
}

// A socket's owner is a request, and once upgraded a connection. libwebsockets allocates the flag
// that tells which when the request has been read.
static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *unused,
                    void *detail, size_t length) {
    (void)unused;
    if (reason == LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED) {
        cw_http_request_adopted(lws_context_user(lws_get_context(socket)), socket);
        return 0;
    }
    void *owner = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!owner) {
        return reason == LWS_CALLBACK_HTTP || reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE ? -1 : 0;
    }
    bool *upgraded = lws_wsi_user(socket);
    if (upgraded && *upgraded) {
        return on_websocket_event(owner, reason, detail, length);
    }
    if (upgraded && reason == LWS_CALLBACK_ESTABLISHED) {
        *upgraded = true;
    }
    return on_request_event(owner, reason);
}

// Any peer can make the library log an error, so its lines are logged only at the debug level.
static void log_library(int level, const char *line) {
    (void)level;
    cw_log_line(CW_LOG_DEBUG, "libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

// It gets no listener of its own: given 127.0.0.1, it would listen on every interface.
static bool start_library(cw_http *http, cw_error *error) {
    static const struct lws_protocols protocols[] = {{"jsonrpc", on_event,
                                                      .per_session_data_size = sizeof(bool),
                                                      .rx_buffer_size = CW_FRAGMENT_BYTES},
                                                     {0}};
    // Its pings would drop a peer that is only paused; TCP's keep-alive finds dead ones.
    static const lws_retry_bo_t no_pings = {0};
    void *loops[] = {&http->network->loop};
    struct lws_context_creation_info settings = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .foreign_loops = loops,
        .pcontext = &http->context,
        .user = http,
        .gid = -1,
        .uid = -1,
        .retry_and_idle_policy = &no_pings,
        .pt_serv_buf_size = CW_FRAGMENT_BYTES,
        .max_http_header_data = CW_HTTP_HEADER_BYTES,
        // Otherwise it sizes its tables by the limit on open files, which may be a billion.
        .fd_limit_per_thread =
            (unsigned)http->config->limits.connections + CW_MOST_REQUESTS + SPARE_SOCKETS};
    lws_set_log_level(LLL_ERR | LLL_WARN, log_library);
    http->context = lws_create_context(&settings);
    http->vhost = http->context ? lws_create_vhost(http->context, &settings) : NULL;
    return http->vhost ||
           cw_fail(error, CW_INTERNAL,
                   "cannot start libwebsockets, which needs its libuv plug-in (Debian's "
                   "libwebsockets-evlib-uv); --log-level debug says more");
}

static bool check_hosts(const cw_config *config, cw_error *error) {
    for (size_t i = 0; i < config->http_hosts.count; i++) {
        if (!cw_host_check(config->http_hosts.items[i], error)) {
            return cw_fail(error, CW_INVALID, "--http-host: %s", error->message);
        }
    }
    return true;
}

cw_http *cw_http_open(const cw_http_options *options, cw_error *error) {
    cw_network *network = options->network;
    const cw_config *config = options->config;
    assert(config->http && options->take_metrics);
    cw_http *http = cw_allocate(1, sizeof *http);
    http->network = network;
    http->config = config;
    http->options = *options;
    TAILQ_INIT(&http->requests);
    http->metrics_request = cw_metrics_request_create(http, options);
    cw_routes_prepare(http);
    network->http = (cw_listener){.network = network,
                                  .accept = cw_http_request_accept,
                                  .user = http,
                                  .plain_refusal = plain_refusal};
    if (!check_hosts(config, error) || !cw_listener_open(&network->http, config->http, error) ||
        !start_library(http, error)) {
        cw_http_destroy(http);
        return NULL;
    }
    return http;
}

const char *cw_http_address(const cw_http *http) {
    return http->network->http.address;
}

void cw_http_destroy(cw_http *http) {
    cw_network_quiesce(http->network);
    while (!TAILQ_EMPTY(&http->requests)) {
        cw_http_request_close(TAILQ_FIRST(&http->requests));
    }
    cw_metrics_request_destroy(http->metrics_request);
    // On a loop that is not its own, the first call closes its handles and the second frees it.
    lws_context_destroy(http->context);
    uv_run(&http->network->loop, UV_RUN_NOWAIT);
    uv_run(&http->network->loop, UV_RUN_NOWAIT);
    lws_context_destroy(http->context);
    free(http->file_hashes);
    free(http);
}
