// HOST:PORT, as flags and configs spell it. An IPv6 host goes in brackets.
#pragma once

#include "base/error.h"

#include <netdb.h>

#define CW_DEFAULT_ADDRESS "127.0.0.1:7700"

enum { CW_ADDRESS_TEXT_BYTES = 80, CW_HOST_BYTES = 256 };

// Checks the form alone.
bool cw_address_check(const char *text, cw_error *error);
// Its HOST, without brackets; empty if the form is wrong.
void cw_address_host(const char *text, char host[CW_HOST_BYTES]);
// Every address of that name; release them with freeaddrinfo.
struct addrinfo *cw_address_resolve(const char *text, cw_error *error);
bool cw_address_is_loopback(const struct sockaddr *address);
void cw_address_format(const struct sockaddr *address, char text[CW_ADDRESS_TEXT_BYTES]);

// Checks the form of a host as an HTTP header gives it: NAME or NAME:PORT.
bool cw_host_check(const char *host, cw_error *error);
// The length of the NAME in NAME or NAME:PORT, or 0 if it is neither.
size_t cw_host_name_length(const char *host);
