#include "world/eval/deferred.h"

#include "world/eval/messages.h"
#include "world/eval/statements.h"
#include "world/pass/prefetch.h"
#include "world/store/claims.h"
#include "world/store/spatial_index.h"
#include "world/tasks/action.h"

static uint32_t order_of(cw_intent_kind kind) {
    return kind == CW_INTEND_CLAIM ? 2 : kind == CW_INTEND_END || kind == CW_INTEND_RELEASE;
}

cw_intent *cw_intend(cw_mind *mind, cw_intent_kind kind, cw_handle agent) {
    cw_intent *intent = cw_arena_take(&mind->kept, sizeof *intent);
    *intent = (cw_intent){
        .kind = kind, .agent = agent, .run = mind->block->runs[mind->lane], .author = mind->table};
    CW_PUSH(mind->intents, (cw_post){cw_mind_key(mind, order_of(kind)), intent});
    return intent;
}

static void carry_out(cw_mind *mind, const cw_intent *intent) {
    switch (intent->kind) {
    case CW_INTEND_WRITE:
        cw_write_landed(intent);
        return;
    case CW_INTEND_SEND:
        cw_message_post(mind, intent);
        return;
    case CW_INTEND_RELEASE:
        cw_claim_review(mind->world, intent->agent);
        return;
    case CW_INTEND_END:
        cw_mind_turn(mind, intent->agent);
        // A plan that has arrived since may have replaced the action.
        if (cw_running_action(mind) && mind->block->runs[mind->lane] == intent->run) {
            cw_action_end(mind, intent->result);
        }
        cw_nudge(mind->block, mind->lane);
        break;
    case CW_INTEND_CLAIM:
        cw_action_claim(cw_mind_turn(mind, intent->agent));
        break;
    }
    cw_spatial_touch(mind->block);
}

void cw_commit(cw_mind *mind) {
    cw_world *world = mind->world;
    if (mind->block) {
        cw_spatial_touch(mind->block);
    }
    for (cw_outbox_gather(&world->intents, &mind->intents); world->intents.count;
         cw_outbox_gather(&world->intents, &mind->intents)) {
        cw_outbox_sort(&world->intents, &world->spare);
        for (size_t index = 0; index < world->intents.count; index++) {
            carry_out(mind, world->intents.items[index].item);
        }
        world->intents.count = 0;
    }
    mind->block = NULL;
}

// The agents lie anywhere in memory, so ask for the next one's row while this one ends.
static void prefetch_end(const cw_world *world, size_t index) {
    if (index < world->intents.count) {
        const cw_slot *slot =
            cw_living(world, ((const cw_intent *)world->intents.items[index].item)->agent);
        cw_prefetch_scattered(slot->block, cw_lane_bit(slot->lane));
    }
}

void cw_commit_ends(cw_mind *mind) {
    cw_world *world = mind->world;
    cw_outbox_sort(&world->intents, &world->spare);
    for (size_t index = 0; index < world->intents.count; index++) {
        prefetch_end(world, index + 1);
        carry_out(mind, world->intents.items[index].item);
    }
    world->intents.count = 0;
    for (size_t index = 0; index < mind->intents.count; index++) {
        const cw_intent *intent = mind->intents.items[index].item;
        if (intent->kind == CW_INTEND_RELEASE) {
            carry_out(mind, intent);
        }
    }
    mind->block = NULL;
}
