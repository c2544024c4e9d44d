#include "world/store/claims.h"

#include "space/anchor.h"
#include "world/store/agent/plan_record.h"
#include "world/store/channels.h"
#include "world/store/indexes/spatial_index.h"

#include <assert.h>

// Giving an index its loads costs about as much as passing over each member so many times.
enum { PASSES_WORTH_LOADS = 8 };
// A query that passes over fewer does not report them, which keeps threads off the counter.
enum { FEWEST_PASSED = 16 };
// The load of a target that its holder shares with nobody.
#define CLOSED UINT32_MAX
// That of a target in `full`.
#define FULL (CLOSED - 1)

static const cw_claim *find(const cw_world *world, cw_handle holder, cw_handle target) {
    const cw_claim *claim = cw_first_claim(world, holder);
    while (claim && claim->target != target) {
        claim = cw_next_claim(world, claim);
    }
    return claim;
}

static uint32_t load_of(const void *world, uint64_t target) {
    const cw_slot *slot = cw_living(world, target);
    return slot->exclusive ? CLOSED : slot->holders;
}

// Its ticket in that spatial index, or 0.
static uint32_t ticket_of(const cw_slot *slot, uint32_t index) {
    const cw_membership *membership = cw_membership_of(slot->block, index);
    bool is_member = membership && cw_has_lane(membership->members, slot->lane);
    return is_member ? membership->tickets[slot->lane] : 0;
}

static void tell_indexes(cw_world *world, cw_handle target) {
    const cw_slot *slot = cw_living(world, target);
    for (size_t place = 0; slot->block && place < slot->block->memberships.count; place++) {
        const cw_membership *membership = slot->block->memberships.items[place];
        if (cw_has_lane(membership->members, slot->lane)) {
            cw_grid_set_load(world->spatial.indexes.items[membership->index].grid,
                             membership->tickets[slot->lane], load_of(world, target));
        }
    }
}

bool cw_claim_covers(const cw_world *world, cw_handle holder, cw_handle target, cw_need need) {
    return find(world, holder, target) &&
           (need != CW_NEEDS_ALL || cw_living(world, target)->exclusive);
}

bool cw_claimed_by_another(const cw_worker *worker, cw_handle target) {
    uint32_t holders = cw_living(worker->world, target)->holders;
    return holders > 1 || (holders && !find(worker->world, worker->scope.self, target));
}

static double slots_at(cw_worker *worker, const cw_action *action, cw_handle target) {
    cw_value outer = worker->scope.locals[CW_LOCAL_TARGET];
    worker->scope.locals[CW_LOCAL_TARGET] = cw_agent_value(target);
    double slots = cw_evaluate_number(action->slots, &worker->scope);
    worker->scope.locals[CW_LOCAL_TARGET] = outer;
    return slots;
}

bool cw_claim_is_open(cw_worker *worker, const cw_action *action, cw_handle target) {
    const cw_slot *slot = cw_living(worker->world, target);
    if (slot->holders && find(worker->world, worker->scope.self, target)) {
        return slot->holders == 1 || cw_need_of(action) != CW_NEEDS_ALL;
    }
    return !slot->exclusive && slot->holders + 1.0 <= slots_at(worker, action, target);
}

static uint32_t take_record(cw_claims *claims) {
    uint32_t index = claims->first_free;
    if (index) {
        claims->first_free = claims->records.items[index].next;
        return index;
    }
    do {
        CW_PUSH(claims->records, (cw_claim){0});
    } while (claims->records.count < 2);
    return (uint32_t)claims->records.count - 1;
}

static void append(cw_claims *claims, cw_handle holder, cw_handle target) {
    while (claims->first.count <= (holder & CW_SLOT_MASK)) {
        CW_PUSH(claims->first, 0);
    }
    uint32_t index = take_record(claims);
    claims->records.items[index] = (cw_claim){.target = target};
    uint32_t *link = &claims->first.items[holder & CW_SLOT_MASK];
    while (*link) {
        link = &claims->records.items[*link].next;
    }
    *link = index;
}

