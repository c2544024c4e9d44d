// The insides of a simulation, shared by simulation.c, which decides what runs when, and mailbox.c,
// which moves messages and output.
#pragma once

#include "server/os/system.h"
#include "server/sim/background.h"
#include "server/sim/mailbox.h"
#include "server/sim/schedule.h"

#include <sys/queue.h>

typedef TAILQ_HEAD(, cw_mailbox) cw_mailboxes;

typedef struct {
    void (*run)(void *argument);
    void *argument;
} cw_posted_call;

typedef CW_VECTOR(cw_posted_call) cw_posted_calls;

struct cw_simulation {
    cw_service *service;
    cw_background_pool *background;
    cw_periodic_work *periodic_work;
    void *periodic_user;
    void (*notify)(void *user);
    void *notify_user;
    pthread_t thread;

    // Guarded by the simulation lock.
    cw_schedule schedule;
    cw_mailboxes ready; // their sessions want a turn; round robin
    cw_mailboxes woken; // their sessions changed outside a turn
    cw_messages arrivals;
    int64_t credit;         // nanoseconds that requests may take although a tick is due
    bool on_network_thread; // which holds the lock

    cw_monitor monitor; // guards the rest
    bool lock_taken, lock_wanted, stopping;
    uint64_t alarm;           // when the sleeping simulation thread wakes by itself
    cw_mailboxes with_input;  // for the simulation lock's holder
    cw_mailboxes with_output; // for the network thread
    cw_posted_calls posted_calls;
};

// With the simulation lock: hands new messages to their sessions, and opens and closes sessions.
void cw_mailboxes_collect(cw_simulation *simulation);
// With the simulation lock: runs the first ready session, at least once and then until `until`.
void cw_mailboxes_serve(cw_simulation *simulation, uint64_t until);
// With the simulation lock: passes on the output of woken sessions.
void cw_mailboxes_publish(cw_simulation *simulation);
