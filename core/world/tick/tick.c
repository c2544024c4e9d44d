// One tick: advance, think, plan, commit.
#include "world/eval/expr_callbacks.h"
#include "world/motion/bodies.h"
#include "world/motion/movement.h"
#include "world/motion/routing.h"
#include "world/pass/parallel_pass.h"
#include "world/pass/prefetch.h"
#include "world/store/channels.h"
#include "world/store/claims.h"
#include "world/store/indexes/spatial_index.h"
#include "world/tick/commit.h"
#include "world/tick/freeze.h"
#include "world/tick/level_changes.h"
#include "world/tick/round_robin.h"
#include "world/tick/search_queue.h"
#include "world/tick/think.h"

static void set_stage(cw_world *world, cw_stage stage) {
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        world->workers.items[thread]->stage = stage;
    }
}

// What the last tick published goes; what requests have caused since opens this one.
static void turn_over(cw_world *world) {
    for (size_t index = 0; index < world->published.retired.count; index++) {
        cw_brain_release(world->published.retired.items[index]);
    }
    cw_brains emptied = {world->published.retired.items, 0, world->published.retired.capacity};
    world->published.retired = world->published.retiring;
    world->published.retiring = emptied;

    cw_arena spent = world->published.request_arena;
    world->published.request_arena = world->request_worker->kept;
    world->request_worker->kept = spent;
    cw_arena_reset(&world->request_worker->kept);
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_arena_reset(&world->workers.items[thread]->kept);
    }
    world->tick_scratch.events.count = 0;
    world->sends_by_requests = 0;
    cw_outbox_gather(&world->tick_scratch.events, &world->request_worker->events);
}

static bool has_work(const cw_block *block) {
    return (block->awake | block->woken | block->running) || block->next_alarm != CW_NEVER ||
           cw_running_on_any(block);
}

// Lists the blocks with anything due, ever, and lets the others sleep.
static void list_busy_blocks(cw_world *world) {
    world->tick_scratch.busy.count = 0;
    for (size_t number = 0; number < world->tables.count; number++) {
        cw_table *table = world->tables.items[number];
        size_t before = world->tick_scratch.busy.count;
        for (size_t index = 0; table->busy && index < table->blocks.count; index++) {
            bool *busy = &table->busy_blocks.items[index];
            *busy = *busy && has_work(table->blocks.items[index]);
            if (*busy) {
                CW_PUSH(world->tick_scratch.busy, table->blocks.items[index]);
            }
        }
        table->busy = world->tick_scratch.busy.count > before;
        table->due_phase = (uint32_t)(world->tick % table->period);
    }
}

static void select_blocks(cw_world *world, bool (*is_wanted)(const cw_world *, cw_block *)) {
    world->tick_scratch.pass.count = 0;
    CW_RESERVE(world->tick_scratch.pass, world->tick_scratch.busy.count);
    for (size_t index = 0; index < world->tick_scratch.busy.count; index++) {
        if (is_wanted(world, world->tick_scratch.busy.items[index])) {
            world->tick_scratch.pass.items[world->tick_scratch.pass.count++] =
                world->tick_scratch.busy.items[index];
        }
    }
}

static cw_lanes trackers(const cw_world *world, const cw_block *block) {
    return world->spatial.still_agent_moved ? block->walking : block->chasing;
}

static bool tracks(const cw_world *world, cw_block *block) {
    return trackers(world, block) != 0;
}

static void track_block(cw_worker *worker, cw_block *block) {
    cw_movement_track(block, trackers(worker->world, block));
}

static bool walks(const cw_world *world, cw_block *block) {
    (void)world;
    return block->walking != 0;
}

static bool walks_straight(const cw_block *block) {
    return block->walking && !cw_has_bodies(block->table);
}

static bool advances(const cw_world *world, cw_block *block) {
    return walks_straight(block) ||
           (block->next_deadline <= world->tick && !block->table->all_private);
}

static void advance_block(cw_worker *worker, cw_block *block) {
    cw_prefetch_walkers(&worker->batch, worker->next_block);
    if (walks_straight(block)) {
        cw_step_limits limits = {1 / worker->world->settings.tick_rate, DBL_MAX};
        if (worker->world->navigation) {
            cw_routes_walk(worker, block, block->walking, limits);
        } else {
            cw_movement_walk(block, block->walking, limits, &worker->batch);
        }
    }
    cw_batch_finish_looking_ahead(&worker->batch);
    cw_deadlines_check(worker, block);
}

