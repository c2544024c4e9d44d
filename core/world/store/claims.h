// Reservations of agents. A claim changes only in the commit phase or between ticks, so thinkers
// read it freely.
#pragma once

#include "world/store/worker.h"

// `target` must live.
static inline bool cw_claimed_by_another(const cw_worker *worker, cw_handle target) {
    uint32_t holder = cw_living(worker->world, target)->holder;
    return holder && holder - 1 != (worker->scope.self & CW_SLOT_MASK);
}

void cw_claim_take(cw_world *world, cw_handle holder, cw_handle target);
// Frees the target unless its holder's action or claim facts still name it.
void cw_claim_review(cw_world *world, cw_handle target);

// Whether the living holder's action or claim facts name the target.
bool cw_claim_is_held(const cw_slot *holder, cw_handle target);
