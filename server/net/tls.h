// OpenSSL contexts, for the daemon's ports and for the commands that connect to them.
#pragma once

#include "base/error.h"

#include <openssl/ssl.h>

// Both files are PEM; the first may hold a chain. Errors name the file.
SSL_CTX *cw_tls_server_context(const char *certificate, const char *key, cw_error *error);
// Trusts the certificates in the PEM file `authorities`, or with NULL those that the system does.
SSL_CTX *cw_tls_client_context(const char *authorities, bool verify, cw_error *error);
// Takes this thread's first OpenSSL error, which is the cause, and drops the rest.
const char *cw_tls_take_reason(void);
