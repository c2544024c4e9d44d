#include "server/sim/reloader.h"

#include "server/os/log.h"
#include "server/os/system.h"

enum { LOOK_MILLISECONDS = 100 };

struct cw_reloader {
    cw_simulation *simulation;
    cw_brain_files *files;
    cw_limits limits;
    pthread_t thread;
    cw_monitor monitor;
    bool stopping;
};

typedef struct {
    cw_brain_files *files;
    cw_brain_file *file;
    const cw_brain *brain;
} reload;

static void apply_reload(void *argument) {
    reload *change = argument;
    cw_brain_files_update(change->files, change->file, change->brain);
    cw_brain_release(change->brain);
    free(change);
}

static void look_at(cw_reloader *reloader, cw_brain_file *file) {
    uint64_t signature = cw_brain_file_signature(file);
    bool settled = signature == file->seen;
    file->seen = signature;
    if (!settled || signature == file->read) {
        return;
    }
    const cw_brain *brain = cw_brain_file_read(file, &reloader->limits, true);
    if (brain) {
        reload *change = cw_allocate(1, sizeof *change);
        *change = (reload){reloader->files, file, brain};
        cw_simulation_post(reloader->simulation, apply_reload, change);
    }
}

static void *look(void *argument) {
    cw_reloader *reloader = argument;
    cw_monitor_enter(&reloader->monitor);
    while (!reloader->stopping) {
        if (!cw_monitor_wait(&reloader->monitor, cw_now() + LOOK_MILLISECONDS * CW_MILLISECOND)) {
            cw_monitor_leave(&reloader->monitor);
            for (size_t i = 0; i < reloader->files->files.count; i++) {
                look_at(reloader, &reloader->files->files.items[i]);
            }
            cw_monitor_enter(&reloader->monitor);
        }
    }
    cw_monitor_leave(&reloader->monitor);
    return NULL;
}

cw_reloader *cw_reloader_start(cw_simulation *simulation, cw_brain_files *files) {
    size_t count = files->files.count;
    cw_log_line(count ? CW_LOG_INFO : CW_LOG_WARN, "watching %zu brain file%s", count,
                count == 1 ? "" : "s");
    cw_reloader *reloader = cw_allocate(1, sizeof *reloader);
    reloader->simulation = simulation;
    reloader->files = files;
    reloader->limits = files->service->options.limits;
    cw_monitor_init(&reloader->monitor);
    reloader->thread = cw_thread_start("cw-watch", look, reloader);
    return reloader;
}

void cw_reloader_stop(cw_reloader *reloader) {
    cw_monitor_enter(&reloader->monitor);
    reloader->stopping = true;
    cw_monitor_leave(&reloader->monitor);
    cw_monitor_wake(&reloader->monitor);
    pthread_join(reloader->thread, NULL);
    cw_monitor_free(&reloader->monitor);
    free(reloader);
}
