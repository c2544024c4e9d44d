#include "server/storage/data_dir.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/os/system.h"
#include "server/storage/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

enum { LONGEST_SAVE_NAME = 128 };

struct cw_data_dir {
    cw_arena arena;
    const char *saves, *journal;
    int lock;
    pthread_mutex_t saving; // two saves of one name would share their unfinished file
};

static bool fail_in(const char *path, cw_error *error) {
    return cw_fail(error, error->code, "%s: %s", path, error->message);
}

// The system lets go of the lock however the process ends.
static bool take_lock(cw_data_dir *data_dir, const char *directory, cw_error *error) {
    const char *path = cw_arena_format(&data_dir->arena, "%s/lock", directory);
    data_dir->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (data_dir->lock >= 0 && flock(data_dir->lock, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    return errno == EWOULDBLOCK
               ? cw_fail(error, CW_EXISTS, "the directory is in use by another daemon")
               : cw_fail_system(error, "cannot lock the directory");
}

cw_data_dir *cw_data_dir_open(const char *directory, cw_error *error) {
    cw_data_dir *data_dir = cw_allocate(1, sizeof *data_dir);
    data_dir->saves = cw_arena_format(&data_dir->arena, "%s/saves", directory);
    data_dir->journal = cw_arena_format(&data_dir->arena, "%s/journal", directory);
    data_dir->lock = -1;
    pthread_mutex_init(&data_dir->saving, NULL);
    if (!cw_make_directory(data_dir->saves, error) || !take_lock(data_dir, directory, error)) {
        fail_in(directory, error);
        cw_data_dir_close(data_dir);
        return NULL;
    }
    return data_dir;
}

void cw_data_dir_close(cw_data_dir *data_dir) {
    if (data_dir->lock >= 0) {
        close(data_dir->lock);
    }
    pthread_mutex_destroy(&data_dir->saving);
    cw_arena_free(&data_dir->arena);
    free(data_dir);
}

const char *cw_data_dir_journal_path(const cw_data_dir *data_dir) {
    return data_dir->journal;
}

// The journal is about to be replaced, and what follows the damage may be worth having.
static bool keep_damaged(const char *path, const cw_replay_report *report, cw_error *error) {
    cw_arena arena = {0};
    const char *copy = cw_unused_path(&arena, path, ".damaged-");
    bool kept =
        cw_keep_copy(path, copy, error) ||
        cw_fail(error, error->code, "it is damaged, and cannot be set aside: %s", error->message);
    if (kept) {
        cw_log_line(
            CW_LOG_ERROR,
            "%s is damaged at byte %zu: dropped the %zu bytes from there on, and kept the file "
            "as %s",
            path, report->tail_offset, report->tail_size, copy);
    }
    cw_arena_free(&arena);
    return kept;
}

// The build that wrote it can still recover it exactly.
static void keep_diverged(const char *path) {
    cw_arena arena = {0};
    cw_error error;
    const char *copy = cw_unused_path(&arena, path, ".diverged-");
    if (cw_keep_copy(path, copy, &error)) {
        cw_log_line(CW_LOG_WARN, "%s: kept the file as %s", path, copy);
    } else {
        cw_log_line(CW_LOG_WARN, "%s: kept no copy: %s", path, error.message);
    }
    cw_arena_free(&arena);
}

static void log_recovery(const char *path, const cw_service *service,
                         const cw_replay_report *report) {
    if (report->tail == CW_TAIL_TORN) {
        cw_log_line(CW_LOG_WARN, "%s: dropped a torn tail of %zu bytes", path, report->tail_size);
    }
    if (report->other_simulation && (report->requests || report->ticks)) {
        cw_log_line(CW_LOG_WARN,
                    "%s is from a build that simulates differently: the run may have diverged",
                    path);
    }
    if (report->rematched_reports) {
        cw_log_line(CW_LOG_WARN,
                    "%s: %" PRIu64
                    " reports were applied although their run tokens no longer match",
                    path, report->rematched_reports);
    }
    if (report->differences) {
        cw_log_line(CW_LOG_ERROR,
                    "%s: %" PRIu64 " inputs did not play as they once did; the first: %s", path,
                    report->differences, report->first_difference.message);
    }
    cw_log_line(
        CW_LOG_INFO,
        "recovered %zu world%s from %s, replaying %" PRIu64 " request%s and %" PRIu64 " tick%s",
        service->worlds.count, service->worlds.count == 1 ? "" : "s", path, report->requests,
        report->requests == 1 ? "" : "s", report->ticks, report->ticks == 1 ? "" : "s");
}

bool cw_data_dir_recover(const cw_data_dir *data_dir, cw_service *service, cw_file_digests *digests,
                         cw_journal_end *end, cw_error *error) {
    const char *path = data_dir->journal;
    *end = (cw_journal_end){0};
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        return true;
    }
    cw_replay_options options = {.persist = true, .digests = digests};
    cw_replay_report report;
    if (!cw_replay_file(path, service, &options, &report, error) ||
        (report.tail == CW_TAIL_DAMAGED && !keep_damaged(path, &report, error))) {
        return fail_in(path, error);
    }
    log_recovery(path, service, &report);
    if (report.tail != CW_TAIL_DAMAGED && cw_replay_may_have_diverged(&report)) {
        keep_diverged(path);
    }
    *end = (cw_journal_end){report.tail_offset, report.tail, report.tail_size};
    return true;
}

static const char *save_path(const cw_data_dir *data_dir, cw_arena *arena, const char *name,
                             cw_error *error) {
    size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.");
    if (!length || length > LONGEST_SAVE_NAME || name[length] || name[0] == '.') {
        cw_fail(error, CW_INVALID,
                "a save's name is 1 to %d ASCII letters, digits, '_', '-' and '.', and does not "
                "start with '.'",
                LONGEST_SAVE_NAME);
        return NULL;
    }
    return cw_arena_format(arena, "%s/%s.save", data_dir->saves, name);
}

bool cw_data_dir_write_save(cw_data_dir *data_dir, const char *name, const void *bytes, size_t size,
                            cw_error *error) {
    cw_arena arena = {0};
    const char *path = save_path(data_dir, &arena, name, error);
    pthread_mutex_lock(&data_dir->saving);
    bool done = path && (cw_replace_file(path, bytes, size, error) ||
                         cw_fail(error, CW_INTERNAL, "save '%s': %s", name, error->message));
    pthread_mutex_unlock(&data_dir->saving);
    cw_arena_free(&arena);
    return done;
}

bool cw_data_dir_read_save(const cw_data_dir *data_dir, const char *name, size_t most,
                           cw_writer *bytes, cw_error *error) {
    cw_arena arena = {0};
    const char *path = save_path(data_dir, &arena, name, error);
    bool done = path && (cw_read_file(path, most, bytes, error) ||
                         cw_fail(error, error->code, "save '%s': %s", name, error->message));
    cw_arena_free(&arena);
    return done;
}
