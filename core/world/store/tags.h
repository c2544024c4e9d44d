// Tags. The world numbers their names; a block keeps one word of lanes for each.
#pragma once

#include "world/store/world_state.h"

// The tag's index, after adding it and its ancestors if they are new.
uint32_t cw_tag_add(cw_world *world, const char *name);

static inline cw_lanes cw_tagged(const cw_block_tags *tags, uint32_t tag) {
    return tag < tags->count ? tags->items[tag].matched : 0;
}

// Others see the change once the block has been synced.
void cw_tag_set(cw_block *block, uint32_t lane, uint32_t tag, bool held);
// The first tag from `tag` on that the lane holds, or CW_NONE.
uint32_t cw_tag_next_held(const cw_block *block, uint32_t lane, uint32_t tag);
