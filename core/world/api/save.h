// A world as one canonical, versioned byte stream, which serves both saves and the hash.
#pragma once

#include "nav/level.h"
#include "world/api/world.h"

// Raised whenever the same inputs could lead to another hash.
#define CW_SIMULATION_VERSION 2
// The format that is written. Every earlier one is read.
#define CW_STREAM_VERSION 2

typedef struct {
    void *user;
    void (*write)(void *user, const void *bytes, size_t size);
} cw_sink;

void cw_world_save(const cw_world *world, cw_sink sink);
// The digest of that stream, less the epochs of run tokens.
uint64_t cw_world_hash(const cw_world *world);

// What the stream needs of a world, copied in a small part of the time that encoding takes. One
// thread at a time may use it, while the world goes on or after it is gone.
typedef struct cw_world_copy cw_world_copy;
typedef enum { CW_COPY_TO_SAVE, CW_COPY_TO_HASH } cw_copy_purpose;

// `parallel` may be NULL.
cw_world_copy *cw_world_copy_take(const cw_world *world, cw_copy_purpose purpose,
                                  const cw_parallel *parallel);
// These give what cw_world_save and cw_world_hash gave when it was taken.
void cw_world_copy_save(cw_world_copy *copy, cw_sink sink);
uint64_t cw_world_copy_hash(cw_world_copy *copy);
void cw_world_copy_free(cw_world_copy *copy);

typedef struct {
    void *user;
    // Compiles a brain's `source`; the world takes over the reference.
    const cw_brain *(*compile)(void *user, const char *source, cw_error *error);
    // May refuse the settings, before anything is built on them. May be NULL.
    bool (*admit)(void *user, const cw_world_settings *settings, cw_error *error);
    // The same as `compile`, for a level's `source`. If it is NULL, a save with a level is refused.
    const cw_level *(*compile_level)(void *user, const char *source, cw_error *error);
    // May refuse the memory that a brain's agents are about to take. May be NULL.
    bool (*reserve)(void *user, uint64_t bytes, cw_error *error);
} cw_brain_compiler;

// Checks everything that it reads: the bytes may be hostile.
cw_world *cw_world_load(const void *bytes, size_t size, cw_brain_compiler compiler,
                        const cw_world_options *options, cw_error *error);
