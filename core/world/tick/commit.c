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

// The agents lie anywhere in memory, so ask for the next one's row while this one ends.
static void prefetch_end(const cw_world *world, size_t index) {
    if (index < world->tick_scratch.deferred.count) {
        const cw_slot *slot = cw_living(
            world, ((const cw_deferred *)world->tick_scratch.deferred.items[index].item)->agent);
        cw_prefetch_scattered(slot->block, cw_lane_bit(slot->lane));
    }
}

void cw_commit_ends(cw_worker *worker) {
    cw_world *world = worker->world;
    cw_outbox_sort(&world->tick_scratch.deferred, &world->tick_scratch.spare);
    for (size_t index = 0; index < world->tick_scratch.deferred.count; index++) {
        prefetch_end(world, index + 1);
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
