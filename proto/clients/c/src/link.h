// One connection that is made again when it breaks, and the requests that wait on it.
#pragma once

#include "addresses.h"
#include "buffer.h"
#include "tls.h"

// Takes the method's name. Replies come in order, and one to an unreadable line has no id, so ids
// would add nothing.
#define CWC_REQUEST "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":"

// Is given a reply to keep, or NULL and the reason why none will come.
typedef void cwc_finish(void *context, clockwork_json *reply, const clockwork_error *failure);

typedef enum { CWC_IDLE, CWC_CONNECTING, CWC_HANDSHAKE, CWC_GREETING, CWC_READY } cwc_link_state;

typedef struct {
    // For the owner to set. `notify` keeps the message, and returns false for want of memory.
    void *owner;
    bool (*notify)(void *owner, clockwork_json *message);
    void (*lost)(void *owner, const clockwork_error *failure);
    bool keep_open;
    double timeout;

    cwc_link_state state;
    cwc_socket peer;
    cwc_tls *tls; // NULL for plain TCP
    cwc_addresses addresses;
    const struct addrinfo *untried; // of the current host
    bool has_next_address;          // which the requests that wait have yet to try
    char moving[280];               // where to go once every request has its answer, or ""
    int moves;                      // redirects since the last other answer
    clockwork_error failure;        // why it is not ready; a code of 0 is none
    cwc_buffer greeting, output, input;
    size_t written; // of the greeting, and then of the output
    struct cwc_request *first, *last;
    double ready_by, retry_at, pause, clock, clock_read;
} cwc_link;

bool cwc_link_open(cwc_link *link, const char *address, const char *token, clockwork_error *error);
// Says whom to trust, as clockwork_set_tls does.
bool cwc_link_set_tls(cwc_link *link, const char *authorities, bool verify, clockwork_error *error);
void cwc_link_close(cwc_link *link);
// Queues what was written to `output` from `start` on, as one line. False for want of memory.
bool cwc_link_send(cwc_link *link, size_t start, cwc_finish *finish, void *context);
// Does what can be done now, having waited at most `wait` seconds for something to do.
void cwc_link_pump(cwc_link *link, double wait);
// Goes to another node, once the requests so far are answered.
void cwc_link_move(cwc_link *link, const char *place);
// Closes the connection, and fails its requests.
void cwc_link_drop(cwc_link *link, int code, const char *reason);
// Closes the connection, so that no late reply is taken for another's, and fails its requests.
void cwc_link_time_out(cwc_link *link);
// Leaves out long gaps, so that a game that loads a level does not blame the daemon.
double cwc_link_now(cwc_link *link);
