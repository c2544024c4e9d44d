// Whether there is a way at all, which regions answer without finding it.
#include "nav/index/index.h"

bool cw_nav_is_direct(const cw_nav_body *body, cw_spot from, cw_spot to) {
    return cw_mesh_connects(body->mesh, from, to) && cw_nav_is_clear(body, from, to.at);
}

// Without edges, each node is a region of its own.
static uint32_t region_of(const cw_nav_index *index, uint32_t node) {
    return index->regions ? index->regions[node] : node;
}

static void enter(cw_nav_scratch *scratch, uint32_t region) {
    if (set_add(&scratch->regions, region)) {
        CW_PUSH(scratch->region_stack, region);
    }
}

static void enter_by_edge(void *scratch, cw_nav_edge edge) {
    enter(scratch, edge.to);
}

static void leave(const cw_nav_walker *walker, uint32_t region) {
    cw_nav_scratch *scratch = walker->body.scratch;
    const cw_nav_lists *exits = &walker->index->region_exits;
    if (!walker->index->regions) {
        cw_nav_each_edge(walker, region, enter_by_edge, scratch);
        return;
    }
    for (uint32_t i = exits->first[region]; i < exits->first[region + 1]; i += 2) {
        if (!set_has(&scratch->regions, exits->values[i]) &&
            cw_nav_allows(walker, exits->values[i + 1])) {
            enter(scratch, exits->values[i]);
        }
    }
}

static void flood(const cw_nav_walker *walker, cw_spot from) {
    cw_nav_scratch *scratch = walker->body.scratch;
    set_clear(&scratch->regions, walker->index->nodes.count);
    for (size_t i = 0; i < scratch->from_start.count; i++) {
        cw_sighting *seen = &scratch->from_start.items[i];
        uint32_t region = region_of(walker->index, seen->node);
        if (!set_has(&scratch->regions, region) && cw_nav_confirm(walker, from, seen)) {
            enter(scratch, region);
        }
        while (scratch->region_stack.count) {
            leave(walker, scratch->region_stack.items[--scratch->region_stack.count]);
        }
    }
}

static bool sees_flood(const cw_nav_walker *walker, cw_spot to) {
    cw_nav_scratch *scratch = walker->body.scratch;
    for (size_t i = 0; i < scratch->from_goal.count; i++) {
        cw_sighting *seen = &scratch->from_goal.items[i];
        if (set_has(&scratch->regions, region_of(walker->index, seen->node)) &&
            cw_nav_confirm(walker, to, seen)) {
            return true;
        }
    }
    return false;
}

bool cw_nav_regions_join(const cw_nav_walker *walker, cw_spot from, cw_spot to) {
    flood(walker, from);
    return sees_flood(walker, to);
}

// A search for the closest point asks about many spots in the same few places.
static bool is_beside_refused(cw_nav_reach *reach, cw_spot to) {
    for (uint32_t i = 0; i < reach->refusals && i < CW_COUNT_OF(reach->refused); i++) {
        if (cw_nav_is_direct(&reach->walker->body, to, reach->refused[i])) {
            return true;
        }
    }
    return false;
}

bool cw_nav_reaches(cw_nav_reach *reach, cw_spot to) {
    const cw_nav_walker *walker = reach->walker;
    const cw_nav_index *index = walker->index;
    if (index->islands[reach->from.triangle] != index->islands[to.triangle]) {
        return false;
    }
    bool islands_decide = index->clearance.wall == 0 && !walker->body.closed && !index->one_way;
    if (islands_decide || cw_nav_is_direct(&walker->body, reach->from, to)) {
        return true;
    }
    if (is_beside_refused(reach, to)) {
        return false;
    }
    if (!reach->flooded) {
        cw_nav_look(walker, reach->from, NULL, &walker->body.scratch->from_start);
        flood(walker, reach->from);
        reach->flooded = true;
    }
    cw_nav_look(walker, to, NULL, &walker->body.scratch->from_goal);
    if (sees_flood(walker, to)) {
        return true;
    }
    reach->refused[reach->refusals++ % CW_COUNT_OF(reach->refused)] = to;
    return false;
}
