#include "server/sim/background.h"

#include "server/os/system.h"

#include <sys/resource.h>
#include <unistd.h>

enum { NICENESS = 5 };

struct cw_crew {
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
    cw_crew *crew = argument;
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + NICENESS);
    cw_monitor_enter(&crew->monitor);
    while (crew->queue.count || !crew->stopping) {
        if (!crew->queue.count) {
            cw_monitor_wait(&crew->monitor, CW_NEVER);
            continue;
        }
        cw_background *job = crew->queue.items[0];
        memmove(crew->queue.items, crew->queue.items + 1, --crew->queue.count * sizeof job);
        cw_monitor_leave(&crew->monitor);
        cw_background_run(job);
        crew->done(crew->user, job);
        cw_monitor_enter(&crew->monitor);
        crew->unfinished--;
    }
    cw_monitor_leave(&crew->monitor);
    return NULL;
}

cw_crew *cw_crew_create(uint32_t most_threads, void (*done)(void *user, cw_background *job),
                        void *user) {
    cw_crew *crew = cw_allocate(1, sizeof *crew);
    *crew = (cw_crew){.done = done, .user = user, .most_threads = most_threads};
    cw_monitor_init(&crew->monitor);
    return crew;
}

void cw_crew_submit(cw_crew *crew, cw_background *job) {
    cw_monitor_enter(&crew->monitor);
    CW_PUSH(crew->queue, job);
    if (++crew->unfinished > crew->threads.count && crew->threads.count < crew->most_threads) {
        CW_PUSH(crew->threads, cw_thread_start("cw-background", work, crew));
    }
    cw_monitor_leave(&crew->monitor);
    cw_monitor_wake(&crew->monitor);
}

void cw_crew_destroy(cw_crew *crew) {
    cw_monitor_enter(&crew->monitor);
    crew->stopping = true;
    cw_monitor_leave(&crew->monitor);
    cw_monitor_wake(&crew->monitor);
    for (size_t i = 0; i < crew->threads.count; i++) {
        pthread_join(crew->threads.items[i], NULL);
    }
    CW_FREE_VECTOR(crew->threads);
    CW_FREE_VECTOR(crew->queue);
    cw_monitor_free(&crew->monitor);
    free(crew);
}
