#include "server/net/tls_tunnel.h"

#include "server/net/connection.h"
#include "server/net/tls.h"
#include "server/os/log.h"

#include <errno.h>
#include <unistd.h>

enum {
    RECORD_BYTES = 16 << 10,
    RECORDS_IN_A_ROW = 8, // before other sockets have their turn
    HANDSHAKE_RECORD = 22,
    FLUSH_MILLISECONDS = 30000,
    LINGER_MILLISECONDS = 1000,
    STOPPING_LINGER_MILLISECONDS = 50,
};

typedef struct {
    size_t start, end;
    bool ended; // nothing more will be read into it
    char bytes[RECORD_BYTES];
} direction;

typedef struct {
    int descriptor;
    uv_poll_t poll;
    int watched, wanted; // libuv's events
} side;

typedef enum { UNKNOWN_PROTOCOL, HANDSHAKE, OPEN, LINGERING, CLOSED } stage;

typedef struct cw_tls_tunnel {
    LIST_ENTRY(cw_tls_tunnel) entry;
    const cw_listener *listener;
    SSL *tls;
    side outer, inner;
    uv_timer_t deadline;
    uint32_t open_handles;
    stage stage;
    bool inner_finished; // the daemon writes no more, though some may still be unread
    char peer[CW_ADDRESS_TEXT_BYTES];
    direction input, output;
} tunnel;

static void on_closed(uv_handle_t *handle) {
    tunnel *self = handle->data;
    if (!--self->open_handles) {
        cw_network *network = self->listener->network;
        if (!uv_is_closing((uv_handle_t *)&network->update)) {
            cw_network_notify(network); // which may be waiting for the last one
        }
        LIST_REMOVE(self, entry);
        free(self);
    }
}

static void close_tunnel(tunnel *self) {
    if (self->stage == CLOSED) {
        return;
    }
    self->stage = CLOSED;
    uv_close((uv_handle_t *)&self->outer.poll, on_closed);
    uv_close((uv_handle_t *)&self->inner.poll, on_closed);
    uv_close((uv_handle_t *)&self->deadline, on_closed);
    SSL_free(self->tls);
    close(self->outer.descriptor);
    close(self->inner.descriptor);
}

static void on_deadline(uv_timer_t *timer) {
    close_tunnel(timer->data);
}

// Closing with input unread would reset the socket, and could cost the peer the last output.
static void linger(tunnel *self) {
    self->stage = LINGERING;
    shutdown(self->outer.descriptor, SHUT_WR);
    bool stopping = self->listener->network->stopping;
    uv_timer_start(&self->deadline, on_deadline,
                   stopping ? STOPPING_LINGER_MILLISECONDS : LINGER_MILLISECONDS, 0);
}

// Notes what a call that failed is waiting for, or closes the tunnel.
static void await_tls(tunnel *self, int result) {
    int problem = SSL_get_error(self->tls, result);
    if (problem == SSL_ERROR_WANT_READ || problem == SSL_ERROR_WANT_WRITE) {
        self->outer.wanted |= problem == SSL_ERROR_WANT_READ ? UV_READABLE : UV_WRITABLE;
        return;
    }
    const char *reason = cw_tls_take_reason();
    cw_log_line(CW_LOG_DEBUG, "TLS with %s failed: %s", self->peer, reason);
    close_tunnel(self);
}

static void detect_protocol(tunnel *self) {
    char first = 0;
    ssize_t count = recv(self->outer.descriptor, &first, 1, MSG_PEEK);
    if (count < 0 && errno == EAGAIN) {
        self->outer.wanted |= UV_READABLE;
    } else if (count <= 0) {
        close_tunnel(self);
    } else if (first == HANDSHAKE_RECORD) {
        self->stage = HANDSHAKE;
    } else {
        const char *refusal = self->listener->plain_refusal;
        send(self->outer.descriptor, refusal, strlen(refusal), MSG_NOSIGNAL);
        linger(self);
    }
}

static void shake_hands(tunnel *self) {
    int result = SSL_accept(self->tls);
    if (result == 1) {
        self->stage = OPEN;
        if (!self->inner_finished) {
            uv_timer_stop(&self->deadline);
        }
    } else {
        await_tls(self, result);
    }
}

static bool decrypt_record(tunnel *self) {
    direction *input = &self->input;
    input->start = input->end = 0;
    int result = SSL_read_ex(self->tls, input->bytes, RECORD_BYTES, &input->end);
    if (!result && SSL_get_error(self->tls, result) == SSL_ERROR_ZERO_RETURN) {
        input->ended = true;
        shutdown(self->inner.descriptor, SHUT_WR);
    } else if (!result) {
        await_tls(self, result);
    }
    return result;
}

// Whether all of the record is gone. If the daemon has closed its end, it goes nowhere.
static bool pass_record_in(tunnel *self) {
    direction *input = &self->input;
    ssize_t sent = send(self->inner.descriptor, input->bytes + input->start,
                        input->end - input->start, MSG_NOSIGNAL);
    if (sent >= 0 || errno != EAGAIN) {
        input->start = sent < 0 ? input->end : input->start + (size_t)sent;
    }
    self->inner.wanted |= input->start < input->end ? UV_WRITABLE : 0;
    return input->start == input->end;
}

