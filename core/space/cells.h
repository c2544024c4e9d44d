// The inside of a grid, shared by the files of this layer alone.
//
// Square cells tile the plane of the two axes along which the members are most spread. A cell's
// coordinates wrap round a table of slots, so neighbouring cells are neighbours in memory, any
// coordinates fit, and cells that collide only add members that the distance test turns away. A
// slot lists its members; one with too many also gets a tree over them.
#pragma once

#include "space/grid.h"
#include "space/tree.h"

// A slot with more members than this gets a tree.
enum { CW_CROWDED = 32 };

// Ticket 0 is never given out, so 0 ends a list.
typedef struct {
    cw_vec3 position;
    uint32_t next; // in its slot, or among the free tickets
    uint64_t rank, payload;
    uint32_t previous;
    uint32_t slot; // CW_NONE for a free ticket
} cw_member;

typedef struct {
    cw_tree tree;
    uint32_t slot;
    bool stale; // its slot has changed since the last settling
} cw_crowd;

typedef struct {
    uint32_t axes[2];
    uint32_t bits[2]; // the table has 2^bits slots along each
    double size, inverse_size;
} cw_layout;

typedef CW_VECTOR(uint32_t) cw_words;

typedef struct {
    cw_vec3 centre;
    uint32_t limit; // 0 for none
} cw_anchor;

typedef struct {
    cw_tree tree;
    cw_words entry_of;          // by ticket
    cw_words by_entry, by_node; // a node has the least load beneath it
    bool current;               // no member has come, moved or gone since it was built
    cw_anchor anchor, latest;
    uint64_t repeats;          // of the latest walk
    CW_VECTOR(double) nearest; // by node: the squared distance from the anchor to a lighter member
} cw_loads;

static inline bool cw_anchor_is(cw_anchor anchor, cw_vec3 centre, uint32_t limit) {
    return anchor.limit == limit && cw_distance_squared(anchor.centre, centre) == 0;
}

struct cw_grid {
    cw_layout layout;
    cw_box bounds; // hold every member, loosely
    // By slot: the first ticket, how many there are, and the crowd's index plus one, or 0.
    cw_words heads, counts, crowd_numbers;
    CW_VECTOR(cw_member) members; // by ticket
    CW_VECTOR(cw_crowd) crowds;
    cw_words stale_crowds, free_crowds;
    uint32_t count, free_ticket;
    double reach;
    uint32_t reviewed_count; // `count` when the layout was last considered
    uint64_t changes;        // since then
    cw_loads loads;
};

// The layout that suits the members as they stand. `bounds` must be tight.
cw_layout cw_layout_choose(const cw_grid *grid);

// A coordinate in cells, shifted and clamped so that truncating it names the cell.
static inline double cw_in_cells(const cw_layout *layout, double coordinate) {
    double cells = coordinate * layout->inverse_size + 0x1p29;
    cells = cells > 0 ? cells : 0;
    return cells < 0x1p30 ? cells : 0x1p30;
}

static inline int32_t cw_cell_of(const cw_layout *layout, double coordinate) {
    return (int32_t)cw_in_cells(layout, coordinate);
}

static inline uint32_t cw_slot_at(const cw_layout *layout, int32_t column, int32_t row) {
    uint32_t across = (uint32_t)column & ((1U << layout->bits[0]) - 1);
    uint32_t down = (uint32_t)row & ((1U << layout->bits[1]) - 1);
    return down << layout->bits[0] | across;
}

// A radius widened enough that rounding cannot hide a cell with a member inside it.
static inline double cw_padded_radius(double radius) {
    return radius * (1 + 1e-9);
}
