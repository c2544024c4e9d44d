#include "server/sim/reloader.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/os/system.h"

#include <sys/stat.h>
#include <xxhash.h>

enum { LOOK_MILLISECONDS = 100 };

typedef struct {
    cw_names files;      // its own first, then its includes
    uint64_t read, seen; // their signature when they were last read, and last looked at
} watched_brain;

struct cw_reloader {
    cw_simulation *simulation;
    cw_service *service; // only for calls that are posted to the simulation
    cw_limits limits;
    cw_names paths;
    CW_VECTOR(watched_brain) brains; // by path
    pthread_t thread;
    cw_monitor monitor;
    bool started, stopping;
};

typedef struct {
    cw_service *service;
    const cw_brain *brain;
    char *path;
} reload;

static uint64_t signature_of(const cw_names *files) {
    uint64_t signature = 0;
    for (size_t i = 0; i < files->count; i++) {
        struct stat status;
        if (stat(files->items[i], &status) == 0) {
            const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                                     status.st_ctim.tv_nsec};
            signature = XXH3_64bits_withSeed(facts, sizeof facts, signature);
        }
    }
    return signature;
}

static void write_put(cw_writer *request, const cw_service *service, const cw_brain *brain) {
    cw_write_begin_object(request);
    cw_put_text(request, "jsonrpc", "2.0");
    cw_put_text(request, "method", "brain.put");
    cw_put_object(request, "params");
    cw_write_key(request, "brain");
    cw_write_raw(request, brain->source, strlen(brain->source));
    cw_put_array(request, "worlds");
    for (size_t i = 0; i < service->worlds.count; i++) {
        if (cw_world_brain(service->worlds.items[i]->world, brain->name)) {
            cw_write_text(request, service->worlds.items[i]->name);
        }
    }
    cw_write_end_array(request);
    cw_write_end_object(request);
    cw_write_end_object(request);
}

// As a client's request would go, so that the journal has it.
static bool put_brain(cw_service *service, const cw_brain *brain, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    cw_writer request = {0};
    write_put(&request, service, brain);
    bool done =
        !host->before_write || host->before_write(host->user, request.bytes, request.length, error);
    if (done) {
        done = cw_service_apply(service, request.bytes, request.length, NULL, error);
        if (host->after_write) {
            host->after_write(host->user, done);
        }
    }
    cw_writer_free(&request);
    return done;
}

static void apply_reload(void *argument) {
    reload *change = argument;
    const cw_brain *brain = change->brain;
    const cw_library_entry *held = cw_service_brain(change->service, brain->name, NULL);
    cw_error error;
    if (held && strcmp(held->brain->source, brain->source) == 0) {
        cw_log_line(CW_LOG_INFO, "%s: the brain '%s' is unchanged", change->path, brain->name);
    } else if (put_brain(change->service, brain, &error)) {
        cw_log_line(CW_LOG_INFO, "%s: reloaded the brain '%s'", change->path, brain->name);
    } else {
        cw_log_line(CW_LOG_ERROR, "%s: not reloaded: %s", change->path, error.message);
    }
    cw_brain_release(brain);
    free(change->path);
    free(change);
}

// The signature is from before the reading, so an edit made meanwhile is seen later. That of a new
// include cannot be, so the brain is read again until its files are all known.
static const cw_brain *read_brain(watched_brain *watched, cw_sources *sources) {
    for (;;) {
        size_t known = watched->files.count;
        watched->read = watched->seen = signature_of(&watched->files);
        const cw_brain *brain = cw_sources_load_brain(sources, watched->files.items[0]);
        for (size_t i = 0; i < sources->paths.count; i++) {
            cw_names_add(&watched->files, sources->paths.items[i]);
        }
        if (watched->files.count == known) {
            return brain;
        }
        if (brain) {
            cw_brain_release(brain);
        }
        sources->lines.count = 0;
    }
}

