// Checks a world's invariants. Each part of an agent's state checks its own.
#include "world/api/agents.h"
#include "world/parts/row.h"
#include "world/store/agent/running_tasks.h"
#include "world/store/channels.h"
#include "world/store/claims.h"
#include "world/store/indexes/ids.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/tags.h"

#include <string.h>

typedef struct {
    size_t agents, records;
    size_t *members; // by spatial index
} totals;

static const char *check_masks(const cw_block *block) {
    cw_lanes used = block->awake | block->woken | cw_running_on_any(block) | block->has_sparse;
    if (used & ~block->alive) {
        return "a mask holds a lane without an agent";
    }
    if (((block->walking | block->finishing) & ~block->running) ||
        (block->chasing & ~block->walking)) {
        return "an agent walks or finishes without a running action";
    }
    if (block->claiming | block->expired | block->searching) {
        return "a mask that lasts for one phase is still set";
    }
    if (block->view != block->columns) {
        return "a block is still seen through its shadow";
    }
    if ((block->awake | block->woken | cw_running_on_any(block)) &&
        !block->table->busy_blocks.items[block->index]) {
        return "a block with work is not marked as busy";
    }
    return NULL;
}

static const char *check_row(const cw_block *block, uint32_t lane, totals *sum) {
    const cw_world *world = block->table->world;
    const cw_slot *slot = cw_slot_of(world, block->handle[lane]);
    if (!slot || slot->block != block || slot->lane != lane) {
        return "a row's slot does not point back to it";
    }
    if (cw_agent_find(world, cw_agent_id(world, block->handle[lane])) != block->handle[lane]) {
        return "an agent is not found by its id";
    }
    if (!cw_tasks_are_rooted(block, lane)) {
        return "a task runs that its parent does not";
    }
    return cw_row_validate(block, lane, &sum->records);
}

static cw_lanes lanes_of_index(const cw_block *block, const cw_index *index) {
    if (index->brain && strcmp(index->brain, block->table->brain->name) != 0) {
        return 0;
    }
    return index->tag == CW_NONE ? block->alive : cw_tagged(&block->tags, index->tag);
}

// A block that waits for the next sync may lag behind, but never lists an agent that has gone.
static const char *check_membership(const cw_block *block, size_t number, totals *sum) {
    const cw_index *index = &block->table->world->spatial.indexes.items[number];
    const cw_membership *membership = cw_membership_of(block, (uint32_t)number);
    bool synced = !block->unsynced && !block->table->world->spatial.indexes_added;
    cw_lanes members = membership ? membership->members : 0;
    if ((members & ~block->alive) || (synced && members != lanes_of_index(block, index))) {
        return "a spatial index has the wrong members";
    }
    const cw_vec3 *positions = cw_block_vectors(block, &block->table->brain->facts[CW_POSITION]);
    CW_EACH_LANE (lane, members) {
        cw_neighbour member = cw_grid_member(index->grid, membership->tickets[lane]);
        bool moved = cw_distance_squared(member.position, positions[lane]) > 0;
        if (member.payload != block->handle[lane] || (moved && !block->unsynced)) {
            return "a spatial index has an agent in the wrong place";
        }
        sum->members[number]++;
    }
    return NULL;
}

static const char *check_block(const cw_block *block, totals *sum) {
    const char *fault = check_masks(block);
    CW_EACH_LANE (lane, block->alive) {
        fault = fault ? fault : check_row(block, lane, sum);
        sum->agents++;
    }
    for (size_t index = 0; !fault && index < block->table->world->spatial.indexes.count; index++) {
        fault = check_membership(block, index, sum);
    }
    return fault;
}

static const char *check_table(const cw_table *table, totals *sum) {
    size_t before = sum->agents;
    for (size_t index = 0; index < table->blocks.count; index++) {
        const char *fault = check_block(table->blocks.items[index], sum);
        if (fault) {
            return fault;
        }
    }
    return sum->agents - before == table->agent_count ? NULL : "a table miscounts its agents";
}

static const char *check_directory(const cw_world *world, size_t agents) {
    const cw_directory *directory = &world->directory;
    size_t used = 0;
    for (size_t index = 0; index < directory->slots.count; index++) {
        used += directory->slots.items[index].block != NULL;
    }
    for (size_t index = 0; index < directory->free_slots.count; index++) {
        if (directory->slots.items[directory->free_slots.items[index]].block) {
            return "a slot is both free and in use";
        }
    }
    size_t listed = 0;
    for (size_t index = 0; index < directory->roster.count; index++) {
        listed += cw_entry_agent(world, NULL, directory->roster.items[index]) != 0;
    }
    bool agree = used == agents && listed == agents && directory->agent_count == agents;
    return agree ? NULL : "the slots, the roster and the tables disagree on who exists";
}

// Counts the claims of the agent in that slot, by their targets' slots.
static const char *check_holder(const cw_world *world, uint32_t index, uint32_t *holders) {
    cw_handle holder = cw_handle_of(world, index);
    for (const cw_claim *claim = cw_first_claim(world, holder); claim;
         claim = cw_next_claim(world, claim)) {
        if (!cw_slot_of(world, holder)) {
            return "an agent is claimed by one that has gone";
        }
        if (!cw_slot_of(world, claim->target)) {
            continue;
        }
        if (cw_claim_need(world, holder, claim) == CW_NEEDS_NOTHING) {
            return "an agent is claimed by one that does not need it";
        }
        holders[claim->target & CW_SLOT_MASK]++;
    }
    return NULL;
}

static const char *check_claims(const cw_world *world) {
    size_t count = world->directory.slots.count;
    uint32_t *holders = cw_allocate(count, sizeof *holders);
    const char *fault = NULL;
    for (uint32_t index = 0; !fault && index < count; index++) {
        fault = check_holder(world, index, holders);
    }
    for (uint32_t index = 0; !fault && index < count; index++) {
        const cw_slot *slot = &world->directory.slots.items[index];
        if (slot->holders != holders[index] || (slot->exclusive && slot->holders != 1)) {
            fault = "an agent miscounts those who have claimed it";
        }
    }
    free(holders);
    return fault;
}

static const char *check_totals(const cw_world *world, const totals *sum) {
    for (size_t index = 0; index < world->spatial.indexes.count; index++) {
        if (cw_grid_count(world->spatial.indexes.items[index].grid) != sum->members[index]) {
            return "a spatial index has a member that no block lists";
        }
    }
    if (sum->records != world->pool.taken) {
        return "the pool has lent more or fewer records than agents hold";
    }
    return check_directory(world, sum->agents);
}

const char *cw_world_validate(const cw_world *world) {
    totals sum = {.members = cw_allocate(world->spatial.indexes.count, sizeof *sum.members)};
    const char *fault = NULL;
    for (size_t index = 0; !fault && index < world->tables.count; index++) {
        fault = check_table(world->tables.items[index], &sum);
    }
    fault = fault ? fault : check_totals(world, &sum);
    free(sum.members);
    return fault ? fault : check_claims(world);
}
