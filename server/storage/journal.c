#include "server/storage/journal.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/os/system.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RESERVED_AHEAD = 1 << 20,
    DELETION_BYTES = 16 << 10, // of reserved room that only deletions may use
    SPARE_BYTES = 64 << 10,    // held back, besides the size of the last checkpoint
    COPY_BYTES = 64 << 10,
    RETRY_SECONDS = 5,
};

typedef struct {
    int descriptor;    // its position is at `length`
    uint64_t length;   // of its records
    uint64_t reserved; // its size; zeroes follow the records
    uint64_t spare;    // disk space to hold beyond its size, for the next checkpoint
    cw_tail tail;      // what a recovered file has after its records
    size_t tail_size;
} open_file;

struct cw_journal {
    cw_arena arena;
    const char *path, *unfinished_path;
    pthread_t thread;
    // Held while flushing or replacing the file, and taken before the monitor.
    pthread_mutex_t syncing;
    cw_monitor monitor; // guards the rest
    open_file file;
    uint64_t promised; // the length up to which room has been granted
    uint64_t sync_due; // CW_NEVER when all is on the disk
    cw_checkpoint *checkpoint;
    uint64_t checkpoint_offset; // the file's length when it was taken
    uint64_t checkpoints;
    bool writing_checkpoint; // on the journal's thread
    bool compacting, stopping;
};

static _Noreturn void exit_on_failure(const cw_journal *journal, const cw_error *error) {
    cw_log_line(CW_LOG_ERROR, "%s: %s; stopping, so as to acknowledge nothing that is not kept",
                journal->path, error->message);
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
    assert(file->descriptor >= 0 && file->tail == CW_TAIL_CLEAN);
    uint64_t wanted = file->length + bytes + DELETION_BYTES;
    bool room = wanted <= file->reserved || grow(file, wanted + RESERVED_AHEAD) ||
                grow(file, wanted) || cw_fail_system(error, "cannot write the journal");
    if (room) {
        journal->promised = file->length + bytes;
    }
    cw_monitor_leave(&journal->monitor);
    return room;
}

// Writes zeroes over a torn tail, and over the bytes to come: a recovered file's room was reserved
// by another process, which may have had other limits.
static bool clear_room(open_file *file, size_t bytes) {
    size_t size = file->tail_size > bytes ? file->tail_size : bytes;
    char *zeroes = cw_allocate(size, 1);
    errno = ENOSPC; // for a short write
    bool done = pwrite(file->descriptor, zeroes, size, (off_t)file->length) == (ssize_t)size;
    free(zeroes);
    if (done) {
        file->tail = CW_TAIL_CLEAN;
        file->tail_size = 0;
    }
    return done;
}

bool cw_journal_reserve_for_deletion(cw_journal *journal, size_t bytes, cw_error *error) {
    cw_monitor_enter(&journal->monitor);
    open_file *file = &journal->file;
    // A damaged file has been kept under a second name, which may be a link to the same bytes.
    bool room = file->tail == CW_TAIL_DAMAGED
                    ? cw_fail(error, CW_INTERNAL, "cannot write the journal, which is damaged")
                    : (reserve_up_to(file, file->length + bytes) && clear_room(file, bytes)) ||
                          cw_fail_system(error, "cannot write the journal");
    if (room) {
        journal->promised = file->length + bytes;
    }
    cw_monitor_leave(&journal->monitor);
    return room;
}

void cw_journal_append(cw_journal *journal, const cw_writer *records) {
    cw_monitor_enter(&journal->monitor);
    if (!cw_write_all(journal->file.descriptor, records->bytes, records->length)) {
        cw_error error;
        cw_fail_system(&error, "cannot write");
        exit_on_failure(journal, &error);
    }
    journal->file.length += records->length;
    assert(journal->file.length <= journal->file.reserved);
    if (journal->sync_due == CW_NEVER) {
        journal->sync_due = cw_now() + CW_SECOND;
        cw_monitor_wake(&journal->monitor);
    }
    cw_monitor_leave(&journal->monitor);
}

static void flush_or_exit(const cw_journal *journal, int descriptor) {
    if (fdatasync(descriptor) != 0) {
        cw_error error;
        cw_fail_system(&error, "cannot flush");
        exit_on_failure(journal, &error);
    }
}

