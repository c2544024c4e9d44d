// A state machine as a task.
#include "world/tasks/machine.h"
#include "brain/tree_map.h"
#include "world/api/inspect.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/trees/look_ahead.h"

static bool can_start(cw_worker *worker, uint32_t index) {
    return cw_task_look_ahead(worker, worker->brain->machines[index].task) != CW_GAVE_UP;
}

static cw_lanes filter(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    const cw_machine *machine = &worker->brain->machines[index];
    const cw_machine_columns *columns = &worker->block->machines[index];
    uint32_t outer = worker->machine;
    worker->machine = index;
    cw_lanes quiet = 0;
    for (lanes &= columns->active; lanes;) {
        uint32_t state = 0;
        cw_lanes alike = cw_take_alike(columns->state, &lanes, &state);
        if (machine->states[state].final != CW_NOT_FINAL) {
            continue;
        }
        if (!machine->per_tick) { // a clockwork wakes those whom it visits
            alike = machine->states[state].on_think.count
                        ? 0
                        : cw_machine_filter(machine, state, &worker->batch, alike);
        }
        quiet |= cw_task_filter(worker, machine->states[state].run, alike);
    }
    worker->machine = outer;
    return quiet;
}

static void prune(cw_worker *worker, uint32_t index, const cw_next_version *next) {
    const cw_name_map *map = next->map;
    uint32_t task = cw_task_of(worker->brain, CW_TASK_MACHINE, index);
    uint32_t state = worker->block->machines[index].state[worker->lane];
    uint32_t mapped = state == CW_UNSET ? CW_NONE : map->states[index][state];
    uint32_t beneath = cw_task_beneath(worker->block, worker->lane, task);
    const cw_machine *machine = &map->to->machines[cw_map_task(map, CW_TASK_MACHINE, index)];
    if (mapped == CW_NONE ||
        !cw_params_match(map, &worker->brain->machines[index].states[state].params,
                         &machine->states[mapped].params)) {
        cw_task_cancel(worker, task);
    } else if (cw_runs_the_same(map, beneath, machine->states[mapped].run)) {
        cw_task_prune(worker, beneath, next);
    } else {
        cw_task_cancel(worker, beneath);
    }
}

static cw_machine_report report_on(cw_worker *worker, uint32_t index, cw_arena *arena) {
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
    cw_machine_explain(machine, report.state, cw_states_are_restrained(worker, index),
                       &worker->scope, transitions);
    for (uint32_t number = 0; number < report.transition_count; number++) {
        cw_transition_report *each = &transitions[number];
        if (!each->holds && !each->transition->on.count) {
            each->unmet = cw_find_false_clauses(each->transition->when, &worker->scope, arena);
        }
    }
    worker->machine = CW_NONE;
    report.transitions = transitions;
    return report;
}

static void explain(cw_worker *worker, uint32_t index, cw_arena *arena, void *report) {
    *(cw_machine_report *)report = report_on(worker, index, arena);
}

static uint32_t branch(const cw_block *block, uint32_t lane, uint32_t index, uint32_t from) {
    return from ? CW_NONE : cw_widen(block->machines[index].state[lane]);
}

// A clockwork wakes the agents whose turn it is.
static bool is_idle(const cw_worker *worker, uint32_t index) {
    const cw_machine *machine = &worker->brain->machines[index];
    return machine->per_tick &&
           cw_task_beneath(worker->block, worker->lane, machine->task) == CW_NONE;
}

const cw_task_ops cw_machine_ops = {
    .update = cw_states_update,
    .settle = cw_states_settle,
    .cancel = cw_states_cancel,
    .can_start = can_start,
    .filter = filter,
    .prune = prune,
    .explain = explain,
    .branch = branch,
    .deliver = cw_states_deliver,
    .is_idle = is_idle,
};
