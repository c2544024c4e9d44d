#include "server/os/background.h"

#include "base/memory.h"
#include "server/os/system.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NICENESS = 5 };

typedef struct {
    void (*run)(void *argument);
    void *argument;
} queued_job;

struct cw_background_pool {
    const char *name;
    uint32_t most_threads;
    cw_monitor monitor; // guards the rest
    CW_VECTOR(pthread_t) threads;
    CW_VECTOR(queued_job) queue;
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
        queued_job job = background->queue.items[0];
        memmove(background->queue.items, background->queue.items + 1,
                --background->queue.count * sizeof job);
        cw_monitor_leave(&background->monitor);
        job.run(job.argument);
        cw_monitor_enter(&background->monitor);
        background->unfinished--;
    }
    cw_monitor_leave(&background->monitor);
    return NULL;
}

cw_background_pool *cw_background_pool_create(const char *name, uint32_t most_threads) {
    cw_background_pool *background = cw_allocate(1, sizeof *background);
    *background = (cw_background_pool){.name = name, .most_threads = most_threads};
    cw_monitor_init(&background->monitor);
    return background;
}

void cw_background_pool_submit(cw_background_pool *background, void (*run)(void *argument),
                               void *argument) {
    cw_monitor_enter(&background->monitor);
    CW_PUSH(background->queue, (queued_job){run, argument});
    if (++background->unfinished > background->threads.count &&
        background->threads.count < background->most_threads) {
        CW_PUSH(background->threads, cw_thread_start(background->name, work, background));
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
