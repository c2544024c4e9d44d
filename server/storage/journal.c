#include "server/storage/journal.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/os/system.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    // Room is reserved in steps of half the file's length, within these.
    LEAST_AHEAD = 32 << 10,
    MOST_AHEAD = 1 << 20,
    SPARE_BYTES = 16 << 10, // held back, besides the size of the last checkpoint
    COPY_BYTES = 64 << 10,
};

typedef struct {
    int descriptor;    // its position is at `length`; -1 until there is a checkpoint
    uint64_t length;   // of its records
    uint64_t reserved; // its size; zeroes follow the records
    uint64_t spare;    // disk space to hold beyond its size, for the next checkpoint
} open_file;

struct cw_journal {
    char *path, *unfinished_path;
    // Held while flushing or replacing the file, and taken before the monitor.
    pthread_mutex_t syncing;
    cw_monitor monitor; // guards the rest
    open_file file;
    uint64_t promised; // the length up to which room has been granted
};

_Noreturn void cw_exit_on_disk_failure(const char *path, const cw_error *error) {
    cw_log_line(CW_LOG_ERROR, "%s: %s; stopping, so as to acknowledge nothing that is not kept",
                path, error->message);
    cw_log_flush();
    _exit(EXIT_FAILURE);
}

static bool reserve_up_to(open_file *file, uint64_t length) {
    if (length > file->reserved) {
        errno = posix_fallocate(file->descriptor, (off_t)file->reserved,
                                (off_t)(length - file->reserved));
        if (errno) {
            return false;
        }
        file->reserved = length;
    }
    return true;
}

// Allocates blocks past the end of the file. False only if the disk has no room for them: a file
// system that cannot do this at all holds nothing back.
static bool hold_spare(const open_file *file, uint64_t size) {
    return fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)file->reserved,
                     (off_t)(size - file->reserved + file->spare)) == 0 ||
           (errno != ENOSPC && errno != EDQUOT);
}

static bool grow(open_file *file, uint64_t size) {
    return hold_spare(file, size) && reserve_up_to(file, size);
}

bool cw_journal_reserve(cw_journal *journal, size_t bytes, cw_error *error) {
    cw_monitor_enter(&journal->monitor);
    open_file *file = &journal->file;
    assert(file->descriptor >= 0);
    uint64_t wanted = file->length + bytes;
    uint64_t ahead = wanted / 2 < MOST_AHEAD ? wanted / 2 + LEAST_AHEAD : MOST_AHEAD;
    bool room = wanted <= file->reserved || grow(file, wanted + ahead) || grow(file, wanted) ||
                cw_fail_system(error, "cannot write the journal");
    if (room) {
        journal->promised = wanted;
    } else {
        error->code = CW_INTERNAL;
    }
    cw_monitor_leave(&journal->monitor);
    return room;
}

void cw_journal_append(cw_journal *journal, const cw_writer *records) {
    cw_monitor_enter(&journal->monitor);
    open_file *file = &journal->file;
    if (!cw_write_all(file->descriptor, records->bytes, records->length)) {
        cw_error error;
        cw_fail_system(&error, "cannot write");
        cw_exit_on_disk_failure(journal->path, &error);
    }
    file->length += records->length;
    journal->promised = 0;
    file->reserved = file->length > file->reserved ? file->length : file->reserved;
    cw_monitor_leave(&journal->monitor);
}

static open_file current_file(cw_journal *journal) {
    cw_monitor_enter(&journal->monitor);
    open_file file = journal->file;
    cw_monitor_leave(&journal->monitor);
    return file;
}

uint64_t cw_journal_length(cw_journal *journal) {
    return current_file(journal).length;
}

