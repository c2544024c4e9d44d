// The simulation thread: it runs whole ticks, earliest deadline first, and requests between them.
//
// The service belongs to whichever thread holds the simulation lock. That is this thread, except
// that the network thread takes the lock when it is free, to answer a request without waking
// another thread. Connections reach the service through mailboxes (mailbox.h).
#pragma once

#include "session/session.h"

typedef struct cw_simulation cw_simulation;

// Called with the simulation lock. Returns when it wants its next call at the latest, or CW_NEVER.
typedef uint64_t cw_periodic_work(void *user, uint64_t now);

cw_simulation *cw_simulation_create(uint32_t background_threads, cw_periodic_work *periodic_work,
                                    void *user);
// Until this, the caller has the service. `notify` tells the network thread that mailboxes have
// updates.
void cw_simulation_start(cw_simulation *simulation, cw_service *service, void (*notify)(void *user),
                         void *user);
// Once every mailbox is closed. Afterwards the caller has the service again.
void cw_simulation_stop(cw_simulation *simulation);
void cw_simulation_destroy(cw_simulation *simulation);

// From any thread: has `run` called with the simulation lock, between ticks.
void cw_simulation_post(cw_simulation *simulation, void (*run)(void *argument), void *argument);

// For the service's hooks of the same names.
void cw_simulation_world_added(cw_simulation *simulation, cw_hosted *world);
void cw_simulation_world_removed(cw_simulation *simulation, cw_hosted *world);
void cw_simulation_start_background(cw_simulation *simulation, cw_background *job);
