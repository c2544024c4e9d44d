#include "server/sim/reloader.h"

#include "server/os/log.h"
#include "server/os/system.h"
#include "service/summary.h"

enum { LOOK_MILLISECONDS = 100 };

struct cw_reloader {
    cw_simulation *simulation;
    cw_brain_files *files;
    const cw_service *root;
    pthread_t thread;
    cw_monitor monitor;
    bool stopping;
};

typedef struct {
    cw_brain_files *files;
    cw_brain_file *file;
    const cw_brain *brain;
} reload;

static void apply_reload(void *argument, cw_service *view) {
    reload *change = argument;
    change->files->service = view;
    cw_brain_files_update(change->files, change->file, change->brain);
    cw_brain_release(change->brain);
    free(change);
}

// With the library, and the worlds that have a brain of its name.
static void post_reload(const cw_reloader *reloader, reload *change) {
    cw_arena names = {0};
    cw_hold_set holds = {.library = true};
    cw_summaries worlds = cw_summaries_open(reloader->root);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        if (cw_summary_brain(world, change->brain->name)) {
            CW_PUSH(holds.worlds, cw_arena_text(&names, world->name, strlen(world->name)));
        }
    }
    cw_summaries_close(&worlds);
    cw_simulation_post_turn(reloader->simulation, &holds, apply_reload, change);
    CW_FREE_VECTOR(holds.worlds);
    cw_arena_free(&names);
}

static void look_at(cw_reloader *reloader, cw_brain_file *file) {
    uint64_t signature = cw_brain_file_signature(file);
    bool settled = signature == file->seen;
    file->seen = signature;
    if (!settled || signature == file->read) {
        return;
    }
    const cw_brain *brain = cw_brain_file_read(file, &reloader->root->options.limits, true);
    if (brain) {
        reload *change = cw_allocate(1, sizeof *change);
        *change = (reload){reloader->files, file, brain};
        post_reload(reloader, change);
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

cw_reloader *cw_reloader_start(cw_simulation *simulation, cw_brain_files *files,
                               const cw_service *root) {
    size_t count = files->files.count;
    cw_log_line(count ? CW_LOG_INFO : CW_LOG_WARN, "watching %zu brain file%s", count,
                count == 1 ? "" : "s");
    cw_reloader *reloader = cw_allocate(1, sizeof *reloader);
    reloader->simulation = simulation;
    reloader->files = files;
    reloader->root = root;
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
