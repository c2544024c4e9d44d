// The option that each of an agent's utilities has chosen, and the options' repetition penalties.
#include "world/parts/part.h"

static size_t size_of_choices(const cw_table *table) {
    return table->brain->utility_count * sizeof(cw_choice_columns);
}

static void reset_choices(cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->utility_count; index++) {
        block->choices[index].option[lane] = CW_UNSET;
        cw_set_lane(&block->choices[index].active, lane, false);
    }
}

static void code_choices(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        cw_choice_columns *columns = &block->choices[index];
        if (!cw_code_index(codec, &columns->option[lane], brain->utilities[index].option_count)) {
            continue;
        }
        CW_CODE(cw_code_real, codec, columns->score[lane]);
        CW_CODE(cw_code_past, codec, columns->started.lane[lane]);
        if (codec->reading) {
            columns->active |= cw_lane_bit(lane);
        }
    }
}

static void migrate_choices(const cw_migration *move) {
    for (uint32_t utility = 0; utility < move->map->from->utility_count; utility++) {
        const cw_choice_columns *old = &move->old->choices[utility];
        if (!cw_has_lane(old->active, move->old_lane)) {
            continue;
        }
        cw_choice_columns *columns =
            &move->block->choices[cw_map_task(move->map, CW_TASK_UTILITY, utility)];
        columns->option[move->lane] =
            (uint16_t)move->map->options[utility][old->option[move->old_lane]];
        columns->score[move->lane] = old->score[move->old_lane];
        columns->started.lane[move->lane] = old->started.lane[move->old_lane];
        columns->active |= cw_lane_bit(move->lane);
    }
}

static const char *validate_choices(const cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->utility_count; index++) {
        const cw_choice_columns *columns = &block->choices[index];
        if (cw_has_lane(columns->active, lane) != (columns->option[lane] != CW_UNSET)) {
            return "a utility's mask disagrees with its choice";
        }
    }
    return NULL;
}

const cw_part cw_choices_part = {
    .size = size_of_choices,
    .placement = CW_PLACE_FOR_BATCHES,
    .reset = reset_choices,
    .code = code_choices,
    .migrate = migrate_choices,
    .validate = validate_choices,
};

static size_t size_of_penalties(const cw_table *table) {
    return table->penalty_count * sizeof(cw_penalty_columns);
}

static void reset_penalties(cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->penalty_count; index++) {
        block->penalties[index].amount[lane] = 0;
        block->penalties[index].since.lane[lane] = 0;
    }
}

static void code_penalties(cw_codec *codec, cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->penalty_count; index++) {
        CW_CODE(cw_code_real, codec, block->penalties[index].amount[lane]);
        CW_CODE(cw_code_past, codec, block->penalties[index].since.lane[lane]);
    }
}

static void migrate_penalty(const cw_migration *move, uint32_t from, uint32_t to) {
    if (from != CW_NONE && to != CW_NONE) {
        const cw_penalty_columns *old = &move->old->penalties[from];
        move->block->penalties[to].amount[move->lane] = old->amount[move->old_lane];
        move->block->penalties[to].since.lane[move->lane] = old->since.lane[move->old_lane];
    }
}

static void migrate_penalties(const cw_migration *move) {
    const cw_brain *old = move->map->from;
    for (uint32_t utility = 0; utility < old->utility_count; utility++) {
        uint32_t mapped = cw_map_task(move->map, CW_TASK_UTILITY, utility);
        const uint32_t *options = move->map->options[utility];
        for (uint32_t option = 0; option < old->utilities[utility].option_count; option++) {
            if (options[option] != CW_NONE) {
                migrate_penalty(move, move->old->table->utilities[utility].penalties[option],
                                move->block->table->utilities[mapped].penalties[options[option]]);
            }
        }
    }
}

const cw_part cw_penalties_part = {
    .size = size_of_penalties,
    .placement = CW_PLACE_FOR_BATCHES,
    .reset = reset_penalties,
    .code = code_penalties,
    .migrate = migrate_penalties,
};
