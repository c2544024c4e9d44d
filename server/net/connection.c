#include "server/net/connection.h"

#include "server/os/log.h"

#include <assert.h>

enum {
    FLUSH_MILLISECONDS = 30000, // for the last output to be taken
    LINGER_MILLISECONDS = 1000, // for the peer to close, since unread input would reset the socket
};

void cw_connection_init(cw_connection *connection, cw_network *network,
                        const cw_transport *transport) {
    connection->network = network;
    connection->transport = transport;
    connection->references = 2; // the transport and the timer
    uv_timer_init(&network->loop, &connection->deadline);
    connection->deadline.data = connection;
    LIST_INSERT_HEAD(&network->connections, connection, entry);
}

void cw_connection_release(cw_connection *connection) {
    assert(connection->references);
    if (--connection->references) {
        return;
    }
    cw_network *network = connection->network;
    LIST_REMOVE(connection, entry);
    cw_framer_destroy(connection->framer);
    cw_writer_free(&connection->output);
    free(connection);
    cw_network_notify(network); // the loop must come round once more, to see that it has gone
}

static void on_timer_closed(uv_handle_t *handle) {
    cw_connection_release(handle->data);
}

void cw_connection_close(cw_connection *connection, const char *reason) {
    if (connection->closed) {
        return;
    }
    cw_log_line(CW_LOG_DEBUG, "connection from %s closed: %s", connection->peer, reason);
    connection->closed = true;
    if (connection->mailbox) {
        cw_mailbox_close(connection->mailbox);
        connection->network->admitted--;
    }
    connection->transport->close(connection);
    uv_close((uv_handle_t *)&connection->deadline, on_timer_closed);
}

static void on_deadline(uv_timer_t *timer) {
    cw_connection *connection = timer->data;
    cw_connection_close(connection, connection->finished ? "done" : "it gave no token in time");
}

void cw_connection_end_input(cw_connection *connection) {
    if (!connection->ended) {
        connection->ended = true;
        cw_mailbox_deliver(connection->mailbox, &connection->network->parsed, true);
    }
}

void cw_connection_deliver(cw_connection *connection) {
    cw_network *network = connection->network;
    if (!connection->trusted && cw_framer_is_trusted(connection->framer)) {
        connection->trusted = true;
        uv_timer_stop(&connection->deadline);
    }
    if (network->parsed.count &&
        !cw_mailbox_deliver(connection->mailbox, &network->parsed, false) && !connection->paused) {
        connection->paused = true;
        network->pauses++;
        connection->transport->set_reading(connection, false);
    }
}

static void shut(cw_connection *connection) {
    connection->shut = true;
    if (!connection->transport->shut(connection)) {
        cw_connection_close(connection, "done");
        return;
    }
    // A daemon that is stopping does not wait for idle peers to notice.
    bool brief = connection->network->stopping;
    uv_timer_start(&connection->deadline, on_deadline, LINGER_MILLISECONDS / (brief ? 20 : 1), 0);
}

void cw_connection_sent(cw_connection *connection, size_t bytes) {
    assert(bytes <= connection->unsent);
    connection->unsent -= bytes;
    connection->network->bytes_written += bytes;
    cw_mailbox_sent(connection->mailbox, bytes);
}

void cw_connection_send(cw_connection *connection) {
    if (connection->unsent || connection->shut) {
        return;
    }
    connection->output.length = 0;
    cw_mailbox_take_output(connection->mailbox, &connection->output);
    connection->unsent = connection->output.length;
    if (connection->unsent) {
        connection->transport->write(connection);
    }
    if (connection->finished && !connection->unsent && !connection->closed) {
        shut(connection);
    }
}

void cw_connection_update(const cw_mailbox_update *update) {
    cw_connection *connection = update->connection;
    if (update->state == CW_MAILBOX_DROPPED) {
        cw_log_line(CW_LOG_WARN,
                    "closing the connection from %s, which fell too far behind or waits for a "
                    "store that is away",
                    connection->peer);
        cw_connection_close(connection, "it fell behind");
        return;
    }
    if (update->state == CW_MAILBOX_FINISHED && !connection->finished) {
        connection->finished = connection->ended = true;
        uv_timer_start(&connection->deadline, on_deadline, FLUSH_MILLISECONDS, 0);
    }
    if (connection->paused && (update->has_room || connection->ended)) {
        connection->paused = false;
        connection->transport->set_reading(connection, true);
    }
    cw_connection_send(connection);
}

static bool turn_away(cw_connection *connection) {
    cw_write_format(&connection->output,
                    "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":%d,\"message\":"
                    "\"too many connections: the limit is %zu (limits.connections)\"}}\n",
                    cw_rpc_code(CW_OVER_LIMIT), connection->network->admitted);
    cw_network_count_refusal(connection->network, "limits.connections is reached");
    return false;
}

bool cw_connection_admit(cw_connection *connection) {
    cw_network *network = connection->network;
    const cw_service_options *service = network->options.service;
    if (network->admitted >= service->limits.connections) {
        return turn_away(connection);
    }
    cw_log_line(CW_LOG_DEBUG, "connection from %s", connection->peer);
    connection->framer = cw_framer_create(service);
    connection->mailbox =
        cw_mailbox_open(network->options.simulation, connection, connection->peer);
    network->admitted++;
    connection->trusted = cw_framer_is_trusted(connection->framer);
    if (!connection->trusted) {
        uv_update_time(&network->loop);
        uv_timer_start(&connection->deadline, on_deadline, service->limits.auth_seconds * 1000, 0);
    }
    connection->transport->set_reading(connection, true);
    return true;
}

void cw_connections_drain(cw_network *network) {
    for (cw_connection *next = LIST_FIRST(&network->connections); next;
         next = LIST_NEXT(next, entry)) {
        if (!next->closed) {
            cw_connection_end_input(next);
        }
    }
}

void cw_connections_wake(cw_network *network) {
    for (cw_connection *next = LIST_FIRST(&network->connections); next;
         next = LIST_NEXT(next, entry)) {
        if (!next->closed && next->mailbox) {
            cw_mailbox_wake(next->mailbox);
        }
    }
}

void cw_connections_close(cw_network *network) {
    for (cw_connection *next = LIST_FIRST(&network->connections); next;
         next = LIST_NEXT(next, entry)) {
        cw_connection_close(next, "the daemon is stopping");
    }
}
