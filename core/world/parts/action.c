// An agent's action: how many it has started, the one that runs, and what that aims at.
#include "world/parts/part.h"
#include "world/store/channels.h"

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

static size_t size_of_channels(const cw_table *table) {
    return table->channel_count > 1 ? table->channel_count * sizeof(cw_channel_columns) : 0;
}

// The next part looks after it.
const cw_part cw_channels_part = {.size = size_of_channels};

static size_t size_of_actions(const cw_table *table) {
    return table->channel_count * sizeof(cw_action_columns);
}

static void reset_action(cw_block *block, uint32_t lane) {
    CW_EACH_CHANNEL (channel, block) {
        block->actions[channel].action[lane] = CW_UNSET;
        block->actions[channel].outcome[lane] = 0;
        block->actions[channel].started[lane] = 0;
    }
}

static void release_action(cw_block *block, uint32_t lane) {
    CW_EACH_CHANNEL (channel, block) {
        cw_set_lane(&cw_lanes_on(block, channel)->running, lane, false);
        cw_set_lane(&cw_lanes_on(block, channel)->finishing, lane, false);
    }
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

static void code_channel(cw_codec *codec, cw_block *block, uint32_t lane, uint32_t channel) {
    const cw_brain *brain = block->table->brain;
    cw_action_columns *columns = &block->actions[channel];
    if (!cw_code_index(codec, &columns->action[lane], brain->variant_count)) {
        return;
    }
    cw_codec_require(codec, brain->actions[columns->action[lane]].channel == channel);
    CW_CODE(cw_code_number, codec, columns->outcome[lane], CW_TIMEOUT);
    if (columns->outcome[lane]) {
        return;
    }
    if (codec->reading) {
        cw_lanes_on(block, channel)->running |= cw_lane_bit(lane);
    }
    if (!codec->hashing) {
        code_epoch(codec, &columns->epoch[lane]);
    }
    CW_CODE(cw_code_word, codec, columns->duration[lane]);
    CW_CODE(cw_code_word, codec, columns->timeout[lane]);
    CW_CODE(cw_code_past, codec, columns->started[lane]);
    CW_CODE(cw_code_future, codec, columns->deadline[lane]);
    cw_code_lane(codec, &cw_lanes_on(block, channel)->finishing, lane);
    if (block->channels) {
        CW_CODE(cw_code_word, codec, block->channels[channel].run[lane]);
    }
}

// A brain of format 1 has one channel, so its stream is as it was.
static void code_action(cw_codec *codec, cw_block *block, uint32_t lane) {
    CW_EACH_CHANNEL (channel, block) {
        code_channel(codec, block, lane, channel);
    }
}

// The action on one of the old channels as the new version numbers it, or CW_NONE.
static uint32_t moved_action(const cw_migration *move, uint32_t old_channel) {
    uint32_t action = move->old->actions[old_channel].action[move->old_lane];
    return action == CW_UNSET ? CW_NONE : cw_map_action(move->map, action);
}

static void migrate_channel(const cw_migration *move, uint32_t old_channel, uint32_t action) {
    cw_block *block = move->block;
    uint32_t channel = move->map->to->actions[action].channel;
    const cw_action_columns *old = &move->old->actions[old_channel];
    const cw_action_lanes *old_lanes = cw_lanes_on(move->old, old_channel);
    cw_action_columns *columns = &block->actions[channel];
    cw_action_lanes *lanes = cw_lanes_on(block, channel);
    uint32_t from = move->old_lane;
    uint32_t lane = move->lane;
    columns->action[lane] = (uint16_t)action;
    columns->outcome[lane] = old->outcome[from];
    columns->epoch[lane] = old->epoch[from];
    columns->duration[lane] = old->duration[from];
    columns->timeout[lane] = old->timeout[from];
    columns->started[lane] = old->started[from];
    columns->deadline[lane] = old->deadline[from];
    cw_set_lane(&lanes->running, lane, cw_has_lane(old_lanes->running, from));
    cw_set_lane(&lanes->finishing, lane, cw_has_lane(old_lanes->finishing, from));
    if (block->channels) {
        block->channels[channel].run[lane] = cw_run_number(move->old, from, old_channel);
    }
    block->next_deadline = 0;
}

static void migrate_action(const cw_migration *move) {
    CW_EACH_CHANNEL (channel, move->old) {
        uint32_t action = moved_action(move, channel);
        if (action != CW_NONE) {
            migrate_channel(move, channel, action);
        }
    }
}

static const char *validate_action(const cw_block *block, uint32_t lane) {
    CW_EACH_CHANNEL (channel, block) {
        const cw_action_columns *columns = &block->actions[channel];
        const cw_action_lanes *lanes = cw_lanes_on(block, channel);
        bool running = cw_has_lane(lanes->running, lane);
        if (running != (columns->action[lane] != CW_UNSET && !columns->outcome[lane])) {
            return "the mask of running actions disagrees with the action's columns";
        }
        if (running && columns->deadline[lane] < block->next_deadline) {
            return "an action's deadline comes before its block's";
        }
        if (lanes->claiming | lanes->expired) {
            return "a mask that lasts for one phase is still set";
        }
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
    return table->aims ? table->channel_count * sizeof(cw_aim_columns) : 0;
}

static void reset_aim(cw_block *block, uint32_t lane) {
    CW_EACH_CHANNEL (channel, block) {
        block->aims[channel].target[lane] = 0;
        block->aims[channel].point[lane] = 0;
    }
}

static void release_aim(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->walking, lane, false);
    cw_set_lane(&block->chasing, lane, false);
}

static void code_aim_on(cw_codec *codec, cw_block *block, uint32_t lane, uint32_t channel) {
    const cw_action *action = cw_action_on(block, lane, channel);
    cw_aim_columns *aims = &block->aims[channel];
    if (!action || !action->has_target) {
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
    if (action->following == CW_FOLLOWS_POINT && codec->version >= 2) {
        CW_CODE(cw_code_number, codec, aims->point[lane],
                block->table->brain->queries[action->target_query].value_count);
    }
    if (channel == CW_MAIN_CHANNEL) {
        cw_code_lane(codec, &block->walking, lane);
    }
}

static void code_aim(cw_codec *codec, cw_block *block, uint32_t lane) {
    CW_EACH_CHANNEL (channel, block) {
        code_aim_on(codec, block, lane, channel);
    }
}

static void migrate_aim(const cw_migration *move) {
    CW_EACH_CHANNEL (channel, move->old) {
        uint32_t action = moved_action(move, channel);
        if (action == CW_NONE) {
            continue;
        }
        const cw_aim_columns *old = &move->old->aims[channel];
        cw_aim_columns *aims = &move->block->aims[move->map->to->actions[action].channel];
        aims->target[move->lane] = old->target[move->old_lane];
        aims->destination[move->lane] = old->destination[move->old_lane];
        aims->point[move->lane] = old->point[move->old_lane];
        aims->range[move->lane] = old->range[move->old_lane];
    }
    cw_set_lane(&move->block->walking, move->lane, cw_has_lane(move->old->walking, move->old_lane));
}

const cw_part cw_aims_part = {
    .size = size_of_aims,
    .reset = reset_aim,
    .release = release_aim,
    .code = code_aim,
    .migrate = migrate_aim,
};
