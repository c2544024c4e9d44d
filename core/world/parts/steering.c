// What a body keeps from step to step while it is among others.
#include "world/parts/part.h"

#include <string.h>

static size_t size(const cw_table *table) {
    bool steers = table->brain->body_radius > 0 && table->world->settings.simulated && table->aims;
    return steers ? sizeof(cw_steering_columns) : 0;
}

static void reset(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->steering->in_crowd, lane, false);
}

static float code_float(cw_codec *codec, float value, float least, float most) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = cw_code_word(codec, bits);
    memcpy(&value, &bits, sizeof value);
    return cw_codec_require(codec, value >= least && value <= most) ? value : 0;
}

static int32_t code_priority(cw_codec *codec, int32_t priority) {
    return (int32_t)cw_code_number(codec, (uint64_t)priority, INT32_MAX);
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    if (!cw_code_lane(codec, &block->steering->in_crowd, lane)) {
        return;
    }
    // The bounds leave room for rounding.
    cw_steering_state *state = &block->steering->states[lane];
    CW_CODE(code_float, codec, state->push_x, -2, 2);
    CW_CODE(code_float, codec, state->push_z, -2, 2);
    CW_CODE(code_priority, codec, state->own_priority);
    CW_CODE(code_priority, codec, state->priority);
    CW_CODE(code_float, codec, state->delay, 0, 1e6F);
    CW_CODE(code_float, codec, state->standstill, 0, 1e6F);
    CW_CODE(code_float, codec, state->urgency, 0, 1);
    CW_CODE(code_float, codec, state->view, 0, CW_BODY_VIEW);
    CW_CODE(code_float, codec, state->veer, 0, 1);
    CW_CODE(code_float, codec, state->swing, -CW_WIDEST_SWING, CW_WIDEST_SWING);
    CW_CODE(cw_code_word, codec, state->triangle);
}

static void migrate(const cw_migration *move) {
    const cw_steering_columns *old = move->old->steering;
    cw_steering_columns *new = move->block->steering;
    cw_set_lane(&new->in_crowd, move->lane, cw_has_lane(old->in_crowd, move->old_lane));
    new->states[move->lane] = old->states[move->old_lane];
}

const cw_part cw_steering_part = {
    .size = size,
    .reset = reset,
    .code = code,
    .since_version = 2,
    .migrate = migrate,
};
