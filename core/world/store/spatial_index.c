#include "world/store/spatial_index.h"

#include "world/store/tags.h"

#include <string.h>

static bool same_brain(const char *left, const char *right) {
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static void touch_everything(cw_world *world) {
    for (size_t table = 0; table < world->tables.count; table++) {
        for (size_t index = 0; index < world->tables.items[table]->blocks.count; index++) {
            cw_block *block = world->tables.items[table]->blocks.items[index];
            block->tags_changed = true;
            cw_spatial_touch(block);
        }
    }
}

uint32_t cw_spatial_index(cw_world *world, uint32_t tag, const char *brain, double reach) {
    for (uint32_t index = 0; index < world->spatial.indexes.count; index++) {
        const cw_index *known = &world->spatial.indexes.items[index];
        if (known->tag == tag && same_brain(known->brain, brain)) {
            return index;
        }
    }
    CW_PUSH(world->spatial.indexes,
            (cw_index){tag, brain ? cw_copy_text(brain) : NULL, cw_grid_create(reach)});
    touch_everything(world);
    return (uint32_t)world->spatial.indexes.count - 1;
}

static cw_membership *membership_of(const cw_block *block, size_t index) {
    return index < block->memberships.count ? block->memberships.items[index] : NULL;
}

static void sync_members(cw_block *block, size_t number, const cw_index *index) {
    cw_lanes wanted = index->tag == CW_NONE ? block->alive : cw_tagged(&block->tags, index->tag);
    cw_membership *membership = membership_of(block, number);
    if (!membership) {
        if (!wanted || (index->brain && !same_brain(index->brain, block->table->brain->name))) {
            return;
        }
        while (block->memberships.count <= number) {
            CW_PUSH(block->memberships, NULL);
        }
        membership = block->memberships.items[number] = cw_allocate(1, sizeof *membership);
    }
    const cw_vec3 *positions = cw_block_vectors(block, &block->table->brain->facts[CW_POSITION]);
    CW_EACH_LANE (lane, membership->members & ~wanted) {
        cw_grid_remove(index->grid, membership->tickets[lane]);
    }
    CW_EACH_LANE (lane, membership->members & wanted & block->moved) {
        cw_grid_move(index->grid, membership->tickets[lane], positions[lane]);
    }
    CW_EACH_LANE (lane, wanted & ~membership->members) {
        membership->tickets[lane] =
            cw_grid_add(index->grid, positions[lane], block->serial[lane], block->handle[lane]);
    }
    membership->members = wanted;
}

static void sync_block(const cw_world *world, cw_block *block) {
    if (block->tags_changed && block->tags.count) {
        CW_RESERVE(block->seen_tags, block->tags.count);
        memcpy(block->seen_tags.items, block->tags.items, block->tags.count * sizeof(cw_tag_lanes));
        block->seen_tags.count = block->tags.count;
    }
    for (size_t index = 0; index < world->spatial.indexes.count; index++) {
        sync_members(block, index, &world->spatial.indexes.items[index]);
    }
    block->moved = 0;
    block->tags_changed = block->unsynced = false;
}

void cw_spatial_sync(cw_world *world) {
    if (!world->spatial.unsynced.count) {
        return;
    }
    for (size_t index = 0; index < world->spatial.unsynced.count; index++) {
        sync_block(world, world->spatial.unsynced.items[index]);
    }
    world->spatial.unsynced.count = 0;
    for (size_t index = 0; index < world->spatial.indexes.count; index++) {
        cw_grid_settle(world->spatial.indexes.items[index].grid);
    }
}

void cw_spatial_forget(cw_block *block, uint32_t lane) {
    for (size_t index = 0; index < block->memberships.count; index++) {
        cw_membership *membership = block->memberships.items[index];
        if (membership && cw_has_lane(membership->members, lane)) {
            cw_grid_remove(block->table->world->spatial.indexes.items[index].grid,
                           membership->tickets[lane]);
            cw_set_lane(&membership->members, lane, false);
        }
    }
    block->tags_changed = true;
    cw_spatial_touch(block);
}
