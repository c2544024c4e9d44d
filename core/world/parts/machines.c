// The state of each of an agent's machines.
#include "brain/tree_map.h"
#include "world/parts/outer_values.h"

static size_t size(const cw_table *table) {
    return table->brain->machine_count * sizeof(cw_machine_columns);
}

static void reset(cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->machine_count; index++) {
        block->machines[index].state[lane] = CW_UNSET;
        block->machines[index].entered.lane[lane] = 0;
        cw_set_lane(&block->machines[index].active, lane, false);
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        cw_machine_columns *columns = &block->machines[index];
        if (!cw_code_index(codec, &columns->state[lane], brain->machines[index].state_count)) {
            continue;
        }
        CW_CODE(cw_code_past, codec, columns->entered.lane[lane]);
        cw_code_outer_values(codec, block, lane,
                             &brain->machines[index].states[columns->state[lane]].params);
        if (codec->reading) {
            columns->active |= cw_lane_bit(lane);
        }
    }
}

static const cw_params *params_of(const cw_brain *brain, uint32_t machine, uint32_t state) {
    return &brain->machines[machine].states[state].params;
}

static void migrate(const cw_migration *move) {
    for (uint32_t machine = 0; machine < move->map->from->machine_count; machine++) {
        const cw_machine_columns *old = &move->old->machines[machine];
        if (cw_has_lane(old->active, move->old_lane)) {
            uint32_t mapped = cw_map_task(move->map, CW_TASK_MACHINE, machine);
            cw_machine_columns *columns = &move->block->machines[mapped];
            columns->state[move->lane] =
                (uint16_t)move->map->states[machine][old->state[move->old_lane]];
            columns->entered.lane[move->lane] = old->entered.lane[move->old_lane];
            columns->active |= cw_lane_bit(move->lane);
            cw_migrate_outer_values(move,
                                    params_of(move->map->from, machine, old->state[move->old_lane]),
                                    params_of(move->map->to, mapped, columns->state[move->lane]));
        }
    }
}

static const char *validate(const cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->machine_count; index++) {
        const cw_machine_columns *columns = &block->machines[index];
        if (cw_has_lane(columns->active, lane) != (columns->state[lane] != CW_UNSET)) {
            return "a machine's mask disagrees with its state";
        }
    }
    return NULL;
}

const cw_part cw_machines_part = {
    .size = size,
    .placement = CW_PLACE_FOR_BATCHES,
    .reset = reset,
    .code = code,
    .migrate = migrate,
    .validate = validate,
};

static size_t size_of_resumes(const cw_table *table) {
    for (uint32_t index = 0; index < table->brain->machine_count; index++) {
        if (table->brain->machines[index].resumes) {
            return table->brain->machine_count * sizeof(cw_resume_columns);
        }
    }
    return 0;
}

static void reset_resumes(cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->machine_count; index++) {
        block->resumes[index].state[lane] = CW_UNSET;
    }
}

static void code_resumes(cw_codec *codec, cw_block *block, uint32_t lane) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        cw_resume_columns *left = &block->resumes[index];
        if (brain->machines[index].resumes && !cw_has_lane(block->machines[index].active, lane) &&
            cw_code_index(codec, &left->state[lane], brain->machines[index].state_count)) {
            CW_CODE(cw_code_number, codec, left->elapsed.lane[lane], (uint64_t)codec->world->tick);
            cw_code_outer_values(codec, block, lane, params_of(brain, index, left->state[lane]));
        }
    }
}

static void migrate_resumes(const cw_migration *move) {
    const cw_name_map *map = move->map;
    for (uint32_t machine = 0; machine < map->from->machine_count; machine++) {
        const cw_resume_columns *old = &move->old->resumes[machine];
        uint32_t from = old->state[move->old_lane];
        uint32_t to = from == CW_UNSET ? CW_NONE : map->states[machine][from];
        uint32_t mapped = cw_map_task(map, CW_TASK_MACHINE, machine);
        if (to == CW_NONE || !map->to->machines[mapped].resumes) {
            continue;
        }
        const cw_params *old_params = params_of(map->from, machine, from);
        if (cw_params_match(map, old_params, params_of(map->to, mapped, to))) {
            cw_resume_columns *left = &move->block->resumes[mapped];
            left->state[move->lane] = (uint16_t)to;
            left->elapsed.lane[move->lane] = old->elapsed.lane[move->old_lane];
            cw_migrate_outer_values(move, old_params, params_of(map->to, mapped, to));
        }
    }
}

const cw_part cw_resumes_part = {
    .size = size_of_resumes,
    .reset = reset_resumes,
    .code = code_resumes,
    .since_version = 2,
    .migrate = migrate_resumes,
};
