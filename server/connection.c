#include "server/connection.h"

#include "server/log.h"

enum {
    KEEPALIVE_SECONDS = 60,
    FLUSH_MILLISECONDS = 30000, // for the last output to be taken
    LINGER_MILLISECONDS = 1000, // for the peer to close, since unread input would reset the socket
    READS_IN_A_ROW = 2,
};

struct cw_connection {
    cw_network *network;
    uv_tcp_t socket;
    uv_timer_t deadline; // first to authenticate, last to go
    uv_write_t write;
    uv_shutdown_t shutdown;
    LIST_ENTRY(cw_connection) entry;
    cw_link *link;
    cw_framer *framer;
    cw_writer output;
    size_t writing; // bytes that libuv has yet to write
    uint32_t open_handles, reads_in_a_row;
    bool trusted;
    bool paused;   // its queue of input is full
    bool ended;    // no more messages will be delivered
    bool hung_up;  // the peer sends nothing more
    bool finished; // no more output will come
    bool shut, closed;
    char peer[CW_ADDRESS_TEXT_BYTES];
};

static uv_stream_t *stream_of(cw_connection *connection) {
    return (uv_stream_t *)&connection->socket;
}

static void on_closed(uv_handle_t *handle) {
    cw_connection *connection = handle->data;
    if (--connection->open_handles) {
        return;
    }
    cw_network *network = connection->network;
    LIST_REMOVE(connection, entry);
    if (connection->framer) {
        cw_framer_destroy(connection->framer);
    }
    cw_writer_free(&connection->output);
    free(connection);
    cw_network_notify(network); // the loop must come round once more, to see that it has gone
}

static void close_connection(cw_connection *connection, const char *reason) {
    if (connection->closed) {
        return;
    }
    cw_log_line(CW_LOG_DEBUG, "connection from %s closed: %s", connection->peer, reason);
    connection->closed = true;
    if (connection->link) {
        cw_link_close(connection->link);
        connection->network->linked--;
    }
    uv_close((uv_handle_t *)&connection->socket, on_closed);
    uv_close((uv_handle_t *)&connection->deadline, on_closed);
}

static void on_deadline(uv_timer_t *timer) {
    cw_connection *connection = timer->data;
    close_connection(connection, connection->finished ? "done" : "it gave no token in time");
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    cw_connection *connection = handle->data;
    // libuv reads one socket up to 32 times in a row while its buffers fill. Offering none ends
    // that, and gives the other sockets and the output their turn.
    bool enough = connection->reads_in_a_row >= READS_IN_A_ROW;
    *buffer = uv_buf_init(connection->network->buffer, enough ? 0 : CW_READ_BYTES);
}

static void end_input(cw_connection *connection) {
    if (!connection->ended) {
        connection->ended = true;
        cw_link_deliver(connection->link, &connection->network->parsed, true);
    }
}

static void on_hang_up(cw_connection *connection) {
    connection->hung_up = true;
    if (connection->shut) {
        close_connection(connection, "done");
        return;
    }
    cw_message *last = connection->ended ? NULL : cw_framer_finish(connection->framer);
    if (last) {
        CW_PUSH(connection->network->parsed, last);
    }
    end_input(connection);
}

static void take_input(cw_connection *connection, const char *bytes, size_t length) {
    cw_network *network = connection->network;
    cw_message *message = NULL;
    while ((message = cw_framer_next(connection->framer, &bytes, &length))) {
        CW_PUSH(network->parsed, message);
    }
    if (!connection->trusted && cw_framer_is_trusted(connection->framer)) {
        connection->trusted = true;
        uv_timer_stop(&connection->deadline);
    }
    if (network->parsed.count && !cw_link_deliver(connection->link, &network->parsed, false)) {
        connection->paused = true;
        network->pauses++;
        uv_read_stop(stream_of(connection));
    }
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    cw_connection *connection = stream->data;
    cw_network *network = connection->network;
    connection->reads_in_a_row = length == CW_READ_BYTES ? connection->reads_in_a_row + 1 : 0;
    if (length == UV_EOF) {
        on_hang_up(connection);
    } else if (length < 0 && length != UV_ENOBUFS) {
        close_connection(connection, uv_strerror((int)length));
    } else if (length > 0 && !connection->ended) {
        network->bytes_read += (uint64_t)length;
        take_input(connection, buffer->base, (size_t)length);
        if (length == CW_READ_BYTES) {
            network->streaming = true;
            cw_simulation_attend(network->options.simulation, false);
        }
    }
}

static void resume_reading(cw_connection *connection) {
    if (connection->paused) {
        connection->paused = false;
        uv_read_start(stream_of(connection), on_allocate, on_read);
    }
}

static void shut(cw_connection *connection) {
    connection->shut = true;
    if (connection->hung_up || uv_shutdown(&connection->shutdown, stream_of(connection), NULL)) {
        close_connection(connection, "done");
        return;
    }
    // A daemon that is stopping does not wait for idle peers to notice.
    bool brief = connection->network->stopping;
    uv_timer_start(&connection->deadline, on_deadline, LINGER_MILLISECONDS / (brief ? 20 : 1), 0);
}

