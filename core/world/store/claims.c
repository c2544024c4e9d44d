#include "world/store/claims.h"

#include <assert.h>

void cw_claim_take(cw_world *world, cw_handle holder, cw_handle target) {
    assert(cw_slot_of(world, holder) && cw_slot_of(world, target));
    cw_living(world, target)->holder = (uint32_t)(holder & CW_SLOT_MASK) + 1;
}

bool cw_claim_is_held(const cw_slot *holder, cw_handle target) {
    const cw_block *block = holder->block;
    const cw_brain *brain = block->table->brain;
    uint32_t lane = holder->lane;
    if (cw_has_lane(block->running, lane)) {
        const cw_action *action = &brain->actions[block->actions->action[lane]];
        if (action->claims && action->claim_fact == CW_NONE &&
            block->aims->target[lane] == target) {
            return true;
        }
    }
    for (uint32_t fact = 0; block->table->claims_into_facts && fact < brain->fact_count; fact++) {
        const unsigned char *column = block->columns + brain->facts[fact].offset;
        if (block->table->claim_facts[fact] &&
            cw_value_agent(cw_column_load(column, CW_AGENT, lane)) == target) {
            return true;
        }
    }
    return false;
}

void cw_claim_review(cw_world *world, cw_handle target) {
    cw_slot *slot = cw_slot_of(world, target);
    if (!slot || !slot->holder) {
        return;
    }
    const cw_slot *holder = &world->directory.slots.items[slot->holder - 1];
    if (!holder->block || !cw_claim_is_held(holder, target)) {
        slot->holder = 0;
    }
}
