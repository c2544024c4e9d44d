// Who has claimed which agents. A target's slot counts its holders, and each holder has a list of
// its claims. They change only in the commit phase or between ticks, so thinkers read them freely.
#pragma once

#include "world/store/worker.h"

// What an agent needs of a target, weakest first.
typedef enum { CW_NEEDS_NOTHING, CW_NEEDS_A_SLOT, CW_NEEDS_ALL } cw_need;

// The first of the holder's claims, or NULL. A claim on an agent that has gone stays in the list
// until the next review.
static inline const cw_claim *cw_first_claim(const cw_world *world, cw_handle holder) {
    const cw_claims *claims = &world->claims;
    size_t slot = holder & CW_SLOT_MASK;
    uint32_t first = slot < claims->first.count ? claims->first.items[slot] : 0;
    return first ? &claims->records.items[first] : NULL;
}

static inline const cw_claim *cw_next_claim(const cw_world *world, const cw_claim *claim) {
    return claim->next ? &world->claims.records.items[claim->next] : NULL;
}

// An action without `slots` shares its target with nobody, whatever another's `slots` say.
static inline cw_need cw_need_of(const cw_action *action) {
    if (!action->claims) {
        return CW_NEEDS_NOTHING;
    }
    bool alone = action->slots->op == CW_OP_CONSTANT && action->slots->constant.number < 2;
    return alone ? CW_NEEDS_ALL : CW_NEEDS_A_SLOT;
}

typedef struct {
    const cw_action *action;
    cw_handle target; // 0 when there is none to claim
} cw_wanted_claim;

cw_wanted_claim cw_claim_of_step(const cw_brain *brain, const cw_plan *plan, uint32_t step);

// These take a living target.

// Whether the holder has as much of the target as that.
bool cw_claim_covers(const cw_world *world, cw_handle holder, cw_handle target, cw_need need);
bool cw_claimed_by_another(const cw_worker *worker, cw_handle target);
// Whether the focused agent could claim the target for the action, or has done so.
bool cw_claim_is_open(cw_worker *worker, const cw_action *action, cw_handle target);
void cw_claim_take(cw_world *world, cw_handle holder, cw_handle target, cw_need need);

// What the living holder's running action, plan and claim facts still need of a claim.
cw_need cw_claim_need(const cw_world *world, cw_handle holder, const cw_claim *claim);
// Frees what the holder no longer needs, which is everything if it has gone.
void cw_claims_review(cw_world *world, cw_handle holder);

// So that a crowd does not cost its square, a spatial index in which queries have passed over many
// claimed agents learns how many holders each has. What a query yields does not depend on it.

// The number of holders from which a target is closed to the action, for all that is known ahead.
uint32_t cw_claim_limit(const cw_action *action);
// Lets a walk that has just begun skip the members that so many others hold.
void cw_claims_narrow_walk(const cw_worker *worker, uint32_t index, cw_grid_walk *walk,
                           uint32_t limit);
// An expression for `slots` gives no such number. So while agents are `racing`, on one thread, the
// targets that one finds full are marked for those who follow. The marks must be forgotten before
// any fact that others see changes.
void cw_claims_note_full(cw_worker *worker, uint32_t index, const cw_action *action,
                         cw_handle target);
// Returns the limit for a walk among the action's targets, given the marks.
uint32_t cw_claims_begin_search(cw_world *world, const cw_action *action);
void cw_claims_forget_full(cw_world *world);
// Any thread may tell an index that a query turned so many of its members down.
void cw_claims_count_passed(cw_world *world, uint32_t index, uint32_t count);
// On one thread: gives the numbers to each index for which that has become worth while.
void cw_claims_update_indexes(cw_world *world);
