// The scenarios' brain files, and which of a file and a request has the last word on a brain: the
// later one. A file counts as changed only when its content differs from what was last loaded.
// Unless they say otherwise, call these with `service` set to one that holds the library.
#pragma once

#include "server/config/file_digests.h"
#include "server/config/source_files.h"

typedef struct {
    // Once the reloader has started, only its thread uses these.
    cw_names paths;      // its own first, then its includes
    uint64_t read, seen; // the paths' signature when they were last read, and last looked at

    char *path;
    const cw_brain *loaded; // the content that was last loaded; NULL if that is not known
    uint64_t version;       // of the library's brain of that name, when it was last compared
} cw_brain_file;

// Set the first four; the rest start as zero.
typedef struct {
    cw_service *service;
    cw_file_digests *digests;
    void (*digests_changed)(void *user);
    void *user;

    cw_names paths;
    CW_VECTOR(cw_brain_file) files; // by path
    uint64_t library_changes;       // as last seen
} cw_brain_files;

void cw_brain_files_free(cw_brain_files *files);

// At the start, first add every scenario, then load, and then start the scenarios.
void cw_brain_files_add_scenario(cw_brain_files *files, const cw_source_file *scenario);
// If the service was `recovered`, it takes the files that have changed since they were last loaded.
void cw_brain_files_load(cw_brain_files *files, bool recovered);
// For cw_sources: the library's brain if a request has replaced this one from a file, or else this.
const cw_brain *cw_brain_files_latest(void *files, const cw_brain *brain);
// Once the scenarios have started.
void cw_brain_files_note_library(cw_brain_files *files);

// Unless it is the content that was last loaded, puts it into the library and the held worlds.
void cw_brain_files_update(cw_brain_files *files, cw_brain_file *file, const cw_brain *brain);
// After each request, if no reloader runs. An edit that came before a request's change to the same
// brain must not undo that change at the next start, so it is noted as loaded.
void cw_brain_files_after_request(cw_brain_files *files);

// These two need no lock.

// It differs whenever one of the paths has been written or replaced.
uint64_t cw_brain_file_signature(const cw_brain_file *file);
// NULL if it is broken. With `log`, its errors and warnings are logged.
const cw_brain *cw_brain_file_read(cw_brain_file *file, const cw_limits *limits, bool log);
