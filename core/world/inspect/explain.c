// Why an agent does what it does: every decider asked again, by a worker that only looks.
#include "world/inspect/what_if.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/planner.h"
#include "world/tasks/utility.h"

static cw_goal_report explain_goal(cw_worker *worker, uint32_t goal, cw_arena *arena) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    uint32_t planner = cw_planner_of_goal(worker, goal);
    const cw_planner *keys = planner == CW_UNSET ? NULL : &worker->brain->planners[planner];
    cw_goal_report report = {.priority = cw_goal_priority(worker, keys, goal),
                             .verdict = cw_goal_assess(worker, planner, goal),
                             .forced =
                                 cw_sparse_find(worker, CW_FORCE_GOAL, goal, CW_NONE) != NULL};
    if (goal_state->goal == goal && (goal_state->plan || goal_state->sought_goal != goal)) {
        report.verdict = CW_GOAL_ACTIVE;
    } else if (goal_state->sought_goal == goal) {
        report.verdict = CW_GOAL_SEARCHING;
    } else if (report.verdict == CW_GOAL_NO_PLAN) {
        cw_outcome failure = cw_failure_of(worker, goal, arena);
        report.blocked_by = failure.blocked_by;
        report.blocked_count = failure.blocked_count;
    }
    return report;
}

static cw_action_report explain_action(cw_worker *worker, uint32_t index) {
    const cw_action *action = &worker->brain->actions[index];
    cw_value *target = &worker->scope.locals[CW_LOCAL_TARGET];
    cw_action_report report = {.verdict = CW_ACTION_RUNNING};
    cw_offer offer = {0};
    if (cw_worker_in(worker, worker->block->running) &&
        worker->block->actions->action[worker->lane] == index) {
        cw_action_aim(worker);
        offer.position =
            action->has_target ? worker->block->aims->destination[worker->lane] : offer.position;
    } else {
        report.verdict = cw_action_assess(worker, index, &offer);
    }
    bool aimed = action->has_target &&
                 (report.verdict == CW_ACTION_RUNNING || report.verdict == CW_ACTION_READY);
    if (aimed) {
        cw_vec3 here =
            cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION])[worker->lane];
        report.distance = cw_distance(here, offer.position);
        report.target = action->target_type.kind == CW_AGENT ? cw_value_agent(*target) : 0;
    } else {
        *target = (cw_value){.vector = {0}};
    }
    report.cost = fmax(cw_evaluate_number(action->cost, &worker->scope), 0);
    return report;
}

static cw_utility_report explain_utility(cw_worker *worker, uint32_t utility, cw_arena *arena) {
    cw_chooser chooser = cw_chooser_of(worker, utility);
    chooser.scratch = arena;
    cw_utility_report report = {0};
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        for (uint32_t task = worker->brain->roots.items[root]; task != CW_NONE;
             task = cw_task_beneath(worker->block, worker->lane, task)) {
            report.active |= task == worker->brain->utilities[utility].task;
        }
    }
    report.options = cw_utility_explain(worker->table->utilities[utility].scorer, &chooser,
                                        &report.option_count);
    return report;
}

static cw_machine_report explain_machine(cw_worker *worker, uint32_t index, cw_arena *arena) {
    const cw_machine *machine = &worker->brain->machines[index];
    const cw_machine_columns *columns = &worker->block->machines[index];
    cw_machine_report report = {.state = cw_widen(columns->state[worker->lane])};
    if (report.state == CW_NONE) {
        return report;
    }
    report.state_seconds = cw_seconds_since(worker->world, columns->entered.lane[worker->lane]);
    report.transition_count = machine->any.count + machine->states[report.state].transitions.count;
    cw_transition_report *transitions =
        CW_NEW(arena, cw_transition_report, report.transition_count);
    worker->machine = index;
    cw_machine_explain(machine, report.state, &worker->scope, transitions);
    worker->machine = CW_NONE;
    report.transitions = transitions;
    return report;
}

cw_explanation cw_agent_explain(cw_world *world, cw_handle agent, cw_arena *arena) {
    cw_worker *worker = cw_worker_for_reading(world, agent);
    const cw_brain *brain = worker->brain;
    cw_goal_report *goals = CW_NEW(arena, cw_goal_report, brain->goal_count);
    cw_action_report *actions = CW_NEW(arena, cw_action_report, brain->action_count);
    cw_utility_report *utilities = CW_NEW(arena, cw_utility_report, brain->utility_count);
    cw_machine_report *machines = CW_NEW(arena, cw_machine_report, brain->machine_count);
    for (uint32_t index = 0; index < brain->goal_count; index++) {
        goals[index] = explain_goal(worker, index, arena);
    }
    for (uint32_t index = 0; index < brain->action_count; index++) {
        actions[index] = explain_action(worker, index);
    }
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        utilities[index] = explain_utility(worker, index, arena);
    }
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        machines[index] = explain_machine(worker, index, arena);
    }
    return (cw_explanation){goals, actions, utilities, machines};
}
