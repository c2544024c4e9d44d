#include "world/api/fact_scan.h"

#include "world/store/world_state.h"

#include <string.h>

static void prefetch_positions(const cw_block *block, const cw_fact *position) {
    const char *bytes = (const char *)cw_block_vectors(block, position);
    for (size_t offset = 0; offset < CW_LANES * sizeof(cw_vec3); offset += 64) {
        cw_prefetch(bytes + offset);
    }
}

// Positions are tested block by block, where they lie together.
static void mark_inside(cw_fact_scan *scan, const cw_table *table, cw_fact_scan_box box) {
    const cw_fact *position = &table->brain->facts[CW_POSITION];
    for (size_t index = 0; index < table->blocks.count; index++) {
        if (index + 2 < table->blocks.count) {
            cw_prefetch(table->blocks.items[index + 2]);
            prefetch_positions(table->blocks.items[index + 1], position);
        }
        const cw_block *block = table->blocks.items[index];
        const cw_vec3 *positions = cw_block_vectors(block, position);
        cw_lanes inside = 0;
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            inside |= (cw_lanes)cw_fact_scan_box_holds(&box, positions[lane]) << lane;
        }
        for (inside &= block->alive; inside; inside &= inside - 1) {
            size_t slot = block->handle[__builtin_ctzll(inside)] & CW_SLOT_MASK;
            scan->inside.items[slot / 64] |= UINT64_C(1) << slot % 64;
        }
    }
}

bool cw_fact_scan_begin(cw_fact_scan *scan, const cw_world *world, const cw_fact_scan_box *box) {
    scan->next = 0;
    scan->boxed = box != NULL;
    if (box) {
        size_t words = world->directory.slots.count / 64 + 1;
        CW_RESERVE(scan->inside, words);
        memset(scan->inside.items, 0, words * sizeof(uint64_t));
        for (size_t index = 0; index < world->tables.count; index++) {
            mark_inside(scan, world->tables.items[index], *box);
        }
    }
    bool removed = scan->removals != world->directory.removals;
    scan->removals = world->directory.removals;
    return removed;
}

static cw_scanned_agent scanned_at(const cw_world *world, size_t index) {
    const cw_slot *slot = &world->directory.slots.items[index];
    return (cw_scanned_agent){index, cw_handle_of(world, (uint32_t)index),
                              slot->block->table->brain, slot->block->columns, slot->lane};
}

// Blocks lie far apart, so ask for a later one's header, and for the positions of a nearer one.
static void prefetch_ahead(const cw_world *world, size_t index) {
    if (index + 2 * CW_LANES < world->directory.slots.count) {
        const cw_block *next = world->directory.slots.items[index + CW_LANES].block;
        cw_prefetch(world->directory.slots.items[index + 2 * CW_LANES].block);
        if (next) {
            prefetch_positions(next, &next->table->brain->facts[CW_POSITION]);
        }
    }
}

bool cw_fact_scan_next(cw_fact_scan *scan, const cw_world *world, cw_scanned_agent *scanned) {
    for (size_t index = scan->next; index < world->directory.slots.count; index++) {
        if (scan->boxed && !(scan->inside.items[index / 64] >> index % 64 & 1)) {
            continue;
        }
        if (index % CW_LANES == 0) {
            prefetch_ahead(world, index);
        }
        if (world->directory.slots.items[index].block) {
            *scanned = scanned_at(world, index);
            scan->next = index + 1;
            return true;
        }
    }
    scan->next = world->directory.slots.count;
    return false;
}

void cw_fact_scan_free(cw_fact_scan *scan) {
    CW_FREE_VECTOR(scan->inside);
}

cw_scanned_agent cw_scanned_agent_of(const cw_world *world, cw_handle agent) {
    return scanned_at(world, agent & CW_SLOT_MASK);
}
