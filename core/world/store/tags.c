#include "world/store/tags.h"

#include "world/api/agents.h"
#include "world/store/indexes/spatial_index.h"

#include <string.h>

static void drop_unmatched(cw_block_tags *tags) {
    size_t kept = 0;
    for (size_t place = 0; place < tags->count; place++) {
        if (tags->items[place].matched) {
            tags->items[kept++] = tags->items[place];
        }
    }
    tags->count = kept;
}

// NULL when the block does not list the tag.
static cw_tag_lanes *find_lanes(const cw_block_tags *tags, uint32_t tag) {
    size_t place = cw_tag_place(tags, tag);
    return place < tags->count && tags->items[place].tag == tag ? &tags->items[place] : NULL;
}

static cw_tag_lanes *find_or_add_lanes(cw_block *block, uint32_t tag) {
    cw_block_tags *tags = &block->tags;
    cw_tag_lanes *lanes = find_lanes(tags, tag);
    if (lanes) {
        return lanes;
    }
    if (tags->count == tags->capacity) {
        drop_unmatched(tags);
    }
    CW_RESERVE(*tags, tags->count + 1);
    size_t place = cw_tag_place(tags, tag);
    lanes = &tags->items[place];
    memmove(lanes + 1, lanes, (tags->count++ - place) * sizeof *lanes);
    *lanes = (cw_tag_lanes){.tag = tag};
    block->enrolled &= !block->table->world->names.tag_families.items[tag].indexed;
    return lanes;
}

// Children come after their parents.
static bool child_matches(const cw_block *block, uint32_t lane, const cw_tag_lanes *parent) {
    const cw_tag_family *families = block->table->world->names.tag_families.items;
    const cw_tag_lanes *end = block->tags.items + block->tags.count;
    for (const cw_tag_lanes *other = parent + 1; other < end; other++) {
        if (cw_has_lane(other->matched, lane) && families[other->tag].parent == parent->tag) {
            return true;
        }
    }
    return false;
}

void cw_tag_set(cw_block *block, uint32_t lane, uint32_t tag, bool held) {
    const cw_tag_lanes *known = find_lanes(&block->tags, tag);
    if (held == (known && cw_has_lane(known->held, lane))) {
        return;
    }
    const cw_tag_family *families = block->table->world->names.tag_families.items;
    cw_set_lane(&find_or_add_lanes(block, tag)->held, lane, held);
    for (; tag != CW_NONE; tag = families[tag].parent) {
        cw_tag_lanes *lanes = find_or_add_lanes(block, tag);
        bool matched = held || cw_has_lane(lanes->held, lane) || child_matches(block, lane, lanes);
        cw_set_lane(&lanes->matched, lane, matched);
    }
    block->tags_changed = true;
}

void cw_tags_clear(cw_block *block, uint32_t lane) {
    for (size_t place = 0; place < block->tags.count; place++) {
        cw_set_lane(&block->tags.items[place].held, lane, false);
        cw_set_lane(&block->tags.items[place].matched, lane, false);
    }
    block->tags_changed = true;
}

uint32_t cw_tag_next_held(const cw_block *block, uint32_t lane, uint32_t tag) {
    for (size_t place = cw_tag_place(&block->tags, tag); place < block->tags.count; place++) {
        if (cw_has_lane(block->tags.items[place].held, lane)) {
            return block->tags.items[place].tag;
        }
    }
    return CW_NONE;
}

void cw_agent_set_tag(cw_world *world, cw_handle agent, const char *tag, bool held) {
    const cw_slot *slot = cw_living(world, agent);
    uint32_t index = cw_names_find(&world->names.tags, tag);
    if (held && index == CW_NONE) {
        cw_tags_tidy(world);
        index = cw_tag_add(world, tag);
    }
    cw_tag_set(slot->block, slot->lane, index, held);
    cw_spatial_touch(slot->block);
}

void cw_agent_clear_tags(cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    cw_tags_clear(slot->block, slot->lane);
    cw_spatial_touch(slot->block);
}

bool cw_agent_has_tag(const cw_world *world, cw_handle agent, const char *tag) {
    const cw_slot *slot = cw_living(world, agent);
    return cw_has_lane(cw_tagged(&slot->block->tags, cw_names_find(&world->names.tags, tag)),
                       slot->lane);
}

const char *cw_agent_next_tag(const cw_world *world, cw_handle agent, uint32_t *cursor) {
    const cw_slot *slot = cw_living(world, agent);
    uint32_t tag = cw_tag_next_held(slot->block, slot->lane, *cursor);
    if (tag == CW_NONE) {
        return NULL;
    }
    *cursor = tag + 1;
    return world->names.tags.items[tag];
}
