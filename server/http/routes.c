#include "server/http/routes.h"

#include "server/http/metrics_request.h"
#include "server/http/origin.h"
#include "server/os/embedded.h"
#include "server/os/log.h"

#include <inttypes.h>
#include <strings.h>
#include <xxhash.h>

extern const cw_embedded_file cw_inspector_files[];

enum { VALUE_BYTES = 1024 };

typedef struct {
    char text[VALUE_BYTES];
} header;

// Empty when it is absent. One that is too long gets a value that nothing matches.
static header header_of(const cw_http_request *request, enum lws_token_indexes name) {
    header value = {""};
    if (lws_hdr_copy(request->parser, value.text, sizeof value.text, name) < 0) {
        value = (header){"(too long)"};
    }
    return value;
}

static bool forbid(cw_http_request *request, const char *what, const char *value) {
    cw_log_line(CW_LOG_DEBUG, "refused %s, for its %s '%s'", request->peer, what, value);
    cw_http_request_respond_line(
        request, "403 Forbidden", NULL,
        "the %s '%.300s' is not this daemon's: if it should be, name it with --http-host "
        "or in the config's http_hosts",
        what, value);
    return false;
}

static bool check_host(cw_http_request *request) {
    header host = header_of(request, WSI_TOKEN_HOST);
    return cw_host_is_known(request->http->config, host.text) || forbid(request, "Host", host.text);
}

// Only browsers send one, and a page cannot forge it.
static bool check_origin(cw_http_request *request) {
    header origin = header_of(request, WSI_TOKEN_ORIGIN);
    header host = header_of(request, WSI_TOKEN_HOST);
    return !*origin.text || cw_origin_is_own(request->http->config, origin.text, host.text) ||
           forbid(request, "Origin", origin.text);
}

static bool check_bearer(cw_http_request *request) {
    static const char scheme[] = "Bearer ";
    char value[CW_HTTP_HEADER_BYTES] = "";
    lws_hdr_copy(request->parser, value, sizeof value, WSI_TOKEN_HTTP_AUTHORIZATION);
    const char *token = strncasecmp(value, scheme, strlen(scheme)) ? "" : value + strlen(scheme);
    request->grant = cw_keyring_find(request->http->network->options.service->keyring, token);
    if (request->grant) {
        return true;
    }
    if (*token) {
        cw_audit_wrong_token(&request->http->network->options.service->host,
                             &(cw_caller){.peer = request->peer}, "/metrics");
    }
    cw_http_request_respond_line(
        request, "401 Unauthorized", "WWW-Authenticate: Bearer realm=\"clockwork\"\r\n",
        *token ? "wrong token" : "this daemon needs a token: send 'Authorization: Bearer TOKEN'");
    return false;
}

// A page that rebinds a name has no token, so with one the name does not matter.
static void serve_metrics(cw_http_request *request) {
    bool open = !request->http->network->options.service->keyring;
    if (check_origin(request) && (open ? check_host(request) : check_bearer(request))) {
        cw_metrics_request_await(request, CW_REQUEST_AWAITING_METRICS);
    }
}

static const char *type_of(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < CW_COUNT_OF(types); i++) {
        if (strcmp(ending, types[i][0]) == 0) {
            return types[i][1];
        }
    }
    return NULL;
}

void cw_routes_prepare(cw_http *http) {
    size_t count = 0;
    while (cw_inspector_files[count].name) {
        count++;
    }
    http->file_hashes = cw_allocate(count + 1, sizeof *http->file_hashes);
    for (size_t i = 0; i < count; i++) {
        http->file_hashes[i] = XXH3_64bits(cw_inspector_files[i].bytes, cw_inspector_files[i].size);
    }
}

static void serve_file(cw_http_request *request, const cw_embedded_file *file) {
    char tag[20];
    char headers[32];
    (void)snprintf(tag, sizeof tag, "\"%016" PRIx64 "\"",
                   request->http->file_hashes[file - cw_inspector_files]);
    (void)snprintf(headers, sizeof headers, "ETag: %s\r\n", tag);
    header known = header_of(request, WSI_TOKEN_HTTP_IF_NONE_MATCH);
    bool unchanged = strstr(known.text, tag) != NULL;
    request->head_only |= unchanged;
    cw_http_request_respond(request,
                            &(cw_response){.status = unchanged ? "304 Not Modified" : "200 OK",
                                           .type = type_of(file->name),
                                           .headers = headers,
                                           .body = file->bytes,
                                           .size = file->size,
                                           .lasting = true});
}

// The files are no secret, but a page that could not connect had better say why.
static void serve_inspector(cw_http_request *request, const char *name) {
    const cw_embedded_file *file =
        cw_embedded_find(cw_inspector_files, *name ? name : "index.html");
    if (!check_host(request)) {
        return;
    }
    if (file) {
        serve_file(request, file);
    } else if (!*name) {
        cw_http_request_respond_line(
            request, "404 Not Found", NULL,
            "this clockwork was built without the inspector, which needs Node; "
            "/rpc, /metrics, /healthz and /readyz work all the same");
    } else {
        cw_http_request_respond_line(
            request, "404 Not Found", NULL,
            "no such path: there are /, /rpc, /metrics, /healthz and /readyz");
    }
}

static void serve_readiness(cw_http_request *request) {
    const cw_http_options *options = &request->http->options;
    const char *reason =
        request->http->network->stopping ? "stopping" : options->unready(options->user);
    if (reason) {
        cw_http_request_respond_line(request, "503 Service Unavailable", NULL, "%s", reason);
    } else {
        cw_metrics_request_await(request, CW_REQUEST_AWAITING_HEALTH);
    }
}

void cw_route_request(cw_http_request *request) {
    request->head_only = lws_hdr_total_length(request->parser, WSI_TOKEN_HEAD_URI) > 0;
    header target = header_of(request, request->head_only ? WSI_TOKEN_HEAD_URI : WSI_TOKEN_GET_URI);
    const char *path = target.text;
    if (!*path) {
        cw_http_request_respond_line(
            request, "405 Method Not Allowed", "Allow: GET, HEAD\r\n",
            "only GET and HEAD are served: JSON-RPC goes over a WebSocket at /rpc");
    } else if (strcmp(path, "/healthz") == 0) {
        cw_metrics_request_await(request, CW_REQUEST_AWAITING_HEALTH);
    } else if (strcmp(path, "/readyz") == 0) {
        serve_readiness(request);
    } else if (strcmp(path, "/metrics") == 0) {
        serve_metrics(request);
    } else if (strcmp(path, "/rpc") == 0) {
        cw_http_request_respond_line(request, "426 Upgrade Required", "Upgrade: websocket\r\n",
                                     "/rpc is a WebSocket");
    } else {
        serve_inspector(request, path + 1);
    }
}

bool cw_route_upgrade(cw_http_request *request) {
    header target = header_of(request, WSI_TOKEN_GET_URI);
    if (strcmp(target.text, "/rpc") != 0) {
        cw_http_request_respond_line(request, "404 Not Found", NULL, "the WebSocket is at /rpc");
    } else if (request->http->network->stopping) {
        cw_http_request_respond_line(request, "503 Service Unavailable", NULL,
                                     "the daemon is stopping");
    } else {
        return check_host(request) && check_origin(request);
    }
    return false;
}
