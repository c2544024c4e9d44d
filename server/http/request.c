#include "server/http/request.h"

#include "server/http/head.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

enum { REQUEST_SECONDS = 10, RESPONSE_SECONDS = 60, LINGER_SECONDS = 1 };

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

static uv_stream_t *stream_of(cw_http_request *request) {
    return (uv_stream_t *)&request->socket;
}

void cw_http_drop(struct lws *socket) {
    lws_set_opaque_user_data(socket, NULL);
    lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    lws_cancel_service_pt(socket); // it looks at its timers only after an event of its own
}

static void on_closed(uv_handle_t *handle) {
    cw_http_request *request = handle->data;
    if (!--request->open_handles) {
        cw_writer_free(&request->head);
        cw_writer_free(&request->response);
        cw_grant_release(request->grant);
        free(request);
    }
}

void cw_http_request_close(cw_http_request *request) {
    if (request->state == CW_REQUEST_CLOSED) {
        return;
    }
    request->state = CW_REQUEST_CLOSED;
    TAILQ_REMOVE(&request->http->requests, request, entry);
    request->http->request_count--;
    if (request->parser) {
        cw_http_drop(request->parser);
    }
    uv_close((uv_handle_t *)&request->socket, on_closed);
    uv_close((uv_handle_t *)&request->deadline, on_closed);
}

static void on_deadline(uv_timer_t *timer) {
    cw_http_request *request = timer->data;
    if (request->state == CW_REQUEST_AWAITING_HEALTH ||
        request->state == CW_REQUEST_AWAITING_METRICS) {
        cw_http_request_respond_line(request, "503 Service Unavailable", NULL,
                                     "the scheduler did not answer in time");
    } else {
        cw_http_request_close(request);
    }
}

void cw_http_request_set_timeout(cw_http_request *request, uint64_t seconds) {
    uv_timer_start(&request->deadline, on_deadline, seconds * 1000, 0);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const cw_http_request *request = handle->data;
    *buffer = uv_buf_init(request->http->network->buffer, CW_READ_BYTES);
}

static void discard_input(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    (void)buffer;
    if (length < 0) {
        cw_http_request_close(stream->data);
    }
}

static void on_written(uv_write_t *write, int status) {
    cw_http_request *request = write->handle->data;
    if (status < 0 || request->state == CW_REQUEST_CLOSED ||
        uv_shutdown(&request->shutdown, stream_of(request), NULL) < 0 ||
        uv_read_start(stream_of(request), on_allocate, discard_input) < 0) {
        cw_http_request_close(request);
    } else {
        cw_http_request_set_timeout(request, LINGER_SECONDS);
    }
}

void cw_http_request_respond(cw_http_request *request, const cw_response *response) {
    cw_writer *text = &request->response;
    cw_write_format(text, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s%s\r\n",
                    response->status, response->type ? response->type : "text/plain; charset=utf-8",
                    response->size, common_headers, response->headers ? response->headers : "");
    size_t size = request->head_only ? 0 : response->size;
    size_t copied = response->lasting ? 0 : size;
    cw_write_bytes(text, response->body, copied);
    uv_buf_t parts[] = {{.base = text->bytes, .len = text->length},
                        {.base = (char *)response->body, .len = size}};
    request->state = CW_REQUEST_ANSWERED;
    cw_http_request_set_timeout(request, RESPONSE_SECONDS);
    if (uv_write(&request->write, stream_of(request), parts, copied < size ? 2 : 1, on_written) <
        0) {
        cw_http_request_close(request);
    }
}

void cw_http_request_respond_line(cw_http_request *request, const char *status, const char *headers,
                                  const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length] = '\n';
    cw_http_request_respond(
        request,
        &(cw_response){.status = status, .headers = headers, .body = line, .size = length + 1});
}

bool cw_http_request_begin(cw_http_request *request) {
    lws_rx_flow_control(request->parser, LWS_RXFLOW_REASON_APPLIES_DISABLE |
                                             LWS_RXFLOW_REASON_USER_BOOL |
                                             LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    lws_set_timeout(request->parser, NO_PENDING_TIMEOUT, 0);
    return request->state == CW_REQUEST_READING;
}

void cw_http_request_adopted(cw_http *http, struct lws *parser) {
    http->adopting->parser = parser;
    lws_set_opaque_user_data(parser, http->adopting);
    http->adopting = NULL;
}

static void start_parser(cw_http_request *request) {
    cw_http *http = request->http;
    cw_writer *head = &request->head;
    cw_http_head_rewrite(head);
    uv_os_fd_t descriptor = -1;
    uv_fileno((uv_handle_t *)&request->socket, &descriptor);
    int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    http->adopting = request;
    if (duplicate >= 0) {
        lws_adopt_socket_vhost_readbuf(http->vhost, duplicate, head->bytes, head->length);
    }
    if (http->adopting) {
        http->adopting = NULL;
        cw_network_count_refusal(http->network, "too many open files");
        cw_http_request_close(request);
    }
}

// With no buffer, libuv only says that the socket is readable.
static void offer_no_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)handle;
    (void)suggested;
    *buffer = uv_buf_init(NULL, 0);
}

// What follows the head, such as a WebSocket's first frame, stays in the socket.
static void read_head(uv_stream_t *stream, ssize_t status, const uv_buf_t *buffer) {
    (void)buffer;
    cw_http_request *request = stream->data;
    cw_writer *head = &request->head;
    uv_os_fd_t descriptor = -1;
    uv_fileno((uv_handle_t *)stream, &descriptor);
    char *bytes = request->http->network->buffer;
    size_t known = head->length;
    ssize_t got = recv(descriptor, bytes, CW_HTTP_HEADER_BYTES + 1 - known, MSG_PEEK);
    if (status == UV_ENOBUFS && got < 0 && errno == EAGAIN) {
        return;
    }
    if (status != UV_ENOBUFS || got <= 0) {
        cw_http_request_close(request);
        return;
    }
    cw_write_bytes(head, bytes, (size_t)got);
    size_t size = cw_http_head_size(head->bytes, head->length, known);
    head->length = size ? size : head->length;
    if (recv(descriptor, bytes, head->length - known, 0) < 0 ||
        head->length > CW_HTTP_HEADER_BYTES) {
        cw_http_request_close(request);
    } else if (size) {
        uv_read_stop(stream);
        start_parser(request);
    }
}

void cw_http_request_accept(cw_listener *listener) {
    cw_http *http = listener->user;
    // The oldest makes way, so that idle sockets cannot keep a health check out.
    if (http->request_count == CW_MOST_REQUESTS) {
        cw_http_request_close(TAILQ_FIRST(&http->requests));
    }
    cw_http_request *request = cw_allocate(1, sizeof *request);
    request->http = http;
    TAILQ_INSERT_TAIL(&http->requests, request, entry);
    http->request_count++;
    int status = cw_listener_accept(listener, &request->socket, request->peer);
    uv_timer_init(&http->network->loop, &request->deadline);
    request->socket.data = request->deadline.data = request;
    request->open_handles = 2;
    if (status < 0 || uv_read_start(stream_of(request), offer_no_buffer, read_head) < 0) {
        cw_http_request_close(request);
    } else {
        cw_http_request_set_timeout(request, REQUEST_SECONDS);
    }
}
