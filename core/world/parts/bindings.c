// The values of the names that an agent's options and actions bind.
#include "world/parts/part.h"

static size_t size(const cw_table *table) {
    return table->binding_bytes;
}

static void reset(cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        cw_binding_store(block, lane, local, (cw_value){.vector = {0}});
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        cw_code_column(codec, block->bindings + block->table->binding_offsets[local],
                       brain->locals[local].type, lane);
    }
}

static void migrate(const cw_migration *move) {
    const cw_brain *old = move->map->from;
    const cw_brain *brain = move->map->to;
    for (uint32_t local = old->first_binding; local < old->local_count; local++) {
        uint32_t mapped = move->map->locals[local];
        if (mapped == CW_NONE || mapped < brain->first_binding) {
            continue;
        }
        cw_fact any = {.type = brain->locals[mapped].type, .min = -DBL_MAX, .max = DBL_MAX};
        cw_value value = cw_binding_load(move->old, move->old_lane, local);
        if (cw_value_translate(old->locals[local].type, &any, &value)) {
            cw_binding_store(move->block, move->lane, mapped, value);
        }
    }
}

const cw_part cw_bindings_part = {.size = size, .reset = reset, .code = code, .migrate = migrate};
