// Lays the labels out so that the entries which keep a path taut are one run in memory.
#include "nav/index/labelling.h"

#include <assert.h>

typedef struct {
    cw_xz direction; // zero if the order does not matter
    int side;        // 1 with the wall on the left, else -1
    uint32_t draft;  // its place in the node's draft
} sorted_entry;

typedef struct {
    const cw_labeller *labeller;
    cw_nav_labels labels;
    uint32_t entries;
    CW_VECTOR(cw_label_group) groups;
    CW_VECTOR(sorted_entry) sorted;
    cw_nav_numbers firsts; // by node, in `places`
    cw_nav_numbers places; // where each entry of each draft went
} packer;

// The ways that leave on one side span less than half a turn, so cross products order them.
static int compare_entries(const void *left, const void *right) {
    const sorted_entry *a = left;
    const sorted_entry *b = right;
    if (a->side != b->side) {
        return a->side - b->side;
    }
    int turn = a->side * sign_of(xz_cross(a->direction, b->direction));
    return turn ? turn : sign_of((int64_t)a->draft - b->draft);
}

static void sort_draft(packer *p, uint32_t node) {
    const cw_nav_index *index = p->labeller->index;
    const cw_nav_node *own = &index->nodes.items[node];
    const cw_draft_label *draft = &p->labeller->labels[node];
    p->sorted.count = 0;
    for (uint32_t i = 0; i + 1 < draft->count; i++) {
        cw_xz direction = xz_minus(index->nodes.items[draft->items[i].parent].at, own->at);
        int side = index->plain ? node_side(own, direction) : 0;
        CW_PUSH(p->sorted, (sorted_entry){side ? direction : (cw_xz){0}, side > 0 ? 1 : -1, i});
    }
    if (index->plain && p->sorted.count) {
        qsort(p->sorted.items, p->sorted.count, sizeof(sorted_entry), compare_entries);
    }
}

static void add_entry(packer *p, uint32_t node, uint32_t draft) {
    const cw_draft_entry *entry = &p->labeller->labels[node].items[draft];
    p->places.items[p->firsts.items[node] + draft] = p->entries;
    p->labels.steps[p->entries] = (cw_label_step){entry->parent, CW_NONE};
    p->labels.entries[p->entries++] = (cw_label_entry){entry->hub, (float)entry->cost};
}

static void pack_node(packer *p, uint32_t node) {
    uint32_t count = (uint32_t)p->labeller->labels[node].count;
    CW_PUSH(p->firsts, (uint32_t)p->places.count);
    p->places.count += count;
    sort_draft(p, node);
    size_t next = 0;
    for (int half = 0; half < 2; half++) {
        size_t first_group = p->groups.count;
        p->labels.halves[2 * node + half] = (cw_label_half){p->entries, (uint32_t)first_group};
        add_entry(p, node, count - 1); // a node is the last hub that it gets
        for (; next < p->sorted.count && (p->sorted.items[next].side > 0) == half; next++) {
            cw_xz direction = p->sorted.items[next].direction;
            if (p->groups.count == first_group ||
                xz_cross(p->groups.items[p->groups.count - 1].direction, direction)) {
                CW_PUSH(p->groups, (cw_label_group){direction, 0});
            }
            add_entry(p, node, p->sorted.items[next].draft);
            p->groups.items[p->groups.count - 1].end = p->entries;
        }
    }
}

static uint32_t find_entry(const packer *p, uint32_t node, uint32_t hub) {
    const cw_draft_label *draft = &p->labeller->labels[node];
    size_t low = 0;
    for (size_t count = draft->count; count > 1; count -= count / 2) {
        low += draft->items[low + count / 2].hub <= hub ? count / 2 : 0;
    }
    assert(draft->items[low].hub == hub);
    return p->places.items[p->firsts.items[node] + low];
}

cw_nav_labels cw_labeller_pack(const cw_labeller *labeller) {
    size_t nodes = labeller->index->nodes.count;
    size_t entries = labeller->entries + nodes;
    packer p = {.labeller = labeller,
                .labels = {.halves = cw_allocate(2 * nodes + 1, sizeof(cw_label_half)),
                           .entries = cw_allocate(entries, sizeof(cw_label_entry)),
                           .steps = cw_allocate(entries, sizeof(cw_label_step))}};
    CW_RESERVE(p.places, entries);
    for (uint32_t node = 0; node < nodes; node++) {
        pack_node(&p, node);
    }
    p.labels.halves[2 * nodes] = (cw_label_half){p.entries, (uint32_t)p.groups.count};
    for (uint32_t i = 0; i < p.entries; i++) {
        cw_label_step *step = &p.labels.steps[i];
        if (step->node != CW_NONE) {
            step->entry = find_entry(&p, step->node, p.labels.entries[i].hub);
        }
    }
    CW_PUSH(p.groups, (cw_label_group){.end = 0}); // queries read one past a half's last
    p.labels.groups = cw_reallocate(p.groups.items, p.groups.count, sizeof(cw_label_group));
    CW_FREE_VECTOR(p.sorted);
    CW_FREE_VECTOR(p.firsts);
    CW_FREE_VECTOR(p.places);
    return p.labels;
}