void cw_journal_sync(cw_journal *journal) {
    pthread_mutex_lock(&journal->syncing);
    cw_monitor_enter(&journal->monitor);
    bool dirty = journal->sync_due != CW_NEVER;
    int descriptor = journal->file.descriptor;
    journal->sync_due = CW_NEVER;
    cw_monitor_leave(&journal->monitor);
    if (dirty) {
        flush_or_exit(journal, descriptor);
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
    }
    return true;
}

static bool catch_up(cw_journal *journal, uint64_t *offset, open_file *fresh, cw_error *error) {
    cw_monitor_enter(&journal->monitor);
    open_file old = journal->file;
    cw_monitor_leave(&journal->monitor);
    return copy_records(old, offset, fresh, error) &&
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
        journal->checkpoints++;
        *fresh = old;
    }
    cw_monitor_leave(&journal->monitor);
    return done;
}

// The new file is the checkpoint and the old file's records from `offset` on. No sync may fall
// between its last flush and its name being durable, or a power cut could undo that sync.
static bool write_new_file(cw_journal *journal, const cw_writer *checkpoint, uint64_t offset,
                           cw_error *error) {
    int flags = O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW;
    open_file fresh = {.descriptor = open(journal->unfinished_path, flags, 0666),
                       .length = checkpoint->length,
                       .spare = checkpoint->length + SPARE_BYTES};
    if (fresh.descriptor < 0) {
        return cw_fail_system(error, "cannot write");
    }
    bool done = (cw_write_all(fresh.descriptor, checkpoint->bytes, checkpoint->length) ||
                 cw_fail_system(error, "cannot write")) &&
                catch_up(journal, &offset, &fresh, error);
    pthread_mutex_lock(&journal->syncing);
    done = done && catch_up(journal, &offset, &fresh, error) &&
           switch_files(journal, offset, &fresh, error);
    if (done && !cw_sync_parent(journal->path, error)) {
        exit_on_failure(journal, error);
    }
    pthread_mutex_unlock(&journal->syncing);
    if (!done) {
        unlink(journal->unfinished_path);
    }
    if (fresh.descriptor >= 0) {
        close(fresh.descriptor);
    }
    return done;
}

// Truncating a file to its own size frees the blocks past its end.
static bool release_spare(cw_journal *journal) {
    cw_monitor_enter(&journal->monitor);
    const open_file *file = &journal->file;
    assert(file->descriptor < 0 || file->length <= file->reserved);
    bool done = file->descriptor >= 0 && ftruncate(file->descriptor, (off_t)file->reserved) == 0;
    cw_monitor_leave(&journal->monitor);
    return done;
}

static bool replace(cw_journal *journal, cw_checkpoint *checkpoint, uint64_t offset,
                    cw_error *error) {
    cw_writer records = {0};
    bool done = cw_checkpoint_encode(checkpoint, &records, error) &&
                (write_new_file(journal, &records, offset, error) ||
                 (release_spare(journal) && write_new_file(journal, &records, offset, error)));
    cw_writer_free(&records);
    cw_monitor_enter(&journal->monitor);
    hold_spare(&journal->file, journal->file.reserved);
    cw_monitor_leave(&journal->monitor);
    return done;
}

static bool compact(cw_journal *journal, cw_checkpoint *checkpoint, uint64_t offset) {
    cw_error error;
    if (!replace(journal, checkpoint, offset, &error)) {
        cw_log_line(CW_LOG_ERROR, "%s: no checkpoint was made: %s", journal->path, error.message);
        return false;
    }
    cw_log_line(CW_LOG_DEBUG, "%s: made a checkpoint", journal->path);
    return true;
}

