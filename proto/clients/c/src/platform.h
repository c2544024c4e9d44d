// Sockets that never block, and a clock, on POSIX and on Windows.
#pragma once

#include "clockwork.h"

#include <stdint.h>

struct addrinfo;
typedef intptr_t cwc_socket;
enum { CWC_NO_SOCKET = -1 };

// Copies the HOST of HOST:PORT, and returns the port, or NULL.
const char *cwc_split_address(const char *address, char *host, size_t size);
// Looks up HOST:PORT, or returns NULL. The network is in use until the list is freed.
struct addrinfo *cwc_resolve(const char *address, clockwork_error *error);
const struct addrinfo *cwc_next_address(const struct addrinfo *address);
void cwc_free_addresses(struct addrinfo *addresses);

// These return 0, or the system's error, or CWC_CLOSED once the peer has closed.
enum { CWC_CLOSED = -1 };
int cwc_begin_connect(const struct addrinfo *address, cwc_socket *peer);
int cwc_end_connect(cwc_socket peer);
// `*count` becomes the number of bytes that moved, which may be 0.
int cwc_send(cwc_socket peer, const char *bytes, size_t *count);
int cwc_receive(cwc_socket peer, char *bytes, size_t *count);
void cwc_describe(int problem, char *text, size_t size);
void cwc_close(cwc_socket peer);

// Whether the socket became readable or failed, or with `writing`, writable.
bool cwc_await(cwc_socket peer, bool writing, double seconds);
void cwc_sleep(double seconds);
double cwc_seconds(void);
