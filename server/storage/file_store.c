#include "server/storage/file_store.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/storage/flusher.h"
#include "server/storage/record.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#define SUFFIX ".journal"

enum { LONGEST_STEM = 64, GROUP_BYTES = CW_RECORD_OVERHEAD + 8 };

// A change to several logs is a group. Each of its records follows a GROUP record with the group's
// number, and the library's is written last. Its worlds are held until then, so a world's record
// was not committed if it ends its file and the library has not come to its number.
typedef struct {
    cw_store store;
    cw_arena arena;
    const char *library, *worlds, *saves;
    int lock;
    bool fsync, had_worlds_folder;
    cw_flusher *flusher;
    _Atomic uint64_t last_group;
    pthread_mutex_t saving; // two saves of one name would share their unfinished file
} file_store;

typedef struct {
    file_store *store;
    cw_shared_journal *file;
    bool is_library;
} file_log;

static const char *place(const cw_store_log *log) {
    return cw_journal_path(((const file_log *)log)->file->journal);
}

static cw_journal *journal_of(cw_store_log *log) {
    return ((file_log *)log)->file->journal;
}

static bool fail_in(const char *path, cw_error *error) {
    return cw_fail(error, error->code, "%s: %s", path, error->message);
}

// A name that any file system keeps apart from all others stays as it is. Another gets its hash.
static const char *id_of(cw_arena *arena, const char *world) {
    size_t plain = strspn(world, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (plain && plain <= LONGEST_STEM && !world[plain]) {
        return world;
    }
    char *stem = cw_arena_text(arena, world, strnlen(world, LONGEST_STEM));
    for (char *at = stem; *at; at++) {
        bool kept = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') ||
                    (*at >= '0' && *at <= '9') || *at == '-';
        *at = (char)(kept ? *at : '_');
    }
    XXH128_hash_t hash = XXH3_128bits(world, strlen(world));
    return cw_arena_format(arena, "%s~%016" PRIx64 "%016" PRIx64, stem, hash.high64, hash.low64);
}

static cw_store_log *new_log(file_store *store, const char *id) {
    cw_arena arena = {0};
    file_log *log = cw_allocate(1, sizeof *log);
    log->store = store;
    log->is_library = !id;
    log->file = cw_shared_journal_open(
        id ? cw_arena_format(&arena, "%s/%s" SUFFIX, store->worlds, id) : store->library);
    cw_arena_free(&arena);
    return (cw_store_log *)log;
}

static void close_log(cw_store_log *log) {
    cw_shared_journal_release(((file_log *)log)->file);
    free(log);
}

static bool ends_with(const char *name, const char *ending) {
    size_t length = strlen(name);
    return length > strlen(ending) && strcmp(name + length - strlen(ending), ending) == 0;
}

static bool list_worlds(cw_store *base, cw_names *ids, cw_error *error) {
    const file_store *store = (file_store *)base;
    DIR *folder = opendir(store->worlds);
    if (!folder) {
        return cw_fail_system(error, "cannot read") || fail_in(store->worlds, error);
    }
    for (struct dirent *entry = NULL; (entry = readdir(folder));) {
        if (ends_with(entry->d_name, SUFFIX CW_UNFINISHED_SUFFIX)) {
            unlinkat(dirfd(folder), entry->d_name, 0); // a crash left it
        } else if (entry->d_name[0] != '.' && ends_with(entry->d_name, SUFFIX)) {
            char *id = cw_copy_text(entry->d_name);
            id[strlen(id) - strlen(SUFFIX)] = '\0';
            cw_names_add(ids, id);
            free(id);
        }
    }
    closedir(folder);
    return true;
}

typedef struct {
    uint64_t number; // 0 if there is none
    size_t offset;
    bool ends_file;
} found_group;

// The last one that has its record.
static found_group find_group(const cw_writer *contents) {
    cw_cursor file = {.next = contents->bytes, .left = contents->length};
    found_group last = {0};
    found_group begun = {0};
    cw_error error;
    uint64_t format = 0;
    cw_record_kind kind = CW_RECORD_END;
    cw_cursor fields;
    bool readable = contents->length && cw_record_read_preamble(&file, &format, &error);
    for (size_t left = file.left; readable && cw_record_next(&file, &kind, &fields);
         left = file.left) {
        last.ends_file = false;
        last = begun.number ? begun : last;
        begun = (found_group){kind == CW_RECORD_GROUP ? cw_cursor_word(&fields) : 0,
                              contents->length - left, true};
    }
    size_t tail = 0;
    last.ends_file &= readable && cw_record_tail(file, &tail) == CW_TAIL_CLEAN;
    return last;
}

// It goes from the file too, since the library will use its number again.
static bool settle_group(file_log *log, cw_writer *contents, cw_error *error) {
    found_group group = find_group(contents);
    if (log->is_library) {
        log->store->last_group = group.number;
    } else if (group.ends_file && group.number > log->store->last_group) {
        contents->length = group.offset;
        return truncate(cw_journal_path(log->file->journal), (off_t)group.offset) == 0 ||
               cw_fail_system(error, "cannot drop an unfinished upgrade");
    }
    return true;
}

static void warn_of_partial_copy(const file_store *store, const cw_writer *library) {
    cw_cursor file = {.next = library->bytes, .left = library->length};
    uint64_t format = 0;
    cw_error error;
    if (!store->had_worlds_folder && library->length &&
        cw_record_read_preamble(&file, &format, &error) && format > 1) {
        cw_log_line(CW_LOG_WARN, "%s was missing: a backup needs that folder as well as %s",
                    store->worlds, store->library);
    }
}

static cw_store_log *open_log(cw_store *base, const char *id, cw_writer *contents, bool *is_new,
                              cw_error *error) {
    cw_store_log *log = new_log((file_store *)base, id);
    *is_new = !id && access(place(log), F_OK) != 0 && errno == ENOENT;
    if (*is_new || (cw_read_file(place(log), SIZE_MAX - 1, contents, error) &&
                    settle_group((file_log *)log, contents, error))) {
        if (!id) {
            warn_of_partial_copy((file_store *)base, contents);
        }
        return log;
    }
    fail_in(place(log), error);
    close_log(log);
    return NULL;
}

static cw_store_log *create_log(cw_store *base, const char *world, const cw_writer *checkpoint,
                                cw_error *error) {
    file_store *store = (file_store *)base;
    cw_arena arena = {0};
    cw_store_log *log = new_log(store, id_of(&arena, world));
    cw_arena_free(&arena);
    if (access(place(log), F_OK) == 0) {
        cw_fail(error, CW_EXISTS, "the data folder has a world '%s' that was not recovered", world);
    } else if (!cw_journal_create(journal_of(log), checkpoint, error)) {
        cw_fail(error, CW_INTERNAL, "cannot write the journal: %s", error->message);
    } else {
        cw_flusher_note(store->flusher, NULL);
        cw_flusher_note(store->flusher, ((file_log *)log)->file);
        return log;
    }
    close_log(log);
    return NULL;
}

static bool reserve(cw_store_log *log, size_t bytes, cw_error *error) {
    return cw_journal_reserve(journal_of(log), bytes + GROUP_BYTES, error);
}

static void write_group(cw_writer *writer, uint64_t number) {
    size_t mark = cw_record_begin(writer);
    cw_write_word(writer, number);
    cw_record_end(writer, mark, CW_RECORD_GROUP);
}

static uint64_t append(cw_store *base, const cw_store_write *writes, size_t count) {
    file_store *store = (file_store *)base;
    cw_writer group = {0};
    uint64_t ticket = 0;
    for (size_t i = 0; i < count; i++) {
        cw_shared_journal *file = ((file_log *)writes[i].log)->file;
        if (count > 1) {
            group.length = 0;
            write_group(&group, store->last_group + 1);
            cw_write_bytes(&group, writes[i].record->bytes, writes[i].record->length);
        }
        cw_journal_append(file->journal, count > 1 ? &group : writes[i].record);
        if (count > 1 && store->fsync) {
            cw_journal_sync(file->journal); // so that the disk sees them in this order too
        }
        ticket = cw_flusher_note(store->flusher, file);
    }
    if (count > 1) {
        store->last_group++;
    }
    cw_writer_free(&group);
    return ticket;
}

static uint64_t mark_end(cw_store_log *log) {
    return cw_journal_length(journal_of(log));
}

static bool write_checkpoint(cw_store_log *base, const cw_writer *checkpoint, uint64_t mark,
                             cw_error *error) {
    const file_log *log = (file_log *)base;
    uint64_t last_group = log->is_library ? log->store->last_group : 0;
    cw_writer numbered = {0};
    if (last_group) {
        cw_write_bytes(&numbered, checkpoint->bytes, checkpoint->length);
        write_group(&numbered, last_group);
        write_group(&numbered, 0); // stands for its record
    }
    bool done =
        cw_journal_replace(log->file->journal, last_group ? &numbered : checkpoint, mark, error);
    cw_writer_free(&numbered);
    return done;
}

static bool keep_copy(cw_store_log *log, const char *why, cw_error *error) {
    cw_arena arena = {0};
    const char *copy = cw_unused_path(&arena, place(log), cw_arena_format(&arena, ".%s-", why));
    bool kept = cw_keep_copy(place(log), copy, error);
    if (kept) {
        cw_log_line(CW_LOG_WARN, "%s: kept the file as %s", place(log), copy);
    }
    cw_arena_free(&arena);
    return kept;
}

// The flusher may have the file open for another second, and it should give its room back now.
static bool remove_log(cw_store_log *log, uint64_t *ticket, cw_error *error) {
    if (unlink(place(log)) != 0 && errno != ENOENT) {
        cw_fail_system(error, "cannot delete the journal");
        error->code = CW_INTERNAL;
        return false;
    }
    cw_journal_close_file(journal_of(log));
    *ticket = cw_flusher_note(((file_log *)log)->store->flusher, NULL);
    close_log(log);
    return true;
}

static const char *save_path(const file_store *store, cw_arena *arena, const char *name,
                             cw_error *error) {
    return cw_check_save_name(name, error)
               ? cw_arena_format(arena, "%s/%s.save", store->saves, name)
               : NULL;
}

static bool write_save(cw_store *base, const char *name, const void *bytes, size_t size,
                       cw_error *error) {
    file_store *store = (file_store *)base;
    cw_arena arena = {0};
    const char *path = save_path(store, &arena, name, error);
    pthread_mutex_lock(&store->saving);
    bool done = path && (cw_replace_file(path, bytes, size, error) ||
                         cw_fail(error, CW_INTERNAL, "save '%s': %s", name, error->message));
    pthread_mutex_unlock(&store->saving);
    cw_arena_free(&arena);
    return done;
}

static bool read_save(cw_store *base, const char *name, size_t most, cw_writer *bytes,
                      cw_error *error) {
    cw_arena arena = {0};
    const char *path = save_path((file_store *)base, &arena, name, error);
    bool done = path && (cw_read_file(path, most, bytes, error) ||
                         cw_fail(error, error->code, "save '%s': %s", name, error->message));
    cw_arena_free(&arena);
    return done;
}

static void close_store(cw_store *base) {
    file_store *store = (file_store *)base;
    if (store->flusher) {
        cw_flusher_stop(store->flusher);
    }
    if (store->lock >= 0) {
        close(store->lock);
    }
    pthread_mutex_destroy(&store->saving);
    cw_arena_free(&store->arena);
    free(store);
}

// The system lets go of the lock however the process ends.
static bool take_lock(file_store *store, const char *folder, cw_error *error) {
    const char *path = cw_arena_format(&store->arena, "%s/lock", folder);
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (store->lock >= 0 && flock(store->lock, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    return errno == EWOULDBLOCK
               ? cw_fail(error, CW_EXISTS, "the directory is in use by another daemon")
               : cw_fail_system(error, "cannot lock the directory");
}

cw_store *cw_file_store_open(const char *folder, bool fsync, cw_store_listener listener,
                             cw_error *error) {
    static const cw_store_functions functions = {
        .list = list_worlds,
        .open = open_log,
        .create = create_log,
        .place = place,
        .reserve = reserve,
        .append = append,
        .mark = mark_end,
        .checkpoint = write_checkpoint,
        .keep_copy = keep_copy,
        .remove = remove_log,
        .close_log = close_log,
        .write_save = write_save,
        .read_save = read_save,
        .close = close_store,
    };
    file_store *store = cw_allocate(1, sizeof *store);
    store->store.call = &functions;
    store->library = cw_arena_format(&store->arena, "%s/journal", folder);
    store->worlds = cw_arena_format(&store->arena, "%s/worlds", folder);
    store->saves = cw_arena_format(&store->arena, "%s/saves", folder);
    store->lock = -1;
    store->fsync = fsync;
    store->had_worlds_folder = access(store->worlds, F_OK) == 0;
    pthread_mutex_init(&store->saving, NULL);
    if (!cw_make_directory(store->saves, error) || !take_lock(store, folder, error) ||
        !cw_make_directory(store->worlds, error)) {
        fail_in(folder, error);
        close_store(&store->store);
        return NULL;
    }
    store->flusher = cw_flusher_start(store->worlds, fsync, listener);
    return &store->store;
}