static void look_at(cw_reloader *reloader, watched_brain *watched) {
    uint64_t signature = signature_of(&watched->files);
    bool settled = signature == watched->seen;
    watched->seen = signature;
    if (!settled || signature == watched->read) {
        return;
    }
    cw_sources sources = {.limits = &reloader->limits, .warn = true};
    const cw_brain *brain = read_brain(watched, &sources);
    for (size_t i = 0; i < sources.lines.count; i++) {
        cw_log_line(brain ? CW_LOG_WARN : CW_LOG_ERROR, "%s", sources.lines.items[i]);
    }
    cw_sources_free(&sources);
    if (!brain) {
        cw_log_line(CW_LOG_ERROR, "%s: not reloaded", watched->files.items[0]);
        return;
    }
    reload *change = cw_allocate(1, sizeof *change);
    *change = (reload){reloader->service, brain, cw_copy_text(watched->files.items[0])};
    cw_simulation_post(reloader->simulation, apply_reload, change);
}

static void *look(void *argument) {
    cw_reloader *reloader = argument;
    cw_monitor_enter(&reloader->monitor);
    while (!reloader->stopping) {
        if (!cw_monitor_wait(&reloader->monitor, cw_now() + LOOK_MILLISECONDS * CW_MILLISECOND)) {
            cw_monitor_leave(&reloader->monitor);
            for (size_t i = 0; i < reloader->brains.count; i++) {
                look_at(reloader, &reloader->brains.items[i]);
            }
            cw_monitor_enter(&reloader->monitor);
        }
    }
    cw_monitor_leave(&reloader->monitor);
    return NULL;
}

cw_reloader *cw_reloader_create(cw_simulation *simulation, cw_service *service) {
    cw_reloader *reloader = cw_allocate(1, sizeof *reloader);
    reloader->simulation = simulation;
    reloader->service = service;
    reloader->limits = service->options.limits;
    cw_monitor_init(&reloader->monitor);
    return reloader;
}

static void add_brain(cw_reloader *reloader, const char *scenario, const char *name) {
    cw_sources sources = {.limits = &reloader->limits};
    const char *path = cw_path_beside(&sources.arena, scenario, name);
    if (cw_names_add(&reloader->paths, path) == reloader->brains.count) {
        watched_brain watched = {0};
        cw_names_add(&watched.files, path);
        const cw_brain *brain = read_brain(&watched, &sources);
        if (brain) {
            cw_brain_release(brain);
        }
        CW_PUSH(reloader->brains, watched);
    }
    cw_sources_free(&sources);
}

void cw_reloader_add_scenario(cw_reloader *reloader, const cw_source_file *scenario) {
    const cJSON *brains = cw_json_member(scenario->json, "brains");
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, brains) {
        if (cJSON_IsString(name)) {
            add_brain(reloader, scenario->path, name->valuestring);
        }
    }
}

void cw_reloader_start(cw_reloader *reloader) {
    cw_log_line(reloader->brains.count ? CW_LOG_INFO : CW_LOG_WARN, "watching %zu brain file%s",
                reloader->brains.count, reloader->brains.count == 1 ? "" : "s");
    reloader->thread = cw_thread_start("cw-watch", look, reloader);
    reloader->started = true;
}

void cw_reloader_destroy(cw_reloader *reloader) {
    if (reloader->started) {
        cw_monitor_enter(&reloader->monitor);
        reloader->stopping = true;
        cw_monitor_leave(&reloader->monitor);
        cw_monitor_wake(&reloader->monitor);
        pthread_join(reloader->thread, NULL);
    }
    for (size_t i = 0; i < reloader->brains.count; i++) {
        cw_names_free(&reloader->brains.items[i].files);
    }
    CW_FREE_VECTOR(reloader->brains);
    cw_names_free(&reloader->paths);
    cw_monitor_free(&reloader->monitor);
    free(reloader);
}
