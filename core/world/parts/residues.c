// What a walker's position has lost to rounding.
#include "world/store/residues.h"
#include "world/parts/part.h"

static bool is_used(const cw_table *table) {
    return table->aims;
}

static void release(cw_block *block, uint32_t lane) {
    cw_residue_set(block, lane, (cw_vec3){0});
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_vec3 residue = cw_residue_of(block, lane);
    if (cw_code_bool(codec, cw_magnitude(residue) != 0)) {
        residue = cw_code_vector(codec, residue);
        if (codec->reading) {
            cw_residue_set(block, lane, residue);
        }
    }
}

static void migrate(const cw_migration *move) {
    cw_residue_set(move->block, move->lane, cw_residue_of(move->old, move->old_lane));
}

static void copy(cw_block *block, cw_arena *arena) {
    if (block->residues) {
        block->residues = cw_arena_copy(arena, block->residues, CW_LANES * sizeof(cw_vec3));
    }
}

const cw_part cw_residues_part = {
    .is_used = is_used,
    .release = release,
    .code = code,
    .since_version = 2,
    .copy = copy,
    .migrate = migrate,
    .outlives_brain = true,
};
