#include "world/pass/parallel_pass.h"

#include "world/pass/prefetch.h"
#include "world/store/spatial_index.h"

#include <string.h>

// Waking the pool costs more than a few blocks' work, and neighbours share cache lines and pages.
enum { FEWEST_IN_PARALLEL = 4, JOBS_PER_WORKER = 16 };

typedef struct {
    cw_world *world;
    cw_block_work work;
    size_t blocks_per_job;
} pass;

static void run_blocks(void *context, size_t index, uint32_t worker) {
    const pass *run = context;
    const cw_blocks *blocks = &run->world->pass;
    cw_mind *mind = run->world->minds.items[worker];
    size_t end = (index + 1) * run->blocks_per_job;
    mind->parallel = true;
    for (size_t at = index * run->blocks_per_job; at < end && at < blocks->count; at++) {
        if (at + 2 < end && at + 2 < blocks->count) {
            cw_prefetch_bytes(blocks->items[at + 2], offsetof(cw_block, handle));
        }
        mind->next_block = at + 1 < end && at + 1 < blocks->count ? blocks->items[at + 1] : NULL;
        run->work(mind, blocks->items[at]);
        if (blocks->items[at]->moved || blocks->items[at]->tags_changed) {
            CW_PUSH(mind->touched, blocks->items[at]);
        }
    }
    mind->parallel = false;
    mind->block = NULL;
}

void cw_pass_run_jobs(cw_world *world, cw_job job, void *context, size_t count) {
    if (world->parallel && world->parallel->workers > 1 && count > 1) {
        world->parallel->run(world->parallel->pool, job, context, count);
        return;
    }
    for (size_t index = 0; index < count; index++) {
        job(context, index, 0);
    }
}

void cw_pass_gather(cw_world *world) {
    for (size_t worker = 0; worker < world->minds.count; worker++) {
        cw_mind *mind = world->minds.items[worker];
        cw_outbox_gather(&world->events, &mind->events);
        cw_outbox_gather(&world->intents, &mind->intents);
        cw_outbox_gather(&world->search_requests, &mind->searches);
        while (mind->touched.count) {
            cw_spatial_touch(mind->touched.items[--mind->touched.count]);
        }
    }
}

void cw_pass_run(cw_world *world, cw_block_work work) {
    size_t count = world->pass.count;
    if (!count) {
        return;
    }
    size_t workers = world->parallel ? world->parallel->workers : 1;
    size_t per_job = count < FEWEST_IN_PARALLEL ? count : count / (workers * JOBS_PER_WORKER) + 1;
    pass run = {world, work, per_job};
    cw_pass_gather(world);
    cw_pass_run_jobs(world, run_blocks, &run, (count + per_job - 1) / per_job);
    cw_pass_gather(world);
}

static void cast_shadow(cw_world *world, cw_block *block) {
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
    CW_PUSH(world->shadowed, block);
}

void cw_pass_run_frozen(cw_world *world, cw_block_work work) {
    for (size_t index = 0; index < world->pass.count; index++) {
        cw_block *block = world->pass.items[index];
        if (block->table->has_shadow && block->view == block->columns) {
            cast_shadow(world, block);
        }
    }
    cw_pass_run(world, work);
}

void cw_pass_thaw(cw_world *world) {
    for (size_t index = 0; index < world->shadowed.count; index++) {
        world->shadowed.items[index]->view = world->shadowed.items[index]->columns;
    }
    world->shadowed.count = 0;
}
