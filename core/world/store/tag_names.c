// The world's list of tags: adding to it, its limit, and sweeping it.
#include "world/api/agents.h"
#include "world/store/tags.h"

#include <string.h>

enum { LONGEST_TAG = 255, FEWEST_BETWEEN_SWEEPS = 64 };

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
    cw_tag_family family = {.parent = above ? cw_tag_add(world, above) : CW_NONE};
    free(above);
    CW_PUSH(world->names.tag_families, family);
    return cw_names_add(&world->names.tags, name);
}

static void mark_table(const cw_table *table, bool *used) {
    for (uint32_t tag = 0; tag < table->brain->tags.count; tag++) {
        used[table->tags[tag]] = true;
    }
    for (size_t index = 0; index < table->blocks.count; index++) {
        const cw_block_tags *tags = &table->blocks.items[index]->tags;
        for (size_t place = 0; place < tags->count; place++) {
            used[tags->items[place].tag] |= tags->items[place].held != 0;
        }
    }
}

// By tag, whether it is in use. The caller frees it.
static bool *find_used(const cw_world *world, size_t *count) {
    bool *used = cw_allocate(world->names.tags.count, sizeof *used);
    for (size_t index = 0; index < world->tables.count; index++) {
        mark_table(world->tables.items[index], used);
    }
    *count = 0;
    for (size_t tag = world->names.tags.count; tag-- > 0;) { // children come after their parents
        const cw_tag_family *family = &world->names.tag_families.items[tag];
        used[tag] |= family->reserved;
        *count += used[tag];
        if (used[tag] && family->parent != CW_NONE) {
            used[family->parent] = true;
        }
    }
    return used;
}

static void renumber_lanes(cw_block_tags *tags, const uint32_t *numbers) {
    size_t kept = 0;
    for (size_t place = 0; place < tags->count; place++) {
        cw_tag_lanes lanes = tags->items[place];
        lanes.tag = numbers[lanes.tag];
        if (lanes.tag != CW_GONE_TAG) {
            tags->items[kept++] = lanes;
        }
    }
    tags->count = kept;
}

static void renumber(cw_world *world, const uint32_t *numbers) {
    for (size_t number = 0; number < world->tables.count; number++) {
        cw_table *table = world->tables.items[number];
        for (uint32_t tag = 0; tag < table->brain->tags.count; tag++) {
            table->tags[tag] = numbers[table->tags[tag]];
        }
        for (size_t index = 0; index < table->blocks.count; index++) {
            renumber_lanes(&table->blocks.items[index]->tags, numbers);
            renumber_lanes(&table->blocks.items[index]->seen_tags, numbers);
        }
    }
    for (size_t index = 0; index < world->spatial.indexes.count; index++) {
        uint32_t *tag = &world->spatial.indexes.items[index].tag;
        *tag = *tag < CW_GONE_TAG ? numbers[*tag] : *tag;
    }
}

static void forget_unused(cw_world *world, const bool *used) {
    cw_shared_names *names = &world->names;
    uint32_t *numbers = cw_allocate(names->tags.count, sizeof *numbers);
    cw_names kept = {0};
    for (size_t tag = 0; tag < names->tags.count; tag++) {
        numbers[tag] = used[tag] ? cw_names_add(&kept, names->tags.items[tag]) : CW_GONE_TAG;
        if (used[tag]) {
            cw_tag_family family = names->tag_families.items[tag];
            family.parent = family.parent == CW_NONE ? CW_NONE : numbers[family.parent];
            names->tag_families.items[numbers[tag]] = family;
        }
    }
    cw_names_free(&names->tags);
    names->tags = kept;
    names->tag_families.count = kept.count;
    renumber(world, numbers);
    free(numbers);
}

// When it sweeps depends only on what a save holds, since the numbers are in the hash.
void cw_tags_tidy(cw_world *world) {
    size_t count = world->names.tags.count;
    if (count < 2 * (size_t)world->names.tags_after_sweep + FEWEST_BETWEEN_SWEEPS &&
        count < world->settings.max_tags) {
        return;
    }
    size_t left = 0;
    bool *used = find_used(world, &left);
    if (left < count) {
        forget_unused(world, used);
    }
    world->names.tags_after_sweep = (uint32_t)left;
    free(used);
}

// Adds the name and its ancestors to `fresh`, unless they are in use. Without `used`, every tag
// that the world lists counts as in use.
static void collect_new(const cw_world *world, const bool *used, const char *name,
                        cw_names *fresh) {
    uint32_t tag = cw_names_find(&world->names.tags, name);
    if (tag != CW_NONE && (!used || used[tag])) {
        return;
    }
    cw_names_add(fresh, name);
    char *above = parent_name(name);
    if (above) {
        collect_new(world, used, above, fresh);
    }
    free(above);
}

// How many tags these would add to those in use. It stops counting above the limit.
static size_t count_new(const cw_world *world, const bool *used, const char *const *tags,
                        size_t count) {
    cw_names fresh = {0};
    for (size_t index = 0; index < count && fresh.count <= world->settings.max_tags; index++) {
        collect_new(world, used, tags[index], &fresh);
    }
    size_t added = fresh.count;
    cw_names_free(&fresh);
    return added;
}

static bool have_room(const cw_world *world, const char *const *tags, size_t count) {
    size_t most = world->settings.max_tags;
    if (!count || world->names.tags.count + count_new(world, NULL, tags, count) <= most) {
        return true;
    }
    size_t in_use = 0;
    bool *used = find_used(world, &in_use);
    size_t added = count_new(world, used, tags, count);
    free(used);
    return !added || in_use + added <= most;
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
    for (size_t index = 0; index < count; index++) {
        if (!check_spelling(tags[index], error)) {
            return cw_fail_within(error, "[%zu]", index);
        }
    }
    return have_room(world, tags, count) ||
           cw_fail(error, CW_OVER_LIMIT,
                   "a world may have at most %u different tags in use (the limit 'tags')",
                   world->settings.max_tags);
}

void cw_code_tag_names(cw_codec *codec) {
    cw_shared_names *names = &codec->world->names;
    cw_error ignored;
    size_t count = cw_code_count(codec, names->tags.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        const char *name = cw_code_text(codec, codec->reading ? NULL : names->tags.items[index]);
        if (codec->reading &&
            !cw_codec_require(codec, check_spelling(name, &ignored) &&
                                         cw_tag_add(codec->world, name) == index)) {
            return;
        }
        if (codec->version >= 2) {
            CW_CODE(cw_code_bool, codec, names->tag_families.items[index].reserved);
        }
    }
    if (codec->version >= 2) {
        CW_CODE(cw_code_number, codec, names->tags_after_sweep, count);
    }
}
