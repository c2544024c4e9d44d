#include "nav/index/labelling.h"

// Entries read and edges followed. Where many ways are nearly equal, as in a large lattice of
// rooms, labels grow faster than the level, and it is better to give up and search.
enum { BASE_WORK = 1 << 29, WORK_PER_NODE = 12000 };

void cw_nav_make_labels(cw_nav_index *index) {
    size_t count = index->nodes.count;
    cw_labeller labeller = {.index = index,
                            .labels = cw_allocate(count, sizeof(cw_draft_label)),
                            .ranked = cw_allocate(count, sizeof(bool)),
                            .work = BASE_WORK + WORK_PER_NODE * (int64_t)count,
                            .nodes = cw_allocate(count, sizeof(cw_search_node)),
                            .root_costs = cw_allocate(count, sizeof(double))};
    for (size_t hub = 0; hub < count; hub++) {
        labeller.root_costs[hub] = INFINITY;
    }
    if (cw_labeller_add_all(&labeller)) {
        index->labels = cw_labeller_pack(&labeller);
    }
    for (size_t node = 0; node < count; node++) {
        CW_FREE_VECTOR(labeller.labels[node]);
    }
    free(labeller.labels);
    free(labeller.ranked);
    free(labeller.nodes);
    free(labeller.root_costs);
    free(labeller.opened.stamps);
    CW_FREE_VECTOR(labeller.settled);
    CW_FREE_VECTOR(labeller.open);
}
