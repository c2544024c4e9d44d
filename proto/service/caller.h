// Who sent the request that is running. While a connection's request runs, its view has a caller,
// and then neither finds nor lists the worlds that the caller's token does not allow.
#pragma once

#include "service/access.h"
#include "service/hooks.h"

typedef struct cw_service cw_service;

typedef struct {
    cw_grant *grant;          // NULL before server.auth, and where no token is needed
    const char *peer;         // its address
    uint64_t reserved_memory; // by the running request
} cw_caller;

// NULL, which allows everything, when there is no caller.
const cw_grant *cw_service_grant(const cw_service *service);

// Writes a line of the audit log. `event` is a method's name; `world` and `detail` may be NULL.
void cw_audit(const cw_service_host *host, const cw_caller *caller, const char *event,
              const char *world, const char *detail);
// The same for a wrong token. `caller->grant` is the one that the connection had.
void cw_audit_wrong_token(const cw_service_host *host, const cw_caller *caller, const char *event);
