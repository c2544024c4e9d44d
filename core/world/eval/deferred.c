#include "world/eval/deferred.h"

#include "world/store/channels.h"

#include <assert.h>

// Within one commit, operations apply by rank, and then in their authors' spawn order.
static const uint8_t ranks[] = {
    [CW_DEFER_WRITE] = 0,
    [CW_DEFER_END] = 1,
    [CW_DEFER_RELEASE] = 1,
    [CW_DEFER_CLAIM] = 2,
};

cw_deferred *cw_defer(cw_worker *worker, cw_deferred_kind kind, cw_handle agent) {
    assert(!worker->read_only);
    cw_deferred *op = cw_arena_take(&worker->kept, sizeof *op);
    *op = (cw_deferred){.kind = kind, .agent = agent, .author = worker->table};
    CW_PUSH(worker->deferred, (cw_post){cw_worker_key(worker, ranks[kind]), op});
    return op;
}

void cw_defer_end(cw_worker *worker, uint32_t channel, cw_result result) {
    cw_deferred *op = cw_defer(worker, CW_DEFER_END, worker->scope.self);
    op->result = result;
    op->run = cw_run_number(worker->block, worker->lane, channel);
}
