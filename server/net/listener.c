#include "server/net/connection.h"
#include "server/net/tls_tunnel.h"

#include <errno.h>
#include <fcntl.h>

enum { KEEPALIVE_SECONDS = 60 };

// Out of descriptors, libuv gives up a spare one to accept and close what is waiting, so the
// listener does not spin.
static void on_connection(uv_stream_t *socket, int status) {
    cw_listener *listener = socket->data;
    if (status < 0) {
        cw_network_count_refusal(listener->network, uv_strerror(status));
    } else {
        listener->accept(listener);
    }
}

static bool bind_socket(cw_listener *listener, const struct sockaddr *address, cw_error *error) {
    cw_address_format(address, listener->address);
    if (!cw_address_is_loopback(address) && !listener->network->options.service->keyring) {
        return cw_fail(error, CW_FORBIDDEN,
                       "will not listen on %s without a token, since it is not a loopback "
                       "address: set CLOCKWORK_TOKEN",
                       listener->address);
    }
    uv_tcp_init(&listener->network->loop, &listener->socket);
    listener->socket.data = listener;
    int status = uv_tcp_bind(&listener->socket, address, 0);
    if (status == 0) {
        status = uv_listen((uv_stream_t *)&listener->socket, SOMAXCONN, on_connection);
    }
    if (status < 0) {
        return cw_fail(error, CW_INVALID, "cannot listen on %s: %s", listener->address,
                       uv_strerror(status));
    }
    struct sockaddr_storage bound = {0};
    int size = sizeof bound;
    uv_tcp_getsockname(&listener->socket, (struct sockaddr *)&bound, &size);
    cw_address_format((struct sockaddr *)&bound, listener->address);
    return true;
}

// A name such as localhost has both kinds, and more clients reach IPv4.
static const struct sockaddr *prefer_ipv4(const struct addrinfo *addresses) {
    for (const struct addrinfo *next = addresses; next; next = next->ai_next) {
        if (next->ai_family == AF_INET) {
            return next->ai_addr;
        }
    }
    return addresses->ai_addr;
}

bool cw_listener_open(cw_listener *listener, const char *address, cw_error *error) {
    struct addrinfo *addresses = cw_address_resolve(address, error);
    if (!addresses) {
        return false;
    }
    bool bound = bind_socket(listener, prefer_ipv4(addresses), error);
    freeaddrinfo(addresses);
    return bound;
}

void cw_listener_close(cw_listener *listener) {
    if (listener->socket.data) {
        listener->socket.data = NULL;
        uv_close((uv_handle_t *)&listener->socket, NULL);
    }
}

static int accept_plain(cw_listener *listener, uv_tcp_t *socket, char *peer) {
    int status = uv_accept((uv_stream_t *)&listener->socket, (uv_stream_t *)socket);
    if (status < 0) {
        return status;
    }
    struct sockaddr_storage address = {0};
    int size = sizeof address;
    uv_tcp_getpeername(socket, (struct sockaddr *)&address, &size);
    cw_address_format((struct sockaddr *)&address, peer);
    uv_tcp_nodelay(socket, 1);
    uv_tcp_keepalive(socket, 1, KEEPALIVE_SECONDS);
    return 0;
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

// libuv accepts only into a stream, and the tunnel needs a descriptor of its own.
static int accept_tls(cw_listener *listener, uv_tcp_t *socket, char *peer) {
    uv_tcp_t *accepted = cw_allocate(1, sizeof *accepted);
    uv_tcp_init(&listener->network->loop, accepted);
    int status = accept_plain(listener, accepted, peer);
    if (status == 0) {
        uv_os_fd_t descriptor = -1;
        uv_fileno((uv_handle_t *)accepted, &descriptor);
        int outer = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        status = outer < 0 ? uv_translate_sys_error(errno)
                           : cw_tls_tunnel_open(listener, outer, socket, peer);
    }
    uv_close((uv_handle_t *)accepted, free_handle);
    return status;
}

int cw_listener_accept(cw_listener *listener, uv_tcp_t *socket, char peer[CW_ADDRESS_TEXT_BYTES]) {
    uv_tcp_init(&listener->network->loop, socket);
    return (listener->network->tls ? accept_tls : accept_plain)(listener, socket, peer);
}
