// A save: a world's byte stream with its clock, pause and timeline, compressed, under a header that
// holds the format's version and a checksum.
#pragma once

#include "methods/worlds/compressor.h"
#include "service/service.h"
#include "world/api/save.h"

enum { CW_SAVE_FORMAT = 1 };

// A save that no longer needs its world, and that any thread may pack.
typedef struct {
    uint32_t flags;
    const char *owner; // borrowed: the name of the world, for a save that is kept; or NULL
    cw_compressor *stream;
    cw_world_copy *copy; // borrowed; NULL when `stream` has the world already
} cw_save_draft;

// Without a copy of the world, it encodes the world now.
cw_save_draft cw_save_begin(const cw_hosted *hosted, cw_world_copy *copy);
// Appends the save to `bytes`, and frees the draft. Returns its size before compression, which
// limits.save_bytes caps.
size_t cw_save_pack(cw_save_draft *draft, cw_writer *bytes);

// Whether the grant allows the world that the save was made of. One that does not say, as those
// that were sent or are damaged do not, is only for a grant of all worlds.
bool cw_save_is_for(const cw_grant *grant, const void *bytes, size_t size);

typedef struct {
    cw_world *world;       // the caller's
    cw_timeline *timeline; // the caller's; may be NULL
    bool manual, paused;
} cw_saved;

// Refuses what is truncated, corrupt, of a newer format or over the service's limits. The world
// gets a newly drawn epoch; the service is otherwise unchanged.
bool cw_save_unpack(cw_service *service, const void *bytes, size_t size, cw_saved *saved,
                    cw_error *error);
