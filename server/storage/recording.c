#include "server/storage/recording.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/storage/checkpoint.h"
#include "world/api/save.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct cw_recording {
    int descriptor;
    int64_t hash_every;
    pthread_mutex_t writing;
    atomic_bool failed;
};

// -1 on failure. The lock keeps a second daemon out.
static int open_locked(const char *path, cw_error *error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        cw_fail_system(error, "cannot write");
    } else if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        cw_fail(error, CW_EXISTS, "another daemon is writing it");
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool set_aside(const char *path, cw_error *error) {
    cw_arena arena = {0};
    const char *kept = cw_unused_path(&arena, path, ".");
    bool done = rename(path, kept) == 0 || cw_fail_system(error, "cannot keep the last recording");
    if (done) {
        cw_log_line(CW_LOG_INFO, "kept the last recording as %s", kept);
    }
    cw_arena_free(&arena);
    return done;
}

static int open_empty(const char *path, cw_error *error) {
    int descriptor = open_locked(path, error);
    char magic[sizeof CW_JOURNAL_MAGIC] = "";
    ssize_t length = descriptor < 0 ? 0 : pread(descriptor, magic, sizeof magic - 1, 0);
    if (!length) {
        return descriptor;
    }
    bool is_recording = length > 0 && strcmp(magic, CW_JOURNAL_MAGIC) == 0;
    bool kept = is_recording ? set_aside(path, error)
                             : cw_fail(error, CW_EXISTS,
                                       "will not overwrite a file that is not a recording");
    close(descriptor);
    return kept ? open_locked(path, error) : -1;
}

cw_recording *cw_recording_open(const char *path, int64_t hash_every, const cw_service *service,
                                cw_error *error) {
    cw_writer start = {0};
    cw_recording *recording = NULL;
    cw_checkpoint *checkpoint = cw_checkpoint_begin(&service->options.limits);
    cw_checkpoint_add_library(checkpoint, service, NULL);
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_checkpoint_add_world(checkpoint, service->worlds.items[i],
                                service->options.host.parallel);
    }
    bool encoded = cw_checkpoint_encode(checkpoint, &start, error);
    int descriptor = encoded ? open_empty(path, error) : -1;
    if (descriptor >= 0) {
        recording = cw_allocate(1, sizeof *recording);
        *recording = (cw_recording){.descriptor = descriptor, .hash_every = hash_every};
        pthread_mutex_init(&recording->writing, NULL);
        cw_recording_append(recording, &start);
    } else {
        cw_fail(error, error->code, "%s: %s", path, error->message);
    }
    cw_writer_free(&start);
    return recording;
}

void cw_recording_append(cw_recording *recording, const cw_writer *records) {
    pthread_mutex_lock(&recording->writing);
    if (!recording->failed &&
        !cw_write_all(recording->descriptor, records->bytes, records->length)) {
        cw_error error;
        cw_fail_system(&error, "the recording ends here");
        cw_log_line(CW_LOG_ERROR, "%s", error.message);
        recording->failed = true;
    }
    pthread_mutex_unlock(&recording->writing);
}

static void append_hash(cw_recording *recording, const cw_hosted *world) {
    cw_writer record = {0};
    cw_record_write_progress(&record, CW_RECORD_HASH, world->name, cw_world_hash(world->world));
    cw_recording_append(recording, &record);
    cw_writer_free(&record);
}

void cw_recording_ticked(cw_recording *recording, const cw_hosted *world) {
    if (!recording->failed && cw_world_tick(world->world) % recording->hash_every == 0) {
        append_hash(recording, world);
    }
}

void cw_recording_close(cw_recording *recording, const cw_service *service) {
    for (size_t i = 0; i < service->worlds.count; i++) {
        append_hash(recording, service->worlds.items[i]);
    }
    cw_writer end = {0};
    cw_record_end(&end, cw_record_begin(&end), CW_RECORD_END);
    cw_recording_append(recording, &end);
    close(recording->descriptor);
    cw_writer_free(&end);
    pthread_mutex_destroy(&recording->writing);
    free(recording);
}
