#include "world/api/selection.h"

#include "base/random.h"
#include "world/store/navigation.h"
#include "world/store/tags.h"

#include <string.h>

typedef struct {
    uint64_t rank;
    cw_entry entry;
} candidate;

// The `most` candidates of lowest rank so far, as a heap with the highest on top.
typedef struct {
    candidate *items;
    size_t count, most;
} shortlist;

static void offer(shortlist *list, candidate next) {
    candidate *items = list->items;
    size_t place = 0;
    if (list->count < list->most) {
        for (place = list->count++; place && items[(place - 1) / 2].rank < next.rank;) {
            items[place] = items[(place - 1) / 2];
            place = (place - 1) / 2;
        }
    } else if (next.rank < items[0].rank) {
        for (size_t child = 1; child < list->count; child = 2 * place + 1) {
            child += child + 1 < list->count && items[child + 1].rank > items[child].rank;
            if (items[child].rank < next.rank) {
                break;
            }
            items[place] = items[child];
            place = child;
        }
    } else {
        return;
    }
    items[place] = next;
}

// No two serials have the same rank.
static uint64_t rank_of(cw_order order, uint64_t key, uint64_t serial) {
    if (order == CW_AT_RANDOM) {
        return cw_hash_combine(key, serial);
    }
    return order == CW_OLDEST_FIRST ? serial : ~serial;
}

static bool is_inside(const cw_box *box, cw_vec3 point) {
    cw_vec3 nearest = cw_box_nearest(box, point);
    return nearest.x == point.x && nearest.y == point.y && nearest.z == point.z;
}

static void offer_table(shortlist *list, const cw_table *table, const cw_selector *selector) {
    const cw_world *world = table->world;
    uint32_t tag = selector->tag ? cw_names_find(&world->names.tags, selector->tag) : CW_NONE;
    uint64_t key = cw_hash_combine(cw_hash_combine(cw_mix(world->settings.seed), selector->stream),
                                   (uint64_t)world->tick);
    const cw_level *level = selector->zone && world->navigation ? world->navigation->level : NULL;
    uint32_t zone = level ? cw_names_find(&level->zone_names, selector->zone) : CW_NONE;
    size_t count = selector->zone && zone == CW_NONE ? 0 : table->blocks.count;
    for (size_t index = 0; index < count; index++) {
        // Rows are roughly in spawn order, and meeting the best first spares the heap.
        const cw_block *block =
            table->blocks.items[selector->order == CW_NEWEST_FIRST ? count - 1 - index : index];
        const cw_vec3 *positions = cw_block_vectors(block, &table->brain->facts[CW_POSITION]);
        cw_lanes lanes = selector->tag ? block->alive & cw_tagged(&block->tags, tag) : block->alive;
        CW_EACH_LANE (lane, lanes) {
            if ((!selector->area || is_inside(selector->area, positions[lane])) &&
                (!level || cw_level_in_zone(level, zone, cw_nav_point_of(positions[lane])))) {
                offer(list, (candidate){rank_of(selector->order, key, block->serial[lane]),
                                        cw_entry_of(block, lane)});
            }
        }
    }
}

static bool suits(const cw_brain *brain, const cw_selector *selector) {
    return (!selector->brain || strcmp(selector->brain, brain->name) == 0) &&
           (!selector->event || cw_names_find(&brain->event_names, selector->event) != CW_NONE);
}

static int compare_spawn_order(const void *left, const void *right) {
    cw_entry first = ((const candidate *)left)->entry;
    cw_entry second = ((const candidate *)right)->entry;
    return (first > second) - (first < second);
}

cw_handle *cw_agents_select(const cw_world *world, const cw_selector *selector, size_t most,
                            cw_arena *arena, size_t *count) {
    shortlist list = {.most = most < world->directory.agent_count ? most
                                                                  : world->directory.agent_count};
    list.items = CW_NEW(arena, candidate, list.most + 1);
    for (size_t index = 0; list.most && index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        if (suits(table->brain, selector)) {
            offer_table(&list, table, selector);
        }
    }
    qsort(list.items, list.count, sizeof *list.items, compare_spawn_order);
    cw_handle *agents = CW_NEW(arena, cw_handle, list.count + 1);
    for (size_t index = 0; index < list.count; index++) {
        agents[index] = cw_entry_agent(world, NULL, list.items[index].entry);
    }
    *count = list.count;
    return agents;
}

void cw_world_reserve_tag(cw_world *world, const char *tag) {
    uint32_t index = cw_tag_add(world, tag);
    world->names.tag_families.items[index].reserved = true;
}

const cw_names *cw_world_tags(const cw_world *world) {
    return &world->names.tags;
}
