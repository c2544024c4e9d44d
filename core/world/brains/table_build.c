#include "world/brains/table_build.h"

#include "world/parts/row.h"
#include "world/store/navigation.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/plan_validity.h"

static bool changes_tags(cw_statements statements) {
    for (uint32_t index = 0; index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        if (statement->verb == CW_DO_ADD_TAG || statement->verb == CW_DO_REMOVE_TAG ||
            (statement->verb == CW_DO_IF && changes_tags(statement->body))) {
            return true;
        }
    }
    return false;
}

static void study_actions(cw_table *table) {
    const cw_brain *brain = table->brain;
    table->claim_facts = CW_NEW(&table->arena, bool, brain->fact_count);
    table->private_actions = CW_NEW(&table->arena, bool, brain->variant_count);
    for (uint32_t index = 0; index < brain->variant_count; index++) {
        const cw_action *action = &brain->actions[index];
        table->aims |= action->has_target;
        table->claims |= action->claims;
        table->has_conditional_actions |= action->is_conditional;
        table->has_upkeep |= action->keeps || action->until || action->on_think.count;
        table->follows_targets |= action->following != CW_FOLLOWS_NOTHING;
        table->writes_tags |= changes_tags(action->on_end);
        if (action->claims && action->claim_fact != CW_NONE) {
            table->claim_facts[action->claim_fact] = table->claims_into_facts = true;
        }
    }
    table->has_upkeep |= table->follows_targets;
    table->moves = table->aims || brain->facts[CW_POSITION].written;
}

static uint32_t timer_if(cw_table *table, bool needed) {
    return needed ? table->timer_count++ : CW_NONE;
}

static void assign_timers(cw_table *table) {
    const cw_brain *brain = table->brain;
    table->sensor_timers = CW_NEW(&table->arena, uint32_t, brain->sensor_count);
    table->task_timers = CW_NEW(&table->arena, uint32_t, brain->task_count);
    table->visit_timers = CW_NEW(&table->arena, uint32_t, brain->machine_count);
    for (uint32_t sensor = 0; sensor < brain->sensor_count; sensor++) {
        table->senses_at_random |= (brain->sensors[sensor].body.reads & CW_READS_RANDOM) != 0;
        table->sensor_timers[sensor] = timer_if(table, brain->sensors[sensor].every > 0);
    }
    for (uint32_t task = 0; task < brain->task_count; task++) {
        table->task_timers[task] = timer_if(table, brain->tasks[task].timed);
    }
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        table->visit_timers[machine] = timer_if(table, brain->machines[machine].per_tick);
        table->has_clockwork |= brain->machines[machine].per_tick > 0;
    }
}

static void assign_bindings(cw_table *table) {
    const cw_brain *brain = table->brain;
    table->binding_offsets = CW_NEW(&table->arena, uint32_t, brain->local_count);
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        table->binding_offsets[local] = table->binding_bytes;
        table->binding_bytes += CW_LANES * cw_kind_size(brain->locals[local].type.kind);
    }
}

// At least a tick, so that what the game tells lasts until the think that it causes.
static void measure_memory(cw_table *table) {
    const cw_perception *perception = &table->brain->perception;
    table->memory_spans = CW_NEW(&table->arena, uint32_t, perception->sense_count);
    for (uint32_t sense = 0; sense < perception->sense_count; sense++) {
        uint32_t ticks = cw_ticks_of(table->world, perception->senses[sense].forget_after);
        table->memory_spans[sense] = ticks ? ticks : 1;
    }
}

static cw_utility_link study_utility(cw_table *table, uint32_t index) {
    const cw_utility *utility = &table->brain->utilities[index];
    cw_utility_link link = {.scorer = cw_scorer_create(&table->arena, table->brain, index),
                            .penalties = CW_NEW(&table->arena, uint32_t, utility->option_count),
                            .runs_only_actions = true};
    for (uint32_t number = 0; number < utility->option_count; number++) {
        const cw_option *option = &utility->options[number];
        link.penalties[number] = option->repetition_penalty > 0 ? table->penalty_count++ : CW_NONE;
        link.penalised |= option->repetition_penalty > 0;
        link.has_while |= option->keeps != NULL;
        link.runs_only_actions &= table->brain->tasks[option->run].kind == CW_TASK_ACTION;
    }
    return link;
}

static void note_direct_goal(cw_table *table, uint32_t task) {
    if (task != CW_NONE && table->brain->tasks[task].kind == CW_TASK_GOAL) {
        cw_table_goal_use(table, CW_UNSET, table->brain->tasks[task].index)->occurs = true;
    }
}

static void find_goal_uses(cw_table *table) {
    const cw_brain *brain = table->brain;
    table->goal_uses =
        CW_NEW(&table->arena, cw_goal_use, (size_t)(brain->planner_count + 1) * brain->goal_count);
    for (uint32_t index = 0; index < brain->planner_count; index++) {
        const cw_planner *planner = &brain->planners[index];
        for (uint32_t place = 0; place < planner->goals.count; place++) {
            cw_table_goal_use(table, index, planner->goals.items[place])->occurs = true;
        }
    }
    for (uint32_t root = 0; root < brain->roots.count; root++) {
        note_direct_goal(table, brain->roots.items[root]);
    }
    for (uint32_t task = 0; task < brain->task_count; task++) {
        cw_indexes branches = brain->tasks[task].branches;
        for (uint32_t branch = 0; branch < branches.count; branch++) {
            note_direct_goal(table, branches.items[branch]);
        }
    }
}

static uint32_t find_acting_root(const cw_brain *brain) {
    for (uint32_t root = 0; root < brain->roots.count; root++) {
        if (brain->tasks[brain->roots.items[root]].acts) {
            return brain->roots.items[root];
        }
    }
    return CW_NONE;
}

cw_table *cw_table_create(cw_world *world, const cw_brain *brain) {
    cw_table *table = cw_allocate(1, sizeof *table);
    table->world = world;
    table->task_ops = cw_task_ops_by_kind;
    table->block_memory.huge_pages = true;
    table->brain = cw_brain_retain(brain);
    table->thinks = brain->task_count || brain->sensor_count;
    table->tiered = table->thinks && cw_is_tiered(brain);
    table->acts = brain->action_count || brain->goal_count;
    table->has_goals = brain->goal_count || brain->planner_count;
    table->channel_count = table->acts ? brain->channels.count : 0;
    table->acting_root = find_acting_root(brain);
    table->period = brain->think.every > 0 ? cw_ticks_of(world, brain->think.every) : 1;
    table->copies = CW_NEW(&table->arena, _Atomic uint32_t, 1);
    table->rounds = CW_NEW(&table->arena, cw_round, brain->machine_count);
    table->utilities = CW_NEW(&table->arena, cw_utility_link, brain->utility_count);
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        table->utilities[utility] = study_utility(table, utility);
    }
    study_actions(table);
    assign_timers(table);
    assign_bindings(table);
    measure_memory(table);
    find_goal_uses(table);
    cw_find_stable_goals(table);
    cw_table_choose_parts(table);
    cw_table_join_level(table);
    return table;
}

void cw_table_destroy(cw_table *table) {
    cw_table_free_blocks(table);
    cw_table_leave_level(table);
    for (uint32_t machine = 0; machine < table->brain->machine_count; machine++) {
        CW_FREE_VECTOR(table->rounds[machine].list);
    }
    CW_FREE_VECTOR(table->roster);
    free(table->facts_by_shared_name);
    cw_arena_free(&table->block_memory);
    cw_table_release(table);
}
