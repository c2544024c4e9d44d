// What a world with `rewind_seconds` keeps in memory: snapshots, each with the inputs that followed
// it. Together they have the format of a log, so any tick between them can be replayed. Only
// whoever holds the world calls these, except where it says otherwise.
#pragma once

#include "server/os/background.h"
#include "service/service.h"

// Whether the world's inputs are wanted now.
bool cw_rewind_is_recording(const cw_hosted *world);
// A whole INPUT or CHANGE record, and the nanoseconds that it took to apply.
void cw_rewind_append(cw_hosted *world, const cw_service *service, const cw_writer *record,
                      uint64_t work);
// These take the snapshots that are due, which the pool then compresses.
void cw_rewind_before_tick(cw_hosted *world, const cw_service *service, cw_background_pool *pool);
void cw_rewind_after_tick(cw_hosted *world, const cw_service *service, cw_background_pool *pool,
                          uint64_t work);

// The service's hooks of these names. The last two need no world, and run on any thread.
cw_rewind *cw_rewind_open(const cw_hosted *world, const cw_service *service, int64_t tick);
bool cw_rewind_play(cw_rewind *rewind, cw_service *empty, cw_error *error);
void cw_rewind_close(cw_rewind *rewind);
