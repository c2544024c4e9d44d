#include "space/tree.h"

#include "base/random.h"

enum { LEAF_SIZE = 8 };

// Ranks are unique, so no two entries are equal.
static bool before(const cw_tree_entry *left, const cw_tree_entry *right, uint32_t axis) {
    float a = cw_along(left->position, axis);
    float b = cw_along(right->position, axis);
    return (a < b) | ((a == b) & (left->rank < right->rank));
}

static void swap(cw_tree_entry *left, cw_tree_entry *right) {
    cw_tree_entry kept = *left;
    *left = *right;
    *right = kept;
}

// Quickselect: moves the entries that sort before the one at `middle` in front of it.
static void select_middle(cw_tree_entry *entries, uint32_t count, uint32_t middle, uint32_t axis) {
    uint32_t low = 0;
    uint32_t high = count - 1;
    while (low < high) {
        swap(&entries[low + cw_hash_combine(low, high) % (high - low + 1)], &entries[high]);
        const cw_tree_entry pivot = entries[high];
        uint32_t split = low;
        for (uint32_t i = low; i < high; i++) {
            bool smaller = before(&entries[i], &pivot, axis);
            swap(&entries[i], &entries[split]);
            split += smaller;
        }
        swap(&entries[split], &entries[high]);
        if (split == middle) {
            return;
        }
        if (split < middle) {
            low = split + 1;
        } else {
            high = split - 1;
        }
    }
}

static void add_node(cw_tree *tree, uint32_t first, uint32_t count) {
    cw_tree_node node = {
        .box = cw_box_empty(), .least_rank = UINT64_MAX, .first = first, .count = count};
    for (uint32_t i = first; i < first + count; i++) {
        const cw_tree_entry *entry = &tree->entries.items[i];
        cw_box_include(&node.box, entry->position);
        node.least_rank = entry->rank < node.least_rank ? entry->rank : node.least_rank;
    }
    CW_PUSH(tree->nodes, node);
}

static uint32_t widest_axis(const cw_box *box) {
    uint32_t axis = cw_box_extent(box, 1) > cw_box_extent(box, 0) ? 1 : 0;
    return cw_box_extent(box, 2) > cw_box_extent(box, axis) ? 2 : axis;
}

void cw_tree_build(cw_tree *tree) {
    tree->nodes.count = 0;
    add_node(tree, 0, (uint32_t)tree->entries.count);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const cw_tree_node node = tree->nodes.items[i];
        if (node.count <= LEAF_SIZE) {
            continue;
        }
        uint32_t half = node.count / 2;
        select_middle(tree->entries.items + node.first, node.count, half, widest_axis(&node.box));
        tree->nodes.items[i].children = (uint32_t)tree->nodes.count;
        add_node(tree, node.first, half);
        add_node(tree, node.first + half, node.count - half);
    }
}

void cw_tree_free(cw_tree *tree) {
    CW_FREE_VECTOR(tree->entries);
    CW_FREE_VECTOR(tree->nodes);
}
