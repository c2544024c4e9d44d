// Tiles over the ground plane, for bodies of about one size. A tile is as wide as a walker sees and
// twice as deep, so that what it sees lies on two rows.
//
// Rows of tiles are laid end to end round a ring of slots, so tiles that are neighbours in a row
// are neighbours in memory, any coordinates fit, and tiles that share a slot only add bodies that
// the distance test turns away.
#pragma once

#include "base/maths.h"

typedef struct {
    double inverse_size;
    uint32_t first_slot; // those before it belong to other sizes
    uint32_t mask;       // the number of slots, a power of two, less one
    uint32_t pitch;      // slots from one row to the next
    uint32_t count;      // of bodies
    float largest;       // radius
} cw_tiles;

// Beyond the clamp no two floats are within a tile of each other, and a body is alone or coincides.
static inline int64_t cw_tile_of(const cw_tiles *tiles, double coordinate) {
    double tile = coordinate * tiles->inverse_size;
    if (__builtin_expect(__builtin_fabs(tile) < 0x1p40, true)) {
        return (int64_t)(tile + 0x1p40);
    }
    return (int64_t)(tile > 0) << 41;
}

static inline uint32_t cw_tile_slot(const cw_tiles *tiles, double x, double z) {
    int64_t place = cw_tile_of(tiles, z / 2) * tiles->pitch + cw_tile_of(tiles, x);
    return tiles->first_slot + ((uint32_t)place & tiles->mask);
}

// Walks the slots that cover a square, each once, as runs of consecutive slots.
typedef struct {
    const cw_tiles *tiles;
    uint32_t row_start, rows, width;
    uint32_t wrapped; // slots of the last row that lie at the start of the ring
} cw_tile_walk;

static inline cw_tile_walk cw_tiles_around(const cw_tiles *tiles, double x, double z,
                                           double reach) {
    int64_t column = cw_tile_of(tiles, x - reach);
    int64_t row = cw_tile_of(tiles, (z - reach) / 2);
    int64_t width = cw_tile_of(tiles, x + reach) - column + 1;
    int64_t rows = cw_tile_of(tiles, (z + reach) / 2) - row + 1;
    if (width > tiles->pitch || rows * tiles->pitch > tiles->mask) {
        return (cw_tile_walk){tiles, 0, 1, tiles->mask + 1, 0};
    }
    return (cw_tile_walk){tiles, (uint32_t)(row * tiles->pitch + column), (uint32_t)rows,
                          (uint32_t)width, 0};
}

// The next run is from `*from` up to, but not including, `*to`.
static inline bool cw_tiles_next(cw_tile_walk *walk, uint32_t *from, uint32_t *to) {
    const cw_tiles *tiles = walk->tiles;
    uint32_t start = 0;
    uint32_t end = walk->wrapped;
    if (end) {
        walk->wrapped = 0;
    } else if (walk->rows) {
        start = walk->row_start & tiles->mask;
        end = start + walk->width;
        if (end > tiles->mask + 1) {
            walk->wrapped = end - (tiles->mask + 1);
            end = tiles->mask + 1;
        }
        walk->row_start += tiles->pitch;
        walk->rows--;
    }
    *from = tiles->first_slot + start;
    *to = tiles->first_slot + end;
    return end != 0;
}

// Gives a whole walk as two runs, of which the second may be empty. That fails only for a wide
// square, or at the end of the ring.
static inline bool cw_tiles_in_two_runs(const cw_tile_walk *walk, uint32_t from[2],
                                        uint32_t to[2]) {
    const cw_tiles *tiles = walk->tiles;
    uint32_t start = walk->row_start & tiles->mask;
    from[0] = tiles->first_slot + start;
    from[1] = from[0] + tiles->pitch;
    to[0] = from[0] + walk->width;
    to[1] = from[1] + walk->width * (walk->rows - 1);
    return walk->rows <= 2 && start + tiles->pitch + walk->width <= tiles->mask;
}
