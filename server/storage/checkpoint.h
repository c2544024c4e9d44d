// A service's library and worlds, as the records that open a journal. Taking one only copies, so
// that ticks resume soon; any thread may then compress and write it.
#pragma once

#include "server/storage/record.h"
#include "service/service.h"

typedef struct cw_checkpoint cw_checkpoint;

cw_checkpoint *cw_checkpoint_take(const cw_service *service);
// Writes the start of a file, and frees the checkpoint. `size` gets the bytes written.
bool cw_checkpoint_write(cw_checkpoint *checkpoint, int descriptor, uint64_t *size,
                         cw_error *error);
void cw_checkpoint_free(cw_checkpoint *checkpoint);

typedef struct {
    uint64_t simulation_version;
    cw_limits limits; // that its inputs ran under
} cw_checkpoint_info;

// Reads the start of a file into an empty service. After a failure the service may hold part of it.
bool cw_checkpoint_restore(cw_cursor *file, cw_service *service, cw_checkpoint_info *info,
                           cw_error *error);
