// One client of the JSON-RPC service on the network thread: its limits, its deadlines and its
// mailbox. A transport, TCP or WebSocket, moves the bytes. Also what connections share with their
// listeners.
#pragma once

#include "server/net/listener.h"
#include "server/net/network.h"

#include <sys/queue.h>

enum { CW_READ_BYTES = 64 << 10 };

typedef struct cw_connection cw_connection;

typedef struct {
    void (*set_reading)(cw_connection *connection, bool reading);
    // Sends the last `unsent` bytes of `output`, and reports them to cw_connection_sent. If that
    // ends in a later callback, it then calls cw_connection_send.
    void (*write)(cw_connection *connection);
    // Tells the peer that nothing more will come. False when there is no reason to wait for it.
    bool (*shut)(cw_connection *connection);
    // Lets go of the socket, and calls cw_connection_release now or later.
    void (*close)(cw_connection *connection);
} cw_transport;

// The first member of a transport's own struct, which is freed with it.
struct cw_connection {
    cw_network *network;
    const cw_transport *transport;
    uv_timer_t deadline; // for authenticating, and later for closing
    LIST_ENTRY(cw_connection) entry;
    cw_mailbox *mailbox;
    cw_framer *framer;
    cw_writer output; // whole lines
    size_t unsent;
    uint32_t references;
    bool trusted;
    bool paused;   // its queue of input is full
    bool ended;    // no more messages will be delivered
    bool finished; // no more output will come
    bool shut, closed;
    char peer[CW_ADDRESS_TEXT_BYTES];
};

struct cw_network {
    cw_network_options options;
    uv_loop_t loop;
    cw_listener rpc, http;
    uv_async_t update, stop;
    uv_prepare_t before_poll;
    uv_check_t after_poll;
    uv_signal_t interrupt, terminate, hang_up;
    uv_timer_t grace;
    LIST_HEAD(, cw_connection) connections;
    struct ssl_ctx_st *tls; // for new connections; NULL without TLS
    LIST_HEAD(, cw_tls_tunnel) tunnels;
    size_t admitted; // connections that count against the limit
    bool signalled, stopping;
    bool streaming; // some socket has more to read, so this thread should not stop to serve
    uint64_t last_refusal_logged;
    _Atomic uint64_t bytes_read, bytes_written, refused, pauses;
    cw_messages parsed;
    char buffer[CW_READ_BYTES];
};

// These are for transports.

void cw_connection_init(cw_connection *connection, cw_network *network,
                        const cw_transport *transport);
// Gives it a session and starts reading. Beyond limits.connections it is false, and `output` holds
// the error to send before closing.
bool cw_connection_admit(cw_connection *connection);
// Passes on the messages that its framer has put into the network's `parsed`.
void cw_connection_deliver(cw_connection *connection);
// The same for the last time; it closes once they are answered.
void cw_connection_end_input(cw_connection *connection);
void cw_connection_sent(cw_connection *connection, size_t bytes);
// Starts on the next output, if there is any and the last has gone.
void cw_connection_send(cw_connection *connection);
// It stays valid until the loop's next round.
void cw_connection_close(cw_connection *connection, const char *reason);
void cw_connection_release(cw_connection *connection);

// These are for the network.

void cw_connection_update(const cw_mailbox_update *update);
// Stops reading; each closes when its requests are answered.
void cw_connections_drain(cw_network *network);
void cw_connections_close(cw_network *network);
// Counts a connection that was turned away, and logs it now and then.
void cw_network_count_refusal(cw_network *network, const char *reason);
// Makes the loop safe to run without a simulation, so that handles can close.
void cw_network_quiesce(cw_network *network);
// Has each session look whether its token has been revoked.
void cw_connections_wake(cw_network *network);
