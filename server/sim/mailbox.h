// A mailbox carries one connection's messages to its session, and the session's output back. It is
// all that the network thread and the runners share. Output that depends on inputs which the store
// has not committed waits in it.
#pragma once

#include "server/sim/simulation.h"

typedef struct cw_mailbox cw_mailbox;
typedef CW_VECTOR(cw_message *) cw_messages;

typedef enum {
    CW_MAILBOX_OPEN,
    CW_MAILBOX_FINISHED, // send the output, then close
    CW_MAILBOX_DROPPED,  // close at once
} cw_mailbox_state;

// These are for the network thread.

cw_mailbox *cw_mailbox_open(cw_simulation *simulation, void *connection, const char *peer);
// Drops whatever is queued. The mailbox must not be used again.
void cw_mailbox_close(cw_mailbox *mailbox);
// Takes over the messages and empties the list. After the `last`, the mailbox finishes once they
// are answered. False when its queue is full: it gives an update when there is room again.
bool cw_mailbox_deliver(cw_mailbox *mailbox, cw_messages *messages, bool last);
// Swaps `output`, which must be empty, for what there is to send.
void cw_mailbox_take_output(cw_mailbox *mailbox, cw_writer *output);
// That many of the bytes taken have reached the socket.
void cw_mailbox_sent(cw_mailbox *mailbox, size_t bytes);

typedef struct {
    void *connection;
    cw_mailbox_state state;
    bool has_room;
} cw_mailbox_update;

// The next mailbox that has new output, a new state or room. False when there is none.
bool cw_simulation_next_update(cw_simulation *simulation, cw_mailbox_update *update);
// Nothing above takes effect until this. With `here`, the caller may serve quick requests
// itself, and must look for updates afterwards.
void cw_simulation_flush_input(cw_simulation *simulation, bool here);

// These are for the service's hooks of the same names.

void cw_mailbox_send(cw_mailbox *mailbox, cw_writer *lines, uint64_t ticket);
void cw_mailbox_wake(cw_mailbox *mailbox);
size_t cw_mailbox_unsent(const cw_mailbox *mailbox);
void cw_mailbox_start_background(cw_mailbox *mailbox, cw_background *job);
