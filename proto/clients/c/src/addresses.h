// The daemons that a client may connect to, and which of them comes next.
#pragma once

#include "platform.h"

typedef struct {
    char text[280]; // with any tls://
    struct addrinfo *found;
} cwc_address;

typedef struct {
    cwc_address *listed, redirected;
    const cwc_address *current;
    size_t count, index;
    size_t untried; // before the requests that wait are failed
    bool secure;
} cwc_addresses;

// Looks up each of a list with commas. Free them whether or not this succeeds.
bool cwc_addresses_open(cwc_addresses *addresses, const char *list, clockwork_error *error);
void cwc_addresses_free(cwc_addresses *addresses);
// The current one's HOST:PORT.
const char *cwc_addresses_place(const cwc_addresses *addresses);
// False if the place cannot be looked up. A node cannot turn TLS off.
bool cwc_addresses_redirect(cwc_addresses *addresses, const char *place);
// Moves on to the next of the list. False once each has had its turn.
bool cwc_addresses_fall_back(cwc_addresses *addresses);
