// A link carries one connection's messages to its session, and the session's output back. It is all
// that the network thread and the holder of the simulation's baton share.
#pragma once

#include "server/sim/simulation.h"

typedef struct cw_link cw_link;
typedef CW_VECTOR(cw_message *) cw_messages;

typedef enum {
    CW_LINK_OPEN,
    CW_LINK_FINISHED, // send the output, then close
    CW_LINK_DROPPED,  // close at once
} cw_link_state;

// These are for the network thread.

cw_link *cw_link_open(cw_simulation *simulation, void *connection);
// Drops whatever is queued. The link must not be used again.
void cw_link_close(cw_link *link);
// Takes over the messages and empties the list. After the `last`, the link finishes once they are
// answered. False when its queue is full: it has news when there is room again.
bool cw_link_deliver(cw_link *link, cw_messages *messages, bool last);
// Swaps `output`, which must be empty, for what there is to send.
void cw_link_take_output(cw_link *link, cw_writer *output);
// That many of the bytes taken have reached the socket.
void cw_link_sent(cw_link *link, size_t bytes);

typedef struct {
    void *connection;
    cw_link_state state;
    bool has_room;
} cw_link_news;

// The next link that has new output, a new state or room. False when there is none.
bool cw_simulation_next_news(cw_simulation *simulation, cw_link_news *news);
// Nothing above takes effect until this. With `here`, and if the baton is idle, the caller serves
// requests for a moment itself, and must look for news afterwards.
void cw_simulation_attend(cw_simulation *simulation, bool here);

// These are for the service's hooks `wake` and `unsent`.

void cw_link_wake(cw_link *link);
size_t cw_link_unsent(const cw_link *link);
