// The state of each of an agent's machines.
#include "world/parts/part.h"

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
        if (codec->reading) {
            columns->active |= cw_lane_bit(lane);
        }
    }
}

static void migrate(const cw_migration *move) {
    for (uint32_t machine = 0; machine < move->map->from->machine_count; machine++) {
        const cw_machine_columns *old = &move->old->machines[machine];
        if (cw_has_lane(old->active, move->old_lane)) {
            cw_machine_columns *columns =
                &move->block->machines[cw_map_task(move->map, CW_TASK_MACHINE, machine)];
            columns->state[move->lane] =
                (uint16_t)move->map->states[machine][old->state[move->old_lane]];
            columns->entered.lane[move->lane] = old->entered.lane[move->old_lane];
            columns->active |= cw_lane_bit(move->lane);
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
