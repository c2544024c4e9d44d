#include "server/http/request.h"

#include <fcntl.h>
#include <stdarg.h>

enum { ASKING_SECONDS = 10, READING_SECONDS = 60, LINGER_SECONDS = 1 };

// The graph library sets styles inline.
static const char common_headers[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cache-Control: no-cache\r\n"
    "Connection: close\r\n";

static uv_stream_t *stream_of(cw_visit *visit) {
    return (uv_stream_t *)&visit->socket;
}

void cw_http_drop(struct lws *socket) {
    lws_set_opaque_user_data(socket, NULL);
    lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    lws_cancel_service_pt(socket); // it looks at its timers only after an event of its own
}

static void on_closed(uv_handle_t *handle) {
    cw_visit *visit = handle->data;
    if (!--visit->open_handles) {
        cw_writer_free(&visit->response);
        free(visit);
    }
}

void cw_visit_close(cw_visit *visit) {
    if (visit->state == CW_VISIT_CLOSED) {
        return;
    }
    visit->state = CW_VISIT_CLOSED;
    TAILQ_REMOVE(&visit->http->visits, visit, entry);
    visit->http->visit_count--;
    if (visit->parser) {
        cw_http_drop(visit->parser);
    }
    uv_close((uv_handle_t *)&visit->socket, on_closed);
    uv_close((uv_handle_t *)&visit->deadline, on_closed);
}

static void on_deadline(uv_timer_t *timer) {
    cw_visit *visit = timer->data;
    if (visit->state == CW_VISIT_AWAITING_HEALTH || visit->state == CW_VISIT_AWAITING_METRICS) {
        cw_visit_say(visit, "503 Service Unavailable", NULL,
                     "the simulation thread did not answer in time");
    } else {
        cw_visit_close(visit);
    }
}

void cw_visit_allow(cw_visit *visit, uint64_t seconds) {
    uv_timer_start(&visit->deadline, on_deadline, seconds * 1000, 0);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const cw_visit *visit = handle->data;
    *buffer = uv_buf_init(visit->http->network->buffer, CW_READ_BYTES);
}

static void discard_input(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    (void)buffer;
    if (length < 0) {
        cw_visit_close(stream->data);
    }
}

static void on_written(uv_write_t *request, int status) {
    cw_visit *visit = request->handle->data;
    if (status < 0 || visit->state == CW_VISIT_CLOSED ||
        uv_shutdown(&visit->shutdown, stream_of(visit), NULL) < 0 ||
        uv_read_start(stream_of(visit), on_allocate, discard_input) < 0) {
        cw_visit_close(visit);
    } else {
        cw_visit_allow(visit, LINGER_SECONDS);
    }
}

void cw_visit_respond(cw_visit *visit, const cw_response *response) {
    cw_writer *text = &visit->response;
    cw_write_format(text, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s%s\r\n",
                    response->status, response->type ? response->type : "text/plain; charset=utf-8",
                    response->size, common_headers, response->headers ? response->headers : "");
    size_t size = visit->head_only ? 0 : response->size;
    size_t copied = response->lasting ? 0 : size;
    cw_write_bytes(text, response->body, copied);
    uv_buf_t parts[] = {{.base = text->bytes, .len = text->length},
                        {.base = (char *)response->body, .len = size}};
    visit->state = CW_VISIT_ANSWERED;
    cw_visit_allow(visit, READING_SECONDS);
    if (uv_write(&visit->write, stream_of(visit), parts, copied < size ? 2 : 1, on_written) < 0) {
        cw_visit_close(visit);
    }
}

void cw_visit_say(cw_visit *visit, const char *status, const char *headers, const char *format,
                  ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length] = '\n';
    cw_visit_respond(
        visit,
        &(cw_response){.status = status, .headers = headers, .body = line, .size = length + 1});
}

bool cw_visit_take_request(cw_visit *visit) {
    lws_rx_flow_control(visit->parser, LWS_RXFLOW_REASON_APPLIES_DISABLE |
                                           LWS_RXFLOW_REASON_USER_BOOL |
                                           LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    lws_set_timeout(visit->parser, NO_PENDING_TIMEOUT, 0);
    return visit->state == CW_VISIT_ASKING;
}

static bool start_parser(cw_visit *visit) {
    uv_os_fd_t descriptor = -1;
    uv_fileno((uv_handle_t *)&visit->socket, &descriptor);
    int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    visit->parser = duplicate < 0 ? NULL : lws_adopt_socket_vhost(visit->http->vhost, duplicate);
    if (!visit->parser) {
        cw_network_count_refusal(visit->http->network, "too many open files");
        return false;
    }
    lws_set_opaque_user_data(visit->parser, visit);
    return true;
}

void cw_visit_accept(cw_listener *listener) {
    cw_http *http = listener->user;
    // The oldest makes way, so that idle sockets cannot keep a health check out.
    if (http->visit_count == CW_MOST_VISITS) {
        cw_visit_close(TAILQ_FIRST(&http->visits));
    }
    cw_visit *visit = cw_allocate(1, sizeof *visit);
    visit->http = http;
    TAILQ_INSERT_TAIL(&http->visits, visit, entry);
    http->visit_count++;
    int status = cw_listener_accept(listener, &visit->socket, visit->peer);
    uv_timer_init(&http->network->loop, &visit->deadline);
    visit->socket.data = visit->deadline.data = visit;
    visit->open_handles = 2;
    if (status < 0 || !start_parser(visit)) {
        cw_visit_close(visit);
    } else {
        cw_visit_allow(visit, ASKING_SECONDS);
    }
}
