// Queries on hub labels. A mark is a float's bits above the number of the entry that gave it: such
// marks order as their costs do, so one unsigned minimum keeps both, with no branch.
#include "nav/index/index.h"

#define UNMARKED UINT64_MAX

static inline uint64_t mark_of(float cost, uint32_t entry) {
    uint32_t bits = 0;
    memcpy(&bits, &cost, sizeof bits);
    return (uint64_t)bits << 32 | entry;
}

// A NaN if it is unmarked, and a NaN's mark is greater than any cost's.
static inline float cost_of(uint64_t mark) {
    uint32_t bits = (uint32_t)(mark >> 32);
    float cost = 0;
    memcpy(&cost, &bits, sizeof cost);
    return cost;
}

// Sets each sighting's run of entries, and returns their total.
static size_t choose_entries(const cw_nav_index *index, cw_sightings *sightings) {
    const cw_nav_labels *labels = &index->labels;
    size_t total = 0;
    for (size_t i = 0; i < sightings->count; i++) {
        cw_sighting *seen = &sightings->items[i];
        const cw_label_half *half = &labels->halves[2 * seen->node];
        int side = index->plain ? node_side(&index->nodes.items[seen->node], seen->offset) : 0;
        if (!side) {
            seen->first = half->entry;
            seen->end = seen->state == CW_SIGHTING_BLOCKED ? half->entry : half[2].entry;
        } else {
            half += side > 0;
            seen->first = half->entry;
            seen->end = half->entry + 1;
            cw_xz heading = {seen->offset.x * side, seen->offset.z * side};
            const cw_label_group *group = &labels->groups[half->group];
            const cw_label_group *end = &labels->groups[half[1].group];
            for (; ((end - group - 1) | xz_cross(heading, group->direction)) >= 0; group++) {
                seen->end = group->end;
            }
        }
        cw_prefetch(&labels->entries[seen->first]);
        total += seen->end - seen->first;
    }
    return total;
}

static void mark(const cw_nav_walker *walker, const cw_sightings *sightings) {
    cw_nav_scratch *scratch = walker->body.scratch;
    const cw_label_entry *entries = walker->index->labels.entries;
    while (scratch->hubs.count < walker->index->nodes.count) {
        CW_PUSH(scratch->hubs, UNMARKED);
    }
    uint64_t *hubs = scratch->hubs.items;
    for (size_t i = 0; i < sightings->count; i++) {
        const cw_sighting *seen = &sightings->items[i];
        float leg = (float)xz_length(seen->offset);
        for (uint32_t entry = seen->first, end = seen->end; entry < end; entry++) {
            uint64_t offered = mark_of(leg + entries[entry].cost, entry);
            uint64_t *hub = &hubs[entries[entry].hub];
            *hub = offered < *hub ? offered : *hub;
        }
    }
}

void cw_nav_mark_hubs(const cw_nav_walker *walker, cw_sightings *sightings) {
    choose_entries(walker->index, sightings);
    mark(walker, sightings);
}

void cw_nav_unmark_hubs(const cw_nav_walker *walker, const cw_sightings *sightings) {
    const cw_label_entry *entries = walker->index->labels.entries;
    uint64_t *hubs = walker->body.scratch->hubs.items;
    for (size_t i = 0; i < sightings->count; i++) {
        for (uint32_t entry = sightings->items[i].first, end = sightings->items[i].end; entry < end;
             entry++) {
            hubs[entries[entry].hub] = UNMARKED;
        }
    }
}

static inline uint64_t least_mark(const cw_nav_walker *walker, uint32_t first, uint32_t end,
                                  float leg, uint64_t least) {
    const cw_label_entry *entries = walker->index->labels.entries;
    const uint64_t *hubs = walker->body.scratch->hubs.items;
    for (uint32_t entry = first; entry < end; entry++) {
        uint64_t whole =
            mark_of(cost_of(hubs[entries[entry].hub]) + entries[entry].cost + leg, entry);
        least = whole < least ? whole : least;
    }
    return least;
}

double cw_nav_cost_to_mark(const cw_nav_walker *walker, uint32_t node) {
    const cw_label_half *half = &walker->index->labels.halves[2 * node];
    return cost_of(least_mark(walker, half->entry, half[2].entry, 0, mark_of(INFINITY, 0)));
}

// Of several sightings of one node, one that is not blocked.
static cw_sighting *owner_of(const cw_sightings *sightings, uint32_t entry) {
    cw_sighting *seen = sightings->items;
    while (entry - seen->first >= seen->end - seen->first) {
        seen++;
    }
    return seen;
}

static void add_way_to_hub(const cw_nav_walker *walker, cw_label_step step) {
    cw_nav_scratch *scratch = walker->body.scratch;
    for (; step.node != CW_NONE; step = walker->index->labels.steps[step.entry]) {
        CW_PUSH(scratch->route, (cw_route_step){step.node, CW_NONE});
    }
}

static void unpack(const cw_nav_walker *walker, cw_sighting *const ends[2],
                   const uint32_t entries[2]) {
    cw_nav_scratch *scratch = walker->body.scratch;
    scratch->route.count = 0;
    add_way_to_hub(walker, (cw_label_step){ends[0]->node, entries[0]});
    size_t hub = --scratch->route.count;
    add_way_to_hub(walker, (cw_label_step){ends[1]->node, entries[1]});
    cw_route_step *steps = scratch->route.items;
    for (size_t low = hub, high = scratch->route.count - 1; low < high; low++, high--) {
        cw_route_step moved = steps[low];
        steps[low] = steps[high];
        steps[high] = moved;
    }
}

double cw_nav_join_labels(const cw_nav_walker *walker, cw_sighting *ends[2]) {
    cw_nav_scratch *scratch = walker->body.scratch;
    cw_sightings *lists[] = {&scratch->from_start, &scratch->from_goal};
    // The list that is marked is read twice, so that is the shorter one.
    size_t from_start = choose_entries(walker->index, lists[0]);
    int marked = choose_entries(walker->index, lists[1]) < from_start;
    mark(walker, lists[marked]);
    uint64_t least = mark_of(INFINITY, 0);
    for (size_t i = 0; i < lists[!marked]->count; i++) {
        const cw_sighting *seen = &lists[!marked]->items[i];
        least = least_mark(walker, seen->first, seen->end, (float)xz_length(seen->offset), least);
    }
    if (cost_of(least) < INFINITY) {
        uint32_t entries[2];
        entries[!marked] = (uint32_t)least;
        entries[marked] =
            (uint32_t)scratch->hubs.items[walker->index->labels.entries[(uint32_t)least].hub];
        ends[0] = owner_of(lists[0], entries[0]);
        ends[1] = owner_of(lists[1], entries[1]);
        unpack(walker, ends, entries);
    }
    cw_nav_unmark_hubs(walker, lists[marked]);
    return cost_of(least);
}
