// A save: a world's byte stream with its clock, pause and timeline, compressed, under a header that
// holds the format's version and a checksum.
#pragma once

#include "service/service.h"

enum { CW_SAVE_FORMAT = 1 };

// Appends the save to `bytes`. Returns its size before compression, which limits.save_bytes caps.
size_t cw_save_pack(const cw_hosted *hosted, cw_writer *bytes);

typedef struct {
    cw_world *world;       // the caller's
    cw_timeline *timeline; // the caller's; may be NULL
    bool manual, paused;
} cw_saved;

// Refuses what is truncated, corrupt, of a newer format or over the service's limits. The world
// gets a newly drawn epoch; the service is otherwise unchanged.
bool cw_save_unpack(cw_service *service, const void *bytes, size_t size, cw_saved *saved,
                    cw_error *error);
