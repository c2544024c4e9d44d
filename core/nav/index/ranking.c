// The order of the hubs decides the labels' size. The next hub is the node on the most paths that
// no hub covers yet, as counted in a sample of shortest-path trees (Delling et al., 2014). A new
// sample is drawn once most of the last is covered.
#include "base/random.h"
#include "nav/index/labelling.h"

enum { SAMPLE_PER_NODE = 16, LEAST_TREES = 64, LARGEST_SAMPLE = 1 << 23, KEPT_PART = 16 };

// A node in one tree. Its descendants follow it.
typedef struct {
    uint32_t node, parent;
    uint32_t span; // it and its descendants
    uint32_t live; // those of them whose path from the root is not covered
} member;

typedef struct {
    cw_labeller *labeller;
    CW_VECTOR(member) members;
    cw_nav_lists by_node;
    size_t live;
    uint64_t *scores;         // by node: the live paths through it, but for those that it starts
    uint32_t *spans, *places; // by node, in the tree being added
    cw_nav_heap best, roots;
} sample;

static void add_tree(sample *s, uint32_t root, cw_nav_pairs *pairs) {
    cw_labeller_search(s->labeller, root);
    const cw_nav_numbers *settled = &s->labeller->settled;
    const cw_search_node *ways = s->labeller->nodes;
    for (size_t i = 0; i < settled->count; i++) {
        s->spans[settled->items[i]] = 1;
    }
    for (size_t i = settled->count - 1; i > 0; i--) {
        s->spans[ways[settled->items[i]].parent] += s->spans[settled->items[i]];
    }
    CW_RESERVE(s->members, s->members.count + settled->count);
    for (size_t i = 0; i < settled->count; i++) {
        uint32_t node = settled->items[i];
        uint32_t span = s->spans[node];
        uint32_t place = (uint32_t)s->members.count;
        uint32_t parent = CW_NONE;
        if (i) {
            // Children fill their parent's span from its end.
            parent = s->places[ways[node].parent];
            s->spans[ways[node].parent] -= span;
            place = parent + s->spans[ways[node].parent];
            s->scores[node] += span;
        }
        s->places[node] = place;
        s->members.items[place] = (member){node, parent, span, span};
        CW_PUSH(*pairs, (cw_nav_pair){node, place});
    }
    s->members.count += settled->count;
}

static void draw(sample *s) {
    const cw_labeller *labeller = s->labeller;
    size_t count = labeller->index->nodes.count;
    s->members.count = s->best.count = s->roots.count = 0;
    for (uint32_t node = 0; node < count; node++) {
        s->scores[node] = 0;
        if (!labeller->ranked[node]) {
            heap_push(&s->roots, cw_random(labeller->rank, node), node);
        }
    }
    cw_nav_pairs pairs = {0};
    size_t wanted = SAMPLE_PER_NODE * s->roots.count;
    for (size_t trees = 0; s->roots.count && pairs.count < LARGEST_SAMPLE &&
                           (trees < LEAST_TREES || pairs.count < wanted);
         trees++) {
        add_tree(s, heap_pop(&s->roots).item, &pairs);
    }
    s->live = pairs.count;
    lists_free(&s->by_node);
    s->by_node = lists_from_pairs(&pairs, count);
    for (uint32_t node = 0; node < count; node++) {
        if (!labeller->ranked[node]) {
            heap_push(&s->best, -(double)s->scores[node], node);
        }
    }
}

static void cover(sample *s, uint32_t place) {
    member *members = s->members.items;
    uint32_t covered = members[place].live;
    for (uint32_t at = members[place].parent; covered && at != CW_NONE; at = members[at].parent) {
        members[at].live -= covered;
        s->scores[members[at].node] -= members[at].parent == CW_NONE ? 0 : covered;
    }
    for (uint32_t at = place; at < place + members[place].span;) {
        uint32_t live = members[at].live;
        s->scores[members[at].node] -= members[at].parent == CW_NONE ? 0 : live;
        members[at].live = 0;
        at += live ? 1 : members[at].span;
    }
    s->live -= covered;
}

static bool rank_by_sample(sample *s) {
    size_t enough = s->live / KEPT_PART;
    while (s->best.count && s->live > enough) {
        cw_heap_entry top = heap_pop(&s->best);
        if (-top.key > (double)s->scores[top.item]) {
            heap_push(&s->best, -(double)s->scores[top.item], top.item);
            continue;
        }
        if (!cw_labeller_add_hub(s->labeller, top.item)) {
            return false;
        }
        for (uint32_t i = s->by_node.first[top.item]; i < s->by_node.first[top.item + 1]; i++) {
            cover(s, s->by_node.values[i]);
        }
    }
    return true;
}

bool cw_labeller_add_all(cw_labeller *labeller) {
    size_t count = labeller->index->nodes.count;
    sample s = {.labeller = labeller,
                .scores = cw_allocate(count, sizeof(uint64_t)),
                .spans = cw_allocate(count, sizeof(uint32_t)),
                .places = cw_allocate(count, sizeof(uint32_t))};
    bool fits = true;
    while (fits && labeller->rank < count) {
        draw(&s);
        fits = rank_by_sample(&s);
    }
    CW_FREE_VECTOR(s.members);
    CW_FREE_VECTOR(s.best);
    CW_FREE_VECTOR(s.roots);
    lists_free(&s.by_node);
    free(s.scores);
    free(s.spans);
    free(s.places);
    return fits;
}
