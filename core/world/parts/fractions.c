// The fractions of an agent's int facts.
#include "world/store/agent/fractions.h"
#include "world/parts/part.h"

static bool is_used(const cw_table *table) {
    for (uint32_t fact = 0; fact < table->brain->fact_count; fact++) {
        if (table->brain->facts[fact].type.kind == CW_INT) {
            return true;
        }
    }
    return false;
}

static void release(cw_block *block, uint32_t lane) {
    for (uint32_t fact = 0; block->fractions && fact < block->table->brain->fact_count; fact++) {
        cw_fraction_set(block, lane, fact, 0);
    }
}

// The first fact from `fact` on that has a fraction, or CW_NONE.
static uint32_t next_with_fraction(const cw_block *block, uint32_t lane, uint32_t fact) {
    for (; block->fractions && fact < block->table->brain->fact_count; fact++) {
        if (cw_fraction_of(block, lane, fact) != 0) {
            return fact;
        }
    }
    return CW_NONE;
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    uint32_t fact = next_with_fraction(block, lane, 0);
    while ((fact = cw_code_optional(codec, fact, brain->fact_count)) != CW_NONE) {
        double fraction = cw_code_fraction(codec, cw_fraction_of(block, lane, fact));
        if (codec->reading && cw_codec_require(codec, brain->facts[fact].type.kind == CW_INT)) {
            cw_fraction_set(block, lane, fact, fraction);
        }
        fact = next_with_fraction(block, lane, fact + 1);
    }
}

static double whole_of(const cw_block *block, uint32_t lane, const cw_fact *fact) {
    return cw_column_load(block->columns + fact->offset, CW_INT, lane).number;
}

// The facts have migrated already. A fraction follows a whole number that came over unchanged.
static void migrate(const cw_migration *move) {
    const cw_brain *old = move->old->table->brain;
    const cw_brain *brain = move->block->table->brain;
    for (uint32_t fact = next_with_fraction(move->old, move->old_lane, 0); fact != CW_NONE;
         fact = next_with_fraction(move->old, move->old_lane, fact + 1)) {
        uint32_t mapped = cw_migrated_fact(move, fact);
        if (mapped != CW_NONE && brain->facts[mapped].type.kind == CW_INT &&
            whole_of(move->block, move->lane, &brain->facts[mapped]) ==
                whole_of(move->old, move->old_lane, &old->facts[fact])) {
            cw_fraction_set(move->block, move->lane, mapped,
                            cw_fraction_of(move->old, move->old_lane, fact));
        }
    }
}

static void copy(cw_block *block, cw_arena *arena) {
    if (!block->fractions) {
        return;
    }
    uint32_t count = block->table->brain->fact_count;
    double **columns = CW_NEW(arena, double *, count);
    for (uint32_t fact = 0; fact < count; fact++) {
        if (cw_has_fractions(block, fact)) {
            columns[fact] = cw_arena_copy(arena, block->fractions[fact], CW_LANES * sizeof(double));
        }
    }
    block->fractions = columns;
}

const cw_part cw_fractions_part = {
    .is_used = is_used,
    .release = release,
    .code = code,
    .since_version = 2,
    .copy = copy,
    .migrate = migrate,
    .outlives_brain = true,
};
