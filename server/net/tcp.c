#include "server/net/tcp.h"

#include "server/net/connection.h"

enum { READS_IN_A_ROW = 2 };

typedef struct {
    cw_connection connection;
    uv_tcp_t socket;
    uv_write_t write;
    uv_shutdown_t shutdown;
    uint32_t reads_in_a_row;
    bool hung_up; // the peer sends nothing more
} tcp_connection;

static tcp_connection *tcp_of(cw_connection *connection) {
    return (tcp_connection *)connection;
}

static uv_stream_t *stream_of(cw_connection *connection) {
    return (uv_stream_t *)&tcp_of(connection)->socket;
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    cw_connection *connection = handle->data;
    // libuv reads one socket up to 32 times in a row while its buffers fill. Offering none ends
    // that, and gives the other sockets and the output their turn.
    bool enough = tcp_of(connection)->reads_in_a_row >= READS_IN_A_ROW;
    *buffer = uv_buf_init(connection->network->buffer, enough ? 0 : CW_READ_BYTES);
}

static void on_hang_up(cw_connection *connection) {
    tcp_of(connection)->hung_up = true;
    if (connection->shut) {
        cw_connection_close(connection, "done");
        return;
    }
    cw_message *last = connection->ended ? NULL : cw_framer_finish(connection->framer);
    if (last) {
        CW_PUSH(connection->network->parsed, last);
    }
    cw_connection_end_input(connection);
}

static void take_input(cw_connection *connection, const char *bytes, size_t length) {
    cw_message *message = NULL;
    while ((message = cw_framer_next(connection->framer, &bytes, &length))) {
        CW_PUSH(connection->network->parsed, message);
    }
    cw_connection_deliver(connection);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    cw_connection *connection = stream->data;
    cw_network *network = connection->network;
    tcp_connection *tcp = tcp_of(connection);
    tcp->reads_in_a_row = length == CW_READ_BYTES ? tcp->reads_in_a_row + 1 : 0;
    if (length == UV_EOF) {
        on_hang_up(connection);
    } else if (length < 0 && length != UV_ENOBUFS) {
        cw_connection_close(connection, uv_strerror((int)length));
    } else if (length > 0 && !connection->ended) {
        network->bytes_read += (uint64_t)length;
        take_input(connection, buffer->base, (size_t)length);
        if (length == CW_READ_BYTES) {
            network->streaming = true;
            cw_simulation_flush_input(network->options.simulation, false);
        }
    }
}

static void set_reading(cw_connection *connection, bool reading) {
    if (reading) {
        uv_read_start(stream_of(connection), on_allocate, on_read);
    } else {
        uv_read_stop(stream_of(connection));
    }
}

static void on_written(uv_write_t *request, int status) {
    cw_connection *connection = request->handle->data;
    if (status < 0 || connection->closed) {
        cw_connection_close(connection, status < 0 ? uv_strerror(status) : "done");
        return;
    }
    cw_connection_sent(connection, connection->unsent);
    cw_connection_send(connection);
}

// Writes what the socket takes at once, and leaves the rest to libuv.
static void write_output(cw_connection *connection) {
    uv_buf_t rest = {.base = connection->output.bytes, .len = connection->output.length};
    int status = uv_try_write(stream_of(connection), &rest, 1);
    if (status > 0) {
        rest.base += status;
        rest.len -= (size_t)status;
        cw_connection_sent(connection, (size_t)status);
    }
    if (rest.len && (status >= 0 || status == UV_EAGAIN)) {
        status = uv_write(&tcp_of(connection)->write, stream_of(connection), &rest, 1, on_written);
    }
    if (status < 0) {
        cw_connection_close(connection, uv_strerror(status));
    }
}

static bool shut(cw_connection *connection) {
    tcp_connection *tcp = tcp_of(connection);
    return !tcp->hung_up && uv_shutdown(&tcp->shutdown, stream_of(connection), NULL) == 0;
}

static void on_closed(uv_handle_t *handle) {
    cw_connection_release(handle->data);
}

static void close_socket(cw_connection *connection) {
    uv_close((uv_handle_t *)stream_of(connection), on_closed);
}

void cw_tcp_accept(cw_listener *listener) {
    static const cw_transport transport = {set_reading, write_output, shut, close_socket};
    tcp_connection *tcp = cw_allocate(1, sizeof *tcp);
    cw_connection *connection = &tcp->connection;
    cw_connection_init(connection, listener->network, &transport);
    int status = cw_listener_accept(listener, &tcp->socket, connection->peer);
    tcp->socket.data = connection;
    if (status < 0) {
        cw_connection_close(connection, uv_strerror(status));
    } else if (!cw_connection_admit(connection)) {
        uv_buf_t refusal = {.base = connection->output.bytes, .len = connection->output.length};
        uv_try_write(stream_of(connection), &refusal, 1);
        cw_connection_close(connection, "over the limit");
    }
}
