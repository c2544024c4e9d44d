// The records that open a log: a library, some worlds, or neither. Taking one only copies, so that
// ticks resume soon; any thread may then compress and write it.
#pragma once

#include "server/config/file_digests.h"
#include "server/storage/record.h"
#include "server/storage/source_cache.h"

typedef struct cw_checkpoint cw_checkpoint;

// An empty one, whose inputs will run under those limits. Add the library before any world.
cw_checkpoint *cw_checkpoint_begin(const cw_limits *limits);
// `digests` may be NULL.
void cw_checkpoint_add_library(cw_checkpoint *checkpoint, const cw_service *service,
                               const cw_file_digests *digests);
// With its lease, its timeline and its recent events.
void cw_checkpoint_add_world(cw_checkpoint *checkpoint, const cw_hosted *world,
                             const cw_parallel *parallel);
// The same with less memory, but it stops the world for longer.
void cw_checkpoint_add_encoded_world(cw_checkpoint *checkpoint, const cw_hosted *world);
// For the worlds that are added from here on.
void cw_checkpoint_leave_out_events(cw_checkpoint *checkpoint);
// Frees one that will not be encoded, or NULL.
void cw_checkpoint_discard(cw_checkpoint *checkpoint);
// Gives the start of a file, which the caller frees even after a failure. Frees the checkpoint.
bool cw_checkpoint_encode(cw_checkpoint *checkpoint, cw_writer *records, cw_error *error);
// Appends a whole FILES record.
void cw_checkpoint_write_digests(cw_writer *records, const cw_file_digests *digests);

typedef struct {
    uint64_t format, simulation_version;
    cw_limits limits; // that its inputs ran under
} cw_checkpoint_info;

// Reads the start of a file into an empty service. After a failure the service may hold part of it.
bool cw_checkpoint_restore(cw_cursor *file, cw_service *service, cw_source_cache *cache,
                           cw_file_digests *digests, cw_checkpoint_info *info, cw_error *error);