static void *run_journal_thread(void *argument) {
    cw_journal *journal = argument;
    uint64_t retry_at = CW_NEVER; // after a failure it stays `compacting` for a while
    cw_monitor_enter(&journal->monitor);
    while (journal->checkpoint || !journal->stopping) {
        cw_checkpoint *checkpoint = journal->checkpoint;
        uint64_t offset = journal->checkpoint_offset;
        if (cw_now() >= journal->sync_due) {
            cw_monitor_leave(&journal->monitor);
            cw_journal_sync(journal);
            cw_monitor_enter(&journal->monitor);
        } else if (checkpoint) {
            journal->checkpoint = NULL;
            journal->writing_checkpoint = true;
            cw_monitor_leave(&journal->monitor);
            bool done = compact(journal, checkpoint, offset);
            cw_monitor_enter(&journal->monitor);
            journal->writing_checkpoint = false;
            cw_monitor_wake(&journal->monitor);
            retry_at = done ? 0 : cw_now() + RETRY_SECONDS * CW_SECOND;
        } else if (cw_now() >= retry_at) {
            journal->compacting = false;
            retry_at = CW_NEVER;
        } else {
            cw_monitor_wait(&journal->monitor,
                            retry_at < journal->sync_due ? retry_at : journal->sync_due);
        }
    }
    cw_monitor_leave(&journal->monitor);
    return NULL;
}

static void destroy(cw_journal *journal) {
    if (journal->file.descriptor >= 0) {
        close(journal->file.descriptor);
    }
    pthread_mutex_destroy(&journal->syncing);
    cw_monitor_free(&journal->monitor);
    cw_arena_free(&journal->arena);
    free(journal);
}

// Its descriptor is -1 if there is no such file, or it cannot be written.
static open_file open_recovered(const char *path, cw_journal_end end) {
    open_file file = {.descriptor = open(path, O_RDWR | O_CLOEXEC),
                      .length = end.length,
                      .spare = SPARE_BYTES,
                      .tail = end.tail,
                      .tail_size = end.tail_size};
    if (file.descriptor >= 0) {
        file.reserved = (uint64_t)lseek(file.descriptor, 0, SEEK_END);
        lseek(file.descriptor, (off_t)file.length, SEEK_SET);
    }
    return file;
}

cw_journal *cw_journal_open(const char *path, cw_journal_end end) {
    cw_journal *journal = cw_allocate(1, sizeof *journal);
    journal->path = cw_arena_format(&journal->arena, "%s", path);
    journal->unfinished_path = cw_arena_format(&journal->arena, "%s" CW_UNFINISHED_SUFFIX, path);
    journal->file = open_recovered(path, end);
    journal->sync_due = CW_NEVER;
    pthread_mutex_init(&journal->syncing, NULL);
    cw_monitor_init(&journal->monitor);
    journal->thread = cw_thread_start("cw-journal", run_journal_thread, journal);
    return journal;
}

bool cw_journal_checkpoint(cw_journal *journal, cw_checkpoint *checkpoint, cw_error *error) {
    cw_monitor_enter(&journal->monitor);
    while (journal->checkpoint || journal->writing_checkpoint) {
        cw_monitor_wait(&journal->monitor, CW_NEVER);
    }
    uint64_t offset = journal->file.length;
    journal->promised = 0;
    cw_monitor_leave(&journal->monitor);
    return replace(journal, checkpoint, offset, error);
}

bool cw_journal_close(cw_journal *journal, cw_checkpoint *last, cw_error *error) {
    cw_monitor_enter(&journal->monitor);
    journal->stopping = true;
    cw_monitor_leave(&journal->monitor);
    cw_monitor_wake(&journal->monitor);
    pthread_join(journal->thread, NULL);
    journal->promised = 0;
    bool done = !last || replace(journal, last, journal->file.length, error);
    if (!done) {
        cw_journal_sync(journal);
    }
    destroy(journal);
    return done;
}

void cw_journal_compact(cw_journal *journal, cw_checkpoint *checkpoint) {
    cw_monitor_enter(&journal->monitor);
    assert(!journal->compacting && !journal->checkpoint);
    journal->checkpoint = checkpoint;
    journal->checkpoint_offset = journal->file.length;
    journal->compacting = true;
    cw_monitor_leave(&journal->monitor);
    cw_monitor_wake(&journal->monitor);
}

cw_journal_stats cw_journal_get_stats(cw_journal *journal) {
    cw_monitor_enter(&journal->monitor);
    cw_journal_stats stats = {.bytes = journal->file.length,
                              .checkpoints = journal->checkpoints,
                              .compacting = journal->compacting};
    cw_monitor_leave(&journal->monitor);
    return stats;
}
