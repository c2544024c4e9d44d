#include "nav/index/labelling.h"

enum {
    BASE_ENTRIES = 1 << 21,
    ENTRIES_PER_NODE = 192,
    MOST_ENTRIES = 1 << 24,
};

// Sums of the same legs in another order differ by less than this.
#define SAME_COST (1 + 1e-13)
#define LONGER (1 + 1e-9)

static bool is_covered(cw_labeller *labeller, uint32_t node, double cost) {
    const cw_draft_label *label = &labeller->labels[node];
    double most = cost * SAME_COST;
    labeller->work -= (int64_t)label->count;
    // Four at a time, which has a quarter of the branches. The newest hubs are the likeliest.
    const double *roots = labeller->root_costs;
    size_t left = label->count;
    for (; left >= 4; left -= 4) {
        const cw_draft_entry *e = &label->items[left - 4];
        if (cw_min(cw_min(roots[e[0].hub] + e[0].cost, roots[e[1].hub] + e[1].cost),
                   cw_min(roots[e[2].hub] + e[2].cost, roots[e[3].hub] + e[3].cost)) <= most) {
            return true;
        }
    }
    while (left--) {
        if (roots[label->items[left].hub] + label->items[left].cost <= most) {
            return true;
        }
    }
    return false;
}

// On a plain level only taut paths are followed, since no shortest path has any other as a part.
static void relax(cw_labeller *labeller, uint32_t from) {
    const cw_nav_index *index = labeller->index;
    const cw_nav_node *nodes = index->nodes.items;
    cw_search_node reached = labeller->nodes[from];
    cw_xz heading = {0};
    if (index->plain && reached.parent != CW_NONE) {
        heading = xz_minus(nodes[from].at, nodes[reached.parent].at);
    }
    int side = node_side(&nodes[from], heading);
    labeller->work -= index->first_edges[from + 1] - index->first_edges[from];
    for (uint32_t i = index->first_edges[from]; i < index->first_edges[from + 1]; i++) {
        const cw_nav_edge *edge = &index->edges[i];
        double cost = reached.cost + edge->cost;
        if (labeller->ranked[edge->to] ||
            (set_has(&labeller->opened, edge->to) && cost >= labeller->nodes[edge->to].cost)) {
            continue;
        }
        cw_xz onward = xz_minus(nodes[edge->to].at, nodes[from].at);
        if (side &&
            (side * xz_cross(heading, onward) < 0 || side != node_side(&nodes[from], onward))) {
            // It is not followed, but a taut way that is longer still is no shortest path either.
            if (set_add(&labeller->opened, edge->to) ||
                cost * LONGER < labeller->nodes[edge->to].cost) {
                labeller->nodes[edge->to].cost = cost * LONGER;
            }
            continue;
        }
        set_add(&labeller->opened, edge->to);
        labeller->nodes[edge->to] = (cw_search_node){.cost = cost, .parent = from};
        heap_push(&labeller->open, cost, edge->to);
        cw_prefetch(&labeller->labels[edge->to]);
    }
}

// On a large level the labels do not fit in the cache.
static void prefetch_newest(const cw_draft_label *label) {
    enum { PER_LINE = 64 / sizeof(cw_draft_entry), LINES = 8 };
    for (size_t back = 1; back <= label->count && back < LINES * PER_LINE; back += PER_LINE) {
        cw_prefetch(&label->items[label->count - back]);
    }
}

void cw_labeller_search(cw_labeller *labeller, uint32_t root) {
    const cw_draft_label *own = &labeller->labels[root];
    for (size_t i = 0; i < own->count; i++) {
        labeller->root_costs[own->items[i].hub] = own->items[i].cost;
    }
    labeller->settled.count = 0;
    set_clear(&labeller->opened, labeller->index->nodes.count);
    set_add(&labeller->opened, root);
    labeller->nodes[root] = (cw_search_node){.parent = CW_NONE};
    heap_push(&labeller->open, 0, root);
    while (labeller->open.count) {
        cw_heap_entry next = heap_pop(&labeller->open);
        if (labeller->open.count) {
            prefetch_newest(&labeller->labels[labeller->open.items[0].item]);
        }
        if (next.key == labeller->nodes[next.item].cost &&
            (next.item == root || !is_covered(labeller, next.item, next.key))) {
            CW_PUSH(labeller->settled, next.item);
            relax(labeller, next.item);
        }
    }
    for (size_t i = 0; i < own->count; i++) {
        labeller->root_costs[own->items[i].hub] = INFINITY;
    }
}

bool cw_labeller_add_hub(cw_labeller *labeller, uint32_t node) {
    cw_labeller_search(labeller, node);
    for (size_t i = 0; i < labeller->settled.count; i++) {
        uint32_t reached = labeller->settled.items[i];
        const cw_search_node *way = &labeller->nodes[reached];
        CW_PUSH(labeller->labels[reached],
                (cw_draft_entry){labeller->rank, way->parent, way->cost});
    }
    labeller->ranked[node] = true;
    labeller->rank++;
    labeller->entries += labeller->settled.count;
    return labeller->work > 0 && labeller->entries <= MOST_ENTRIES &&
           labeller->entries <= BASE_ENTRIES + ENTRIES_PER_NODE * labeller->index->nodes.count;
}
