#include "nav/mesh/bvh.h"

#include "base/random.h"

enum { LEAF_ITEMS = 4 };

cw_bvh_box cw_bvh_box_of(cw_xz point, double height) {
    return (cw_bvh_box){point, point, (float)height, (float)height};
}

cw_bvh_box cw_bvh_join(cw_bvh_box a, cw_bvh_box b) {
    a.low.x = b.low.x < a.low.x ? b.low.x : a.low.x;
    a.low.z = b.low.z < a.low.z ? b.low.z : a.low.z;
    a.high.x = b.high.x > a.high.x ? b.high.x : a.high.x;
    a.high.z = b.high.z > a.high.z ? b.high.z : a.high.z;
    a.bottom = b.bottom < a.bottom ? b.bottom : a.bottom;
    a.top = b.top > a.top ? b.top : a.top;
    return a;
}

static int64_t middle_of(const cw_bvh_box *box, bool by_x) {
    return by_x ? (int64_t)box->low.x + box->high.x : (int64_t)box->low.z + box->high.z;
}

// Quickselect: the lesser half of the items end up first.
static void halve(uint32_t *items, int64_t count, const cw_bvh_box *boxes, bool by_x) {
    int64_t low = 0;
    int64_t high = count - 1;
    while (low < high) {
        uint64_t pick = cw_hash_combine((uint64_t)low, (uint64_t)high) % (uint64_t)(high - low + 1);
        int64_t pivot = middle_of(&boxes[items[low + (int64_t)pick]], by_x);
        int64_t i = low;
        int64_t j = high;
        while (i <= j) {
            while (middle_of(&boxes[items[i]], by_x) < pivot) {
                i++;
            }
            while (middle_of(&boxes[items[j]], by_x) > pivot) {
                j--;
            }
            if (i <= j) {
                uint32_t moved = items[i];
                items[i++] = items[j];
                items[j--] = moved;
            }
        }
        low = j < count / 2 ? i : low;
        high = count / 2 < i ? j : high;
    }
}

cw_bvh cw_bvh_build(const cw_bvh_box *boxes, uint32_t count) {
    cw_bvh tree = {.items = cw_allocate(count, sizeof(uint32_t)), .item_count = count};
    for (uint32_t i = 0; i < count; i++) {
        tree.items[i] = i;
    }
    if (count) {
        CW_PUSH(tree.nodes, (cw_bvh_node){.count = count});
    }
    for (size_t at = 0; at < tree.nodes.count; at++) {
        cw_bvh_node node = tree.nodes.items[at];
        uint32_t *items = tree.items + node.first;
        node.box = boxes[items[0]];
        for (uint32_t i = 1; i < node.count; i++) {
            node.box = cw_bvh_join(node.box, boxes[items[i]]);
        }
        if (node.count > LEAF_ITEMS) {
            cw_xz size = xz_minus(node.box.high, node.box.low);
            uint32_t half = node.count / 2;
            halve(items, node.count, boxes, size.x > size.z);
            CW_PUSH(tree.nodes, (cw_bvh_node){.first = node.first, .count = half});
            CW_PUSH(tree.nodes,
                    (cw_bvh_node){.first = node.first + half, .count = node.count - half});
            node.first = (uint32_t)tree.nodes.count - 2;
            node.count = 0;
        }
        tree.nodes.items[at] = node;
    }
    return tree;
}

void cw_bvh_free(cw_bvh *tree) {
    CW_FREE_VECTOR(tree->nodes);
    free(tree->items);
}

size_t cw_bvh_bytes(const cw_bvh *tree) {
    return tree->nodes.capacity * sizeof(cw_bvh_node) + tree->item_count * sizeof(uint32_t);
}

double cw_bvh_distance(const cw_bvh_box *box, cw_xzf point, double height, double height_scale) {
    double x = cw_max(cw_max(box->low.x - point.x, point.x - box->high.x), 0);
    double z = cw_max(cw_max(box->low.z - point.z, point.z - box->high.z), 0);
    double y = cw_max(cw_max(box->bottom - height, height - box->top), 0) * height_scale;
    return sqrt(x * x + y * y + z * z);
}

void cw_bvh_start(cw_bvh_cursor *cursor, const cw_bvh *tree, cw_xz from, cw_xz to, double margin) {
    cursor->tree = tree;
    cursor->from = from;
    cursor->to = to;
    cursor->margin = margin + 1;
    cursor->next = cursor->end = 0;
    cursor->stack[0] = 0;
    cursor->depth = tree->nodes.count > 0;
}

// By separating axes: x, z, and the segment's normal.
static bool overlaps(const cw_bvh_cursor *cursor, const cw_bvh_box *box) {
    cw_xzf half = xzf_times(xzf_of(xz_minus(cursor->to, cursor->from)), 0.5);
    cw_xzf size = xzf_times(xzf_of(xz_minus(box->high, box->low)), 0.5);
    cw_xzf gap = {box->low.x + size.x - cursor->from.x - half.x,
                  box->low.z + size.z - cursor->from.z - half.z};
    size = (cw_xzf){size.x + cursor->margin, size.z + cursor->margin};
    return fabs(gap.x) <= size.x + fabs(half.x) && fabs(gap.z) <= size.z + fabs(half.z) &&
           fabs(xzf_cross(half, gap)) <= size.x * fabs(half.z) + size.z * fabs(half.x);
}

bool cw_bvh_next(cw_bvh_cursor *cursor, uint32_t *item) {
    while (cursor->next == cursor->end) {
        if (!cursor->depth) {
            return false;
        }
        const cw_bvh_node *node = &cursor->tree->nodes.items[cursor->stack[--cursor->depth]];
        if (!overlaps(cursor, &node->box)) {
            continue;
        }
        cursor->next = node->first;
        cursor->end = node->first + node->count;
        if (!node->count) {
            cursor->stack[cursor->depth++] = node->first + 1;
            cursor->stack[cursor->depth++] = node->first;
        }
    }
    *item = cursor->tree->items[cursor->next++];
    return true;
}
