#include "world/inspect/what_if.h"

#include "world/store/events.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/goal_failures.h"
#include "world/tasks/planner.h"

#include <string.h>

enum { WORK_FOR_A_QUESTION = 100000 };

uint32_t cw_planner_of_goal(const cw_mind *mind, uint32_t goal) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (pursuit->goal == goal || pursuit->sought_goal == goal) {
        return pursuit->goal == goal ? pursuit->planner : pursuit->sought_planner;
    }
    const cw_note *failure = cw_note_find(mind, CW_NOTE_NO_PLAN, goal, CW_NONE);
    if (failure) {
        return cw_failure_planner(failure);
    }
    for (uint32_t task = mind->table->acting_root; task != CW_NONE;
         task = cw_task_beneath(mind->block, mind->lane, task)) {
        const cw_task *entry = &mind->brain->tasks[task];
        if (entry->kind == CW_TASK_PLANNER && *cw_table_domain(mind->table, entry->index, goal)) {
            return entry->index;
        }
    }
    for (uint32_t planner = 0; planner < mind->brain->planner_count; planner++) {
        if (*cw_table_domain(mind->table, planner, goal)) {
            return planner;
        }
    }
    return CW_UNSET;
}

cw_outcome cw_failure_of(cw_mind *mind, uint32_t goal, cw_arena *arena) {
    const cw_note *note = cw_note_find(mind, CW_NOTE_NO_PLAN, goal, CW_NONE);
    cw_outcome failure = {.status = (cw_plan_status)note->failure.status};
    const cw_domain *domain = *cw_table_domain(mind->table, cw_failure_planner(note), goal);
    cw_situation situation = cw_situation_of(mind, cw_failure_planner(note));
    uint64_t *input = CW_NEW(arena, uint64_t, cw_domain_input_words(domain));
    cw_domain_freeze(domain, &situation, input, CW_NEW(arena, cw_value, mind->brain->action_count));
    cw_search_begin(mind->search, domain, input);
    const cw_outcome *outcome = cw_search_run(mind->search, WORK_FOR_A_QUESTION);
    if (outcome && outcome->status != CW_PLAN_FOUND) {
        failure.expanded = outcome->expanded;
        failure.blocked_count = outcome->blocked_count;
        failure.blocked_by =
            cw_arena_copy(arena, outcome->blocked_by, outcome->blocked_count * sizeof(char *));
    }
    return failure;
}

// The open goal of highest priority; failing that, the highest of those that have no plan, or of
// all.
static uint32_t foremost_goal(cw_mind *mind, bool only_without_plan) {
    uint32_t best = CW_NONE;
    int best_standing = -1;
    double best_priority = 0;
    for (uint32_t goal = 0; goal < mind->brain->goal_count; goal++) {
        uint32_t planner = cw_planner_of_goal(mind, goal);
        cw_goal_verdict verdict = cw_goal_assess(mind, planner, goal);
        int standing = verdict == CW_GOAL_ELIGIBLE ? 2 : verdict == CW_GOAL_NO_PLAN;
        double priority = cw_goal_priority(
            mind, planner == CW_UNSET ? NULL : &mind->brain->planners[planner], goal);
        if ((!only_without_plan || verdict == CW_GOAL_NO_PLAN) &&
            (standing > best_standing || (standing == best_standing && priority > best_priority))) {
            best = goal;
            best_standing = standing;
            best_priority = priority;
        }
    }
    return best;
}

static cw_plan_view view_plan(const cw_world *world, const cw_pursuit *pursuit, cw_arena *arena) {
    cw_plan *plan = pursuit->plan;
    cw_step *steps = CW_NEW(arena, cw_step, plan->count);
    cw_handle *targets = CW_NEW(arena, cw_handle, plan->count);
    for (uint32_t step = 0; step < plan->count; step++) {
        steps[step] = (cw_step){cw_plan_actions(plan)[step], cw_plan_costs(plan)[step]};
        targets[step] =
            cw_slot_of(world, cw_plan_targets(plan)[step]) ? cw_plan_targets(plan)[step] : 0;
    }
    return (cw_plan_view){.goal = pursuit->goal,
                          .outcome = {.status = CW_PLAN_FOUND,
                                      .cost = plan->cost,
                                      .steps = steps,
                                      .step_count = plan->count,
                                      .expanded = plan->expanded},
                          .targets = targets,
                          .step = plan->step};
}

