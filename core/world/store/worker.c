#include "world/store/worker.h"

#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"

#include <assert.h>
#include <string.h>

void cw_worker_destroy(cw_worker *worker) {
    for (size_t depth = 0; depth < worker->frames.count; depth++) {
        cw_query_frame *frame = worker->frames.items[depth];
        CW_FREE_VECTOR(frame->results);
        cw_grid_walk_destroy(frame->walk);
        free(frame);
    }
    CW_FREE_VECTOR(worker->frames);
    CW_FREE_VECTOR(worker->locals);
    CW_FREE_VECTOR(worker->events);
    CW_FREE_VECTOR(worker->deferred);
    CW_FREE_VECTOR(worker->searches);
    CW_FREE_VECTOR(worker->traces);
    CW_FREE_VECTOR(worker->touched);
    CW_FREE_VECTOR(worker->sends.messages);
    CW_FREE_VECTOR(worker->sends.blocks);
    CW_FREE_VECTOR(worker->sends.draft);
    cw_arena_free(&worker->sends.arena);
    cw_arena_free(&worker->scratch);
    cw_arena_free(&worker->kept);
    cw_nav_scratch_destroy(worker->nav);
    cw_search_destroy(worker->search);
    cw_plan_cache_destroy(worker->cache);
    free(worker);
}

void cw_worker_open(cw_worker *worker, cw_block *block) {
    worker->block = block;
    worker->table = block->table;
    worker->brain = block->table->brain;
    CW_RESERVE(worker->locals, worker->brain->local_count);
    worker->scope.locals =
        memset(worker->locals.items, 0, worker->brain->local_count * sizeof(cw_value));
    worker->scope.columns = worker->batch.columns = block->columns;
    worker->scope.time = worker->batch.time = cw_seconds_since(worker->world, 0);
    worker->machine = worker->jump = CW_NONE;
    worker->last_ran = worker->elapsed_from = NULL;
    worker->not_before = 0;
    cw_arena_reset(&worker->scratch);
}

cw_worker *cw_worker_select(cw_worker *worker, cw_handle agent) {
    assert(cw_slot_of(worker->world, agent));
    const cw_slot *slot = cw_living(worker->world, agent);
    cw_worker_open(worker, slot->block);
    cw_worker_focus(worker, slot->lane);
    return worker;
}

cw_worker *cw_worker_for_request(cw_world *world, cw_handle agent) {
    assert(!world->tick_scratch.parallel && !world->request_worker->depth);
    cw_spatial_update(world);
    if (world->navigation) {
        cw_doors_read(world);
    }
    world->request_worker->read_only = false;
    return cw_worker_select(world->request_worker, agent);
}

cw_worker *cw_worker_for_reading(cw_world *world, cw_handle agent) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    worker->read_only = true;
    worker->trial_draws = 0;
    return worker;
}
