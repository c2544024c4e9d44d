#include "world/api/fact_scan.h"

#include "world/store/world_state.h"

#include <string.h>

static void prefetch_positions(const cw_block *block, const cw_fact *position) {
    const char *bytes = (const char *)cw_block_vectors(block, position);
    for (size_t offset = 0; offset < CW_LANES * sizeof(cw_vec3); offset += 64) {
        cw_prefetch(bytes + offset);
    }
}

// Positions are tested block by block, where they lie together, and not in spawn order.
static void mark_inside(cw_survey *survey, const cw_table *table, cw_survey_box box) {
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
            inside |= (cw_lanes)cw_survey_box_holds(&box, positions[lane]) << lane;
        }
        for (inside &= block->alive; inside; inside &= inside - 1) {
            size_t slot = block->handle[__builtin_ctzll(inside)] & CW_SLOT_MASK;
            survey->inside.items[slot / 64] |= UINT64_C(1) << slot % 64;
        }
    }
}

void cw_survey_begin(cw_survey *survey, const cw_world *world, const cw_survey_box *box) {
    survey->next = 0;
    survey->boxed = box != NULL;
    if (box) {
        size_t words = world->slots.count / 64 + 1;
        CW_RESERVE(survey->inside, words);
        memset(survey->inside.items, 0, words * sizeof(uint64_t));
        for (size_t index = 0; index < world->tables.count; index++) {
            mark_inside(survey, world->tables.items[index], *box);
        }
    }
}

static cw_sighting sighting_at(const cw_slot *slot) {
    const cw_block *block = slot->block;
    return (cw_sighting){block->serial[slot->lane], block->handle[slot->lane], block->table->brain,
                         block->columns, slot->lane};
}

bool cw_survey_next(cw_survey *survey, const cw_world *world, cw_sighting *sighting) {
    for (size_t next = survey->next; next < world->roster.count; next++) {
        cw_entry entry = world->roster.items[next];
        size_t index = entry & CW_SLOT_MASK;
        if (survey->boxed && !(survey->inside.items[index / 64] >> index % 64 & 1)) {
            continue;
        }
        const cw_slot *slot = &world->slots.items[index];
        if (slot->block && slot->block->serial[slot->lane] == entry >> CW_SLOT_BITS) {
            *sighting = sighting_at(slot);
            survey->next = next + 1;
            return true;
        }
    }
    survey->next = world->roster.count;
    return false;
}

void cw_survey_free(cw_survey *survey) {
    CW_FREE_VECTOR(survey->inside);
}

cw_sighting cw_sighting_of(const cw_world *world, cw_handle agent) {
    return sighting_at(cw_living(world, agent));
}