cw_plan_view cw_agent_plan(cw_world *world, cw_handle agent, cw_arena *arena) {
    cw_mind *mind = cw_mind_for_looking(world, agent);
    const cw_pursuit *pursuit = mind->block->pursuits ? cw_pursuit_of(mind) : NULL;
    if (pursuit && pursuit->plan) {
        return view_plan(world, pursuit, arena);
    }
    if (pursuit && pursuit->sought_goal != CW_UNSET) {
        return (cw_plan_view){.searching = true, .goal = pursuit->sought_goal};
    }
    uint32_t goal = pursuit ? foremost_goal(mind, true) : CW_NONE;
    if (goal == CW_NONE) {
        return (cw_plan_view){.none = true, .goal = CW_NONE};
    }
    return (cw_plan_view){.goal = goal, .outcome = cw_failure_of(mind, goal, arena)};
}

// Puts the value in the fact's place and the fact's in `*value`, telling nobody.
static void exchange(cw_mind *mind, const cw_supposition *supposed, cw_value *value) {
    cw_value incoming = *value;
    if (supposed->world) {
        cw_world_fact *shared = &mind->world->facts.items[mind->table->world_facts[supposed->fact]];
        *value = shared->value;
        shared->value = incoming;
        return;
    }
    const cw_fact *fact = &mind->brain->facts[supposed->fact];
    *value = cw_column_load(mind->block->columns + fact->offset, fact->type.kind, mind->lane);
    cw_column_store(mind->block->columns + fact->offset, fact->type.kind, mind->lane, incoming);
}

static void freeze(cw_mind *mind, cw_what_if *what_if, uint32_t max_nodes) {
    const cw_brain *brain = mind->brain;
    uint32_t planner = cw_planner_of_goal(mind, what_if->goal);
    cw_situation situation = cw_situation_of(mind, planner);
    situation.max_nodes = max_nodes ? max_nodes : situation.max_nodes;
    what_if->domain = cw_domain_create(
        brain, what_if->goal, planner == CW_UNSET ? NULL : &brain->planners[planner].actions);
    what_if->input = CW_NEW(&what_if->arena, uint64_t, cw_domain_input_words(what_if->domain));
    what_if->targets = CW_NEW(&what_if->arena, cw_datum, brain->action_count);
    cw_value *targets = CW_NEW(&mind->scratch, cw_value, brain->action_count);
    cw_domain_freeze(what_if->domain, &situation, what_if->input, targets);
    for (uint32_t index = 0; index < brain->action_count; index++) {
        const cw_action *action = &brain->actions[index];
        if (action->has_target && action->target_type.kind == CW_AGENT) {
            what_if->targets[index] =
                cw_datum_kept(mind->world, &what_if->arena, action->target_type, targets[index]);
        }
    }
}

cw_what_if *cw_agent_what_if(cw_world *world, cw_handle agent, uint32_t goal,
                             const cw_supposition *facts, size_t fact_count, uint32_t max_nodes) {
    cw_mind *mind = cw_mind_for_looking(world, agent);
    cw_what_if *what_if = cw_allocate(1, sizeof *what_if);
    cw_value *values = CW_NEW(&what_if->arena, cw_value, fact_count);
    for (size_t index = 0; index < fact_count; index++) {
        values[index] = facts[index].value;
        exchange(mind, &facts[index], &values[index]);
    }
    what_if->brain = cw_brain_retain(mind->brain);
    what_if->goal = goal != CW_NONE ? goal : cw_widen(cw_pursuit_of(mind)->goal);
    if (what_if->goal == CW_NONE) {
        what_if->goal = foremost_goal(mind, false);
    }
    freeze(mind, what_if, max_nodes);
    for (size_t index = fact_count; index--;) {
        exchange(mind, &facts[index], &values[index]);
    }
    return what_if;
}

void cw_what_if_destroy(cw_what_if *what_if) {
    if (what_if) {
        cw_domain_destroy(what_if->domain);
        cw_brain_release(what_if->brain);
        cw_arena_free(&what_if->arena);
        free(what_if);
    }
}
