// The insides of a simulation, shared by simulation.c and mailbox.c.
#pragma once

#include "server/os/background.h"
#include "server/os/system.h"
#include "server/sim/mailbox.h"

typedef TAILQ_HEAD(, cw_mailbox) cw_mailboxes;

struct cw_simulation {
    cw_service *service;
    cw_scheduler *scheduler;
    cw_background_pool *background, *searches;
    void (*notify)(void *user);
    void *notify_user;
    _Atomic uint64_t committed, abandoned, lost; // tickets up to these

    cw_mailboxes with_input; // the network thread's own

    cw_monitor monitor;       // guards the rest; entered after a mailbox's own
    cw_mailboxes with_output; // for the network thread
    cw_mailboxes with_held;   // their output waits for the store
    size_t mailboxes;
};
