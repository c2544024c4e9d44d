// Tags. The world numbers their names; a block keeps a word of lanes for each that its agents hold.
// A tag is in use while an agent holds it or one beneath it, or a brain or a timeline names it. Now
// and then a sweep forgets the others and renumbers the rest, in the same order.
#pragma once

#include "world/store/codec.h"

// The tag's index, after adding it and its ancestors if they are new.
uint32_t cw_tag_add(cw_world *world, const char *name);
// Sweeps if enough tags have been added. Every table must be among the world's.
void cw_tags_tidy(cw_world *world);
// The world's list of tags.
void cw_code_tag_names(cw_codec *codec);

// The place of the first entry whose tag is no less.
static inline size_t cw_tag_place(const cw_block_tags *tags, uint32_t tag) {
    size_t low = 0;
    for (size_t high = tags->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (tags->items[middle].tag < tag) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static inline cw_lanes cw_tagged(const cw_block_tags *tags, uint32_t tag) {
    size_t place = cw_tag_place(tags, tag);
    return place < tags->count && tags->items[place].tag == tag ? tags->items[place].matched : 0;
}

// Others see the change once the block has been synced.
void cw_tag_set(cw_block *block, uint32_t lane, uint32_t tag, bool held);
void cw_tags_clear(cw_block *block, uint32_t lane);
// The first tag from `tag` on that the lane holds, or CW_NONE.
uint32_t cw_tag_next_held(const cw_block *block, uint32_t lane, uint32_t tag);