// cw_journal_sync reports any failure.
void cw_journal_begin_sync(cw_journal *journal) {
    pthread_mutex_lock(&journal->syncing);
    sync_file_range(current_file(journal).descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    pthread_mutex_unlock(&journal->syncing);
}

void cw_journal_sync(cw_journal *journal) {
    pthread_mutex_lock(&journal->syncing);
    int descriptor = current_file(journal).descriptor;
    if (descriptor >= 0 && fdatasync(descriptor) != 0) {
        cw_error error;
        cw_fail_system(&error, "cannot flush");
        cw_exit_on_disk_failure(journal->path, &error);
    }
    pthread_mutex_unlock(&journal->syncing);
}

// Appends the old file's records from `*offset` on, and advances that.
static bool copy_records(open_file old, uint64_t *offset, open_file *fresh, cw_error *error) {
    char buffer[COPY_BYTES];
    while (*offset < old.length) {
        size_t wanted = old.length - *offset < sizeof buffer ? old.length - *offset : sizeof buffer;
        ssize_t got = pread(old.descriptor, buffer, wanted, (off_t)*offset);
        if (got <= 0 || !cw_write_all(fresh->descriptor, buffer, (size_t)got)) {
            return cw_fail_system(error, "cannot copy the latest records");
        }
        *offset += (uint64_t)got;
        fresh->length += (uint64_t)got;
        fresh->reserved = fresh->length;
    }
    return true;
}

static bool catch_up(cw_journal *journal, uint64_t *offset, open_file *fresh, cw_error *error) {
    return copy_records(current_file(journal), offset, fresh, error) &&
           (fdatasync(fresh->descriptor) == 0 || cw_fail_system(error, "cannot flush"));
}

// Appends wait for this much alone. Afterwards `fresh` is the file that is no longer wanted.
static bool switch_files(cw_journal *journal, uint64_t offset, open_file *fresh, cw_error *error) {
    cw_monitor_enter(&journal->monitor);
    open_file old = journal->file;
    uint64_t owed = journal->promised > old.length ? journal->promised - old.length : 0;
    bool done =
        copy_records(old, &offset, fresh, error) &&
        (reserve_up_to(fresh, fresh->length + owed) || cw_fail_system(error, "cannot write")) &&
        (rename(journal->unfinished_path, journal->path) == 0 ||
         cw_fail_system(error, "cannot replace"));
    if (done) {
        journal->file = *fresh;
        journal->promised = fresh->length + owed;
        *fresh = old;
    }
    cw_monitor_leave(&journal->monitor);
    return done;
}

// Its descriptor may be open even after a failure.
static bool start_file(const cw_journal *journal, const cw_writer *checkpoint, open_file *fresh,
                       cw_error *error) {
    int flags = O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW;
    *fresh = (open_file){.descriptor = open(journal->unfinished_path, flags, 0666),
                         .length = checkpoint->length,
                         .reserved = checkpoint->length,
                         .spare = checkpoint->length + SPARE_BYTES};
    return (fresh->descriptor >= 0 &&
            cw_write_all(fresh->descriptor, checkpoint->bytes, checkpoint->length)) ||
           cw_fail_system(error, "cannot write");
}

static bool end_attempt(const cw_journal *journal, open_file unwanted, bool done) {
    if (!done) {
        unlink(journal->unfinished_path);
    }
    if (unwanted.descriptor >= 0) {
        close(unwanted.descriptor);
    }
    return done;
}

bool cw_journal_create(cw_journal *journal, const cw_writer *checkpoint, cw_error *error) {
    open_file fresh;
    bool done =
        start_file(journal, checkpoint, &fresh, error) && switch_files(journal, 0, &fresh, error);
    return end_attempt(journal, fresh, done);
}

// The new file is the checkpoint and the old file's records from `offset` on. No sync may fall
// between its last flush and its name being durable, or a power cut could undo that sync.
static bool write_new_file(cw_journal *journal, const cw_writer *checkpoint, uint64_t offset,
                           cw_error *error) {
    open_file fresh;
    bool done =
        start_file(journal, checkpoint, &fresh, error) && catch_up(journal, &offset, &fresh, error);
    pthread_mutex_lock(&journal->syncing);
    done = done &&
           (offset == cw_journal_length(journal) || catch_up(journal, &offset, &fresh, error)) &&
           switch_files(journal, offset, &fresh, error);
    if (done && !cw_sync_parent(journal->path, error)) {
        cw_exit_on_disk_failure(journal->path, error);
    }
    pthread_mutex_unlock(&journal->syncing);
    return end_attempt(journal, fresh, done);
}

// Truncating a file to its own size frees the blocks past its end.
static bool release_spare(cw_journal *journal) {
    struct stat status;
    cw_monitor_enter(&journal->monitor);
    bool done = stat(journal->path, &status) == 0 && truncate(journal->path, status.st_size) == 0;
    cw_monitor_leave(&journal->monitor);
    return done;
}

bool cw_journal_replace(cw_journal *journal, const cw_writer *checkpoint, uint64_t offset,
                        cw_error *error) {
    bool done = write_new_file(journal, checkpoint, offset, error) ||
                (release_spare(journal) && write_new_file(journal, checkpoint, offset, error));
    cw_monitor_enter(&journal->monitor);
    if (journal->file.descriptor >= 0) {
        hold_spare(&journal->file, journal->file.reserved);
    }
    cw_monitor_leave(&journal->monitor);
    return done;
}

cw_journal *cw_journal_open(const char *path) {
    cw_arena arena = {0};
    cw_journal *journal = cw_allocate(1, sizeof *journal);
    journal->path = cw_copy_text(path);
    journal->unfinished_path =
        cw_copy_text(cw_arena_format(&arena, "%s" CW_UNFINISHED_SUFFIX, path));
    journal->file.descriptor = -1;
    pthread_mutex_init(&journal->syncing, NULL);
    cw_monitor_init(&journal->monitor);
    cw_arena_free(&arena);
    return journal;
}

void cw_journal_close_file(cw_journal *journal) {
    pthread_mutex_lock(&journal->syncing);
    if (journal->file.descriptor >= 0) {
        close(journal->file.descriptor);
        journal->file.descriptor = -1;
    }
    pthread_mutex_unlock(&journal->syncing);
}

void cw_journal_close(cw_journal *journal) {
    cw_journal_close_file(journal);
    pthread_mutex_destroy(&journal->syncing);
    cw_monitor_free(&journal->monitor);
    free(journal->path);
    free(journal->unfinished_path);
    free(journal);
}

const char *cw_journal_path(const cw_journal *journal) {
    return journal->path;
}
