// TLS over a socket that never blocks. Without CLOCKWORK_CLIENT_TLS, creating it fails.
#pragma once

#include "platform.h"

typedef struct cwc_tls cwc_tls;
enum { CWC_TLS_FAILED = -2 };

// `authorities` is a PEM file, or NULL for the system's.
cwc_tls *cwc_tls_create(const char *authorities, bool verify, clockwork_error *error);

#ifdef CLOCKWORK_CLIENT_TLS

void cwc_tls_destroy(cwc_tls *tls);
// Forgets the last connection, and starts on this one, to HOST:PORT.
void cwc_tls_begin(cwc_tls *tls, cwc_socket peer, const char *place);

// These return as cwc_send does, or CWC_TLS_FAILED. The handshake waits at most so long.
int cwc_tls_shake_hands(cwc_tls *tls, double wait, bool *done);
int cwc_tls_send(cwc_tls *tls, const char *bytes, size_t *count);
int cwc_tls_receive(cwc_tls *tls, char *bytes, size_t *count);
// The reason for the last CWC_TLS_FAILED.
const char *cwc_tls_failure(const cwc_tls *tls);

#else

// There is never a cwc_tls to call these with.
#define cwc_tls_destroy(tls) ((void)(tls))
#define cwc_tls_begin(tls, peer, place) ((void)(tls))
#define cwc_tls_shake_hands(tls, wait, done) ((void)(wait), CWC_TLS_FAILED)
#define cwc_tls_send(tls, bytes, count) CWC_TLS_FAILED
#define cwc_tls_receive(tls, bytes, count) CWC_TLS_FAILED
#define cwc_tls_failure(tls) ""

#endif
