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
static header header_of(const cw_visit *visit, enum lws_token_indexes name) {
    header value = {""};
    if (lws_hdr_copy(visit->parser, value.text, sizeof value.text, name) < 0) {
        value = (header){"(too long)"};
    }
    return value;
}

static bool forbid(cw_visit *visit, const char *what, const char *value) {
    cw_log_line(CW_LOG_DEBUG, "refused %s, for its %s '%s'", visit->peer, what, value);
    cw_visit_say(visit, "403 Forbidden", NULL,
                 "the %s '%.300s' is not this daemon's: if it should be, name it with --http-host "
                 "or in the config's http_hosts",
                 what, value);
    return false;
}

static bool check_host(cw_visit *visit) {
    header host = header_of(visit, WSI_TOKEN_HOST);
    return cw_host_is_known(visit->http->config, host.text) || forbid(visit, "Host", host.text);
}

// Only browsers send one, and a page cannot forge it.
static bool check_origin(cw_visit *visit) {
    header origin = header_of(visit, WSI_TOKEN_ORIGIN);
    header host = header_of(visit, WSI_TOKEN_HOST);
    return !*origin.text || cw_origin_is_own(visit->http->config, origin.text, host.text) ||
           forbid(visit, "Origin", origin.text);
}

static bool check_bearer(cw_visit *visit) {
    static const char scheme[] = "Bearer ";
    char value[CW_HTTP_HEADER_BYTES] = "";
    lws_hdr_copy(visit->parser, value, sizeof value, WSI_TOKEN_HTTP_AUTHORIZATION);
    const char *token = strncasecmp(value, scheme, strlen(scheme)) ? "" : value + strlen(scheme);
    if (cw_tokens_check(visit->http->config->tokens, token + strspn(token, " ")) !=
        CW_RIGHTS_NONE) {
        return true;
    }
    cw_visit_say(visit, "401 Unauthorized", "WWW-Authenticate: Bearer realm=\"clockwork\"\r\n",
                 *token ? "wrong token"
                        : "this daemon needs a token: send 'Authorization: Bearer TOKEN'");
    return false;
}

// A page that rebinds a name has no token, so with one the name does not matter.
static void serve_metrics(cw_visit *visit) {
    bool open = cw_tokens_check(visit->http->config->tokens, "") != CW_RIGHTS_NONE;
    if (check_origin(visit) && (open ? check_host(visit) : check_bearer(visit))) {
        cw_probe_await(visit, CW_VISIT_AWAITING_METRICS);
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

static void serve_file(cw_visit *visit, const cw_embedded_file *file) {
    char tag[20];
    char headers[32];
    (void)snprintf(tag, sizeof tag, "\"%016" PRIx64 "\"",
                   visit->http->file_hashes[file - cw_inspector_files]);
    (void)snprintf(headers, sizeof headers, "ETag: %s\r\n", tag);
    header known = header_of(visit, WSI_TOKEN_HTTP_IF_NONE_MATCH);
    bool unchanged = strstr(known.text, tag) != NULL;
    visit->head_only |= unchanged;
    cw_visit_respond(visit, &(cw_response){.status = unchanged ? "304 Not Modified" : "200 OK",
                                           .type = type_of(file->name),
                                           .headers = headers,
                                           .body = file->bytes,
                                           .size = file->size,
                                           .lasting = true});
}

// The files are no secret, but a page that could not connect had better say why.
static void serve_inspector(cw_visit *visit, const char *name) {
    const cw_embedded_file *file =
        cw_embedded_find(cw_inspector_files, *name ? name : "index.html");
    if (!check_host(visit)) {
        return;
    }
    if (file) {
        serve_file(visit, file);
    } else if (!*name) {
        cw_visit_say(visit, "404 Not Found", NULL,
                     "this clockwork was built without the inspector, which needs Node; "
                     "/rpc, /metrics and /healthz work all the same");
    } else {
        cw_visit_say(visit, "404 Not Found", NULL,
                     "no such path: there are /, /rpc, /metrics and /healthz");
    }
}

void cw_route_request(cw_visit *visit) {
    visit->head_only = lws_hdr_total_length(visit->parser, WSI_TOKEN_HEAD_URI) > 0;
    header target = header_of(visit, visit->head_only ? WSI_TOKEN_HEAD_URI : WSI_TOKEN_GET_URI);
    const char *path = target.text;
    if (!*path) {
        cw_visit_say(visit, "405 Method Not Allowed", "Allow: GET, HEAD\r\n",
                     "only GET and HEAD are served: JSON-RPC goes over a WebSocket at /rpc");
    } else if (strcmp(path, "/healthz") == 0) {
        cw_probe_await(visit, CW_VISIT_AWAITING_HEALTH);
    } else if (strcmp(path, "/metrics") == 0) {
        serve_metrics(visit);
    } else if (strcmp(path, "/rpc") == 0) {
        cw_visit_say(visit, "426 Upgrade Required", "Upgrade: websocket\r\n",
                     "/rpc is a WebSocket");
    } else {
        serve_inspector(visit, path + 1);
    }
}

bool cw_route_upgrade(cw_visit *visit) {
    header target = header_of(visit, WSI_TOKEN_GET_URI);
    if (strcmp(target.text, "/rpc") != 0) {
        cw_visit_say(visit, "404 Not Found", NULL, "the WebSocket is at /rpc");
    } else if (visit->http->network->stopping) {
        cw_visit_say(visit, "503 Service Unavailable", NULL, "the daemon is stopping");
    } else {
        return check_host(visit) && check_origin(visit);
    }
    return false;
}
