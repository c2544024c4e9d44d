// When an agent thinks: whether it is awake, its tier, and what its thinks have counted.
#include "world/parts/part.h"
#include "world/pass/think_tiers.h"

static bool thinks(const cw_table *table) {
    return table->thinks;
}

static void release_wakefulness(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->awake, lane, false);
    cw_set_lane(&block->woken, lane, false);
}

static void code_wakefulness(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_code_lane(codec, &block->awake, lane);
    cw_code_lane(codec, &block->woken, lane);
}

// It does not migrate: an agent is woken in its new row.
const cw_part cw_wakefulness_part = {
    .is_used = thinks,
    .release = release_wakefulness,
    .code = code_wakefulness,
};

static size_t size_of_tiering(const cw_table *table) {
    return table->tiered ? sizeof(cw_tier_columns) : 0;
}

static void release_tiering(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->tiering->pending, lane, false);
    cw_set_lane(&block->tiering->forced_awake, lane, false);
    for (uint32_t tier = 0; tier < CW_MOST_TIERS; tier++) {
        cw_set_lane(&block->tiering->tiers[tier], lane, false);
    }
}

static void code_tiering(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_code_lane(codec, &block->tiering->pending, lane);
    cw_code_lane(codec, &block->tiering->forced_awake, lane);
    uint32_t tier = cw_code_optional(codec, cw_tier_of(block, lane), block->table->tiers.count);
    if (codec->reading && tier != CW_NONE) {
        block->tiering->tiers[tier] |= cw_lane_bit(lane);
    }
}

static const char *validate_tiering(const cw_block *block, uint32_t lane) {
    uint32_t tiers = 0;
    for (uint32_t tier = 0; tier < CW_MOST_TIERS; tier++) {
        tiers += cw_has_lane(block->tiering->tiers[tier], lane);
    }
    return tiers > 1 ? "an agent is in two think tiers" : NULL;
}

// It does not migrate: the agent's next think finds its tier.
const cw_part cw_tiering_part = {
    .size = size_of_tiering,
    .release = release_tiering,
    .code = code_tiering,
    .validate = validate_tiering,
};

static size_t size_of_thoughts(const cw_table *table) {
    return table->thinks ? sizeof(cw_thought_columns) : 0;
}

static void reset_thoughts(cw_block *block, uint32_t lane) {
    block->thoughts->thought.lane[lane] = block->table->world->tick;
    block->thoughts->draws[lane] = 0;
}

static void code_thoughts(cw_codec *codec, cw_block *block, uint32_t lane) {
    CW_CODE(cw_code_past, codec, block->thoughts->thought.lane[lane]);
    CW_CODE(cw_code_word, codec, block->thoughts->draws[lane]);
}

static void migrate_thoughts(const cw_migration *move) {
    const cw_thought_columns *old = move->old->thoughts;
    move->block->thoughts->thought.lane[move->lane] = old->thought.lane[move->old_lane];
    move->block->thoughts->draws[move->lane] = old->draws[move->old_lane];
}

const cw_part cw_thoughts_part = {
    .size = size_of_thoughts,
    .placement = CW_PLACE_AFTER_BATCHES,
    .reset = reset_thoughts,
    .code = code_thoughts,
    .migrate = migrate_thoughts,
};
