// A crowd's arrays. They keep only memory between steps: a step is a pure function of the bodies,
// in the order given.
#pragma once

#include "base/memory.h"
#include "crowd/tiles.h"
#include "crowd/walls.h"

#include <math.h>

// The most floats in one register, on any CPU.
enum { CW_WIDEST_SIMD = 8 };

// What others need to know of a body, in one cache line. Steering loads it four members at a time.
typedef struct {
    float x, z, rest_x, rest_z; // the position, and what rounding it to floats left over
    float radius, stride, heading_x, heading_z;
    float push_x, push_z;
    int32_t priority;
    uint32_t name;
    float urgency, view, veer, remaining;
} cw_body_summary;

// Two runs of places in which a body may have neighbours. Either may be empty.
typedef struct {
    uint32_t first[2], end[2];
} cw_run_pair;

// A body that has neighbours to steer by. Their places, and then its own, are in its worker's list.
typedef struct {
    uint32_t place, first, count;
    uint32_t kind; // bodies of one kind take about the same work
} cw_neighbourhood;

typedef struct {
    CW_VECTOR(cw_run_pair) runs;
    CW_VECTOR(uint32_t) neighbours;
    CW_VECTOR(unsigned char) contacts; // see kernel/batch.h
    cw_walls walls;                    // it owns the scratch
    size_t displaced;
    bool placed_fixture;
    char apart[64]; // from the next worker's cache line
} cw_crowd_worker;

// What holds for all bodies in one step.
typedef struct {
    uint64_t seed;         // breaks ties; change it once a second
    bool new_second;       // priorities age in this step
    bool portable;         // use no AVX2
    const cw_level *level; // NULL on an open plain
    const cw_door_set *closed;
} cw_crowd_settings;

// Empty when zeroed.
typedef struct {
    size_t count;
    CW_VECTOR(cw_tiles) sizes; // so that one giant does not make everybody's tiles large

    // The arrays share one allocation. They are read in random order, so a large one has huge
    // pages.
    void *memory;
    size_t capacity; // in bytes
    // By index.
    cw_body *bodies;
    uint8_t *outcomes;
    uint32_t *slots;
    // By slot, its first place.
    uint32_t *starts;
    size_t start_count;
    // By place, which is the order of slots. A fixture's radius is negated in `radii`.
    cw_body_summary *summaries;
    float *xs, *ys, *zs, *radii;
    int32_t *stirs;  // -1 if it walks or is backing off, which alone disturbs one that stands
    uint32_t *order; // the body's index

    CW_VECTOR(cw_crowd_worker) workers;
    cw_crowd_settings settings;
    bool has_fixtures;
} cw_crowd;

static inline void cw_prefetch_body(const cw_body *body) {
    cw_prefetch(body);
    cw_prefetch(&body->state.triangle);
}

// Radii share tiles if they lie between the same two of ..., 1/8, 1/2, 2, 8, ...
static inline int cw_size_class(float radius) {
    return (ilogbf(radius) + 1025) / 2;
}

// The tiles of a radius, or NULL if none like it was reserved.
static inline cw_tiles *cw_crowd_tiles(const cw_crowd *crowd, float radius) {
    for (size_t index = 0; index < crowd->sizes.count; index++) {
        cw_tiles *tiles = &crowd->sizes.items[index];
        if (tiles->largest == radius || cw_size_class(tiles->largest) == cw_size_class(radius)) {
            return tiles;
        }
    }
    return NULL;
}
