#include "server/sim/background.h"

#include "server/os/system.h"

#include <sys/resource.h>
#include <unistd.h>

enum { NICENESS = 5 };

struct cw_background_pool {
    void (*done)(void *user, cw_background *job);
    void *user;
    uint32_t most_threads;
    cw_monitor monitor; // guards the rest
    CW_VECTOR(pthread_t) threads;
    CW_VECTOR(cw_background *) queue; // at most one job for each connection
    size_t unfinished;
    bool stopping;
};

static void *work(void *argument) {
    cw_background_pool *background = argument;
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + NICENESS);
    cw_monitor_enter(&background->monitor);
    while (background->queue.count || !background->stopping) {
        if (!background->queue.count) {
            cw_monitor_wait(&background->monitor, CW_NEVER);
            continue;
        }
        cw_background *job = background->queue.items[0];
        memmove(background->queue.items, background->queue.items + 1,
                --background->queue.count * sizeof job);
        cw_monitor_leave(&background->monitor);
        cw_background_run(job);
        background->done(background->user, job);
        cw_monitor_enter(&background->monitor);
        background->unfinished--;
    }
    cw_monitor_leave(&background->monitor);
    return NULL;
}

cw_background_pool *cw_background_pool_create(uint32_t most_threads,
                                              void (*done)(void *user, cw_background *job),
                                              void *user) {
    cw_background_pool *background = cw_allocate(1, sizeof *background);
    *background = (cw_background_pool){.done = done, .user = user, .most_threads = most_threads};
    cw_monitor_init(&background->monitor);
    return background;
}

void cw_background_pool_submit(cw_background_pool *background, cw_background *job) {
    cw_monitor_enter(&background->monitor);
    CW_PUSH(background->queue, job);
    if (++background->unfinished > background->threads.count &&
        background->threads.count < background->most_threads) {
        CW_PUSH(background->threads, cw_thread_start("cw-background", work, background));
    }
    cw_monitor_leave(&background->monitor);
    cw_monitor_wake(&background->monitor);
}

void cw_background_pool_destroy(cw_background_pool *background) {
    cw_monitor_enter(&background->monitor);
    background->stopping = true;
    cw_monitor_leave(&background->monitor);
    cw_monitor_wake(&background->monitor);
    for (size_t i = 0; i < background->threads.count; i++) {
        pthread_join(background->threads.items[i], NULL);
    }
    CW_FREE_VECTOR(background->threads);
    CW_FREE_VECTOR(background->queue);
    cw_monitor_free(&background->monitor);
    free(background);
}
