// Turns a connection's bytes into messages. It touches no service, so it runs on the thread
// that reads the socket. It also recognises a valid server.auth, so that the tight limits on
// unauthenticated clients end at exactly that line, however far behind the session is.
#pragma once

#include "service/service.h"

// One line, parsed if it is short, or the reason why it was refused. It owns all of its memory.
typedef struct cw_message cw_message;

// The bytes that it counts for against limits.input_bytes.
size_t cw_message_size(const cw_message *message);
void cw_message_free(cw_message *message);

typedef struct cw_framer cw_framer;

// The options are borrowed; only their limits, keyring and memory budget are used.
cw_framer *cw_framer_create(const cw_service_options *options);
void cw_framer_destroy(cw_framer *framer);
// Consumes `*bytes` up to the end of the next message, advancing it and `*length`. NULL when they
// ran out first. Blank lines are skipped. A line that is too long yields its error at once, and the
// rest of it is dropped. A line like HTTP, or too much before authentication, yields a last message
// that closes the session; all later bytes are dropped.
cw_message *cw_framer_next(cw_framer *framer, const char **bytes, size_t *length);
// The same for a transport that marks the ends of messages itself, which may then hold line feeds:
// consumes one piece of a message.
cw_message *cw_framer_take(cw_framer *framer, const char *piece, size_t length, bool last);
// At the end of input: the last line if it had no line feed, else NULL.
cw_message *cw_framer_finish(cw_framer *framer);
// Whether no token is needed or one was given. The host closes a connection that is not trusted
// after limits.auth_seconds.
bool cw_framer_is_trusted(const cw_framer *framer);
