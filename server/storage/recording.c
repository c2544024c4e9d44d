#include "server/storage/recording.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/storage/checkpoint.h"
#include "world/api/save.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct cw_recording {
    int descriptor;
    int64_t hash_every;
    bool failed;
    cw_writer scratch;
};

static bool empty_if_recording(int descriptor, cw_error *error) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        return cw_fail(error, CW_EXISTS, "another daemon is writing it");
    }
    char magic[sizeof CW_JOURNAL_MAGIC] = "";
    if (pread(descriptor, magic, sizeof magic - 1, 0) > 0 && strcmp(magic, CW_JOURNAL_MAGIC) != 0) {
        return cw_fail(error, CW_EXISTS, "will not overwrite a file that is not a recording");
    }
    return ftruncate(descriptor, 0) == 0 || cw_fail_system(error, "cannot write");
}

cw_recording *cw_recording_open(const char *path, int64_t hash_every, const cw_service *service,
                                cw_error *error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    uint64_t size = 0;
    if ((descriptor >= 0 || cw_fail_system(error, "cannot write")) &&
        empty_if_recording(descriptor, error) &&
        cw_checkpoint_write(cw_checkpoint_take(service), descriptor, &size, error)) {
        cw_recording *recording = cw_allocate(1, sizeof *recording);
        *recording = (cw_recording){.descriptor = descriptor, .hash_every = hash_every};
        return recording;
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    cw_fail(error, error->code, "%s: %s", path, error->message);
    return NULL;
}

void cw_recording_append(cw_recording *recording, const cw_writer *records) {
    if (!recording->failed &&
        !cw_write_all(recording->descriptor, records->bytes, records->length)) {
        cw_error error;
        cw_fail_system(&error, "the recording ends here");
        cw_log_line(CW_LOG_ERROR, "%s", error.message);
        recording->failed = true;
    }
}

static void append_hash(cw_recording *recording, const cw_hosted *world) {
    recording->scratch.length = 0;
    cw_record_write_progress(&recording->scratch, CW_RECORD_HASH, world->name,
                             cw_world_hash(world->world));
    cw_recording_append(recording, &recording->scratch);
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
    cw_writer *scratch = &recording->scratch;
    scratch->length = 0;
    cw_record_end(scratch, cw_record_begin(scratch), CW_RECORD_END);
    cw_recording_append(recording, scratch);
    close(recording->descriptor);
    cw_writer_free(scratch);
    free(recording);
}
