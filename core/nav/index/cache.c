// The few indexes that a level keeps.
#include "nav/index/index.h"

void cw_nav_drop_index(cw_nav_index *index) {
    if (!index || atomic_fetch_sub(&index->references, 1) > 1) {
        return;
    }
    cw_nav_free_edges(index);
    CW_FREE_VECTOR(index->nodes);
    lists_free(&index->triangle_nodes);
    free(index->vertex_nodes);
    free(index->portals);
    free(index->islands);
    free(index->labels.halves);
    free(index->labels.groups);
    free(index->labels.entries);
    free(index->labels.steps);
    free(index);
}

cw_nav_index *cw_nav_find_or_keep(cw_level_geometry *geometry, cw_nav_effort effort,
                                  cw_clearance clearance, cw_nav_index *fresh) {
    cw_nav_index **kept = geometry->kept[effort];
    while (atomic_flag_test_and_set_explicit(&geometry->lock, memory_order_acquire)) {
    }
    size_t at = 0;
    while (at < CW_NAV_KEPT_INDEXES && !(kept[at] && kept[at]->clearance.wall == clearance.wall &&
                                         kept[at]->clearance.door == clearance.door)) {
        at++;
    }
    cw_nav_index *found = NULL;
    cw_nav_index *unwanted = fresh;
    if (at == CW_NAV_KEPT_INDEXES && fresh) {
        unwanted = kept[--at];
        kept[at] = fresh;
    }
    if (at < CW_NAV_KEPT_INDEXES) {
        found = kept[at];
        memmove(kept + 1, kept, at * sizeof *kept);
        kept[0] = found;
        atomic_fetch_add(&found->references, 1);
    }
    atomic_flag_clear_explicit(&geometry->lock, memory_order_release);
    cw_nav_drop_index(unwanted);
    return found;
}

void cw_nav_forget_indexes(cw_level_geometry *geometry) {
    for (size_t i = 0; i < CW_NAV_KEPT_INDEXES; i++) {
        cw_nav_drop_index(geometry->kept[CW_NAV_FULL][i]);
        cw_nav_drop_index(geometry->kept[CW_NAV_LIGHT][i]);
    }
}
