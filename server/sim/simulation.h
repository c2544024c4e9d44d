// A service that is being served: its scheduler, its connections' mailboxes (mailbox.h) and its
// background threads.
#pragma once

#include "server/sim/scheduler.h"
#include "session/session.h"

typedef struct cw_simulation cw_simulation;

cw_simulation *cw_simulation_create(uint32_t search_threads);
// Until this, the caller has the service; from here it is shared. `notify` tells the network thread
// that mailboxes have updates.
void cw_simulation_start(cw_simulation *simulation, cw_service *service, cw_view_source views,
                         void (*notify)(void *user), void *user);
// On the network thread, once every mailbox is closed and only turns still post. Afterwards the
// caller has the service again.
void cw_simulation_stop(cw_simulation *simulation);
void cw_simulation_destroy(cw_simulation *simulation);

// The rest are for any thread.

// Has a runner call `run`, in a turn that holds nothing.
void cw_simulation_post(cw_simulation *simulation, void (*run)(void *argument), void *argument);
// The same in a turn with these holds, which it copies. A world may be gone by then. The turn may
// also add a world under a name that it holds, or release one.
void cw_simulation_post_turn(cw_simulation *simulation, const cw_hold_set *holds,
                             void (*run)(void *argument, cw_service *view), void *argument);

// The store has committed every ticket up to this one, so output that waited for them can go.
void cw_simulation_committed(cw_simulation *simulation, uint64_t ticket);
// Nobody can say whether the inputs up to this ticket will be committed, so each connection whose
// output waits for one is dropped.
void cw_simulation_abandon(cw_simulation *simulation, uint64_t ticket);
// Some of them never will be, so the same goes for any output that depends on one, however late it
// comes. Release every world first.
void cw_simulation_lose(cw_simulation *simulation, uint64_t ticket);
