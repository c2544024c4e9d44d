#include "world/parts/outer_values.h"

static size_t size(const cw_table *table) {
    return table->brain->outer_value_count * sizeof(cw_value_column);
}

const cw_part cw_outer_values_part = {.size = size};

void cw_code_outer_values(cw_codec *codec, cw_block *block, uint32_t lane,
                          const cw_params *params) {
    for (uint32_t index = 0; index < params->count; index++) {
        cw_value *kept = &block->outer_values[params->first_outer + index].lane[lane];
        cw_type type = block->table->brain->locals[params->items[index].local].type;
        cw_value value = cw_code_value(codec, type, *kept);
        if (codec->reading) {
            *kept = value;
        }
    }
}

cw_value cw_migrate_binding(const cw_name_map *map, uint32_t old_local, cw_value value) {
    cw_fact any = {
        .type = map->to->locals[map->locals[old_local]].type, .min = -DBL_MAX, .max = DBL_MAX};
    bool kept = cw_value_translate(map->from->locals[old_local].type, &any, &value);
    return kept ? value : (cw_value){.vector = {0}};
}

void cw_migrate_outer_values(const cw_migration *move, const cw_params *old,
                             const cw_params *params) {
    for (uint32_t index = 0; index < params->count; index++) {
        cw_value value = move->old->outer_values[old->first_outer + index].lane[move->old_lane];
        move->block->outer_values[params->first_outer + index].lane[move->lane] =
            cw_migrate_binding(move->map, old->items[index].local, value);
    }
}
