#include "world/store/tags.h"

#include "world/api/agents.h"
#include "world/store/spatial_index.h"

#include <string.h>

enum { LONGEST_TAG = 255 };

// The name up to its last dot, which the caller frees; NULL when it has no parent.
static char *parent_name(const char *name) {
    const char *dot = strrchr(name, '.');
    if (!dot) {
        return NULL;
    }
    char *parent = cw_copy_text(name);
    parent[dot - name] = '\0';
    return parent;
}

uint32_t cw_tag_add(cw_world *world, const char *name) {
    uint32_t tag = cw_names_find(&world->names.tags, name);
    if (tag != CW_NONE) {
        return tag;
    }
    char *above = parent_name(name);
    cw_tag_family family = {above ? cw_tag_add(world, above) : CW_NONE, CW_NONE, CW_NONE};
    free(above);
    tag = cw_names_add(&world->names.tags, name);
    if (family.parent != CW_NONE) {
        family.next_sibling = world->names.tag_families.items[family.parent].first_child;
        world->names.tag_families.items[family.parent].first_child = tag;
    }
    CW_PUSH(world->names.tag_families, family);
    return tag;
}

// Adds to `fresh` the names that cw_tag_add would add to the world.
static void collect_new(const cw_world *world, const char *name, cw_names *fresh) {
    if (cw_names_find(&world->names.tags, name) != CW_NONE) {
        return;
    }
    cw_names_add(fresh, name);
    char *above = parent_name(name);
    if (above) {
        collect_new(world, above, fresh);
    }
    free(above);
}

static bool have_room(const cw_world *world, size_t fresh, cw_error *error) {
    return !fresh || world->names.tags.count + fresh <= world->settings.max_tags ||
           cw_fail(error, CW_OVER_LIMIT,
                   "a world may have at most %u different tags (the limit 'tags')",
                   world->settings.max_tags);
}

static bool check_spelling(const char *tag, cw_error *error) {
    size_t length = strlen(tag);
    if (length > LONGEST_TAG) {
        return cw_fail(error, CW_OVER_LIMIT, "a tag may have at most %d bytes", LONGEST_TAG);
    }
    if (!length || tag[0] == '.' || tag[length - 1] == '.' || strstr(tag, "..")) {
        return cw_fail(error, CW_INVALID, "tag '%s' is empty, or has an empty part", tag);
    }
    return true;
}

bool cw_world_check_tags(const cw_world *world, const char *const *tags, size_t count,
                         cw_error *error) {
    cw_names fresh = {0};
    bool good = true;
    for (size_t index = 0; good && index < count; index++) {
        good = check_spelling(tags[index], error) || cw_fail_within(error, "[%zu]", index);
        if (good) {
            collect_new(world, tags[index], &fresh);
            good = have_room(world, fresh.count, error);
        }
    }
    cw_names_free(&fresh);
    return good;
}

static bool child_matches(const cw_block *block, uint32_t lane, uint32_t tag) {
    const cw_tag_family *families = block->table->world->names.tag_families.items;
    for (tag = families[tag].first_child; tag != CW_NONE; tag = families[tag].next_sibling) {
        if (cw_has_lane(cw_tagged(&block->tags, tag), lane)) {
            return true;
        }
    }
    return false;
}

void cw_tag_set(cw_block *block, uint32_t lane, uint32_t tag, bool held) {
    bool was_held = tag < block->tags.count && cw_has_lane(block->tags.items[tag].held, lane);
    if (held == was_held) {
        return;
    }
    while (block->tags.count <= tag) {
        CW_PUSH(block->tags, (cw_tag_lanes){0});
    }
    cw_set_lane(&block->tags.items[tag].held, lane, held);
    const cw_tag_family *families = block->table->world->names.tag_families.items;
    for (; tag != CW_NONE; tag = families[tag].parent) {
        cw_tag_lanes *lanes = &block->tags.items[tag];
        bool matched = held || cw_has_lane(lanes->held, lane) || child_matches(block, lane, tag);
        cw_set_lane(&lanes->matched, lane, matched);
    }
    block->tags_changed = true;
}

uint32_t cw_tag_next_held(const cw_block *block, uint32_t lane, uint32_t tag) {
    for (; tag < block->tags.count; tag++) {
        if (cw_has_lane(block->tags.items[tag].held, lane)) {
            return tag;
        }
    }
    return CW_NONE;
}

void cw_agent_set_tag(cw_world *world, cw_handle agent, const char *tag, bool held) {
    const cw_slot *slot = cw_living(world, agent);
    uint32_t index = held ? cw_tag_add(world, tag) : cw_names_find(&world->names.tags, tag);
    cw_tag_set(slot->block, slot->lane, index, held);
    cw_spatial_touch(slot->block);
}

void cw_agent_clear_tags(cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    for (uint32_t tag = 0; tag < slot->block->tags.count; tag++) {
        cw_tag_set(slot->block, slot->lane, tag, false);
    }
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
