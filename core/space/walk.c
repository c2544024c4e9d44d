// Searches a grid. A walk grows a rectangle of cells outward from its centre, nearest edge first,
// and holds what it has met in a heap; the top is given out once no unseen cell could beat it.
#include "space/cells.h"

#include <assert.h>

// More than the rounding error of two coordinates in cells.
#define CELL_SLACK 1e-5
#define BOUND_SLACK (1 - 1e-9)

// In place of a crowd's index: the tree of loads.
#define ALL_MEMBERS (CW_NONE - 1)

// A member, or a tree's node with the least distance and rank that its members could have.
typedef struct {
    double distance_squared;
    uint64_t rank;
    uint32_t index; // the ticket, or the node
    uint32_t crowd; // CW_NONE for a member
} lead;

// The cells along one axis, inclusive.
typedef struct {
    int32_t low, high;
} span;

struct cw_grid_walk {
    const cw_grid *grid;
    cw_vec3 centre;
    double radius_squared;
    double outside_squared; // from the centre to the grid's bounds
    double origin[2];       // the point of the bounds nearest to the centre, in cells
    span seen[2], wanted[2];
    uint32_t next_edge;    // twice the side, plus 1 for its high end; CW_NONE when all is seen
    double unseen_squared; // nothing in an unseen cell is nearer
    uint32_t load_limit;   // of a narrowed walk
    bool at_anchor;        // likewise
    CW_VECTOR(lead) heap;
};

cw_grid_walk *cw_grid_walk_create(void) {
    return cw_allocate(1, sizeof(cw_grid_walk));
}

void cw_grid_walk_destroy(cw_grid_walk *walk) {
    if (walk) {
        CW_FREE_VECTOR(walk->heap);
        free(walk);
    }
}

static bool nearer(const lead *left, const lead *right) {
    return left->distance_squared < right->distance_squared ||
           (left->distance_squared == right->distance_squared && left->rank < right->rank);
}

static inline void offer(cw_grid_walk *walk, lead found) {
    if (found.distance_squared > walk->radius_squared) {
        return;
    }
    CW_RESERVE(walk->heap, walk->heap.count + 1);
    lead *heap = walk->heap.items;
    size_t at = walk->heap.count++;
    for (; at > 0 && nearer(&found, &heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = found;
}

static lead take_nearest(cw_grid_walk *walk) {
    lead *heap = walk->heap.items;
    lead top = heap[0];
    size_t count = --walk->heap.count;
    lead last = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && nearer(&heap[child + 1], &heap[child]);
        if (!nearer(&heap[child], &last)) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = last;
    return top;
}

static void offer_node(cw_grid_walk *walk, uint32_t crowd, uint32_t index) {
    const cw_tree_node *node = &walk->grid->crowds.items[crowd].tree.nodes.items[index];
    double squared = cw_distance_squared(walk->centre, cw_box_nearest(&node->box, walk->centre));
    offer(walk, (lead){squared, node->least_rank, index, crowd});
}

static void open_node(cw_grid_walk *walk, uint32_t crowd, uint32_t index) {
    const cw_tree *tree = &walk->grid->crowds.items[crowd].tree;
    const cw_tree_node *node = &tree->nodes.items[index];
    if (node->children) {
        offer_node(walk, crowd, node->children);
        offer_node(walk, crowd, node->children + 1);
        return;
    }
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        const cw_tree_entry *entry = &tree->entries.items[i];
        double squared = cw_distance_squared(walk->centre, entry->position);
        offer(walk, (lead){squared, entry->rank, entry->ticket, CW_NONE});
    }
}

static void offer_if_light(cw_grid_walk *walk, uint32_t index) {
    const cw_loads *loads = &walk->grid->loads;
    if (loads->by_node.items[index] < walk->load_limit) {
        const cw_tree_node *node = &loads->tree.nodes.items[index];
        double squared =
            walk->at_anchor
                ? loads->nearest.items[index]
                : cw_distance_squared(walk->centre, cw_box_nearest(&node->box, walk->centre));
        offer(walk, (lead){squared, node->least_rank, index, ALL_MEMBERS});
    }
}

static void offer_entry(cw_grid_walk *walk, const cw_tree_entry *entry) {
    double squared = cw_distance_squared(walk->centre, entry->position);
    offer(walk, (lead){squared, entry->rank, entry->ticket, CW_NONE});
}

static void open_light_node(cw_grid_walk *walk, uint32_t index) {
    const cw_loads *loads = &walk->grid->loads;
    const cw_tree_node *node = &loads->tree.nodes.items[index];
    if (node->children) {
        offer_if_light(walk, node->children);
        offer_if_light(walk, node->children + 1);
        return;
    }
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        if (loads->by_entry.items[i] < walk->load_limit) {
            offer_entry(walk, &loads->tree.entries.items[i]);
        }
    }
}

