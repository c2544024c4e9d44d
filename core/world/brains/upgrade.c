#include "world/brains/upgrade.h"

#include "world/brains/link.h"
#include "world/brains/migrate_row.h"
#include "world/brains/rows.h"
#include "world/eval/deferred.h"
#include "world/store/spatial_index.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/plan.h"
#include "world/tick/long_searches.h"

static void prune(cw_worker *worker, const cw_name_map *map, const cw_table *table, uint32_t task);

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

static bool keeps_goal(const cw_worker *worker, const cw_name_map *map, const cw_table *table) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (goal_state->goal == CW_UNSET) {
        return true;
    }
    uint32_t goal = cw_map_task(map, CW_TASK_GOAL, goal_state->goal);
    uint32_t planner = goal_state->planner == CW_UNSET
                           ? CW_UNSET
                           : cw_map_task(map, CW_TASK_PLANNER, goal_state->planner);
    return goal != CW_NONE && planner != CW_NONE && *cw_table_domain(table, planner, goal);
}

static bool keeps_context(const cw_name_map *map, const cw_option *old, const cw_option *option) {
    cw_bindings migrated = 0;
    for (uint32_t local = map->from->first_binding; local < map->from->local_count; local++) {
        uint32_t mapped = map->locals[local];
        if (((old->binds >> (local - map->from->first_binding)) & 1) && mapped != CW_NONE &&
            mapped >= map->to->first_binding) {
            migrated |= (cw_bindings)1 << (mapped - map->to->first_binding);
        }
    }
    return !(option->binds & ~migrated);
}

// Whether the new version runs the same task in the place where the old one runs `beneath`.
static bool runs_the_same(const cw_name_map *map, uint32_t beneath, uint32_t run) {
    return beneath == CW_NONE || (run != CW_NONE && map->tasks[beneath] == run);
}

static void prune_machine(cw_worker *worker, const cw_name_map *map, const cw_table *table,
                          uint32_t task) {
    uint32_t index = worker->brain->tasks[task].index;
    uint32_t state = worker->block->machines[index].state[worker->lane];
    uint32_t mapped = state == CW_UNSET ? CW_NONE : map->states[index][state];
    uint32_t beneath = cw_task_beneath(worker->block, worker->lane, task);
    const cw_machine *machine = &map->to->machines[cw_map_task(map, CW_TASK_MACHINE, index)];
    if (mapped == CW_NONE) {
        cw_task_cancel(worker, task);
    } else if (runs_the_same(map, beneath, machine->states[mapped].run)) {
        prune(worker, map, table, beneath);
    } else {
        cw_task_cancel(worker, beneath);
    }
}

static void prune_utility(cw_worker *worker, const cw_name_map *map, const cw_table *table,
                          uint32_t task) {
    uint32_t index = worker->brain->tasks[task].index;
    uint32_t number = worker->block->choices[index].option[worker->lane];
    uint32_t mapped = number == CW_UNSET ? CW_NONE : map->options[index][number];
    const cw_utility *utility = &map->to->utilities[cw_map_task(map, CW_TASK_UTILITY, index)];
    const cw_option *old =
        mapped == CW_NONE ? NULL : &worker->brain->utilities[index].options[number];
    if (old && runs_the_same(map, old->run, utility->options[mapped].run) &&
        keeps_context(map, old, &utility->options[mapped])) {
        prune(worker, map, table, old->run);
    } else {
        cw_task_cancel(worker, task);
    }
}

// The task has a counterpart in the same place of the new version.
static void prune(cw_worker *worker, const cw_name_map *map, const cw_table *table, uint32_t task) {
    if (task == CW_NONE) {
        return;
    }
    cw_task_kind kind = worker->brain->tasks[task].kind;
    if (kind == CW_TASK_MACHINE) {
        prune_machine(worker, map, table, task);
    } else if (kind == CW_TASK_UTILITY) {
        prune_utility(worker, map, table, task);
    } else if (kind != CW_TASK_ACTION && !keeps_goal(worker, map, table)) {
        cw_task_cancel(worker, task);
    }
}

static void prepare(cw_world *world, cw_handle agent, const cw_name_map *map,
                    const cw_table *table) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        uint32_t task = worker->brain->roots.items[root];
        if (cw_indexes_contain(map->to->roots, map->tasks[task])) {
            prune(worker, map, table, task);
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
    CW_PUSH(world->retiring, cw_brain_retain(old->brain));
    cw_table_destroy(old);
}

void cw_upgrade(cw_table *old, cw_table *table) {
    cw_world *world = old->world;
    cw_name_map map = cw_name_map_between(old->brain, table->brain);
    cw_handle agent = 0;
    for (uint64_t cursor = 0; (agent = cw_roster_next(&world->roster, world, old, &cursor));) {
        prepare(world, agent, &map, table);
    }
    for (uint64_t cursor = 0; (agent = cw_roster_next(&world->roster, world, old, &cursor));) {
        cw_slot before = *cw_living(world, agent);
        cw_migrate_row(&map, &before, cw_row_move(world, agent, table));
        cw_row_vacate(before.block, before.lane);
    }
    migrate_rounds(&map, old, table);
    retire(old, table);
    cw_arena_free(&map.arena);
}
