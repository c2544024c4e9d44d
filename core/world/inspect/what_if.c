// An agent's plan, and searches that ask what it would plan if its facts were otherwise.
#include "brain/variants.h"
#include "world/eval/events.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/goal_failures.h"
#include "world/tasks/goal_reports.h"
#include "world/tasks/plan.h"
#include "world/tasks/planner.h"
#include "world/tick/long_searches.h"

#include <string.h>

// The open goal of highest priority; failing that, the highest of those that have no plan, or of
// all.
static uint32_t foremost_goal(cw_worker *worker, bool only_without_plan) {
    uint32_t best = CW_NONE;
    int best_standing = -1;
    double best_priority = 0;
    for (uint32_t goal = 0; goal < worker->brain->goal_count; goal++) {
        uint32_t planner = cw_planner_of_goal(worker, goal);
        cw_goal_verdict verdict = cw_goal_assess(worker, planner, goal);
        int standing = verdict == CW_GOAL_ELIGIBLE ? 2 : verdict == CW_GOAL_NO_PLAN;
        double priority = cw_goal_priority(
            worker, planner == CW_UNSET ? NULL : &worker->brain->planners[planner], goal);
        if ((!only_without_plan || verdict == CW_GOAL_NO_PLAN) &&
            (standing > best_standing || (standing == best_standing && priority > best_priority))) {
            best = goal;
            best_standing = standing;
            best_priority = priority;
        }
    }
    return best;
}

static cw_plan_view view_plan(const cw_worker *worker, const cw_goal_state *goal_state,
                              cw_arena *arena) {
    cw_plan *plan = goal_state->plan;
    cw_step *steps = CW_NEW(arena, cw_step, plan->count);
    cw_handle *targets = CW_NEW(arena, cw_handle, plan->count);
    for (uint32_t step = 0; step < plan->count; step++) {
        cw_handle agent = cw_step_agent(worker->brain, &plan->steps[step]);
        steps[step] = (cw_step){plan->steps[step].action, CW_NONE, plan->steps[step].cost};
        targets[step] = cw_slot_of(worker->world, agent) ? agent : 0;
    }
    return (cw_plan_view){.goal = goal_state->goal,
                          .outcome = {.status = CW_PLAN_FOUND,
                                      .optimal = plan->optimal,
                                      .cost = plan->cost,
                                      .steps = steps,
                                      .step_count = plan->count,
                                      .expanded = plan->expanded},
                          .targets = targets,
                          .params = cw_plan_params(worker, plan, arena),
                          .step = plan->step};
}

cw_plan_view cw_agent_plan(cw_world *world, cw_handle agent, cw_arena *arena) {
    cw_worker *worker = cw_worker_for_reading(world, agent);
    const cw_goal_state *goal_state = worker->block->goal_states ? cw_goal_state_of(worker) : NULL;
    if (goal_state && goal_state->plan) {
        return view_plan(worker, goal_state, arena);
    }
    if (goal_state && goal_state->sought_goal != CW_UNSET) {
        return (cw_plan_view){.searching = true, .goal = goal_state->sought_goal};
    }
    uint32_t goal = goal_state ? foremost_goal(worker, true) : CW_NONE;
    if (goal == CW_NONE) {
        return (cw_plan_view){.none = true, .goal = CW_NONE};
    }
    return (cw_plan_view){.goal = goal, .outcome = cw_failure_of(worker, goal, arena)};
}

// Puts the value in the fact's place and the fact's in `*value`, telling nobody.
static void exchange(cw_worker *worker, const cw_assumed_fact *assumed, cw_value *value) {
    cw_value incoming = *value;
    if (assumed->world) {
        cw_world_fact *shared =
            &worker->world->names.fact_values.items[worker->table->world_facts[assumed->fact]];
        *value = shared->value;
        shared->value = incoming;
        return;
    }
    const cw_fact *fact = &worker->brain->facts[assumed->fact];
    *value = cw_column_load(worker->block->columns + fact->offset, fact->type.kind, worker->lane);
    cw_column_store(worker->block->columns + fact->offset, fact->type.kind, worker->lane, incoming);
}

static void keep_params(cw_worker *worker, cw_what_if *what_if) {
    what_if->params = CW_NEW(&what_if->arena, cw_fields, worker->brain->variant_count);
    cw_indexes variants = cw_domain_actions(what_if->domain);
    for (uint32_t index = 0; index < variants.count; index++) {
        const cw_action *variant = &worker->brain->actions[variants.items[index]];
        cw_value values[CW_MOST_FOR_NAMES];
        cw_variant_values(variant, &worker->scope, false, values);
        what_if->params[variants.items[index]] =
            cw_for_fields(worker->world, &what_if->arena, variant, values);
    }
}

static void freeze(cw_worker *worker, cw_what_if *what_if, uint32_t max_nodes) {
    const cw_brain *brain = worker->brain;
    uint32_t planner = cw_planner_of_goal(worker, what_if->goal);
    cw_situation situation = cw_situation_of(worker, planner);
    situation.max_nodes = max_nodes ? max_nodes : situation.max_nodes;
    const cw_domain *domain = cw_table_domain(worker->table, planner, what_if->goal);
    cw_frozen frozen =
        cw_choose_targets(domain, &situation, worker->search, NULL, CW_FIRST_SLICE).frozen;
    uint32_t bindings = cw_domain_binding_count(frozen.domain);
    what_if->domain = frozen.domain;
    what_if->input = cw_arena_copy(&what_if->arena, frozen.input,
                                   cw_domain_input_words(frozen.domain) * sizeof(uint64_t));
    what_if->targets = CW_NEW(&what_if->arena, cw_external_value, bindings);
    for (uint32_t binding = 0; binding < bindings; binding++) {
        const cw_action *action = &brain->actions[cw_domain_binding_action(frozen.domain, binding)];
        if (action->has_target && action->target_type.kind == CW_AGENT) {
            what_if->targets[binding] = cw_external_kept(
                worker->world, &what_if->arena, action->target_type, frozen.targets[binding]);
        }
    }
}

cw_what_if *cw_agent_what_if(cw_world *world, cw_handle agent, uint32_t goal,
                             const cw_assumed_fact *facts, size_t fact_count, uint32_t max_nodes) {
    cw_worker *worker = cw_worker_for_reading(world, agent);
    cw_what_if *what_if = cw_allocate(1, sizeof *what_if);
    cw_value *values = CW_NEW(&what_if->arena, cw_value, fact_count);
    for (size_t index = 0; index < fact_count; index++) {
        values[index] = facts[index].value;
        exchange(worker, &facts[index], &values[index]);
    }
    what_if->brain = cw_brain_retain(worker->brain);
    what_if->terrain = cw_terrain_retain(worker->table->terrain);
    what_if->goal = goal != CW_NONE ? goal : cw_widen(cw_goal_state_of(worker)->goal);
    if (what_if->goal == CW_NONE) {
        what_if->goal = foremost_goal(worker, false);
    }
    freeze(worker, what_if, max_nodes);
    keep_params(worker, what_if);
    for (size_t index = fact_count; index--;) {
        exchange(worker, &facts[index], &values[index]);
    }
    return what_if;
}

void cw_what_if_destroy(cw_what_if *what_if) {
    if (what_if) {
        cw_terrain_release(what_if->terrain);
        cw_brain_release(what_if->brain);
        cw_arena_free(&what_if->arena);
        free(what_if);
    }
}
