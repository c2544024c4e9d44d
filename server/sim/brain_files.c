#include "server/sim/brain_files.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "service/method.h"

#include <sys/stat.h>
#include <xxhash.h>

uint64_t cw_brain_file_signature(const cw_brain_file *file) {
    uint64_t signature = 0;
    for (size_t i = 0; i < file->paths.count; i++) {
        struct stat status;
        if (stat(file->paths.items[i], &status) == 0) {
            const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                                     status.st_ctim.tv_nsec};
            signature = XXH3_64bits_withSeed(facts, sizeof facts, signature);
        }
    }
    return signature;
}

// The signature is from before the reading, so an edit made meanwhile is seen later. That of a new
// include cannot be, so the brain is read again until its files are all known.
static const cw_brain *read_with_includes(cw_brain_file *file, cw_sources *sources) {
    for (;;) {
        size_t known = file->paths.count;
        file->read = file->seen = cw_brain_file_signature(file);
        const cw_brain *brain = cw_sources_load_brain(sources, file->path);
        for (size_t i = 0; i < sources->paths.count; i++) {
            cw_names_add(&file->paths, sources->paths.items[i]);
        }
        if (file->paths.count == known) {
            return brain;
        }
        if (brain) {
            cw_brain_release(brain);
        }
        sources->lines.count = 0;
    }
}

const cw_brain *cw_brain_file_read(cw_brain_file *file, const cw_limits *limits, bool log) {
    cw_sources sources = {.limits = limits, .warn = log};
    const cw_brain *brain = read_with_includes(file, &sources);
    for (size_t i = 0; log && i < sources.lines.count; i++) {
        cw_log_line(brain ? CW_LOG_WARN : CW_LOG_ERROR, "%s", sources.lines.items[i]);
    }
    if (log && !brain) {
        cw_log_line(CW_LOG_ERROR, "%s: not reloaded", file->path);
    }
    cw_sources_free(&sources);
    return brain;
}

static bool is_same(const cw_brain *left, const cw_brain *right) {
    return left && right && strcmp(left->source, right->source) == 0;
}

// Whether it is what a file other than `except`, which may be NULL, last loaded.
static bool is_from_file(const cw_brain_files *files, const cw_brain *brain,
                         const cw_brain_file *except) {
    for (size_t i = 0; i < files->files.count; i++) {
        if (&files->files.items[i] != except && is_same(files->files.items[i].loaded, brain)) {
            return true;
        }
    }
    return false;
}

static uint64_t library_version(const cw_brain_files *files, const char *name) {
    const cw_library_entry *entry = cw_service_brain(files->service, name, NULL);
    return entry ? entry->version : 0;
}

static void set_loaded(cw_brain_file *file, const cw_brain *brain) {
    cw_brain_retain(brain);
    if (file->loaded) {
        cw_brain_release(file->loaded);
    }
    file->loaded = brain;
}

static void remember(cw_brain_files *files, cw_brain_file *file, const cw_brain *brain) {
    set_loaded(file, brain);
    cw_file_digests_remove(files->digests, brain->name);
    for (size_t i = 0; i < files->files.count; i++) {
        const cw_brain *loaded = files->files.items[i].loaded;
        if (loaded && strcmp(loaded->name, brain->name) == 0) {
            cw_file_digests_add(files->digests, loaded->name, cw_brain_digest(loaded));
        }
    }
    files->digests_changed(files->user);
}

// A world that runs another file's brain of the same name keeps it. Returns whether the request
// would change anything.
static bool write_put(cw_writer *request, const cw_brain_files *files, const cw_brain_file *file,
                      const cw_brain *brain) {
    const cw_service *service = files->service;
    const cw_library_entry *entry = cw_service_brain(service, brain->name, NULL);
    bool changes = !entry || !is_same(entry->brain, brain);
    cw_write_begin_object(request);
    cw_put_text(request, "jsonrpc", "2.0");
    cw_put_text(request, "method", "brain.put");
    cw_put_object(request, "params");
    cw_write_key(request, "brain");
    cw_write_raw(request, brain->source, strlen(brain->source));
    cw_put_array(request, "worlds");
    for (size_t i = 0; i < service->worlds.count; i++) {
        const cw_brain *held = cw_world_brain(service->worlds.items[i]->world, brain->name);
        if (held && !is_same(held, brain) &&
            (is_same(held, file->loaded) || !is_from_file(files, held, file))) {
            cw_write_text(request, service->worlds.items[i]->name);
            changes = true;
        }
    }
    cw_write_end_array(request);
    cw_write_end_object(request);
    cw_write_end_object(request);
    return changes;
}

static void put(cw_brain_files *files, cw_brain_file *file, const cw_brain *brain) {
    cw_writer request = {0};
    cw_error error;
    if (!write_put(&request, files, file, brain) ||
        cw_service_submit(files->service, request.bytes, request.length, &error)) {
        remember(files, file, brain);
        cw_log_line(CW_LOG_INFO, "%s: reloaded the brain '%s'", file->path, brain->name);
    } else {
        cw_log_line(CW_LOG_ERROR, "%s: not reloaded: %s", file->path, error.message);
    }
    cw_writer_free(&request);
}

