// A service's library and worlds, as the records that open a journal. Taking one only copies, so
// that ticks resume soon; any thread may then compress and write it.
#pragma once

#include "server/config/file_digests.h"
#include "server/storage/record.h"
#include "service/service.h"

typedef struct cw_checkpoint cw_checkpoint;

// It leaves out the world `except`. That and `digests` may be NULL.
cw_checkpoint *cw_checkpoint_take(const cw_service *service, const cw_file_digests *digests,
                                  const cw_hosted *except);
// Gives the start of a file, which the caller frees even after a failure. Frees the checkpoint.
bool cw_checkpoint_encode(cw_checkpoint *checkpoint, cw_writer *records, cw_error *error);
// Appends a whole FILES record.
void cw_checkpoint_write_digests(cw_writer *records, const cw_file_digests *digests);

typedef struct {
    uint64_t format, simulation_version;
    cw_limits limits; // that its inputs ran under
} cw_checkpoint_info;

// Reads the start of a file into an empty service. After a failure the service may hold part of it.
bool cw_checkpoint_restore(cw_cursor *file, cw_service *service, cw_file_digests *digests,
                           cw_checkpoint_info *info, cw_error *error);
