// Choosing agents between ticks, by brain, tag and place. The choice depends only on what a save
// holds, never on where rows lie.
#pragma once

#include "space/box.h"
#include "world/api/world.h"

typedef enum { CW_OLDEST_FIRST, CW_NEWEST_FIRST, CW_AT_RANDOM } cw_order;

typedef struct {
    const char *brain, *tag; // NULL for any
    const char *event;       // one that their brains name, or NULL
    const cw_box *area;      // NULL for anywhere
    const char *zone;        // of the world's level, or NULL; nobody is in one that it lacks
    cw_order order;
    uint64_t stream; // with the seed and the tick, decides a choice at random
} cw_selector;

// The first `most` agents that match, listed in spawn order in the arena.
cw_handle *cw_agents_select(const cw_world *world, const cw_selector *selector, size_t most,
                            cw_arena *arena, size_t *count);

// Keeps a tag known while no agent holds it. It must have passed cw_world_check_tags.
void cw_world_reserve_tag(cw_world *world, const char *tag);
// Those that a brain names, that an agent holds or that are reserved, and perhaps some that were.
const cw_names *cw_world_tags(const cw_world *world);
