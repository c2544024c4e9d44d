// A blocking connection to a daemon, for the commands that talk to one.
#pragma once

#include "json/parse.h"
#include "json/writer.h"

#include <stdio.h>
#include <sys/types.h>

enum { CW_PLACE_BYTES = 272 };

// How to reach a daemon. Set the first five, and the rest is made on the first connection.
typedef struct {
    const char *address; // HOST:PORT, or tls://HOST:PORT; or a fleet's, with commas between them
    const char *token;   // or NULL
    const char *tls_ca;  // NULL for $CLOCKWORK_TLS_CA, or else the system's authorities
    bool tls_no_verify;
    double timeout; // of each wait, in seconds; 0 is for ever
    struct ssl_ctx_st *tls;
} cw_endpoint;

// What follows the scheme of such an address, if it has one.
const char *cw_endpoint_place(const char *address);
void cw_endpoint_free(cw_endpoint *endpoint);

// Closed when zeroed.
typedef struct {
    bool open;
    char place[CW_PLACE_BYTES]; // the HOST:PORT that it is connected to
    int socket;
    struct ssl_st *tls; // NULL for plain TCP
    cw_writer input;
    size_t taken;   // of the input
    cw_arena arena; // the last message
} cw_client;

// To that HOST:PORT, with TLS if the endpoint has it. routed_client.h chooses the place.
bool cw_client_connect(cw_client *client, cw_endpoint *endpoint, const char *place,
                       cw_error *error);
void cw_client_close(cw_client *client);
// As send and recv, with or without TLS. Give a read room for 16 KiB, or TLS may keep bytes that
// polling the socket does not show.
ssize_t cw_client_write(cw_client *client, const char *bytes, size_t size);
ssize_t cw_client_read(cw_client *client, char *bytes, size_t size);
// Sends one request, whose `params` are JSON already or empty, and does not wait.
bool cw_client_send(cw_client *client, const char *method, const cw_writer *params,
                    cw_error *error);
// The next message, valid until the one after. NULL with CW_WRONG_STATE once the daemon has closed.
const cJSON *cw_client_receive(cw_client *client, cw_error *error);
// The same, of a line that the caller has read.
const cJSON *cw_client_parse(cw_client *client, const char *line, size_t length, cw_error *error);

// Opens a request's object. The caller may put `params`, and ends it.
void cw_begin_request(cw_writer *writer, int64_t id, const char *method);
// A reply's result, or NULL and what the daemon said. Of its codes, only CW_NOT_FOUND,
// CW_FORBIDDEN, CW_ELSEWHERE and CW_INTERNAL are told from CW_INVALID.
const cJSON *cw_reply_result(const cJSON *reply, cw_error *error);
