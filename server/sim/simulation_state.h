// The insides of a simulation, shared by simulation.c, which decides what runs when, and link.c,
// which moves messages and output.
#pragma once

#include "server/os/system.h"
#include "server/sim/background.h"
#include "server/sim/mailbox.h"
#include "server/sim/schedule.h"

#include <sys/queue.h>

typedef TAILQ_HEAD(, cw_link) cw_links;

typedef struct {
    void (*run)(void *argument);
    void *argument;
} cw_errand;

typedef CW_VECTOR(cw_errand) cw_errands;

struct cw_simulation {
    cw_service *service;
    cw_crew *crew;
    cw_chores *chores;
    void *chores_user;
    void (*notify)(void *user);
    void *notify_user;
    pthread_t thread;

    // The baton holder's.
    cw_schedule schedule;
    cw_links ready; // their sessions want a turn; round robin
    cw_links woken; // their sessions changed outside a turn
    cw_messages arrivals;
    int64_t credit; // nanoseconds that requests may take although a tick is due
    bool borrowed;  // the holder is the network thread

    cw_monitor monitor; // guards the rest
    bool baton_taken, baton_wanted, stopping;
    uint64_t alarm;     // when the sleeping simulation thread wakes by itself
    cw_links with_mail; // for the baton's holder
    cw_links with_news; // for the network thread
    cw_errands errands;
};

// With the baton: hands new messages to their sessions, and opens and closes sessions.
void cw_links_collect(cw_simulation *simulation);
// With the baton: runs the first ready session, at least once and then until `until`.
void cw_links_serve(cw_simulation *simulation, uint64_t until);
// With the baton: passes on the output of woken sessions.
void cw_links_publish(cw_simulation *simulation);
