// A listening TCP socket on the network's loop.
#pragma once

#include "server/os/address.h"

#include <uv.h>

typedef struct cw_listener cw_listener;

// Closed when zeroed.
struct cw_listener {
    struct cw_network *network;
    void (*accept)(cw_listener *listener); // must call cw_listener_accept
    void *user;
    const char *plain_refusal; // the answer to a peer that should have used TLS
    uv_tcp_t socket;
    char address[CW_ADDRESS_TEXT_BYTES]; // with the port that was taken
};

// After the first four members are set. Refuses an address off loopback unless there is a token.
bool cw_listener_open(cw_listener *listener, const char *address, cw_error *error);
void cw_listener_close(cw_listener *listener);
// Takes the connection that waits. Returns libuv's status; `socket` must be closed either way.
int cw_listener_accept(cw_listener *listener, uv_tcp_t *socket, char peer[CW_ADDRESS_TEXT_BYTES]);
