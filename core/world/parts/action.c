// An agent's action: how many it has started, the one that runs, and what that aims at.
#include "world/parts/part.h"

static void reset_runs(cw_block *block, uint32_t lane) {
    block->runs[lane] = 0;
}

static void code_runs(cw_codec *codec, cw_block *block, uint32_t lane) {
    CW_CODE(cw_code_word, codec, block->runs[lane]);
}

static void migrate_runs(const cw_migration *move) {
    move->block->runs[move->lane] = move->old->runs[move->old_lane];
}

// The count outlives a brain, so that no run token is ever given twice.
const cw_part cw_runs_part = {
    .reset = reset_runs,
    .code = code_runs,
    .migrate = migrate_runs,
    .outlives_brain = true,
};

static size_t size_of_actions(const cw_table *table) {
    return table->acts ? sizeof(cw_action_columns) : 0;
}

static void reset_action(cw_block *block, uint32_t lane) {
    block->actions->action[lane] = CW_UNSET;
    block->actions->outcome[lane] = 0;
    block->actions->started[lane] = 0;
}

static void release_action(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->running, lane, false);
    cw_set_lane(&block->finishing, lane, false);
}

static void code_epoch(cw_codec *codec, uint32_t *index) {
    cw_world *world = codec->world;
    uint64_t epoch = cw_code_bits(codec, world->epochs.items[*index]);
    if (!codec->reading) {
        return;
    }
    if (world->epochs.items[world->epochs.count - 1] != epoch) {
        CW_PUSH(world->epochs, epoch);
    }
    *index = (uint32_t)world->epochs.count - 1;
}

static void code_action(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_action_columns *columns = block->actions;
    if (!cw_code_index(codec, &columns->action[lane], block->table->brain->action_count)) {
        return;
    }
    CW_CODE(cw_code_number, codec, columns->outcome[lane], CW_TIMEOUT);
    if (columns->outcome[lane]) {
        return;
    }
    if (codec->reading) {
        block->running |= cw_lane_bit(lane);
    }
    if (!codec->hashing) {
        code_epoch(codec, &columns->epoch[lane]);
    }
    CW_CODE(cw_code_word, codec, columns->duration[lane]);
    CW_CODE(cw_code_word, codec, columns->timeout[lane]);
    CW_CODE(cw_code_past, codec, columns->started[lane]);
    CW_CODE(cw_code_future, codec, columns->deadline[lane]);
    cw_code_lane(codec, &block->finishing, lane);
}

static void migrate_action(const cw_migration *move) {
    const cw_action_columns *old = move->old->actions;
    cw_block *block = move->block;
    cw_action_columns *columns = block->actions;
    uint32_t from = move->old_lane;
    uint32_t lane = move->lane;
    if (old->action[from] == CW_UNSET) {
        return;
    }
    columns->action[lane] = (uint16_t)cw_map_task(move->map, CW_TASK_ACTION, old->action[from]);
    columns->outcome[lane] = old->outcome[from];
    columns->epoch[lane] = old->epoch[from];
    columns->duration[lane] = old->duration[from];
    columns->timeout[lane] = old->timeout[from];
    columns->started[lane] = old->started[from];
    columns->deadline[lane] = old->deadline[from];
    cw_set_lane(&block->running, lane, cw_has_lane(move->old->running, from));
    cw_set_lane(&block->finishing, lane, cw_has_lane(move->old->finishing, from));
    block->next_deadline = 0;
}

static const char *validate_action(const cw_block *block, uint32_t lane) {
    const cw_action_columns *columns = block->actions;
    bool running = cw_has_lane(block->running, lane);
    if (running != (columns->action[lane] != CW_UNSET && !columns->outcome[lane])) {
        return "the mask of running actions disagrees with the action's columns";
    }
    if (running && columns->deadline[lane] < block->next_deadline) {
        return "an action's deadline comes before its block's";
    }
    return NULL;
}

const cw_part cw_actions_part = {
    .size = size_of_actions,
    .reset = reset_action,
    .release = release_action,
    .code = code_action,
    .migrate = migrate_action,
    .validate = validate_action,
};

static size_t size_of_aims(const cw_table *table) {
    return table->aims ? sizeof(cw_aim_columns) : 0;
}

static void reset_aim(cw_block *block, uint32_t lane) {
    block->aims->target[lane] = 0;
}

static void release_aim(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->walking, lane, false);
    cw_set_lane(&block->chasing, lane, false);
}

static void code_aim(cw_codec *codec, cw_block *block, uint32_t lane) {
    if (!cw_has_lane(block->running, lane)) {
        return;
    }
    const cw_action *action = &block->table->brain->actions[block->actions->action[lane]];
    cw_aim_columns *aims = block->aims;
    if (!action->has_target) {
        return;
    }
    if (action->target_type.kind == CW_AGENT) {
        CW_CODE(cw_code_handle, codec, aims->target[lane]);
    }
    CW_CODE(cw_code_vector, codec, aims->destination[lane]);
    float range = cw_narrow(cw_code_real(codec, aims->range[lane]));
    if (codec->reading && cw_codec_require(codec, range >= 0)) {
        aims->range[lane] = range;
    }
    cw_code_lane(codec, &block->walking, lane);
}

static void migrate_aim(const cw_migration *move) {
    const cw_aim_columns *old = move->old->aims;
    cw_aim_columns *aims = move->block->aims;
    if (move->old->actions->action[move->old_lane] != CW_UNSET) {
        aims->target[move->lane] = old->target[move->old_lane];
        aims->destination[move->lane] = old->destination[move->old_lane];
        aims->range[move->lane] = old->range[move->old_lane];
        cw_set_lane(&move->block->walking, move->lane,
                    cw_has_lane(move->old->walking, move->old_lane));
    }
}

const cw_part cw_aims_part = {
    .size = size_of_aims,
    .reset = reset_aim,
    .release = release_aim,
    .code = code_aim,
    .migrate = migrate_aim,
};
