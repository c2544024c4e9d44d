#ifdef _WIN32
#ifndef _WIN32_WINNT
#define _WIN32_WINNT 0x0600 // NOLINT(bugprone-reserved-identifier)
#endif
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#undef _GNU_SOURCE // which has another strerror_r
#if !defined(_POSIX_C_SOURCE) && defined(__linux__)
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#endif
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#endif

#include "json.h"
#include "platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif
#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif

enum { MOST_AT_ONCE = 1 << 20 };

static int milliseconds(double seconds) {
    return seconds > 0 ? (int)(seconds * 1000) + 1 : 0;
}

#ifdef _WIN32

typedef SOCKET handle;
typedef int transfer_size;

static bool start_network(void) {
    WSADATA unused;
    return WSAStartup(MAKEWORD(2, 2), &unused) == 0;
}

static void stop_network(void) {
    WSACleanup();
}

static int last_problem(void) {
    return WSAGetLastError();
}

static bool is_pending(int problem) {
    return problem == WSAEWOULDBLOCK || problem == WSAEINTR;
}

static bool prepare(handle peer) {
    u_long on = 1;
    SetHandleInformation((HANDLE)peer, HANDLE_FLAG_INHERIT, 0);
    return ioctlsocket(peer, FIONBIO, &on) == 0;
}

static bool describe(int problem, char *text, size_t size) {
    return FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                              FORMAT_MESSAGE_MAX_WIDTH_MASK,
                          NULL, (DWORD)problem, 0, text, (DWORD)size, NULL) != 0;
}

void cwc_close(cwc_socket peer) {
    closesocket((handle)peer);
}

// WSAPoll does not report a failed connect before Windows 10.
bool cwc_await(cwc_socket peer, bool writing, double seconds) {
    fd_set readable = {1, {(handle)peer}};
    fd_set writable = {writing, {(handle)peer}};
    fd_set failed = readable;
    struct timeval wait = {milliseconds(seconds) / 1000, milliseconds(seconds) % 1000 * 1000};
    return select(0, &readable, &writable, &failed, &wait) > 0;
}

void cwc_sleep(double seconds) {
    Sleep((DWORD)milliseconds(seconds));
}

double cwc_seconds(void) {
    return (double)GetTickCount64() / 1000;
}

#else

typedef int handle;
typedef size_t transfer_size;

static bool start_network(void) {
    return true;
}

static void stop_network(void) {
}

static int last_problem(void) {
    return errno;
}

static bool is_pending(int problem) {
    return problem == EAGAIN || problem == EINPROGRESS || problem == EINTR;
}

static bool prepare(handle peer) {
#ifdef SO_NOSIGPIPE
    int on = 1;
    setsockopt(peer, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    return fcntl(peer, F_SETFD, FD_CLOEXEC) == 0 && fcntl(peer, F_SETFL, O_NONBLOCK) == 0;
}

static bool describe(int problem, char *text, size_t size) {
    return strerror_r(problem, text, size) == 0;
}

void cwc_close(cwc_socket peer) {
    close((handle)peer);
}

bool cwc_await(cwc_socket peer, bool writing, double seconds) {
    struct pollfd watched = {.fd = (handle)peer, .events = writing ? POLLIN | POLLOUT : POLLIN};
    return poll(&watched, 1, milliseconds(seconds)) > 0;
}

void cwc_sleep(double seconds) {
    poll(NULL, 0, milliseconds(seconds));
}

double cwc_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif

const char *cwc_split_address(const char *address, char *host, size_t size) {
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || (size_t)(colon - address) >= size) {
        return NULL;
    }
    int brackets = *address == '[' && colon[-1] == ']';
    snprintf(host, size, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    const char *port = colon + 1;
    long number = port[strspn(port, "0123456789")] ? 0 : strtol(port, NULL, 10);
    return number > 0 && number < 65536 ? port : NULL;
}

struct addrinfo *cwc_resolve(const char *address, clockwork_error *error) {
    char host[256];
    const char *port = cwc_split_address(address, host, sizeof host);
    if (!port) {
        cwc_fail(error, CLOCKWORK_INVALID, "expected HOST:PORT, found '%s'", address);
        return NULL;
    }
    if (!start_network()) {
        cwc_fail(error, CLOCKWORK_DISCONNECTED, "cannot start Winsock");
        return NULL;
    }
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int problem = getaddrinfo(host, port, &wanted, &found);
    if (problem) {
        cwc_fail(error, CLOCKWORK_DISCONNECTED, "%s: cannot find the host (error %d)", address,
                 problem);
        stop_network();
        return NULL;
    }
    return found;
}

const struct addrinfo *cwc_next_address(const struct addrinfo *address) {
    return address->ai_next;
}

void cwc_free_addresses(struct addrinfo *addresses) {
    if (addresses) {
        freeaddrinfo(addresses);
        stop_network();
    }
}

static int real_problem(void) {
    int problem = last_problem();
    return is_pending(problem) ? 0 : problem;
}

int cwc_begin_connect(const struct addrinfo *address, cwc_socket *peer) {
    handle made = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, address->ai_protocol);
    *peer = (cwc_socket)made;
    if (*peer == CWC_NO_SOCKET || !prepare(made)) {
        return last_problem();
    }
    int on = 1;
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    return connect(made, address->ai_addr, (socklen_t)address->ai_addrlen) ? real_problem() : 0;
}

int cwc_end_connect(cwc_socket peer) {
    int problem = 0;
    socklen_t size = sizeof problem;
    bool known = getsockopt((handle)peer, SOL_SOCKET, SO_ERROR, (char *)&problem, &size) == 0;
    return known ? problem : last_problem();
}

static transfer_size at_once(size_t count) {
    return (transfer_size)(count < MOST_AT_ONCE ? count : MOST_AT_ONCE);
}

int cwc_send(cwc_socket peer, const char *bytes, size_t *count) {
    intptr_t moved = send((handle)peer, bytes, at_once(*count), MSG_NOSIGNAL);
    *count = moved > 0 ? (size_t)moved : 0;
    return moved < 0 ? real_problem() : 0;
}

int cwc_receive(cwc_socket peer, char *bytes, size_t *count) {
    intptr_t moved = recv((handle)peer, bytes, at_once(*count), 0);
    *count = moved > 0 ? (size_t)moved : 0;
    return moved < 0 ? real_problem() : moved ? 0 : CWC_CLOSED;
}

void cwc_describe(int problem, char *text, size_t size) {
    if (problem == CWC_CLOSED) {
        snprintf(text, size, "the daemon closed the connection");
    } else if (!describe(problem, text, size)) {
        snprintf(text, size, "system error %d", problem);
    }
}
