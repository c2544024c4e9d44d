// Whole files and paths. Errors give the system's reason; the caller names the file.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "json/writer.h"

// Fails with "WHAT: " and the reason in errno. A missing file is CW_NOT_FOUND.
bool cw_fail_system(cw_error *error, const char *what);

// Appends the file to `contents`. One of more than `most` bytes fails with CW_OVER_LIMIT.
bool cw_read_file(const char *path, size_t most, cw_writer *contents, cw_error *error);
// On failure errno says why, and some bytes may have been written.
bool cw_write_all(int descriptor, const void *bytes, size_t size);
// Even across a power cut, the path then holds either its old contents or all the new ones.
bool cw_replace_file(const char *path, const void *bytes, size_t size, cw_error *error);
// Makes the creation or renaming of `path` durable.
bool cw_sync_parent(const char *path, cw_error *error);
// With its parents, and durably. One that exists is fine.
bool cw_make_directory(const char *path, cw_error *error);
// Durably keeps a file that is about to be replaced, and not written again, under a second name.
bool cw_keep_copy(const char *path, const char *copy, cw_error *error);
// The path, the infix and the time, with a number after that if such a file exists.
const char *cw_unused_path(cw_arena *arena, const char *path, const char *infix);

// What cw_replace_file appends to the name of a file that it is still writing.
#define CW_UNFINISHED_SUFFIX ".tmp"

__attribute__((format(printf, 2, 3))) char *cw_arena_format(cw_arena *arena, const char *format,
                                                            ...);
// `name` as seen from the directory that holds `file`; an absolute one stays as it is.
const char *cw_path_beside(cw_arena *arena, const char *file, const char *name);
