#include "server/sim/simulation_state.h"

#include <assert.h>

enum {
    // How long one session may go on while others wait, and the network thread keep the simulation
    // lock.
    TURN_NANOSECONDS = 200000,
    // While ticks are overdue, requests get one part of the time for this many parts of ticking.
    TICK_SHARE = 4,
    // After a slow request, others wait at most TICK_SHARE times this for their share.
    MOST_DEBT_NANOSECONDS = 10000000,
};

static uint64_t earlier(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static void finish_background(void *job) {
    cw_background_finish(job);
}

static void background_done(void *simulation, cw_background *job) {
    cw_simulation_post(simulation, finish_background, job);
}

cw_simulation *cw_simulation_create(uint32_t background_threads, cw_periodic_work *periodic_work,
                                    void *user) {
    cw_simulation *simulation = cw_allocate(1, sizeof *simulation);
    simulation->background =
        cw_background_pool_create(background_threads, background_done, simulation);
    simulation->periodic_work = periodic_work;
    simulation->periodic_user = user;
    TAILQ_INIT(&simulation->ready);
    TAILQ_INIT(&simulation->woken);
    TAILQ_INIT(&simulation->with_input);
    TAILQ_INIT(&simulation->with_output);
    cw_monitor_init(&simulation->monitor);
    return simulation;
}

static void run_posted_calls(cw_simulation *simulation) {
    cw_monitor_enter(&simulation->monitor);
    cw_posted_calls posted_calls = simulation->posted_calls;
    simulation->posted_calls = (cw_posted_calls){0};
    cw_monitor_leave(&simulation->monitor);
    for (size_t i = 0; i < posted_calls.count; i++) {
        posted_calls.items[i].run(posted_calls.items[i].argument);
    }
    CW_FREE_VECTOR(posted_calls);
}

static void tick(cw_simulation *simulation, cw_schedule_entry *entry, uint64_t start) {
    cw_error error;
    if (!cw_service_tick(simulation->service, entry->world, false, &error)) {
        cw_service_log(simulation->service, CW_LOG_ERROR, "world '%s' cannot tick: %s",
                       entry->world->name, error.message);
    }
    uint64_t end = cw_now();
    cw_schedule_advance(entry, start, end);
    simulation->credit += (int64_t)((end - start) / TICK_SHARE);
}

static void serve_on_credit(cw_simulation *simulation, uint64_t start) {
    cw_mailboxes_serve(simulation, start + earlier((uint64_t)simulation->credit, TURN_NANOSECONDS));
    simulation->credit -= (int64_t)(cw_now() - start);
    if (simulation->credit < -MOST_DEBT_NANOSECONDS) {
        simulation->credit = -MOST_DEBT_NANOSECONDS;
    }
}

// With the simulation lock: one tick or one session's turn, if either is wanted. Returns when the
// next is.
static uint64_t step(cw_simulation *simulation) {
    run_posted_calls(simulation);
    cw_mailboxes_collect(simulation);
    cw_mailboxes_publish(simulation);
    uint64_t periodic_work = simulation->periodic_work(simulation->periodic_user, cw_now());
    uint64_t now = cw_now();
    cw_schedule_entry *next = cw_schedule_next(&simulation->schedule, now);
    uint64_t deadline = next ? next->deadline : CW_NEVER;
    bool requests = !TAILQ_EMPTY(&simulation->ready);
    if (!next || now < deadline) {
        simulation->credit = 0;
        if (!requests) {
            return earlier(deadline, periodic_work);
        }
        cw_mailboxes_serve(simulation, earlier(deadline, now + TURN_NANOSECONDS));
    } else if (requests && simulation->credit > 0) {
        serve_on_credit(simulation, now);
    } else {
        simulation->credit = simulation->credit < 0 ? simulation->credit : 0;
        tick(simulation, next, now);
    }
    return 0;
}

// Under the monitor.
static bool has_input(const cw_simulation *simulation) {
    return !TAILQ_EMPTY(&simulation->with_input) || simulation->posted_calls.count;
}

static void *simulate(void *argument) {
    cw_simulation *simulation = argument;
    cw_monitor_enter(&simulation->monitor);
    while (!simulation->stopping) {
        if (!has_input(simulation) && cw_now() < simulation->alarm) {
            cw_monitor_wait(&simulation->monitor, simulation->alarm);
        } else if (simulation->lock_taken) {
            simulation->lock_wanted = true;
            cw_monitor_wait(&simulation->monitor, CW_NEVER);
        } else {
            simulation->lock_taken = true;
            simulation->lock_wanted = false;
            cw_monitor_leave(&simulation->monitor);
            uint64_t alarm = step(simulation);
            cw_monitor_enter(&simulation->monitor);
            simulation->lock_taken = false;
            simulation->alarm = alarm;
        }
    }
    cw_monitor_leave(&simulation->monitor);
    return NULL;
}

// With the simulation lock, on the network thread. Returns when the simulation thread is needed.
static uint64_t serve_here(cw_simulation *simulation, uint64_t until) {
    simulation->on_network_thread = true;
    cw_mailboxes_collect(simulation);
    uint64_t now = 0;
    do {
        if (!TAILQ_EMPTY(&simulation->ready)) {
            cw_mailboxes_serve(simulation, until);
        }
        cw_mailboxes_publish(simulation);
        now = cw_now();
    } while (!TAILQ_EMPTY(&simulation->ready) && now < until);
    simulation->on_network_thread = false;
    if (!TAILQ_EMPTY(&simulation->ready)) {
        return 0;
    }
    uint64_t periodic_work = simulation->periodic_work(simulation->periodic_user, now);
    const cw_schedule_entry *next = cw_schedule_next(&simulation->schedule, now);
    return next ? earlier(next->deadline, periodic_work) : periodic_work;
}

void cw_simulation_flush_input(cw_simulation *simulation, bool here) {
    uint64_t now = here ? cw_now() : CW_NEVER;
    cw_monitor_enter(&simulation->monitor);
    bool wake = has_input(simulation) && !simulation->lock_taken;
    if (wake && now < simulation->alarm && !simulation->posted_calls.count) {
        uint64_t until = earlier(simulation->alarm, now + TURN_NANOSECONDS);
        simulation->lock_taken = true;
        cw_monitor_leave(&simulation->monitor);
        uint64_t alarm = serve_here(simulation, until);
        cw_monitor_enter(&simulation->monitor);
        simulation->lock_taken = false;
        wake = simulation->lock_wanted || alarm < simulation->alarm;
        simulation->lock_wanted = false;
        simulation->alarm = alarm;
    }
    cw_monitor_leave(&simulation->monitor);
    if (wake) {
        cw_monitor_wake(&simulation->monitor);
    }
}

void cw_simulation_start(cw_simulation *simulation, cw_service *service, void (*notify)(void *user),
                         void *user) {
    assert(!simulation->service);
    simulation->service = service;
    simulation->notify = notify;
    simulation->notify_user = user;
    simulation->thread = cw_thread_start("cw-simulation", simulate, simulation);
}

void cw_simulation_stop(cw_simulation *simulation) {
    cw_monitor_enter(&simulation->monitor);
    simulation->stopping = true;
    cw_monitor_leave(&simulation->monitor);
    cw_monitor_wake(&simulation->monitor);
    pthread_join(simulation->thread, NULL);
    cw_mailboxes_collect(simulation); // closes the last sessions, which cancels their jobs
    cw_background_pool_destroy(simulation->background);
    simulation->background = NULL;
    run_posted_calls(simulation);
}

void cw_simulation_destroy(cw_simulation *simulation) {
    if (simulation->background) {
        cw_background_pool_destroy(simulation->background);
    }
    CW_FREE_VECTOR(simulation->schedule);
    CW_FREE_VECTOR(simulation->arrivals);
    cw_monitor_free(&simulation->monitor);
    free(simulation);
}

void cw_simulation_post(cw_simulation *simulation, void (*run)(void *argument), void *argument) {
    cw_monitor_enter(&simulation->monitor);
    CW_PUSH(simulation->posted_calls, (cw_posted_call){run, argument});
    cw_monitor_leave(&simulation->monitor);
    cw_monitor_wake(&simulation->monitor);
}

void cw_simulation_world_added(cw_simulation *simulation, cw_hosted *world) {
    cw_schedule_add(&simulation->schedule, world);
}

void cw_simulation_world_removed(cw_simulation *simulation, cw_hosted *world) {
    cw_schedule_remove(&simulation->schedule, world);
}

void cw_simulation_start_background(cw_simulation *simulation, cw_background *job) {
    cw_background_pool_submit(simulation->background, job);
}
