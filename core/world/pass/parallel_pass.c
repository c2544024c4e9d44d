#include "world/pass/parallel_pass.h"

#include "world/pass/prefetch.h"
#include "world/store/indexes/spatial_index.h"

#include <string.h>

// Waking the pool costs more than a few blocks' work, and neighbours share cache lines and pages.
enum { FEWEST_IN_PARALLEL = 4, JOBS_PER_WORKER = 16 };

typedef struct {
    cw_world *world;
    cw_block_work work;
    size_t blocks_per_job;
} pass;

static void run_block(const pass *run, cw_worker *worker, cw_block *block) {
    const cw_parallel *parallel = run->world->profiling ? run->world->tick_scratch.parallel : NULL;
    if (!parallel || !parallel->nanoseconds) {
        run->work(worker, block);
        return;
    }
    uint64_t began = parallel->nanoseconds();
    run->work(worker, block);
    atomic_fetch_add_explicit(&block->table->profiled_nanoseconds, parallel->nanoseconds() - began,
                              memory_order_relaxed);
}

static void run_blocks(void *context, size_t index, uint32_t thread) {
    const pass *run = context;
    const cw_blocks *blocks = &run->world->tick_scratch.pass;
    cw_worker *worker = run->world->workers.items[thread];
    size_t end = (index + 1) * run->blocks_per_job;
    worker->parallel = true;
    for (size_t at = index * run->blocks_per_job; at < end && at < blocks->count; at++) {
        if (at + 2 < end && at + 2 < blocks->count) {
            cw_prefetch_bytes(blocks->items[at + 2], offsetof(cw_block, handle));
        }
        worker->next_block = at + 1 < end && at + 1 < blocks->count ? blocks->items[at + 1] : NULL;
        run_block(run, worker, blocks->items[at]);
        if (blocks->items[at]->moved || blocks->items[at]->tags_changed) {
            CW_PUSH(worker->touched, blocks->items[at]);
        }
    }
    worker->parallel = false;
    worker->block = NULL;
}

void cw_pass_gather(cw_world *world) {
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_worker *worker = world->workers.items[thread];
        cw_outbox_gather(&world->tick_scratch.events, &worker->events);
        cw_outbox_gather(&world->tick_scratch.deferred, &worker->deferred);
        cw_outbox_gather(&world->searches.requests, &worker->searches);
        while (worker->touched.count) {
            cw_spatial_touch(worker->touched.items[--worker->touched.count]);
        }
    }
}

void cw_pass_run(cw_world *world, cw_block_work work) {
    size_t count = world->tick_scratch.pass.count;
    if (!count) {
        return;
    }
    size_t workers = world->tick_scratch.parallel ? world->tick_scratch.parallel->workers : 1;
    size_t per_job = count < FEWEST_IN_PARALLEL ? count : count / (workers * JOBS_PER_WORKER) + 1;
    pass run = {world, work, per_job};
    cw_pass_gather(world);
    cw_parallel_for(world->tick_scratch.parallel, run_blocks, &run,
                    (count + per_job - 1) / per_job);
    cw_pass_gather(world);
}

static void copy_to_shadow(cw_world *world, cw_block *block) {
    const cw_brain *brain = block->table->brain;
    if (!block->shadow) {
        block->shadow = cw_allocate_aligned(brain->column_bytes);
    }
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        if (block->table->shadowed[index]) {
            memcpy(block->shadow + fact->offset, block->columns + fact->offset,
                   (size_t)CW_LANES * cw_kind_size(fact->type.kind));
        }
    }
    block->view = block->shadow;
    CW_PUSH(world->tick_scratch.shadowed, block);
}

void cw_pass_run_frozen(cw_world *world, cw_block_work work) {
    for (size_t index = 0; index < world->tick_scratch.pass.count; index++) {
        cw_block *block = world->tick_scratch.pass.items[index];
        if (block->table->has_shadow && block->view == block->columns) {
            copy_to_shadow(world, block);
        }
    }
    cw_pass_run(world, work);
}

void cw_pass_thaw(cw_world *world) {
    for (size_t index = 0; index < world->tick_scratch.shadowed.count; index++) {
        world->tick_scratch.shadowed.items[index]->view =
            world->tick_scratch.shadowed.items[index]->columns;
    }
    world->tick_scratch.shadowed.count = 0;
}
