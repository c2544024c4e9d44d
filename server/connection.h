// One TCP connection on the network thread, and what connections share with their listener.
#pragma once

#include "server/address.h"
#include "server/network.h"

#include <sys/queue.h>
#include <uv.h>

enum { CW_READ_BYTES = 64 << 10 };

typedef struct cw_connection cw_connection;

struct cw_network {
    cw_network_options options;
    uv_loop_t loop;
    uv_tcp_t listener;
    uv_async_t news;
    uv_prepare_t before_poll;
    uv_check_t after_poll;
    uv_signal_t interrupt, terminate;
    uv_timer_t grace;
    char address[CW_ADDRESS_TEXT_BYTES];
    LIST_HEAD(, cw_connection) connections;
    size_t linked; // connections that count against the limit
    bool stopping;
    bool streaming; // some socket has more to read, so this thread should not stop to serve
    uint64_t last_refusal_logged;
    _Atomic uint64_t bytes_read, bytes_written, refused, pauses;
    cw_messages parsed;
    char buffer[CW_READ_BYTES];
};

void cw_connection_accept(cw_network *network);
void cw_connection_hear(const cw_link_news *news);
// Stops reading; each closes when its requests are answered.
void cw_connections_drain(cw_network *network);
void cw_connections_close(cw_network *network);
// Counts a connection that was turned away, and logs it now and then.
void cw_network_count_refusal(cw_network *network, const char *reason);
