#include "server/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { READ_BYTES = 16 << 10 };

bool cw_fail_system(cw_error *error, const char *what) {
    return cw_fail(error, errno == ENOENT ? CW_NOT_FOUND : CW_INTERNAL, "%s: %s", what,
                   strerror(errno));
}

static bool read_descriptor(int descriptor, size_t most, cw_writer *contents, cw_error *error) {
    size_t start = contents->length;
    while (contents->length - start <= most) {
        char *room = cw_writer_reserve(contents, READ_BYTES);
        ssize_t got = read(descriptor, room, contents->capacity - contents->length - 1);
        if (got == 0) {
            return true;
        }
        if (got > 0) {
            contents->length += (size_t)got;
        } else if (errno != EINTR) {
            return cw_fail_system(error, "cannot read");
        }
    }
    return cw_fail(error, CW_OVER_LIMIT, "cannot read: larger than %zu bytes", most);
}

bool cw_read_file(const char *path, size_t most, cw_writer *contents, cw_error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return cw_fail_system(error, "cannot read");
    }
    bool done = read_descriptor(descriptor, most, contents, error);
    close(descriptor);
    return done;
}

bool cw_write_all(int descriptor, const void *bytes, size_t size) {
    const char *next = bytes;
    while (size) {
        ssize_t written = write(descriptor, next, size);
        if (written >= 0) {
            next += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool cw_sync_parent(const char *path, cw_error *error) {
    cw_arena arena = {0};
    int descriptor = open(cw_path_beside(&arena, path, "."), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    // Some shared folders cannot flush a directory, and say EINVAL.
    bool done = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
                cw_fail_system(error, "cannot flush its directory");
    if (descriptor >= 0) {
        close(descriptor);
    }
    cw_arena_free(&arena);
    return done;
}

static bool write_durably(const char *path, const void *bytes, size_t size, cw_error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0) {
        return cw_fail_system(error, "cannot write");
    }
    bool done = (cw_write_all(descriptor, bytes, size) && fsync(descriptor) == 0) ||
                cw_fail_system(error, "cannot write");
    close(descriptor);
    return done;
}

bool cw_replace_file(const char *path, const void *bytes, size_t size, cw_error *error) {
    cw_arena arena = {0};
    const char *unfinished = cw_arena_format(&arena, "%s" CW_UNFINISHED_SUFFIX, path);
    bool done = write_durably(unfinished, bytes, size, error) &&
                (rename(unfinished, path) == 0 || cw_fail_system(error, "cannot replace"));
    if (!done) {
        unlink(unfinished);
    }
    cw_arena_free(&arena);
    return done && cw_sync_parent(path, error);
}

static bool make_one_directory(const char *path, cw_error *error) {
    if (mkdir(path, 0777) == 0) {
        return cw_sync_parent(path, error);
    }
    return errno == EEXIST || cw_fail_system(error, "cannot create the directory");
}

bool cw_make_directory(const char *path, cw_error *error) {
    char *parent = cw_copy_text(path);
    bool done = true;
    for (char *slash = strchr(parent, '/'); done && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        done = slash == parent || make_one_directory(parent, error);
        *slash = '/';
    }
    free(parent);
    return done && make_one_directory(path, error);
}

static bool copy_file(const char *path, const char *copy, cw_error *error) {
    cw_writer contents = {0};
    bool done = cw_read_file(path, SIZE_MAX - 1, &contents, error) &&
                cw_replace_file(copy, contents.bytes, contents.length, error);
    cw_writer_free(&contents);
    return done;
}

bool cw_keep_copy(const char *path, const char *copy, cw_error *error) {
    // A link needs no room on the disk, but FAT, SMB and many mounted volumes have none.
    return link(path, copy) == 0 ? cw_sync_parent(copy, error) : copy_file(path, copy, error);
}

const char *cw_unused_path(cw_arena *arena, const char *path, const char *infix) {
    time_t now = time(NULL);
    struct tm calendar;
    char date[32];
    (void)strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &calendar));
    const char *unused = cw_arena_format(arena, "%s%s%s", path, infix, date);
    struct stat status;
    for (unsigned number = 2; lstat(unused, &status) == 0; number++) {
        unused = cw_arena_format(arena, "%s%s%s-%u", path, infix, date, number);
    }
    return unused;
}

char *cw_arena_format(cw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = cw_arena_allocate(arena, size, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *cw_path_beside(cw_arena *arena, const char *file, const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(file, '/');
    return cw_arena_format(arena, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
}
