// The file of `serve --record`. It is an aid, so if it cannot be written it ends with a line in the
// log, and the daemon goes on.
#pragma once

#include "service/service.h"

typedef struct cw_recording cw_recording;

// Starts with a checkpoint. An earlier recording is first renamed to PATH.TIME; any other kind of
// file is refused.
cw_recording *cw_recording_open(const char *path, int64_t hash_every, const cw_service *service,
                                cw_error *error);
// These two are for any thread.
void cw_recording_append(cw_recording *recording, const cw_writer *records);
// After each tick's record: adds the world's hash when one is due.
void cw_recording_ticked(cw_recording *recording, const cw_hosted *world);
// Ends with the hash of every world.
void cw_recording_close(cw_recording *recording, const cw_service *service);
