// What the scenarios' brain files held when they were last loaded. With it, a daemon can tell a
// file that was edited from a brain that a request has changed since. A file is known by its
// brain's name and not by its path, which differs between working directories and deployments.
#pragma once

#include "brain/brain.h"
#include "wire/binary.h"

typedef struct {
    char *brain;     // its name
    uint64_t digest; // of its source, which has its includes merged and no comments or layout
} cw_file_digest;

// Empty when zeroed. Files of different scenarios may hold brains of one name.
typedef struct {
    CW_VECTOR(cw_file_digest) files;
    bool unknown; // the library came from a journal of format 1, which has none
} cw_file_digests;

uint64_t cw_brain_digest(const cw_brain *brain);

bool cw_file_digests_has(const cw_file_digests *digests, const cw_brain *brain);
void cw_file_digests_add(cw_file_digests *digests, const char *brain, uint64_t digest);
// Removes all that have that name.
void cw_file_digests_remove(cw_file_digests *digests, const char *brain);
void cw_file_digests_free(cw_file_digests *digests);

void cw_file_digests_save(const cw_file_digests *digests, cw_writer *writer);
// Replaces them all. False if the bytes are malformed.
bool cw_file_digests_load(cw_file_digests *digests, cw_cursor *bytes);
