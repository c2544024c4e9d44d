// Which pages may reach the daemon. A page of another site gives itself away by its Origin; one
// whose name has been pointed at this machine (DNS rebinding), by its Host.
#pragma once

#include "server/config/config.h"

// Checks the form of one of the config's `http_hosts`: NAME or NAME:PORT.
bool cw_host_check(const char *host, cw_error *error);
// Whether no stranger can have chosen where a Host header leads. At any port, that is an IP
// address, localhost, or a name in the config's `http` or `http_hosts`.
bool cw_host_is_known(const cw_config *config, const char *host);
// Whether an Origin header names that very host and port, or exactly one of `http_hosts`.
bool cw_origin_is_own(const cw_config *config, const char *origin, const char *host);
