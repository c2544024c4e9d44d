// What a part of an agent's state must say about itself. store/part_list.h lists the parts, and
// row.c calls them. Any function may be NULL, and none is called for a table that does not use the
// part.
#pragma once

#include "brain/name_map.h"
#include "world/store/codec.h"

// Where a part's columns lie in a block. A think prefetches from the facts to the thoughts as one
// range, so what a batch reads must lie between them.
typedef enum {
    CW_PLACE_ANYWHERE,
    CW_PLACE_FOR_BATCHES,
    CW_PLACE_AFTER_BATCHES,
} cw_placement;

// One agent, on its way from a row of one table to a new row of another.
typedef struct {
    const cw_name_map *map; // between two versions of a brain; NULL for a change of brain
    const cw_block *old;
    cw_block *block;
    uint32_t old_lane, lane;
} cw_migration;

// The new brain's index for one of the old one's facts, or CW_NONE.
static inline uint32_t cw_migrated_fact(const cw_migration *move, uint32_t fact) {
    if (move->map) {
        return move->map->facts[fact];
    }
    const cw_brain *brain = move->block->table->brain;
    uint32_t index = cw_names_find(&brain->fact_names, move->old->table->brain->facts[fact].name);
    return index < brain->fact_count ? index : CW_NONE;
}

typedef struct {
    // The bytes of its columns in one block; NULL for a part without columns.
    size_t (*size)(const cw_table *table);
    // Without this, a table uses the part unless `size` gives 0.
    bool (*is_used)(const cw_table *table);
    cw_placement placement;

    // Gives the lane a new agent's state.
    void (*reset)(cw_block *block, uint32_t lane);
    // The agent is leaving the lane: frees its records and clears its masks.
    void (*release)(cw_block *block, uint32_t lane);

    // Writes the part, or reads it into a lane that has just been reset. It writes only what has
    // meaning, never what an ended task left in a column, so that equal worlds give equal streams.
    void (*code)(cw_codec *codec, cw_block *block, uint32_t lane);
    uint32_t since_version; // older streams lack the part
    bool coded_late;        // after every agent, because reading it needs the others to exist
    // The block has been copied byte for byte, to be written later (save/copy.c). Gives it its own
    // copy of all that the part points to.
    void (*copy)(cw_block *block, cw_arena *arena);

    // Copies the part to a lane that has just been reset. Every task that still runs is in the map.
    void (*migrate)(const cw_migration *move);
    bool outlives_brain; // it also migrates when the agent is given another brain

    // Says which invariant the lane breaks, or NULL.
    const char *(*validate)(const cw_block *block, uint32_t lane);
    // How many of the pool's records the lane holds.
    size_t (*records)(const cw_block *block, uint32_t lane);
} cw_part;

#define CW_DECLARE_COLUMNS(name, type) extern const cw_part cw_##name##_part;
#define CW_DECLARE_STATE(name) extern const cw_part cw_##name##_part;
CW_AGENT_PARTS(CW_DECLARE_COLUMNS, CW_DECLARE_STATE)
#undef CW_DECLARE_COLUMNS
#undef CW_DECLARE_STATE
