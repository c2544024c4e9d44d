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

static void prune(cw_mind *mind, const cw_renames *renames, const cw_table *table, uint32_t task);

// A changed action is cancelled without an outcome, so that its parent simply starts the new one.
static void prune_action(cw_mind *mind, const cw_renames *renames) {
    uint32_t index = mind->block->actions ? mind->block->actions->action[mind->lane] : CW_UNSET;
    if (index == CW_UNSET) {
        return;
    }
    uint32_t twin = cw_renamed(renames, CW_TASK_ACTION, index);
    if (twin == CW_NONE ||
        renames->to->actions[twin].fingerprint != mind->brain->actions[index].fingerprint) {
        cw_action_cancel(mind);
    }
}

static bool keeps_goal(const cw_mind *mind, const cw_renames *renames, const cw_table *table) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (pursuit->goal == CW_UNSET) {
        return true;
    }
    uint32_t goal = cw_renamed(renames, CW_TASK_GOAL, pursuit->goal);
    uint32_t planner = pursuit->planner == CW_UNSET
                           ? CW_UNSET
                           : cw_renamed(renames, CW_TASK_PLANNER, pursuit->planner);
    return goal != CW_NONE && planner != CW_NONE && *cw_table_domain(table, planner, goal);
}

static bool keeps_context(const cw_renames *renames, const cw_option *old,
                          const cw_option *option) {
    cw_bindings carried = 0;
    for (uint32_t local = renames->from->first_binding; local < renames->from->local_count;
         local++) {
        uint32_t twin = renames->locals[local];
        if (((old->binds >> (local - renames->from->first_binding)) & 1) && twin != CW_NONE &&
            twin >= renames->to->first_binding) {
            carried |= (cw_bindings)1 << (twin - renames->to->first_binding);
        }
    }
    return !(option->binds & ~carried);
}

// Whether the new version runs the same task in the place where the old one runs `beneath`.
static bool runs_the_same(const cw_renames *renames, uint32_t beneath, uint32_t run) {
    return beneath == CW_NONE || (run != CW_NONE && renames->tasks[beneath] == run);
}

static void prune_machine(cw_mind *mind, const cw_renames *renames, const cw_table *table,
                          uint32_t task) {
    uint32_t index = mind->brain->tasks[task].index;
    uint32_t state = mind->block->machines[index].state[mind->lane];
    uint32_t twin = state == CW_UNSET ? CW_NONE : renames->states[index][state];
    uint32_t beneath = cw_task_beneath(mind->block, mind->lane, task);
    const cw_machine *machine = &renames->to->machines[cw_renamed(renames, CW_TASK_MACHINE, index)];
    if (twin == CW_NONE) {
        cw_task_cancel(mind, task);
    } else if (runs_the_same(renames, beneath, machine->states[twin].run)) {
        prune(mind, renames, table, beneath);
    } else {
        cw_task_cancel(mind, beneath);
    }
}

static void prune_utility(cw_mind *mind, const cw_renames *renames, const cw_table *table,
                          uint32_t task) {
    uint32_t index = mind->brain->tasks[task].index;
    uint32_t number = mind->block->choices[index].option[mind->lane];
    uint32_t twin = number == CW_UNSET ? CW_NONE : renames->options[index][number];
    const cw_utility *utility =
        &renames->to->utilities[cw_renamed(renames, CW_TASK_UTILITY, index)];
    const cw_option *old = twin == CW_NONE ? NULL : &mind->brain->utilities[index].options[number];
    if (old && runs_the_same(renames, old->run, utility->options[twin].run) &&
        keeps_context(renames, old, &utility->options[twin])) {
        prune(mind, renames, table, old->run);
    } else {
        cw_task_cancel(mind, task);
    }
}

// The task has a twin in the same place of the new version.
static void prune(cw_mind *mind, const cw_renames *renames, const cw_table *table, uint32_t task) {
    if (task == CW_NONE) {
        return;
    }
    cw_task_kind kind = mind->brain->tasks[task].kind;
    if (kind == CW_TASK_MACHINE) {
        prune_machine(mind, renames, table, task);
    } else if (kind == CW_TASK_UTILITY) {
        prune_utility(mind, renames, table, task);
    } else if (kind != CW_TASK_ACTION && !keeps_goal(mind, renames, table)) {
        cw_task_cancel(mind, task);
    }
}

static void prepare(cw_world *world, cw_handle agent, const cw_renames *renames,
                    const cw_table *table) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    for (uint32_t root = 0; root < mind->brain->roots.count; root++) {
        uint32_t task = mind->brain->roots.items[root];
        if (cw_indexes_contain(renames->to->roots, renames->tasks[task])) {
            prune(mind, renames, table, task);
        } else {
            cw_task_cancel(mind, task);
        }
    }
    prune_action(mind, renames);
    cw_commit(mind);
}

static void carry_rounds(const cw_renames *renames, cw_table *old, cw_table *table) {
    for (uint32_t machine = 0; machine < old->brain->machine_count; machine++) {
        uint32_t twin = cw_renamed(renames, CW_TASK_MACHINE, machine);
        const cw_round *round = &old->rounds[machine];
        if (twin != CW_NONE && table->brain->machines[twin].per_tick &&
            (round->by_hand ||
             !old->brain->machines[machine].list == !table->brain->machines[twin].list)) {
            table->rounds[twin] = *round;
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
    for (size_t worker = 0; worker < world->minds.count; worker++) {
        cw_plan_cache_clear(world->minds.items[worker]->cache);
    }
    CW_PUSH(world->retiring, cw_brain_retain(old->brain));
    cw_table_destroy(old);
}

void cw_upgrade(cw_table *old, cw_table *table) {
    cw_world *world = old->world;
    cw_renames renames = cw_renames_between(old->brain, table->brain);
    cw_handle agent = 0;
    for (uint64_t cursor = 0; (agent = cw_roster_next(&world->roster, world, old, &cursor));) {
        prepare(world, agent, &renames, table);
    }
    for (uint64_t cursor = 0; (agent = cw_roster_next(&world->roster, world, old, &cursor));) {
        cw_slot before = *cw_living(world, agent);
        cw_carry_over(&renames, &before, cw_row_move(world, agent, table));
        cw_row_vacate(before.block, before.lane);
    }
    carry_rounds(&renames, old, table);
    retire(old, table);
    cw_arena_free(&renames.arena);
}
