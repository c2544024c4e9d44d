// Ends TLS for one accepted socket, on the network's loop. The tunnel decrypts into a socket pair,
// whose other end is served as a plain connection would be. Limits, back-pressure and half-closes
// therefore work alike with and without TLS, and so does libwebsockets, which needs a descriptor.
#pragma once

#include "server/net/listener.h"

// Descriptors that TLS adds to each connection.
enum { CW_TUNNEL_SOCKETS = 2 };

// Takes over `outer`, and opens the initialised `inner` on the plain end. Returns libuv's status.
// The tunnel frees itself once `inner` has been closed and its output sent.
int cw_tls_tunnel_open(const cw_listener *listener, int outer, uv_tcp_t *inner, const char *peer);
// Closes every tunnel without waiting for its output.
void cw_tls_tunnels_close(struct cw_network *network);
