// HOST:PORT, as flags and configs spell it. An IPv6 host goes in brackets.
#pragma once

#include "base/error.h"

#include <netdb.h>

#define CW_DEFAULT_ADDRESS "127.0.0.1:7700"

enum { CW_ADDRESS_TEXT_BYTES = 80 };

// Checks the form alone.
bool cw_address_check(const char *text, cw_error *error);
// Every address of that name; release them with freeaddrinfo.
struct addrinfo *cw_address_resolve(const char *text, cw_error *error);
bool cw_address_is_loopback(const struct sockaddr *address);
void cw_address_format(const struct sockaddr *address, char text[CW_ADDRESS_TEXT_BYTES]);
