// The tags that an agent holds.
#include "world/store/tags.h"
#include "world/parts/part.h"

// Their indexes, and then none.
static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    uint32_t count = (uint32_t)codec->world->names.tags.count;
    uint32_t tag = cw_tag_next_held(block, lane, 0);
    while ((tag = cw_code_optional(codec, tag, count)) != CW_NONE) {
        if (codec->reading) {
            cw_tag_set(block, lane, tag, true);
        }
        tag = cw_tag_next_held(block, lane, tag + 1);
    }
}

static void migrate(const cw_migration *move) {
    for (uint32_t tag = cw_tag_next_held(move->old, move->old_lane, 0); tag != CW_NONE;
         tag = cw_tag_next_held(move->old, move->old_lane, tag + 1)) {
        cw_tag_set(move->block, move->lane, tag, true);
    }
}

static const char *validate(const cw_block *block, uint32_t lane) {
    const cw_tag_family *families = block->table->world->names.tag_families.items;
    for (uint32_t held = cw_tag_next_held(block, lane, 0); held != CW_NONE;
         held = cw_tag_next_held(block, lane, held + 1)) {
        for (uint32_t tag = held; tag != CW_NONE; tag = families[tag].parent) {
            if (!cw_has_lane(cw_tagged(&block->tags, tag), lane)) {
                return "a tag that is held does not match itself or an ancestor";
            }
        }
    }
    return NULL;
}

static void copy(cw_block *block, cw_arena *arena) {
    cw_block_tags *tags = &block->tags;
    tags->items = cw_arena_copy(arena, tags->items, tags->count * sizeof *tags->items);
}

const cw_part cw_tags_part = {
    .release = cw_tags_clear,
    .code = code,
    .copy = copy,
    .migrate = migrate,
    .outlives_brain = true,
    .validate = validate,
};
