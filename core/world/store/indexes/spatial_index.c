#include "world/store/indexes/spatial_index.h"

#include "world/store/tags.h"

#include <stdio.h>
#include <string.h>

// A tag and a brain's name have at most 255 bytes each.
typedef struct {
    char text[528];
} index_key;

// By the tag's name, which outlasts its number.
static index_key key_of(const cw_world *world, uint32_t tag, const char *brain) {
    const char *name = tag == CW_NONE ? "" : world->names.tags.items[tag];
    index_key key;
    (void)snprintf(key.text, sizeof key.text, "%zu %s%s%s", strlen(name), name, brain ? " " : "",
                   brain ? brain : "");
    return key;
}

uint32_t cw_spatial_index(cw_world *world, uint32_t tag, const char *brain, double reach) {
    cw_spatial *spatial = &world->spatial;
    index_key key = key_of(world, tag, brain);
    uint32_t number = cw_names_add(&spatial->keys, key.text);
    if (number == spatial->indexes.count) {
        CW_PUSH(spatial->indexes, (cw_index){.tag = CW_GONE_TAG,
                                             .brain = brain ? cw_copy_text(brain) : NULL,
                                             .grid = cw_grid_create(reach)});
    }
    spatial->indexes_added |= spatial->indexes.items[number].tag != tag;
    spatial->indexes.items[number].tag = tag;
    if (tag != CW_NONE) {
        world->names.tag_families.items[tag].indexed = true;
    }
    return number;
}

void cw_spatial_free(cw_spatial *spatial) {
    for (size_t index = 0; index < spatial->indexes.count; index++) {
        free(spatial->indexes.items[index].brain);
        cw_grid_destroy(spatial->indexes.items[index].grid);
    }
    CW_FREE_VECTOR(spatial->indexes);
    CW_FREE_VECTOR(spatial->unsettled);
    CW_FREE_VECTOR(spatial->unsynced);
    cw_names_free(&spatial->keys);
}

const cw_membership *cw_membership_of(const cw_block *block, uint32_t index) {
    for (size_t place = 0; place < block->memberships.count; place++) {
        if (block->memberships.items[place]->index == index) {
            return block->memberships.items[place];
        }
    }
    return NULL;
}

static void enrol_in(const cw_world *world, cw_block *block, uint32_t tag, const char *brain) {
    index_key key = key_of(world, tag, brain);
    uint32_t index = cw_names_find(&world->spatial.keys, key.text);
    if (index != CW_NONE && !cw_membership_of(block, index)) {
        cw_membership *membership = cw_allocate(1, sizeof *membership);
        membership->index = index;
        CW_PUSH(block->memberships, membership);
    }
}

// Goes by the block's own tags, so that the cost does not grow with the number of indexes.
static void enrol(const cw_world *world, cw_block *block) {
    const char *brain = block->table->brain->name;
    enrol_in(world, block, CW_NONE, NULL);
    enrol_in(world, block, CW_NONE, brain);
    for (size_t place = 0; place < block->tags.count; place++) {
        uint32_t tag = block->tags.items[place].tag;
        if (world->names.tag_families.items[tag].indexed) {
            enrol_in(world, block, tag, NULL);
            enrol_in(world, block, tag, brain);
        }
    }
    block->enrolled = true;
}

// The grid of an index that is about to change.
static cw_grid *unsettle(cw_spatial *spatial, uint32_t number) {
    cw_index *index = &spatial->indexes.items[number];
    if (!index->unsettled) {
        index->unsettled = true;
        CW_PUSH(spatial->unsettled, number);
    }
    return index->grid;
}

static void sync_members(cw_spatial *spatial, const cw_block *block, cw_membership *membership) {
    uint32_t tag = spatial->indexes.items[membership->index].tag;
    cw_lanes wanted = tag == CW_NONE ? block->alive : cw_tagged(&block->tags, tag);
    if (wanted == membership->members && !(wanted & block->moved)) {
        return;
    }
    cw_grid *grid = unsettle(spatial, membership->index);
    const cw_vec3 *positions = cw_block_vectors(block, &block->table->brain->facts[CW_POSITION]);
    CW_EACH_LANE (lane, membership->members & ~wanted) {
        cw_grid_remove(grid, membership->tickets[lane]);
    }
    CW_EACH_LANE (lane, membership->members & wanted & block->moved) {
        cw_grid_move(grid, membership->tickets[lane], positions[lane]);
    }
    CW_EACH_LANE (lane, wanted & ~membership->members) {
        membership->tickets[lane] =
            cw_grid_add(grid, positions[lane], block->serial[lane], block->handle[lane]);
    }
    membership->members = wanted;
}

static void sync_block(cw_world *world, cw_block *block) {
    if (block->tags_changed && block->tags.count) {
        CW_RESERVE(block->seen_tags, block->tags.count);
        memcpy(block->seen_tags.items, block->tags.items, block->tags.count * sizeof(cw_tag_lanes));
        block->seen_tags.count = block->tags.count;
    }
    if (!block->enrolled) {
        enrol(world, block);
    }
    for (size_t place = 0; place < block->memberships.count; place++) {
        sync_members(&world->spatial, block, block->memberships.items[place]);
    }
    block->moved = 0;
    block->tags_changed = block->unsynced = false;
}

static void touch_everything(cw_world *world) {
    for (size_t table = 0; table < world->tables.count; table++) {
        for (size_t index = 0; index < world->tables.items[table]->blocks.count; index++) {
            cw_block *block = world->tables.items[table]->blocks.items[index];
            block->tags_changed = true;
            block->enrolled = false;
            cw_spatial_touch(block);
        }
    }
}

void cw_spatial_update(cw_world *world) {
    if (world->spatial.indexes_added) {
        world->spatial.indexes_added = false;
        touch_everything(world);
    }
    for (size_t index = 0; index < world->spatial.unsynced.count; index++) {
        sync_block(world, world->spatial.unsynced.items[index]);
    }
    world->spatial.unsynced.count = 0;
}

void cw_spatial_settle(cw_world *world) {
    cw_spatial *spatial = &world->spatial;
    while (spatial->unsettled.count) {
        cw_index *index =
            &spatial->indexes.items[spatial->unsettled.items[--spatial->unsettled.count]];
        cw_grid_settle(index->grid);
        index->unsettled = false;
    }
}

void cw_spatial_sync(cw_world *world) {
    cw_spatial_update(world);
    cw_spatial_settle(world);
}

void cw_spatial_forget(cw_block *block, uint32_t lane) {
    for (size_t place = 0; place < block->memberships.count; place++) {
        cw_membership *membership = block->memberships.items[place];
        if (cw_has_lane(membership->members, lane)) {
            cw_grid_remove(unsettle(&block->table->world->spatial, membership->index),
                           membership->tickets[lane]);
            cw_set_lane(&membership->members, lane, false);
        }
    }
    block->tags_changed = true;
    cw_spatial_touch(block);
}
