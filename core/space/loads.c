// Keeps a tree over all of a grid's members, in which each node knows the least load beneath it.
#include "space/anchor.h"
#include "space/cells.h"

static uint32_t least_load(const cw_loads *loads, const cw_tree_node *node) {
    const uint32_t *values = node->children ? loads->by_node.items + node->children
                                            : loads->by_entry.items + node->first;
    uint32_t count = node->children ? 2 : node->count;
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
    }
    return least;
}

static double nearest_beneath(const cw_loads *loads, const cw_tree_node *node) {
    if (node->children) {
        return fmin(loads->nearest.items[node->children], loads->nearest.items[node->children + 1]);
    }
    double least = INFINITY;
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        if (loads->by_entry.items[i] < loads->anchor.limit) {
            cw_vec3 position = loads->tree.entries.items[i].position;
            least = fmin(least, cw_distance_squared(loads->anchor.centre, position));
        }
    }
    return least;
}

// Anchoring costs about as much as the square root of the members' number in walks.
void cw_grid_note_walk(cw_grid *grid, cw_vec3 centre, uint32_t limit) {
    cw_loads *loads = &grid->loads;
    loads->repeats = cw_anchor_is(loads->latest, centre, limit) ? loads->repeats + 1 : 0;
    loads->latest = (cw_anchor){centre, limit};
    if (loads->repeats * loads->repeats < grid->count ||
        cw_anchor_is(loads->anchor, centre, limit)) {
        return;
    }
    loads->anchor = loads->latest;
    CW_RESERVE(loads->nearest, loads->tree.nodes.count);
    for (size_t node = loads->tree.nodes.count; node--;) {
        loads->nearest.items[node] = nearest_beneath(loads, &loads->tree.nodes.items[node]);
    }
}

bool cw_grid_has_loads(const cw_grid *grid) {
    return grid->loads.current;
}

void cw_grid_read_loads(cw_grid *grid, uint32_t (*load_of)(const void *context, uint64_t payload),
                        const void *context) {
    if (!grid->count) {
        return;
    }
    cw_loads *loads = &grid->loads;
    loads->tree.entries.count = 0;
    for (uint32_t ticket = 1; ticket < grid->members.count; ticket++) {
        const cw_member *member = &grid->members.items[ticket];
        if (member->slot != CW_NONE) {
            CW_PUSH(loads->tree.entries, (cw_tree_entry){member->position, ticket, member->rank});
        }
    }
    cw_tree_build(&loads->tree);
    CW_RESERVE(loads->entry_of, grid->members.count);
    CW_RESERVE(loads->by_entry, loads->tree.entries.count);
    CW_RESERVE(loads->by_node, loads->tree.nodes.count);
    for (uint32_t entry = 0; entry < loads->tree.entries.count; entry++) {
        uint32_t ticket = loads->tree.entries.items[entry].ticket;
        loads->entry_of.items[ticket] = entry;
        loads->by_entry.items[entry] = load_of(context, grid->members.items[ticket].payload);
    }
    for (size_t node = loads->tree.nodes.count; node--;) { // children come after their parents
        loads->by_node.items[node] = least_load(loads, &loads->tree.nodes.items[node]);
    }
    loads->anchor.limit = 0;
    loads->current = true;
}

static void update_path(cw_loads *loads, uint32_t index, uint32_t entry) {
    const cw_tree_node *node = &loads->tree.nodes.items[index];
    if (node->children) {
        bool second = entry >= loads->tree.nodes.items[node->children + 1].first;
        update_path(loads, node->children + second, entry);
    }
    loads->by_node.items[index] = least_load(loads, node);
    if (loads->anchor.limit) {
        loads->nearest.items[index] = nearest_beneath(loads, node);
    }
}

void cw_grid_set_load(cw_grid *grid, uint32_t ticket, uint32_t load) {
    cw_loads *loads = &grid->loads;
    if (loads->current) {
        loads->by_entry.items[loads->entry_of.items[ticket]] = load;
        update_path(loads, 0, loads->entry_of.items[ticket]);
    }
}
