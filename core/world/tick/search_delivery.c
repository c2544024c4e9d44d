#include "world/tick/search_delivery.h"

#include "world/eval/events.h"
#include "world/pass/think_tiers.h"
#include "world/tasks/goal.h"
#include "world/tasks/search_request.h"
#include "world/tick/think.h"

static void trace(cw_worker *worker, const cw_search_result *searched, bool cached) {
    const cw_outcome *outcome = searched->outcome;
    cw_search_trace entry = {cw_id_kept(worker->world, &worker->kept, worker->scope.self),
                             worker->brain->goals[searched->goal].name,
                             outcome->status,
                             outcome->cost,
                             outcome->step_count,
                             outcome->expanded,
                             cached};
    CW_PUSH(worker->traces, (cw_post){0, cw_arena_copy(&worker->kept, &entry, sizeof entry)});
}

void cw_search_deliver(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest,
                       bool cached) {
    worker->counters.plans[searched->outcome->status]++;
    worker->counters.cache_hits += cached;
    cw_set_lane(&worker->block->checked, worker->lane, false);
    if (worker->world->published.tracing) {
        trace(worker, searched, cached);
    }
    cw_search_withdraw(worker);
    if (worker->table->tiered && cw_worker_in(worker, cw_suspended(worker->block))) {
        cw_wake(worker->block,
                worker->lane); // it may start nothing, and searches again when it may
        return;
    }
    cw_goal_receive(worker, searched, retry_digest);
    cw_set_lane(&worker->block->awake, worker->lane, cw_needs_regular_thinks(worker));
}
