// Which points of rings and grids an agent's running choices have bound.
#include "world/parts/part.h"

static bool binds_points(const cw_brain *brain, const cw_utility *utility) {
    for (uint32_t number = 0; number < utility->option_count; number++) {
        const cw_option *option = &utility->options[number];
        for (uint32_t source = 0; source < option->source_count; source++) {
            if (brain->queries[option->sources[source].query].kind == CW_QUERY_POINTS) {
                return true;
            }
        }
    }
    return false;
}

static size_t size(const cw_table *table) {
    const cw_brain *brain = table->brain;
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        if (binds_points(brain, &brain->utilities[utility])) {
            return (brain->local_count - brain->first_binding) * sizeof(cw_point_column);
        }
    }
    return 0;
}

static void reset(cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        *cw_context_point(block, lane, local) = 0;
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        CW_CODE(cw_code_number, codec, *cw_context_point(block, lane, local), UINT16_MAX);
    }
}

static void migrate(const cw_migration *move) {
    const cw_brain *old = move->map->from;
    for (uint32_t local = old->first_binding; local < old->local_count; local++) {
        uint32_t mapped = move->map->locals[local];
        if (mapped != CW_NONE && mapped >= move->map->to->first_binding) {
            *cw_context_point(move->block, move->lane, mapped) =
                *cw_context_point(move->old, move->old_lane, local);
        }
    }
}

const cw_part cw_context_points_part = {
    .size = size, .reset = reset, .code = code, .since_version = 2, .migrate = migrate};
