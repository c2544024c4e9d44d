// Who has claimed whom.
#include "world/store/claims.h"
#include "world/save/sections.h"

void cw_read_sole_holder(cw_codec *codec, uint32_t slot, size_t slot_count) {
    uint64_t holder = cw_code_number(codec, 0, slot_count);
    if (holder) {
        cw_claim_take(codec->world, holder - 1, cw_handle_of(codec->world, slot), CW_NEEDS_ALL);
    }
}

static size_t count_living(const cw_world *world, cw_handle holder) {
    size_t count = 0;
    for (const cw_claim *claim = cw_first_claim(world, holder); claim;
         claim = cw_next_claim(world, claim)) {
        count += cw_slot_of(world, claim->target) != NULL;
    }
    return count;
}

static void write_claims(cw_codec *codec) {
    const cw_world *world = codec->world;
    size_t count = 0;
    for (uint32_t holder = 0; holder < world->claims.first.count; holder++) {
        count += count_living(world, holder);
    }
    cw_code_count(codec, count);
    for (uint32_t holder = 0; holder < world->claims.first.count; holder++) {
        for (const cw_claim *claim = cw_first_claim(world, holder); claim;
             claim = cw_next_claim(world, claim)) {
            const cw_slot *slot = cw_slot_of(world, claim->target);
            if (slot) {
                cw_code_handle(codec, cw_handle_of(world, holder));
                cw_code_handle(codec, claim->target);
                cw_code_bool(codec, slot->exclusive);
            }
        }
    }
}

static void read_claims(cw_codec *codec) {
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, 0);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        cw_handle holder = cw_code_handle(codec, 0);
        cw_claim claim = {.target = cw_code_handle(codec, 0)};
        bool exclusive = cw_code_bool(codec, false);
        const cw_slot *slot = cw_slot_of(world, claim.target);
        bool has_room = slot && !slot->exclusive && !(exclusive && slot->holders);
        if (cw_codec_require(codec, has_room && cw_slot_of(world, holder) &&
                                        cw_claim_need(world, holder, &claim) != CW_NEEDS_NOTHING)) {
            cw_claim_take(world, holder, claim.target, exclusive ? CW_NEEDS_ALL : CW_NEEDS_A_SLOT);
        }
    }
}

// Format 1 named holders before any agent was read, so nothing has checked them.
static void review_sole_holders(cw_world *world) {
    for (uint32_t index = 0; index < world->directory.slots.count; index++) {
        cw_claims_review(world, cw_handle_of(world, index));
        cw_slot *slot = &world->directory.slots.items[index];
        if (!slot->block) {
            slot->holders = slot->exclusive = 0;
        }
    }
}

void cw_code_claims(cw_codec *codec) {
    if (!codec->reading) {
        write_claims(codec);
    } else if (codec->version >= 2) {
        read_claims(codec);
    } else if (!codec->failed) {
        review_sole_holders(codec->world);
    }
}