static void count_sent(cw_connection *connection, size_t bytes) {
    connection->network->bytes_written += bytes;
    cw_link_sent(connection->link, bytes);
}

static void send_output(cw_connection *connection);

static void on_written(uv_write_t *request, int status) {
    cw_connection *connection = request->handle->data;
    if (status < 0 || connection->closed) {
        close_connection(connection, uv_strerror(status));
        return;
    }
    count_sent(connection, connection->writing);
    connection->writing = 0;
    send_output(connection);
}

// Writes what the socket takes at once, and leaves the rest to libuv.
static void write_output(cw_connection *connection) {
    const cw_network_options *options = &connection->network->options;
    if (options->before_send) {
        options->before_send(options->user);
    }
    uv_buf_t rest = {.base = connection->output.bytes, .len = connection->output.length};
    int status = uv_try_write(stream_of(connection), &rest, 1);
    if (status > 0) {
        rest.base += status;
        rest.len -= (size_t)status;
        count_sent(connection, (size_t)status);
    }
    if (rest.len && (status >= 0 || status == UV_EAGAIN)) {
        connection->writing = rest.len;
        status = uv_write(&connection->write, stream_of(connection), &rest, 1, on_written);
    }
    if (status < 0) {
        close_connection(connection, uv_strerror(status));
    }
}

static void send_output(cw_connection *connection) {
    if (connection->writing || connection->shut) {
        return;
    }
    connection->output.length = 0;
    cw_link_take_output(connection->link, &connection->output);
    if (connection->output.length) {
        write_output(connection);
    }
    if (connection->finished && !connection->writing && !connection->closed) {
        shut(connection);
    }
}

void cw_connection_hear(const cw_link_news *news) {
    cw_connection *connection = news->connection;
    if (news->state == CW_LINK_DROPPED) {
        cw_log_line(CW_LOG_WARN, "closing the connection from %s, which fell too far behind",
                    connection->peer);
        close_connection(connection, "it fell behind");
        return;
    }
    if (news->state == CW_LINK_FINISHED && !connection->finished) {
        connection->finished = connection->ended = true;
        uv_timer_start(&connection->deadline, on_deadline, FLUSH_MILLISECONDS, 0);
    }
    if (news->has_room || connection->ended) {
        resume_reading(connection);
    }
    send_output(connection);
}

static void turn_away(cw_connection *connection) {
    cw_writer line = {0};
    cw_write_format(&line,
                    "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":%d,\"message\":"
                    "\"too many connections: the limit is %zu (limits.connections)\"}}\n",
                    cw_rpc_code(CW_OVER_LIMIT), connection->network->linked);
    uv_try_write(stream_of(connection), &(uv_buf_t){.base = line.bytes, .len = line.length}, 1);
    cw_writer_free(&line);
    cw_network_count_refusal(connection->network, "limits.connections is reached");
    close_connection(connection, "over the limit");
}

static void welcome(cw_connection *connection) {
    cw_network *network = connection->network;
    cw_log_line(CW_LOG_DEBUG, "connection from %s", connection->peer);
    uv_tcp_nodelay(&connection->socket, 1);
    uv_tcp_keepalive(&connection->socket, 1, KEEPALIVE_SECONDS);
    connection->framer = cw_framer_create(network->options.service);
    connection->link = cw_link_open(network->options.simulation, connection);
    network->linked++;
    connection->trusted = cw_framer_is_trusted(connection->framer);
    if (!connection->trusted) {
        uv_update_time(&network->loop);
        uv_timer_start(&connection->deadline, on_deadline,
                       network->options.service->limits.auth_seconds * 1000, 0);
    }
    uv_read_start(stream_of(connection), on_allocate, on_read);
}

void cw_connection_accept(cw_network *network) {
    cw_connection *connection = cw_allocate(1, sizeof *connection);
    connection->network = network;
    uv_tcp_init(&network->loop, &connection->socket);
    uv_timer_init(&network->loop, &connection->deadline);
    connection->socket.data = connection->deadline.data = connection;
    connection->open_handles = 2;
    LIST_INSERT_HEAD(&network->connections, connection, entry);
    int status = uv_accept((uv_stream_t *)&network->listener, stream_of(connection));
    if (status < 0) {
        close_connection(connection, uv_strerror(status));
        return;
    }
    struct sockaddr_storage peer = {0};
    int size = sizeof peer;
    uv_tcp_getpeername(&connection->socket, (struct sockaddr *)&peer, &size);
    cw_address_format((struct sockaddr *)&peer, connection->peer);
    if (network->linked < network->options.service->limits.connections) {
        welcome(connection);
    } else {
        turn_away(connection);
    }
}

void cw_connections_drain(cw_network *network) {
    for (cw_connection *next = LIST_FIRST(&network->connections); next;
         next = LIST_NEXT(next, entry)) {
        if (!next->closed) {
            end_input(next);
        }
    }
}

void cw_connections_close(cw_network *network) {
    for (cw_connection *next = LIST_FIRST(&network->connections); next;
         next = LIST_NEXT(next, entry)) {
        close_connection(next, "the daemon is stopping");
    }
}
