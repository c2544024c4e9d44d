// The network thread: a libuv loop that accepts connections, reads, frames and parses their lines,
// and writes their output. It also takes the signals that stop the daemon, and SIGHUP.
#pragma once

#include "server/config/config.h"
#include "server/sim/mailbox.h"

typedef struct cw_network cw_network;

typedef struct {
    cw_simulation *simulation;
    const cw_service_options *service; // borrowed; for its limits and keyring
    uint64_t other_sockets;            // and files that may be open besides the connections
    const cw_config *config;           // borrowed; for its tokens
    const char *tls_cert, *tls_key;    // paths, for both ports; NULL without TLS
    // If it is set, the first signal calls it, and the network serves on until cw_network_stop.
    void (*retire)(void *user);
    void *user;
} cw_network_options;

// Refuses an address off loopback unless there is a token.
cw_network *cw_network_listen(const char *address, const cw_network_options *options,
                              cw_error *error);
// HOST:PORT, with the port that was taken.
const char *cw_network_address(const cw_network *network);
// Returns after SIGINT or SIGTERM, once what had been read is answered and every mailbox is closed.
// A second signal, or a few seconds, ends the wait for slow connections.
void cw_network_run(cw_network *network);
void cw_network_destroy(cw_network *network);

// From any thread: stops it as a signal would.
void cw_network_stop(cw_network *network);
// From any thread: wakes the loop, because mailboxes have updates.
void cw_network_notify(void *network);
// From any thread: puts the network's counters into an open object.
void cw_network_put_stats(const cw_network *network, cw_writer *writer);