static inline void open_slot(cw_grid_walk *walk, uint32_t slot) {
    const cw_grid *grid = walk->grid;
    uint32_t ticket = grid->heads.items[slot];
    uint32_t number = ticket && grid->crowds.count ? grid->crowd_numbers.items[slot] : 0;
    if (number && !grid->crowds.items[number - 1].stale) {
        offer_node(walk, number - 1, 0);
        return;
    }
    while (ticket) {
        const cw_member *member = &grid->members.items[ticket];
        double squared = cw_distance_squared(walk->centre, member->position);
        offer(walk, (lead){squared, member->rank, ticket, CW_NONE});
        ticket = member->next;
    }
}

static void find_next_edge(cw_grid_walk *walk) {
    double gap = INFINITY;
    uint32_t edge = CW_NONE;
    for (uint32_t side = 0; side < 2; side++) {
        span seen = walk->seen[side];
        double below = seen.low > walk->wanted[side].low ? walk->origin[side] - seen.low : INFINITY;
        double above =
            seen.high < walk->wanted[side].high ? seen.high + 1 - walk->origin[side] : INFINITY;
        edge = below < gap ? 2 * side : edge;
        gap = below < gap ? below : gap;
        edge = above < gap ? 2 * side + 1 : edge;
        gap = above < gap ? above : gap;
    }
    double distance = (gap > CELL_SLACK ? gap - CELL_SLACK : 0) * walk->grid->layout.size;
    walk->next_edge = edge;
    walk->unseen_squared = (walk->outside_squared + distance * distance) * BOUND_SLACK;
}

static void grow(cw_grid_walk *walk) {
    const cw_layout *layout = &walk->grid->layout;
    uint32_t side = walk->next_edge / 2;
    int32_t line = walk->next_edge % 2 ? ++walk->seen[side].high : --walk->seen[side].low;
    span along = walk->seen[1 - side];
    for (int32_t cell = along.low; cell <= along.high; cell++) {
        open_slot(walk, side ? cw_slot_at(layout, cell, line) : cw_slot_at(layout, line, cell));
    }
    find_next_edge(walk);
}

// The cells along one side that can hold a result. If they would wrap round the table, it is the
// table's width about `middle` instead, which meets each slot once, at its nearest.
static span wanted_span(const cw_grid_walk *walk, uint32_t side, double radius, int32_t middle) {
    const cw_grid *grid = walk->grid;
    uint32_t axis = grid->layout.axes[side];
    double low = cw_along(walk->centre, axis) - radius;
    double high = cw_along(walk->centre, axis) + radius;
    double least = cw_along(grid->bounds.low, axis);
    double greatest = cw_along(grid->bounds.high, axis);
    span cells = {cw_cell_of(&grid->layout, low > least ? low : least),
                  cw_cell_of(&grid->layout, high < greatest ? high : greatest)};
    int32_t width = (int32_t)(1U << grid->layout.bits[side]);
    if (cells.high - cells.low < width) {
        return cells;
    }
    // The slot opposite `middle` lies as many cells away on both sides: take it on the nearer.
    int32_t below = walk->origin[side] - middle < 0.5 ? width / 2 : (width - 1) / 2;
    return (span){middle - below, middle - below + width - 1};
}

// Leaves `seen` at the middle cell, which is not yet opened. False if no member is in reach.
static inline bool aim(cw_grid_walk *walk, const cw_grid *grid, cw_vec3 centre, double radius) {
    cw_vec3 inside = cw_box_nearest(&grid->bounds, centre);
    walk->grid = grid;
    walk->centre = centre;
    walk->radius_squared = radius * radius;
    walk->outside_squared = cw_distance_squared(centre, inside);
    walk->heap.count = 0;
    if (!grid->count || radius < 0 || walk->outside_squared > walk->radius_squared) {
        walk->next_edge = CW_NONE;
        return false;
    }
    for (uint32_t side = 0; side < 2; side++) {
        walk->origin[side] = cw_in_cells(&grid->layout, cw_along(inside, grid->layout.axes[side]));
        int32_t middle = (int32_t)walk->origin[side];
        walk->seen[side] = (span){middle, middle};
        walk->wanted[side] = wanted_span(walk, side, cw_padded_radius(radius), middle);
    }
    return true;
}

void cw_grid_walk_begin(cw_grid_walk *walk, const cw_grid *grid, cw_vec3 centre, double radius) {
    if (aim(walk, grid, centre, radius)) {
        open_slot(walk, cw_slot_at(&grid->layout, walk->seen[0].low, walk->seen[1].low));
        find_next_edge(walk);
    }
}

