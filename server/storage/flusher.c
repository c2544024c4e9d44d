#include "server/storage/flusher.h"

#include "server/os/files.h"
#include "server/os/system.h"

typedef CW_VECTOR(cw_shared_journal *) journal_list;

struct cw_flusher {
    cw_arena arena;
    const char *folder, *inside_folder;
    bool eager;
    cw_store_listener listener;
    pthread_t thread;
    cw_monitor monitor; // guards the rest
    journal_list dirty;
    bool folder_dirty, stopping;
    uint64_t due, last_ticket;
};

cw_shared_journal *cw_shared_journal_open(const char *path) {
    cw_shared_journal *shared = cw_allocate(1, sizeof *shared);
    shared->journal = cw_journal_open(path);
    shared->references = 1;
    return shared;
}

void cw_shared_journal_release(cw_shared_journal *journal) {
    if (!--journal->references) {
        cw_journal_close(journal->journal);
        free(journal);
    }
}

// A journal is marked clean before it is flushed, so a write is either flushed or marks it again.
static void flush_round(cw_flusher *flusher) {
    journal_list dirty = flusher->dirty;
    bool folder = flusher->folder_dirty;
    uint64_t ticket = flusher->last_ticket;
    flusher->dirty = (journal_list){0};
    flusher->folder_dirty = false;
    flusher->due = CW_NEVER;
    for (size_t i = 0; i < dirty.count; i++) {
        dirty.items[i]->dirty = false;
    }
    cw_monitor_leave(&flusher->monitor);
    for (size_t i = 0; dirty.count > 1 && i < dirty.count; i++) {
        cw_journal_begin_sync(dirty.items[i]->journal);
    }
    for (size_t i = 0; i < dirty.count; i++) {
        cw_journal_sync(dirty.items[i]->journal);
        cw_shared_journal_release(dirty.items[i]);
    }
    CW_FREE_VECTOR(dirty);
    cw_error error;
    if (folder && !cw_sync_parent(flusher->inside_folder, &error)) {
        cw_exit_on_disk_failure(flusher->folder, &error);
    }
    if (ticket) {
        flusher->listener.committed(flusher->listener.user, ticket);
    }
    cw_monitor_enter(&flusher->monitor);
}

static void *flush(void *argument) {
    cw_flusher *flusher = argument;
    cw_monitor_enter(&flusher->monitor);
    while (!flusher->stopping || flusher->due != CW_NEVER) {
        if (flusher->stopping || cw_now() >= flusher->due) {
            flush_round(flusher);
        } else {
            cw_monitor_wait(&flusher->monitor, flusher->due);
        }
    }
    cw_monitor_leave(&flusher->monitor);
    return NULL;
}

uint64_t cw_flusher_note(cw_flusher *flusher, cw_shared_journal *journal) {
    if (!flusher->eager && journal && journal->dirty) {
        return 0;
    }
    cw_monitor_enter(&flusher->monitor);
    flusher->folder_dirty |= !journal;
    if (journal && !atomic_exchange(&journal->dirty, true)) {
        journal->references++;
        CW_PUSH(flusher->dirty, journal);
    }
    if (flusher->due == CW_NEVER) {
        flusher->due = flusher->eager ? 0 : cw_now() + CW_SECOND;
        cw_monitor_wake(&flusher->monitor);
    }
    uint64_t ticket = flusher->eager ? ++flusher->last_ticket : 0;
    cw_monitor_leave(&flusher->monitor);
    return ticket;
}

cw_flusher *cw_flusher_start(const char *folder, bool eager, cw_store_listener listener) {
    cw_flusher *flusher = cw_allocate(1, sizeof *flusher);
    flusher->folder = cw_arena_format(&flusher->arena, "%s", folder);
    flusher->inside_folder = cw_arena_format(&flusher->arena, "%s/.", folder);
    flusher->eager = eager;
    flusher->listener = listener;
    flusher->due = CW_NEVER;
    cw_monitor_init(&flusher->monitor);
    flusher->thread = cw_thread_start("cw-journal", flush, flusher);
    return flusher;
}

void cw_flusher_stop(cw_flusher *flusher) {
    cw_monitor_enter(&flusher->monitor);
    flusher->stopping = true;
    cw_monitor_leave(&flusher->monitor);
    cw_monitor_wake(&flusher->monitor);
    pthread_join(flusher->thread, NULL);
    cw_monitor_free(&flusher->monitor);
    cw_arena_free(&flusher->arena);
    free(flusher);
}