void cw_brain_files_update(cw_brain_files *files, cw_brain_file *file, const cw_brain *brain) {
    if (file->loaded ? is_same(file->loaded, brain) : cw_file_digests_has(files->digests, brain)) {
        set_loaded(file, brain);
        cw_log_line(CW_LOG_INFO, "%s: the brain '%s' is unchanged", file->path, brain->name);
    } else {
        put(files, file, brain);
    }
}

void cw_brain_files_add_scenario(cw_brain_files *files, const cw_source_file *scenario) {
    cw_arena arena = {0};
    const cJSON *brains = cw_json_member(scenario->json, "brains");
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, brains) {
        const char *path =
            cJSON_IsString(name) ? cw_path_beside(&arena, scenario->path, name->valuestring) : NULL;
        if (path && cw_names_add(&files->paths, path) == files->files.count) {
            cw_brain_file file = {.path = cw_copy_text(path)};
            cw_names_add(&file.paths, path);
            CW_PUSH(files->files, file);
        }
    }
    cw_arena_free(&arena);
}

static void load_changed(cw_brain_files *files, cw_brain_file *file, const cw_brain *brain) {
    // Without digests, only a brain that is still at its first version is known to be the older.
    const cw_library_entry *entry = cw_service_brain(files->service, brain->name, NULL);
    if (!files->digests->unknown || !entry || entry->version == 1) {
        put(files, file, brain);
        return;
    }
    if (!is_same(entry->brain, brain)) {
        cw_log_line(CW_LOG_WARN,
                    "%s: kept the recovered brain '%s', which differs and may be the later one",
                    file->path, brain->name);
    }
    remember(files, file, brain);
}

// The unchanged files come first, since they decide which worlds a changed one leaves alone.
void cw_brain_files_load(cw_brain_files *files, bool recovered) {
    const cw_limits *limits = &files->service->options.limits;
    const cw_brain **brains = cw_allocate(files->files.count + 1, sizeof *brains);
    for (size_t i = 0; i < files->files.count; i++) {
        cw_brain_file *file = &files->files.items[i];
        brains[i] = cw_brain_file_read(file, limits, false);
        if (!brains[i] && recovered) {
            brains[i] = cw_brain_file_read(file, limits, true);
        }
        if (brains[i] && cw_file_digests_has(files->digests, brains[i])) {
            set_loaded(file, brains[i]);
        }
    }
    for (size_t i = 0; i < files->files.count; i++) {
        cw_brain_file *file = &files->files.items[i];
        if (!brains[i]) {
            continue;
        }
        if (!recovered) {
            remember(files, file, brains[i]);
        } else if (!file->loaded) {
            load_changed(files, file, brains[i]);
        }
        cw_brain_release(brains[i]);
    }
    files->digests->unknown = false;
    free((void *)brains);
}

const cw_brain *cw_brain_files_latest(void *files, const cw_brain *brain) {
    const cw_brain_files *known = files;
    const cw_library_entry *entry = cw_service_brain(known->service, brain->name, NULL);
    if (!entry || !is_from_file(known, brain, NULL) || is_from_file(known, entry->brain, NULL)) {
        return brain;
    }
    cw_log_line(CW_LOG_INFO, "the brain '%s' was put after its file last changed, and is kept",
                brain->name);
    return entry->brain;
}

static void pass_over_edit(cw_brain_files *files, cw_brain_file *file) {
    const cw_brain *brain = cw_brain_file_read(file, &files->service->options.limits, false);
    if (!brain) {
        return;
    }
    if (strcmp(brain->name, file->loaded->name) == 0) {
        remember(files, file, brain);
    }
    cw_brain_release(brain);
}

void cw_brain_files_note_library(cw_brain_files *files) {
    files->library_changes = files->service->library_changes;
    for (size_t i = 0; i < files->files.count; i++) {
        cw_brain_file *file = &files->files.items[i];
        file->version = file->loaded ? library_version(files, file->loaded->name) : 0;
    }
}

void cw_brain_files_after_request(cw_brain_files *files) {
    if (files->library_changes == files->service->library_changes) {
        return;
    }
    for (size_t i = 0; i < files->files.count; i++) {
        cw_brain_file *file = &files->files.items[i];
        if (file->loaded && file->version != library_version(files, file->loaded->name) &&
            file->read != cw_brain_file_signature(file)) {
            pass_over_edit(files, file);
        }
    }
    cw_brain_files_note_library(files);
}

void cw_brain_files_free(cw_brain_files *files) {
    for (size_t i = 0; i < files->files.count; i++) {
        cw_brain_file *file = &files->files.items[i];
        if (file->loaded) {
            cw_brain_release(file->loaded);
        }
        cw_names_free(&file->paths);
        free(file->path);
    }
    CW_FREE_VECTOR(files->files);
    cw_names_free(&files->paths);
}
