// An agent's own facts. Their columns come first in a block, at the offsets that the brain gives.
#include "world/parts/part.h"

static void reset(cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        cw_column_store(block->columns + fact->offset, fact->type.kind, lane, fact->initial);
    }
}

static const char *validate(const cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        if (fact->type.kind == CW_INT || fact->type.kind == CW_NUMBER) {
            double number =
                cw_column_load(block->columns + fact->offset, fact->type.kind, lane).number;
            if (!(number >= fact->min && number <= fact->max)) {
                return "a fact is out of its range";
            }
        }
    }
    return NULL;
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        cw_code_column(codec, block->columns + fact->offset, fact->type, lane);
    }
    if (codec->reading) {
        cw_codec_require(codec, !validate(block, lane));
    }
}

// A value that does not convert leaves the default.
static void migrate(const cw_migration *move) {
    const cw_brain *old = move->old->table->brain;
    for (uint32_t index = 0; index < old->fact_count; index++) {
        uint32_t mapped = cw_migrated_fact(move, index);
        if (mapped == CW_NONE) {
            continue;
        }
        const cw_fact *source = &old->facts[index];
        const cw_fact *fact = &move->block->table->brain->facts[mapped];
        cw_value value =
            cw_column_load(move->old->columns + source->offset, source->type.kind, move->old_lane);
        if (cw_value_translate(source->type, fact, &value)) {
            cw_column_store(move->block->columns + fact->offset, fact->type.kind, move->lane,
                            value);
        }
    }
}

const cw_part cw_facts_part = {
    .reset = reset,
    .code = code,
    .migrate = migrate,
    .outlives_brain = true,
    .validate = validate,
};