void cw_grid_walk_narrow(cw_grid_walk *walk, uint32_t limit) {
    assert(walk->grid->loads.current);
    walk->load_limit = limit;
    walk->at_anchor = limit && cw_anchor_is(walk->grid->loads.anchor, walk->centre, limit);
    walk->next_edge = CW_NONE;
    walk->heap.count = 0;
    offer_if_light(walk, 0);
}

void cw_grid_walk_include(cw_grid_walk *walk, uint32_t ticket) {
    const cw_loads *loads = &walk->grid->loads;
    uint32_t entry = loads->entry_of.items[ticket];
    if (loads->by_entry.items[entry] >= walk->load_limit) {
        offer_entry(walk, &loads->tree.entries.items[entry]);
    }
}

bool cw_grid_walk_next(cw_grid_walk *walk, cw_neighbour *neighbour) {
    for (;;) {
        while (
            walk->next_edge != CW_NONE &&
            (!walk->heap.count || walk->heap.items[0].distance_squared >= walk->unseen_squared)) {
            grow(walk);
        }
        if (!walk->heap.count) {
            return false;
        }
        lead top = take_nearest(walk);
        if (top.crowd == CW_NONE) {
            const cw_member *member = &walk->grid->members.items[top.index];
            *neighbour = (cw_neighbour){member->payload, member->position, top.distance_squared};
            return true;
        }
        if (top.crowd == ALL_MEMBERS) {
            open_light_node(walk, top.index);
        } else {
            open_node(walk, top.crowd, top.index);
        }
    }
}

// A walk without its heap. It still grows outward, since a test is likeliest to pass nearby.
typedef struct {
    cw_grid_walk walk;
    uint32_t wanted; // how many more
    cw_grid_test test;
    void *context;
} tally;

static inline void tally_member(tally *counting, const cw_member *member) {
    double squared = cw_distance_squared(counting->walk.centre, member->position);
    if (squared <= counting->walk.radius_squared) {
        cw_neighbour found = {member->payload, member->position, squared};
        counting->wanted -= counting->test(counting->context, &found);
    }
}

static void tally_node(tally *counting, const cw_tree *tree, uint32_t index) {
    const cw_grid_walk *walk = &counting->walk;
    const cw_tree_node *node = &tree->nodes.items[index];
    cw_vec3 nearest = cw_box_nearest(&node->box, walk->centre);
    if (!counting->wanted || cw_distance_squared(walk->centre, nearest) > walk->radius_squared) {
        return;
    }
    if (node->children) {
        tally_node(counting, tree, node->children);
        tally_node(counting, tree, node->children + 1);
        return;
    }
    for (uint32_t i = node->first; i < node->first + node->count && counting->wanted; i++) {
        tally_member(counting, &walk->grid->members.items[tree->entries.items[i].ticket]);
    }
}

static void tally_slot(tally *counting, uint32_t slot) {
    const cw_grid *grid = counting->walk.grid;
    uint32_t ticket = grid->heads.items[slot];
    uint32_t number = ticket && grid->crowds.count ? grid->crowd_numbers.items[slot] : 0;
    if (number && !grid->crowds.items[number - 1].stale) {
        tally_node(counting, &grid->crowds.items[number - 1].tree, 0);
        return;
    }
    for (; ticket && counting->wanted; ticket = grid->members.items[ticket].next) {
        tally_member(counting, &grid->members.items[ticket]);
    }
}

uint32_t cw_grid_count_within(const cw_grid *grid, cw_vec3 centre, double radius, uint32_t most,
                              cw_grid_test test, void *context) {
    tally counting = {.wanted = most, .test = test, .context = context};
    cw_grid_walk *walk = &counting.walk;
    const cw_layout *layout = &grid->layout;
    if (!aim(walk, grid, centre, radius)) {
        return 0;
    }
    tally_slot(&counting, cw_slot_at(layout, walk->seen[0].low, walk->seen[1].low));
    for (find_next_edge(walk); counting.wanted && walk->next_edge != CW_NONE;
         find_next_edge(walk)) {
        uint32_t side = walk->next_edge / 2;
        int32_t line = walk->next_edge % 2 ? ++walk->seen[side].high : --walk->seen[side].low;
        for (int32_t cell = walk->seen[1 - side].low; cell <= walk->seen[1 - side].high; cell++) {
            tally_slot(&counting,
                       side ? cw_slot_at(layout, cell, line) : cw_slot_at(layout, line, cell));
        }
    }
    return most - counting.wanted;
}

bool cw_grid_is_within(const cw_grid *grid, cw_vec3 centre, double radius) {
    double squared = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double at = cw_along(centre, axis);
        double farthest = fmax(fabs(at - cw_along(grid->bounds.low, axis)),
                               fabs(at - cw_along(grid->bounds.high, axis)));
        squared += farthest * farthest;
    }
    return radius >= 0 && squared <= radius * radius * BOUND_SLACK;
}
