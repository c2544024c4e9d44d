#include "world/brains/upgrade.h"

#include "world/brains/dropped.h"
#include "world/brains/link.h"
#include "world/brains/rows.h"
#include "world/brains/table_build.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/world_facts.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/plan.h"
#include "world/tick/commit.h"
#include "world/tick/long_searches.h"
#include "world/tick/search_queue.h"

#include <assert.h>

// The channels that the agent's goal may plan with in the next version.
static cw_channels next_plan_channels(const cw_worker *worker, const cw_name_map *map) {
    const cw_goal_state *state = cw_goal_state_of(worker);
    uint32_t task = state->planner == CW_UNSET ? worker->brain->goals[state->goal].task
                                               : worker->brain->planners[state->planner].task;
    return map->to->tasks[map->tasks[task]].channels;
}

static bool carries_over(const cw_worker *worker, uint32_t channel, const cw_name_map *map) {
    const cw_block *block = worker->block;
    uint32_t index = block->actions[channel].action[worker->lane];
    uint32_t mapped = cw_map_action(map, index);
    if (mapped == CW_NONE ||
        map->to->actions[mapped].fingerprint != worker->brain->actions[index].fingerprint) {
        return false;
    }
    if (cw_has_channel(cw_plan_channels(block, worker->lane), channel) &&
        !cw_has_channel(next_plan_channels(worker, map), map->to->actions[mapped].channel)) {
        return false;
    }
    // A brain with one channel takes the agent's latest run to be the one that goes on.
    return map->to->channels.count > 1 ||
           cw_run_number(block, worker->lane, channel) == block->runs[worker->lane];
}

// A changed action is cancelled without an outcome, so that its parent simply starts the new one.
static void prune_action(cw_worker *worker, const cw_name_map *map) {
    CW_EACH_CHANNEL (channel, worker->block) {
        if (worker->block->actions[channel].action[worker->lane] != CW_UNSET &&
            !carries_over(worker, channel, map)) {
            cw_action_cancel(worker, channel);
        }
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
    cw_plan_caches_clear(world);
    CW_PUSH(world->published.retiring, cw_brain_retain(old->brain));
    cw_table_destroy(old);
}

// One of the old version's world facts, as it was before the upgrade.
typedef struct {
    uint32_t from, to; // among the world's; `to` is CW_NONE if the new version lacks it
    cw_type type;
    cw_value value;
    double fraction;
} world_value;

static bool is_declared_by_another(const cw_table *old, const char *name) {
    for (size_t index = 0; index < old->world->tables.count; index++) {
        const cw_table *table = old->world->tables.items[index];
        if (table != old && cw_names_find(&table->brain->world_fact_names, name) != CW_NONE) {
            return true;
        }
    }
    return false;
}

// A rename never overwrites a fact that another brain is using.
static world_value *take_world_values(cw_name_map *map, const cw_table *old,
                                      const cw_table *table) {
    const cw_world *world = old->world;
    world_value *values = CW_NEW(&map->arena, world_value, old->brain->world_fact_count);
    for (uint32_t index = 0; index < old->brain->world_fact_count; index++) {
        uint32_t from = old->world_facts[index];
        uint32_t mapped = map->world_facts[index];
        uint32_t to = mapped == CW_NONE ? CW_NONE : table->world_facts[mapped];
        if (to != CW_NONE && to != from &&
            is_declared_by_another(old, world->names.facts.items[to])) {
            to = CW_NONE;
        }
        const cw_world_fact *shared = &world->names.fact_values.items[from];
        values[index] =
            (world_value){from, to, shared->fact->type, shared->value, shared->fraction};
    }
    return values;
}

// A fact that no brain declares any more stays as it is, unless it has moved to its new name.
static void restore_world_values(cw_world *world, const cw_brain *old, const world_value *values,
                                 cw_dropped_list *dropped) {
    cw_world_fact *facts = world->names.fact_values.items;
    bool *overwritten = cw_allocate(world->names.fact_values.count, sizeof *overwritten);
    for (uint32_t index = 0; index < old->world_fact_count; index++) {
        if (values[index].to != CW_NONE) {
            overwritten[values[index].to] = true;
        }
    }
    for (uint32_t index = 0; index < old->world_fact_count; index++) {
        world_value was = values[index];
        bool lost = overwritten[was.from];
        if (was.to != CW_NONE) {
            double number = was.value.number;
            lost = !cw_value_translate(was.type, facts[was.to].fact, &was.value);
            facts[was.to].value = lost ? facts[was.to].fact->initial : was.value;
            bool same_int = facts[was.to].fact->type.kind == CW_INT && was.value.number == number;
            facts[was.to].fraction = !lost && same_int ? was.fraction : 0;
            cw_world_fact_give(&facts[was.from], (cw_external_value){.kind = CW_EXTERNAL_NULL});
        }
        if (lost) {
            CW_PUSH(*dropped, (cw_dropped){.kind = CW_DROPPED_WORLD_FACT,
                                           .name = old->world_facts[index].name});
        }
    }
    free(overwritten);
}

void cw_upgrade(cw_table *old, cw_table *table, const cw_renames *renames,
                cw_dropped_list *dropped) {
    cw_world *world = old->world;
    cw_name_map map = cw_name_map_between(old->brain, table->brain, renames);
    cw_list_dropped_states(old, &map, dropped);
    cw_handle agent = 0;
    for (uint64_t cursor = 0;
         (agent = cw_roster_next(&world->directory.roster, world, old, &cursor));) {
        prepare(world, agent, &map, table);
    }
    cw_list_dropped_values(old, &map, dropped);
    for (uint64_t cursor = 0;
         (agent = cw_roster_next(&world->directory.roster, world, old, &cursor));) {
        cw_row_move(world, agent, table, &map);
    }
    assert(old->agent_count == 0);
    migrate_rounds(&map, old, table);
    const world_value *values = take_world_values(&map, old, table);
    retire(old, table);
    restore_world_values(world, map.from, values, dropped);
    cw_arena_free(&map.arena);
}
