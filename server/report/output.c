#include "server/report/output.h"

#include "server/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 256 << 10 };

// Devices and pipes may be shared: writing to one destroys nothing.
static bool is_same_file(const struct stat *one, const struct stat *other) {
    return S_ISREG(one->st_mode) && one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool complain(const cw_output *output, int cause) {
    cw_complain("%s: cannot write: %s", output->path, strerror(cause));
    return false;
}

static bool check_free(const char *path, const struct stat *status, const cw_texts *taken) {
    for (size_t index = 0; index < taken->count; index++) {
        struct stat other;
        if (stat(taken->items[index], &other) == 0 && is_same_file(status, &other)) {
            cw_complain("%s: cannot write: that would overwrite %s, which this command also uses",
                        path, taken->items[index]);
            return false;
        }
    }
    return true;
}

bool cw_output_open(cw_output *output, cw_texts *taken) {
    if (!output->path) {
        return true;
    }
    struct stat status;
    struct stat printed;
    bool exists = stat(output->path, &status) == 0;
    if (exists && !check_free(output->path, &status, taken)) {
        return false;
    }
    // Standard output's file must share its offset, or each would write over the other.
    output->begun =
        exists && fstat(STDOUT_FILENO, &printed) == 0 && is_same_file(&status, &printed);
    output->descriptor = output->begun ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (output->descriptor < 0) {
        return complain(output, errno);
    }
    // Both come back as errors from the write that caused them.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    output->open = true;
    output->created = !exists;
    CW_PUSH(*taken, output->path);
    return true;
}

void cw_output_drain(cw_output *output) {
    if (!output->open) {
        return;
    }
    // Only a regular file can be emptied, and the others say EINVAL.
    bool emptied = output->begun || ftruncate(output->descriptor, 0) == 0 || errno == EINVAL;
    output->begun = true;
    if (!output->failure && !(emptied && cw_write_all(output->descriptor, output->pending.bytes,
                                                      output->pending.length))) {
        output->failure = errno;
    }
    output->pending.length = 0;
}

bool cw_output_flush(cw_output *output) {
    if (output->pending.length >= FLUSH_BYTES) {
        cw_output_drain(output);
    }
    return !output->failure;
}

static void release(cw_output *output) {
    if (output->open && close(output->descriptor) != 0 && !output->failure) {
        output->failure = errno;
    }
    output->open = false;
    cw_writer_free(&output->pending);
}

bool cw_output_close(cw_output *output) {
    cw_output_drain(output);
    release(output);
    return !output->failure || complain(output, output->failure);
}

void cw_output_abandon(cw_output *output) {
    if (output->open && output->created) {
        unlink(output->path);
    }
    release(output);
}
