#include "server/sim/simulation_state.h"

#include <assert.h>
#include <string.h>

enum { BACKGROUND_THREADS = 16 };

cw_simulation *cw_simulation_create(uint32_t search_threads) {
    cw_simulation *simulation = cw_allocate(1, sizeof *simulation);
    simulation->background = cw_background_pool_create("cw-background", BACKGROUND_THREADS);
    simulation->searches = cw_background_pool_create("cw-search", search_threads);
    TAILQ_INIT(&simulation->with_input);
    TAILQ_INIT(&simulation->with_output);
    TAILQ_INIT(&simulation->with_held);
    cw_monitor_init(&simulation->monitor);
    return simulation;
}

void cw_simulation_start(cw_simulation *simulation, cw_service *service, cw_view_source views,
                         void (*notify)(void *user), void *user) {
    assert(!simulation->service);
    simulation->service = service;
    simulation->notify = notify;
    simulation->notify_user = user;
    cw_service_begin_sharing(service);
    simulation->scheduler = cw_scheduler_create(service, views);
    cw_scheduler_start(simulation->scheduler);
}

static void stop_background(cw_simulation *simulation) {
    if (simulation->background) {
        cw_background_pool_destroy(simulation->background);
        cw_background_pool_destroy(simulation->searches);
    }
    simulation->background = simulation->searches = NULL;
}

void cw_simulation_stop(cw_simulation *simulation) {
    cw_simulation_flush_input(simulation, false);
    cw_monitor_enter(&simulation->monitor);
    while (simulation->mailboxes) {
        cw_monitor_wait(&simulation->monitor, CW_NEVER);
    }
    cw_monitor_leave(&simulation->monitor);
    stop_background(simulation);
    cw_scheduler_stop(simulation->scheduler);
    cw_service_end_sharing(simulation->service);
}

void cw_simulation_destroy(cw_simulation *simulation) {
    stop_background(simulation);
    cw_monitor_free(&simulation->monitor);
    free(simulation);
}

typedef struct {
    cw_turn_task task;
    cw_hold_set holds;
    cw_arena names;
    void (*run)(void *argument);
    void (*run_turn)(void *argument, cw_service *view);
    void *argument;
} posted_call;

static bool run_posted(cw_turn_task *task, cw_runner *runner) {
    posted_call *call = (posted_call *)task;
    if (call->run) {
        call->run(call->argument);
    } else {
        call->run_turn(call->argument, cw_runner_view(runner));
    }
    CW_FREE_VECTOR(call->holds.worlds);
    cw_arena_free(&call->names);
    free(call);
    return false;
}

static posted_call *new_call(void *argument) {
    posted_call *call = cw_allocate(1, sizeof *call);
    call->task = (cw_turn_task){.holds = &call->holds, .run = run_posted};
    call->argument = argument;
    return call;
}

void cw_simulation_post(cw_simulation *simulation, void (*run)(void *argument), void *argument) {
    posted_call *call = new_call(argument);
    call->run = run;
    cw_scheduler_submit(simulation->scheduler, &call->task);
}

void cw_simulation_post_turn(cw_simulation *simulation, const cw_hold_set *holds,
                             void (*run)(void *argument, cw_service *view), void *argument) {
    posted_call *call = new_call(argument);
    call->run_turn = run;
    call->holds.library = holds->library;
    for (size_t i = 0; i < holds->worlds.count; i++) {
        const char *name = holds->worlds.items[i];
        CW_PUSH(call->holds.worlds, cw_arena_text(&call->names, name, strlen(name)));
    }
    cw_hold_set_sort(&call->holds);
    cw_scheduler_submit(simulation->scheduler, &call->task);
}