void cw_claim_take(cw_world *world, cw_handle holder, cw_handle target, cw_need need) {
    cw_slot *slot = cw_living(world, target);
    if (!find(world, holder, target)) {
        append(&world->claims, holder, target);
        slot->holders++;
    }
    slot->exclusive |= need == CW_NEEDS_ALL;
    assert(need != CW_NEEDS_NOTHING && (!slot->exclusive || slot->holders == 1));
    tell_indexes(world, target);
}

static bool is_in_a_claim_fact(const cw_block *block, uint32_t lane, cw_handle target) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t fact = 0; block->table->claims_into_facts && fact < brain->fact_count; fact++) {
        const unsigned char *column = block->columns + brain->facts[fact].offset;
        if (block->table->claim_facts[fact] &&
            cw_value_agent(cw_column_load(column, CW_AGENT, lane)) == target) {
            return true;
        }
    }
    return false;
}

static cw_need need_of_running(const cw_block *block, uint32_t lane, cw_handle target) {
    cw_need need = CW_NEEDS_NOTHING;
    CW_EACH_CHANNEL (channel, block) {
        const cw_action *action = cw_action_on(block, lane, channel);
        if (action && action->claims && action->claim_fact == CW_NONE &&
            block->aims[channel].target[lane] == target && cw_need_of(action) > need) {
            need = cw_need_of(action);
        }
    }
    return need;
}

cw_wanted_claim cw_claim_of_step(const cw_brain *brain, const cw_plan *plan, uint32_t step) {
    const cw_action *action = &brain->actions[plan->steps[step].action];
    return (cw_wanted_claim){action, action->claims ? cw_step_agent(brain, &plan->steps[step]) : 0};
}

cw_need cw_claim_need(const cw_world *world, cw_handle holder, const cw_claim *claim) {
    const cw_block *block = cw_living(world, holder)->block;
    uint32_t lane = cw_living(world, holder)->lane;
    if (is_in_a_claim_fact(block, lane, claim->target)) {
        return cw_living(world, claim->target)->exclusive ? CW_NEEDS_ALL : CW_NEEDS_A_SLOT;
    }
    cw_need need = need_of_running(block, lane, claim->target);
    cw_plan *plan = block->goal_states ? block->goal_states[lane].plan : NULL;
    for (uint32_t step = plan ? plan->step : 0; plan && step < plan->count; step++) {
        cw_wanted_claim wanted = cw_claim_of_step(block->table->brain, plan, step);
        if (wanted.target == claim->target && cw_need_of(wanted.action) > need) {
            need = cw_need_of(wanted.action);
        }
    }
    return need;
}

// Returns whether the holder keeps the claim.
static bool review(cw_world *world, cw_handle holder, const cw_claim *claim) {
    cw_slot *slot = cw_slot_of(world, claim->target);
    if (!slot) {
        return false;
    }
    cw_need need =
        cw_slot_of(world, holder) ? cw_claim_need(world, holder, claim) : CW_NEEDS_NOTHING;
    slot->exclusive &= need == CW_NEEDS_ALL;
    slot->holders -= need == CW_NEEDS_NOTHING;
    tell_indexes(world, claim->target);
    return need != CW_NEEDS_NOTHING;
}

void cw_claims_review(cw_world *world, cw_handle holder) {
    if (!cw_first_claim(world, holder)) {
        return;
    }
    cw_claims *claims = &world->claims;
    for (uint32_t *link = &claims->first.items[holder & CW_SLOT_MASK]; *link;) {
        uint32_t index = *link;
        cw_claim *claim = &claims->records.items[index];
        if (review(world, holder, claim)) {
            link = &claim->next;
        } else {
            *link = claim->next;
            claim->next = claims->first_free;
            claims->first_free = index;
        }
    }
}

