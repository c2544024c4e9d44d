// Which web pages may reach the daemon. The Origin header identifies a page of another site, and
// the Host header one whose name has been pointed at this machine (DNS rebinding).
#pragma once

#include "server/config/config.h"

// Whether a Host header is safe from DNS rebinding: at any port, it is an IP address, localhost, or
// a name in the config's `http` or `http_hosts`.
bool cw_host_is_known(const cw_config *config, const char *host);
// Whether an Origin header names that very host and port, or exactly one of `http_hosts`.
bool cw_origin_is_own(const cw_config *config, const char *origin, const char *host);
