#include "server/daemon/periodic.h"

#include "base/memory.h"
#include "server/os/system.h"

struct cw_periodic {
    cw_periodic_work *work;
    void *user;
    pthread_t thread;
    cw_monitor monitor;
    bool stopping;
};

static void *repeat(void *argument) {
    cw_periodic *periodic = argument;
    uint64_t due = 0;
    cw_monitor_enter(&periodic->monitor);
    while (!periodic->stopping) {
        if (!cw_monitor_wait(&periodic->monitor, due)) {
            cw_monitor_leave(&periodic->monitor);
            due = periodic->work(periodic->user, cw_now());
            cw_monitor_enter(&periodic->monitor);
        }
    }
    cw_monitor_leave(&periodic->monitor);
    return NULL;
}

cw_periodic *cw_periodic_start(cw_periodic_work *work, void *user) {
    cw_periodic *periodic = cw_allocate(1, sizeof *periodic);
    periodic->work = work;
    periodic->user = user;
    cw_monitor_init(&periodic->monitor);
    periodic->thread = cw_thread_start("cw-periodic", repeat, periodic);
    return periodic;
}

void cw_periodic_stop(cw_periodic *periodic) {
    cw_monitor_enter(&periodic->monitor);
    periodic->stopping = true;
    cw_monitor_leave(&periodic->monitor);
    cw_monitor_wake(&periodic->monitor);
    pthread_join(periodic->thread, NULL);
    cw_monitor_free(&periodic->monitor);
    free(periodic);
}