uint32_t cw_claim_limit(const cw_action *action) {
    bool known = action->slots->op == CW_OP_CONSTANT && action->slots->constant.number < FULL;
    return known ? (uint32_t)fmax(action->slots->constant.number, 1) : FULL;
}

// Whether it has one value at a target, whoever asks.
static bool is_same_for_all(const cw_expr *expr) {
    if (!expr || expr->op == CW_OP_WORLD) {
        return true;
    }
    if (expr->op == CW_OP_OTHER) {
        return expr->operands[0]->op == CW_OP_LOCAL && expr->operands[0]->index == CW_LOCAL_TARGET;
    }
    return cw_op_is_pure(expr->op) && is_same_for_all(expr->operands[0]) &&
           is_same_for_all(expr->operands[1]) && is_same_for_all(expr->operands[2]);
}

void cw_claims_note_full(cw_worker *worker, uint32_t index, const cw_action *action,
                         cw_handle target) {
    cw_claims *claims = &worker->world->claims;
    cw_grid *grid = worker->world->spatial.indexes.items[index].grid;
    const cw_slot *slot = cw_living(worker->world, target);
    if (action->claims && slot->holders && !slot->exclusive && cw_grid_has_loads(grid) &&
        is_same_for_all(action->slots) && cw_claim_limit(action) == FULL &&
        !cw_claim_is_open(worker, action, target)) {
        assert(claims->racing && (!claims->full_for || claims->full_for == action->slots));
        claims->full_for = action->slots;
        CW_PUSH(claims->full, target);
        cw_grid_set_load(grid, ticket_of(slot, index), FULL);
    }
}

void cw_claims_forget_full(cw_world *world) {
    for (size_t index = 0; index < world->claims.full.count; index++) {
        tell_indexes(world, world->claims.full.items[index]);
    }
    world->claims.full.count = 0;
    world->claims.full_for = NULL;
}

uint32_t cw_claims_begin_search(cw_world *world, const cw_action *action) {
    const cw_expr *full_for = world->claims.full_for;
    if (full_for && full_for != action->slots && cw_claim_limit(action) > 1) {
        if (!world->claims.racing) {
            return CLOSED; // other threads rely on the marks
        }
        cw_claims_forget_full(world);
    }
    return cw_claim_limit(action);
}

void cw_claims_narrow_walk(const cw_worker *worker, uint32_t index, cw_grid_walk *walk,
                           uint32_t limit) {
    const cw_world *world = worker->world;
    if (!cw_grid_has_loads(world->spatial.indexes.items[index].grid)) {
        return;
    }
    if (world->claims.racing) {
        const cw_vec3 *positions =
            cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION]);
        cw_grid_note_walk(world->spatial.indexes.items[index].grid, positions[worker->lane], limit);
    }
    cw_grid_walk_narrow(walk, limit);
    for (const cw_claim *claim = cw_first_claim(world, worker->scope.self); claim;
         claim = cw_next_claim(world, claim)) {
        const cw_slot *slot = cw_slot_of(world, claim->target);
        if (slot && ticket_of(slot, index)) {
            cw_grid_walk_include(walk, ticket_of(slot, index));
        }
    }
}

void cw_claims_count_passed(cw_world *world, uint32_t index, uint32_t count) {
    cw_index *searched = &world->spatial.indexes.items[index];
    if (count >= FEWEST_PASSED && !cw_grid_has_loads(searched->grid)) {
        atomic_fetch_add_explicit(&searched->passed_over, count, memory_order_relaxed);
    }
}

void cw_claims_update_indexes(cw_world *world) {
    for (size_t number = 0; number < world->spatial.indexes.count; number++) {
        cw_index *index = &world->spatial.indexes.items[number];
        if (atomic_load(&index->passed_over) > PASSES_WORTH_LOADS * cw_grid_count(index->grid)) {
            atomic_store(&index->passed_over, 0);
            cw_grid_read_loads(index->grid, load_of, world);
        }
    }
}
