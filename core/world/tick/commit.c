#include "world/tick/commit.h"

#include "world/eval/messages.h"
#include "world/eval/statements.h"
#include "world/pass/prefetch.h"
#include "world/store/claims.h"
#include "world/store/indexes/spatial_index.h"
#include "world/tasks/action.h"
#include "world/tick/claim_races.h"

#include <assert.h>

// A plan that has arrived since may have replaced the action.
static void end_run(cw_worker *worker, const cw_deferred *op) {
    uint32_t channel = cw_channel_of_run(worker->block, worker->lane, op->run);
    if (channel != CW_NONE) {
        cw_action_end(worker, channel, op->result);
    }
}

static void apply(cw_worker *worker, const cw_deferred *op) {
    switch (op->kind) {
    case CW_DEFER_WRITE:
        cw_apply_deferred_write(op);
        return;
    case CW_DEFER_RELEASE:
        cw_claims_review(worker->world, op->agent);
        return;
    case CW_DEFER_END:
        cw_worker_select(worker, op->agent);
        end_run(worker, op);
        cw_schedule_think(worker->block, worker->lane);
        break;
    case CW_DEFER_CLAIM:
        cw_grant_claims(cw_worker_select(worker, op->agent));
        break;
    }
    cw_spatial_touch(worker->block);
}

void cw_commit(cw_worker *worker) {
    assert(!worker->parallel);
    cw_world *world = worker->world;
    if (worker->block) {
        cw_spatial_touch(worker->block);
    }
    for (cw_outbox_gather(&world->tick_scratch.deferred, &worker->deferred);
         world->tick_scratch.deferred.count;
         cw_outbox_gather(&world->tick_scratch.deferred, &worker->deferred)) {
        cw_outbox_sort(&world->tick_scratch.deferred, &world->tick_scratch.spare);
        for (size_t index = 0; index < world->tick_scratch.deferred.count; index++) {
            apply(worker, world->tick_scratch.deferred.items[index].item);
        }
        world->tick_scratch.deferred.count = 0;
        cw_claims_forget_full(world);
    }
    cw_messages_post(worker);
    worker->block = NULL;
}

static const cw_slot *slot_at(const cw_world *world, size_t index) {
    const cw_deferred *op = world->tick_scratch.deferred.items[index].item;
    return cw_living(world, op->agent);
}

// The agents lie anywhere in memory. Each address comes from the load before it, so each load is
// asked for a few ends before the next needs it.
static void prefetch_ends(const cw_world *world, size_t index) {
    const cw_outbox *ends = &world->tick_scratch.deferred;
    if (index + 8 >= ends->count) {
        return;
    }
    cw_prefetch(ends->items[index + 8].item);
    cw_prefetch(slot_at(world, index + 6));
    cw_prefetch_bytes(slot_at(world, index + 4)->block, offsetof(cw_block, handle));
    const cw_slot *soon = slot_at(world, index + 2);
    cw_prefetch_scattered(soon->block, cw_lane_bit(soon->lane));
    const cw_slot *next = slot_at(world, index + 1);
    cw_prefetch_records(next->block, next->lane);
}

void cw_commit_ends(cw_worker *worker) {
    cw_world *world = worker->world;
    cw_outbox_sort(&world->tick_scratch.deferred, &world->tick_scratch.spare);
    for (size_t index = 0; index < world->tick_scratch.deferred.count; index++) {
        prefetch_ends(world, index);
        apply(worker, world->tick_scratch.deferred.items[index].item);
    }
    world->tick_scratch.deferred.count = 0;
    for (size_t index = 0; index < worker->deferred.count; index++) {
        const cw_deferred *op = worker->deferred.items[index].item;
        if (op->kind == CW_DEFER_RELEASE) {
            apply(worker, op);
        }
    }
    worker->block = NULL;
}