// OpenSSL reads no further than the record that it returns, so the socket shows whatever is left.
static void pump_input(tunnel *self) {
    direction *input = &self->input;
    for (int i = 0; i < RECORDS_IN_A_ROW; i++) {
        bool has_record = input->start < input->end || (!input->ended && decrypt_record(self));
        if (!has_record || !pass_record_in(self)) {
            return;
        }
    }
    self->outer.wanted |= UV_READABLE;
}

static bool take_output(tunnel *self) {
    direction *output = &self->output;
    ssize_t count = recv(self->inner.descriptor, output->bytes, RECORD_BYTES, 0);
    output->start = 0;
    output->end = count > 0 ? (size_t)count : 0;
    output->ended = count == 0 || (count < 0 && errno != EAGAIN);
    return count > 0;
}

static void pump_output(tunnel *self) {
    direction *output = &self->output;
    for (int i = 0; i < RECORDS_IN_A_ROW && !output->ended; i++) {
        if (output->start == output->end && !take_output(self)) {
            break;
        }
        size_t sent = 0;
        if (!SSL_write_ex(self->tls, output->bytes + output->start, output->end - output->start,
                          &sent)) {
            await_tls(self, 0);
            return;
        }
        output->start += sent;
    }
    if (!output->ended) {
        self->inner.wanted |= UV_READABLE;
        self->outer.wanted |= output->start < output->end ? UV_WRITABLE : 0;
        return;
    }
    int result = SSL_shutdown(self->tls);
    if (result < 0) {
        await_tls(self, result);
    } else {
        linger(self);
    }
}

static void discard_input(tunnel *self) {
    ssize_t count = recv(self->outer.descriptor, self->input.bytes, RECORD_BYTES, 0);
    self->outer.wanted = UV_READABLE;
    self->inner.wanted = 0;
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
        close_tunnel(self);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void watch(side *watched) {
    if (watched->wanted != watched->watched) {
        watched->watched = watched->wanted;
        uv_poll_start(&watched->poll, watched->wanted, on_ready); // which stops, given no events
    }
}

static void advance(tunnel *self) {
    self->outer.wanted = 0;
    self->inner.wanted = self->inner_finished ? 0 : UV_DISCONNECT;
    if (self->stage == UNKNOWN_PROTOCOL) {
        detect_protocol(self);
    }
    if (self->stage == HANDSHAKE) {
        shake_hands(self);
    }
    if (self->stage == OPEN) {
        pump_input(self);
    }
    if (self->stage == OPEN) {
        pump_output(self);
    }
    if (self->stage == LINGERING) {
        discard_input(self);
    }
    if (self->stage != CLOSED) {
        watch(&self->outer);
        watch(&self->inner);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    tunnel *self = poll->data;
    bool is_inner = poll == &self->inner.poll;
    if (status < 0 && !is_inner) {
        close_tunnel(self);
        return;
    }
    if (status < 0) {
        self->inner.watched = 0; // it was closed with input unread, and libuv has stopped watching
    }
    if (is_inner && !self->inner_finished && (status < 0 || events & UV_DISCONNECT)) {
        self->inner_finished = true;
        uv_timer_start(&self->deadline, on_deadline,
                       self->stage == OPEN ? FLUSH_MILLISECONDS : LINGER_MILLISECONDS, 0);
    }
    advance(self);
}

static void init_side(tunnel *self, side *which, int descriptor) {
    which->descriptor = descriptor;
    uv_poll_init(&self->listener->network->loop, &which->poll, descriptor);
    which->poll.data = self;
}

int cw_tls_tunnel_open(const cw_listener *listener, int outer, uv_tcp_t *inner, const char *peer) {
    cw_network *network = listener->network;
    int pair[2];
    SSL *tls = SSL_new(network->tls);
    if (!tls || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair) != 0) {
        int status = tls ? uv_translate_sys_error(errno) : UV_ENOMEM;
        SSL_free(tls);
        close(outer);
        return status;
    }
    SSL_set_fd(tls, outer);
    tunnel *self = cw_allocate(1, sizeof *self);
    self->listener = listener;
    self->tls = tls;
    self->open_handles = 3;
    memcpy(self->peer, peer, sizeof self->peer);
    init_side(self, &self->outer, outer);
    init_side(self, &self->inner, pair[0]);
    uv_timer_init(&network->loop, &self->deadline);
    self->deadline.data = self;
    LIST_INSERT_HEAD(&network->tunnels, self, entry);
    uv_update_time(&network->loop);
    uv_timer_start(&self->deadline, on_deadline,
                   network->options.service->limits.auth_seconds * 1000, 0);
    advance(self);
    return uv_tcp_open(inner, pair[1]);
}

void cw_tls_tunnels_close(cw_network *network) {
    for (tunnel *next = LIST_FIRST(&network->tunnels); next; next = LIST_NEXT(next, entry)) {
        close_tunnel(next);
    }
}
