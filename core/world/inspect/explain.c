// Why an agent does what it does: every decider asked again, by a mind that only looks.
#include "world/inspect/what_if.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/planner.h"
#include "world/tasks/utility.h"

static cw_goal_report explain_goal(cw_mind *mind, uint32_t goal, cw_arena *arena) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    uint32_t planner = cw_planner_of_goal(mind, goal);
    const cw_planner *keys = planner == CW_UNSET ? NULL : &mind->brain->planners[planner];
    cw_goal_report report = {.priority = cw_goal_priority(mind, keys, goal),
                             .verdict = cw_goal_assess(mind, planner, goal),
                             .forced = cw_note_find(mind, CW_FORCE_GOAL, goal, CW_NONE) != NULL};
    if (pursuit->goal == goal && (pursuit->plan || pursuit->sought_goal != goal)) {
        report.verdict = CW_GOAL_ACTIVE;
    } else if (pursuit->sought_goal == goal) {
        report.verdict = CW_GOAL_SEARCHING;
    } else if (report.verdict == CW_GOAL_NO_PLAN) {
        cw_outcome failure = cw_failure_of(mind, goal, arena);
        report.blocked_by = failure.blocked_by;
        report.blocked_count = failure.blocked_count;
    }
    return report;
}

static cw_action_report explain_action(cw_mind *mind, uint32_t index) {
    const cw_action *action = &mind->brain->actions[index];
    cw_value *target = &mind->scope.locals[CW_LOCAL_TARGET];
    cw_action_report report = {.verdict = CW_ACTION_RUNNING};
    cw_offer offer = {0};
    if (cw_mind_in(mind, mind->block->running) &&
        mind->block->actions->action[mind->lane] == index) {
        cw_action_aim(mind);
        offer.position =
            action->has_target ? mind->block->aims->destination[mind->lane] : offer.position;
    } else {
        report.verdict = cw_action_assess(mind, index, &offer);
    }
    bool aimed = action->has_target &&
                 (report.verdict == CW_ACTION_RUNNING || report.verdict == CW_ACTION_READY);
    if (aimed) {
        cw_vec3 here = cw_block_vectors(mind->block, &mind->brain->facts[CW_POSITION])[mind->lane];
        report.distance = cw_distance(here, offer.position);
        report.target = action->target_type.kind == CW_AGENT ? cw_value_agent(*target) : 0;
    } else {
        *target = (cw_value){.vector = {0}};
    }
    report.cost = fmax(cw_evaluate_number(action->cost, &mind->scope), 0);
    return report;
}

static cw_utility_report explain_utility(cw_mind *mind, uint32_t utility, cw_arena *arena) {
    cw_chooser chooser = cw_chooser_of(mind, utility);
    chooser.scratch = arena;
    cw_utility_report report = {0};
    for (uint32_t root = 0; root < mind->brain->roots.count; root++) {
        for (uint32_t task = mind->brain->roots.items[root]; task != CW_NONE;
             task = cw_task_beneath(mind->block, mind->lane, task)) {
            report.active |= task == mind->brain->utilities[utility].task;
        }
    }
    report.options =
        cw_utility_explain(mind->table->utilities[utility].scorer, &chooser, &report.option_count);
    return report;
}

static cw_machine_report explain_machine(cw_mind *mind, uint32_t index, cw_arena *arena) {
    const cw_machine *machine = &mind->brain->machines[index];
    const cw_machine_columns *columns = &mind->block->machines[index];
    cw_machine_report report = {.state = cw_widen(columns->state[mind->lane])};
    if (report.state == CW_NONE) {
        return report;
    }
    report.state_seconds = cw_seconds_since(mind->world, columns->entered.lane[mind->lane]);
    report.transition_count = machine->any.count + machine->states[report.state].transitions.count;
    cw_transition_report *transitions =
        CW_NEW(arena, cw_transition_report, report.transition_count);
    mind->machine = index;
    cw_machine_explain(machine, report.state, &mind->scope, transitions);
    mind->machine = CW_NONE;
    report.transitions = transitions;
    return report;
}

cw_explanation cw_agent_explain(cw_world *world, cw_handle agent, cw_arena *arena) {
    cw_mind *mind = cw_mind_for_looking(world, agent);
    const cw_brain *brain = mind->brain;
    cw_goal_report *goals = CW_NEW(arena, cw_goal_report, brain->goal_count);
    cw_action_report *actions = CW_NEW(arena, cw_action_report, brain->action_count);
    cw_utility_report *utilities = CW_NEW(arena, cw_utility_report, brain->utility_count);
    cw_machine_report *machines = CW_NEW(arena, cw_machine_report, brain->machine_count);
    for (uint32_t index = 0; index < brain->goal_count; index++) {
        goals[index] = explain_goal(mind, index, arena);
    }
    for (uint32_t index = 0; index < brain->action_count; index++) {
        actions[index] = explain_action(mind, index);
    }
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        utilities[index] = explain_utility(mind, index, arena);
    }
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        machines[index] = explain_machine(mind, index, arena);
    }
    return (cw_explanation){goals, actions, utilities, machines};
}
