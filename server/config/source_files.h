// Brains, scenarios and configs as files: reading them, finding includes beside them, and saying
// what is wrong with them as "FILE:LINE:COLUMN: error: PATH: MESSAGE".
#pragma once

#include "server/config/flags.h"
#include "service/service.h"

#include <stdio.h>

// Start with {.limits = ...}. It owns every document read through it.
typedef struct {
    const cw_limits *limits;
    bool warn; // report warnings too
    // Gives the brain that a scenario uses in place of one from a file, borrowed. May be NULL.
    const cw_brain *(*choose_brain)(void *user, const cw_brain *brain);
    void *user;
    cw_texts lines; // the reports, safe to print
    size_t errors, warnings;
    bool unreadable; // a file could not be read at all
    cw_texts paths;  // every file that was asked for
    cw_arena arena;
} cw_sources;

typedef struct {
    const char *path, *text;
    size_t length;
    const cJSON *json;
} cw_source_file;

void cw_sources_free(cw_sources *sources);
// Prints the reports, and forgets them.
void cw_sources_print(cw_sources *sources, FILE *stream);
// Reports an error whose path leads into the document. Returns false.
bool cw_sources_fail(cw_sources *sources, const cw_source_file *document, const cw_error *error);

// These report their failures.
const cw_source_file *cw_sources_read(cw_sources *sources, const char *path);
// Its `json` is NULL.
const cw_source_file *cw_sources_read_text(cw_sources *sources, const char *path);
// The caller releases the brain.
const cw_brain *cw_sources_compile(cw_sources *sources, const cw_source_file *document);
const cw_brain *cw_sources_load_brain(cw_sources *sources, const char *path);
// `seed` replaces the scenario's, unless it is NULL.
cw_hosted *cw_sources_start_scenario(cw_sources *sources, const cw_source_file *scenario,
                                     cw_service *service, const uint64_t *seed);
bool cw_sources_check_scenario(cw_sources *sources, const cw_source_file *scenario);
