#include "world/brains/upgrade.h"

#include "world/brains/link.h"
#include "world/brains/rows.h"
#include "world/brains/table_build.h"
#include "world/store/spatial_index.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/plan.h"
#include "world/tick/commit.h"
#include "world/tick/long_searches.h"

#include <assert.h>

// A changed action is cancelled without an outcome, so that its parent simply starts the new one.
static void prune_action(cw_worker *worker, const cw_name_map *map) {
    uint32_t index =
        worker->block->actions ? worker->block->actions->action[worker->lane] : CW_UNSET;
    if (index == CW_UNSET) {
        return;
    }
    uint32_t mapped = cw_map_task(map, CW_TASK_ACTION, index);
    if (mapped == CW_NONE ||
        map->to->actions[mapped].fingerprint != worker->brain->actions[index].fingerprint) {
        cw_action_cancel(worker);
    }
}

static void prepare(cw_world *world, cw_handle agent, const cw_name_map *map,
                    const cw_table *table) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        uint32_t task = worker->brain->roots.items[root];
        if (cw_indexes_contain(map->to->roots, map->tasks[task])) {
            cw_task_prune(worker, task, &(cw_next_version){map, table});
        } else {
            cw_task_cancel(worker, task);
        }
    }
    prune_action(worker, map);
    cw_commit(worker);
}

static void migrate_rounds(const cw_name_map *map, cw_table *old, cw_table *table) {
    for (uint32_t machine = 0; machine < old->brain->machine_count; machine++) {
        uint32_t mapped = cw_map_task(map, CW_TASK_MACHINE, machine);
        const cw_round *round = &old->rounds[machine];
        if (mapped != CW_NONE && table->brain->machines[mapped].per_tick &&
            (round->by_hand ||
             !old->brain->machines[machine].list == !table->brain->machines[mapped].list)) {
            table->rounds[mapped] = *round;
            old->rounds[machine] = (cw_round){0};
        }
    }
}

static void retire(cw_table *old, cw_table *table) {
    cw_world *world = old->world;
    for (size_t index = 0; index < world->tables.count; index++) {
        if (world->tables.items[index] == old) {
            world->tables.items[index] = table;
        }
    }
    cw_links_refresh(world);
    cw_spatial_sync(world);
    cw_long_searches_drop(world, old);
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_plan_cache_clear(world->workers.items[thread]->cache);
    }
    CW_PUSH(world->published.retiring, cw_brain_retain(old->brain));
    cw_table_destroy(old);
}

void cw_upgrade(cw_table *old, cw_table *table) {
    cw_world *world = old->world;
    cw_name_map map = cw_name_map_between(old->brain, table->brain);
    cw_handle agent = 0;
    for (uint64_t cursor = 0;
         (agent = cw_roster_next(&world->directory.roster, world, old, &cursor));) {
        prepare(world, agent, &map, table);
    }
    for (uint64_t cursor = 0;
         (agent = cw_roster_next(&world->directory.roster, world, old, &cursor));) {
        cw_row_move(world, agent, table, &map);
    }
    assert(old->agent_count == 0);
    migrate_rounds(&map, old, table);
    retire(old, table);
    cw_arena_free(&map.arena);
}
