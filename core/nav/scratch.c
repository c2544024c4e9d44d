#include "nav/state.h"

cw_nav_scratch *cw_nav_scratch_create(void) {
    return cw_allocate_aligned(sizeof(cw_nav_scratch));
}

void cw_nav_scratch_destroy(cw_nav_scratch *scratch) {
    if (!scratch) {
        return;
    }
    void *const arrays[] = {
        scratch->flooded.stamps,     scratch->met_doors.stamps, scratch->flood.items,
        scratch->doors.items,        scratch->seeds.items,      scratch->crossed.items,
        scratch->path_doors.items,   scratch->obstacles.items,  scratch->segments.items,
        scratch->cones.items,        scratch->from_start.items, scratch->from_goal.items,
        scratch->from_node.items,    scratch->hubs.items,       scratch->searched.items,
        scratch->opened.stamps,      scratch->finishing.stamps, scratch->regions.stamps,
        scratch->region_stack.items, scratch->open.items,       scratch->nearest.items,
        scratch->candidates.items,   scratch->route.items,      scratch->waypoints.items,
        scratch->sloped.items,       scratch->corners.items,
    };
    for (size_t i = 0; i < CW_COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    free(scratch);
}