static bool any_table_advances(const cw_world *world) {
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        if ((table->busy && (table->aims || !table->all_private)) || cw_has_bodies(table)) {
            return true;
        }
    }
    return false;
}

static void advance_unfrozen(cw_world *world) {
    cw_worker *worker = world->workers.items[0];
    set_stage(world, CW_STAGE_ADVANCE);
    cw_spatial_sync(world);
    for (size_t index = 0; index < world->tables.count; index++) {
        if (world->tables.items[index]->has_clockwork) {
            cw_round_robin_advance(worker, world->tables.items[index]);
        }
    }
    list_busy_blocks(world);
    if (!any_table_advances(world)) {
        world->spatial.still_agent_moved = false;
        return;
    }
    select_blocks(world, tracks);
    cw_pass_run(world, track_block);
    world->spatial.still_agent_moved = false;
    if (cw_walks_on_level(world)) {
        select_blocks(world, walks);
        cw_pass_run(world, cw_routes_review);
    }
    cw_bodies_advance(world);
    select_blocks(world, advances);
    cw_pass_run(world, advance_block);
    cw_spatial_sync(world);
    cw_commit_ends(worker);
    cw_spatial_sync(world);
}

static void advance(cw_world *world) {
    cw_doors_heed(world);
    cw_freeze_begin(world);
    advance_unfrozen(world);
    cw_freeze_end(world);
    cw_doors_heed(world);
}

static bool thinks(const cw_world *world, cw_block *block) {
    return cw_regular_thinkers(block) || block->woken || block->next_deadline <= world->tick ||
           block->next_alarm <= world->tick;
}

static void think(cw_world *world) {
    set_stage(world, CW_STAGE_THINK);
    select_blocks(world, thinks);
    cw_pass_run_frozen(world, cw_think_block);
}

// Timing each block would slow it, so a table is charged its share of the blocks.
static void share_think_time(cw_world *world, uint64_t nanoseconds) {
    uint64_t share =
        world->tick_scratch.pass.count ? nanoseconds / world->tick_scratch.pass.count : 0;
    for (size_t index = 0; index < world->tick_scratch.pass.count; index++) {
        world->tick_scratch.pass.items[index]->table->think_nanoseconds += share;
    }
}

static void publish(cw_world *world) {
    cw_pass_gather(world);
    cw_outbox_sort(&world->tick_scratch.events, &world->tick_scratch.spare);
    world->published.events.count = world->published.traces.count = 0;
    for (size_t index = 0; index < world->tick_scratch.events.count; index++) {
        CW_PUSH(world->published.events, world->tick_scratch.events.items[index].item);
    }
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_outbox *traces = &world->workers.items[thread]->traces;
        for (size_t index = 0; index < traces->count; index++) {
            CW_PUSH(world->published.traces, *(const cw_search_trace *)traces->items[index].item);
        }
        traces->count = 0;
    }
}

static void commit(cw_world *world) {
    cw_pass_thaw(world);
    cw_commit(world->workers.items[0]);
    cw_doors_heed(world);
    cw_searches_enqueue(world);
    cw_claims_update_indexes(world);
    publish(world);
}

static uint64_t clock_of(const cw_parallel *parallel) {
    return parallel && parallel->nanoseconds ? parallel->nanoseconds() : 0;
}

void cw_world_step(cw_world *world, const cw_parallel *parallel) {
    static void (*const phases[CW_PHASES])(cw_world *) = {advance, think, cw_searches_run, commit};
    world->tick_scratch.parallel = parallel;
    while (world->workers.count < (parallel ? parallel->workers : 1)) {
        CW_PUSH(world->workers, cw_worker_create(world));
    }
    turn_over(world);
    world->tick++;
    cw_set_ticking(world, true);
    uint64_t before = clock_of(parallel);
    for (uint32_t phase = 0; phase < CW_PHASES; phase++) {
        phases[phase](world);
        uint64_t after = clock_of(parallel);
        world->published.phase_nanoseconds[phase] = after - before;
        if (phase == CW_PHASE_THINK) {
            share_think_time(world, after - before);
        }
        before = after;
    }
    cw_set_ticking(world, false);
    world->tick_scratch.parallel = NULL;
}
