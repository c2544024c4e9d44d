#include "world/tasks/machine.h"

#include "world/eval/events.h"
#include "world/eval/statements.h"
#include "world/store/agent/history.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/held_events.h"
#include "world/tasks/params.h"

enum { TRAIL = 32 };

// One call into a machine, and the transitions that it has made in a row.
typedef struct {
    cw_worker *worker;
    uint32_t index, outer;
    const cw_machine *machine;
    cw_machine_columns *columns;
    uint32_t length;
    uint32_t fired; // the transition that is being made, or CW_NONE
    bool capped;
    uint16_t trail[TRAIL]; // the last states entered, as a ring
} chain;

static void open_chain(chain *run, cw_worker *worker, uint32_t machine) {
    run->worker = worker;
    run->index = machine;
    run->outer = worker->machine;
    run->machine = &worker->brain->machines[machine];
    run->columns = &worker->block->machines[machine];
    run->length = 0;
    run->fired = CW_NONE;
    run->capped = false;
    worker->machine = machine;
}

static void close_chain(const chain *run) {
    run->worker->machine = run->outer;
}

static uint32_t current(const chain *run) {
    return cw_widen(run->columns->state[run->worker->lane]);
}

static const cw_state *current_state(const chain *run) {
    return &run->machine->states[current(run)];
}

static bool is_over(const chain *run) {
    return current(run) != CW_NONE && current_state(run)->final != CW_NOT_FINAL;
}

bool cw_states_are_restrained(const cw_worker *worker, uint32_t machine) {
    const cw_machine *declared = &worker->brain->machines[machine];
    if (!declared->has_waiting_transitions) {
        return false;
    }
    uint32_t task = declared->states[worker->block->machines[machine].state[worker->lane]].run;
    return task != CW_NONE &&
           cw_restraint(worker, worker->brain->tasks[task].channels) != CW_INTERRUPTIBLE;
}

// Runs a hook of the current state, and returns where it asked to go, or CW_NONE.
static uint32_t run_hook(const chain *run, cw_statements hook, uint32_t *cause) {
    cw_worker *worker = run->worker;
    worker->jump = CW_NONE;
    cw_run_statements(worker, hook);
    uint32_t jump = worker->jump;
    worker->jump = CW_NONE;
    *cause = jump == CW_JUMP_NEXT ? CW_CAUSE_NEXT : CW_CAUSE_GOTO;
    return jump == CW_JUMP_NEXT ? run->machine->states[current(run)].next : jump;
}

static void report_cap(chain *run) {
    cw_worker *worker = run->worker;
    run->capped = true;
    worker->counters.chains_capped++;
    cw_event *event = cw_post_event(worker, CW_EVENT_CHAIN_CAPPED, run->machine->name);
    if (!event) {
        return;
    }
    uint32_t count = run->length < TRAIL ? run->length : TRAIL;
    const char **names = CW_NEW(&worker->kept, const char *, count);
    for (uint32_t index = 0; index < count; index++) {
        names[index] = run->machine->states[run->trail[(run->length - count + index) % TRAIL]].name;
    }
    event->trail.states = names;
    event->trail.count = count;
}

static void show_transition(const chain *run, uint32_t from, uint32_t to, uint32_t name) {
    cw_value *locals = run->worker->scope.locals;
    const cw_state *states = run->machine->states;
    locals[CW_LOCAL_FROM].number = from == CW_NONE ? CW_TEXT_EMPTY : states[from].text;
    locals[CW_LOCAL_TO].number = to == CW_NONE ? CW_TEXT_EMPTY : states[to].text;
    locals[CW_LOCAL_TRANSITION].number = name;
}

// A state that is resumed gets back its params and its `state_time`.
static void bind_state(chain *run) {
    cw_worker *worker = run->worker;
    const cw_params *params = &current_state(run)->params;
    cw_resume_columns *left = run->machine->resumes ? &worker->block->resumes[run->index] : NULL;
    if (left && left->state[worker->lane] != CW_UNSET) {
        assert(left->state[worker->lane] == current(run));
        run->columns->entered.lane[worker->lane] -= left->elapsed.lane[worker->lane];
        left->state[worker->lane] = CW_UNSET;
        cw_params_swap(worker, params);
    } else if (params->count) {
        cw_params_bind(worker, params);
    }
}

static void enter(chain *run, uint32_t from, uint32_t to, uint32_t cause) {
    cw_worker *worker = run->worker;
    run->columns->state[worker->lane] = (uint16_t)to;
    run->columns->entered.lane[worker->lane] = worker->world->tick;
    run->columns->active |= cw_lane_bit(worker->lane);
    run->columns->transitions++;
    bind_state(run);
    run->trail[run->length++ % TRAIL] = (uint16_t)to;
    worker->counters.transitions++;
    cw_history_record(worker, &(cw_history_entry){.kind = CW_HISTORY_STATE,
                                                  .task = run->index,
                                                  .from = from,
                                                  .to = to,
                                                  .cause = cause,
                                                  .transition = run->fired});
    run->fired = CW_NONE;
    cw_event *event = cw_post_event(worker, CW_EVENT_STATE, run->machine->name);
    if (event) {
        event->state.from = from == CW_NONE ? NULL : run->machine->states[from].name;
        event->state.to = run->machine->states[to].name;
        event->state.cause = cw_cause_name(worker->brain, cause);
    }
}

// Runs `on_leave` and `then`, either of which may redirect the transition.
static uint32_t leave(const chain *run, uint32_t to, cw_statements then, uint32_t name) {
    uint32_t from = current(run);
    cw_task_cancel(run->worker, run->machine->states[from].run);
    cw_statements hooks[] = {run->machine->states[from].on_leave, then};
    for (size_t hook = 0; hook < CW_COUNT_OF(hooks); hook++) {
        uint32_t cause = 0;
        show_transition(run, from, to, name);
        uint32_t redirected = run_hook(run, hooks[hook], &cause);
        to = redirected == CW_NONE ? to : redirected;
    }
    if (run->machine->states[from].params.count) {
        cw_params_swap(run->worker, &run->machine->states[from].params);
    }
    if (run->machine->has_waiting_transitions) {
        cw_held_event_drop(run->worker, run->index);
    }
    return to;
}

// Makes the transition, and then those that each `on_enter` asks for.
static void change(chain *run, uint32_t to, uint32_t cause, cw_statements then, uint32_t name) {
    while (to != CW_NONE && !run->capped) {
        if (run->length && run->length >= run->worker->world->settings.max_chain) {
            report_cap(run);
            break;
        }
        uint32_t from = current(run);
        if (from != CW_NONE) {
            to = leave(run, to, then, name);
        }
        enter(run, from, to, cause);
        show_transition(run, from, to, name);
        to = run_hook(run, run->machine->states[to].on_enter, &cause);
        then = (cw_statements){0};
        name = CW_TEXT_EMPTY;
    }
    show_transition(run, CW_NONE, CW_NONE, CW_TEXT_EMPTY);
}

static void go(chain *run, uint32_t to, uint32_t cause) {
    change(run, to, cause, (cw_statements){0}, CW_TEXT_EMPTY);
}

// A `goto` in its `then` makes a transition after all.
static void run_internal(chain *run, const cw_transition *taken) {
    uint32_t cause = 0;
    show_transition(run, current(run), current(run), taken->name ? taken->text : CW_TEXT_EMPTY);
    uint32_t jump = run_hook(run, taken->then, &cause);
    go(run, jump, cause);
}

static bool try_among(chain *run, uint32_t event, cw_transition_set set) {
    cw_worker *worker = run->worker;
    cw_firing firing = cw_machine_decide(run->machine, current(run), event, set, &worker->scope);
    if (firing.to == CW_NONE) {
        return false;
    }
    const cw_transition *taken = cw_machine_transition(run->machine, current(run), firing.number);
    if (taken->internal) {
        run_internal(run, taken);
        return true;
    }
    if (taken->waits && cw_states_are_restrained(worker, run->index)) {
        assert(event != CW_NONE);
        cw_event_hold(worker, run->index, event);
        return true;
    }
    uint32_t cause = firing.otherwise ? CW_CAUSE_ELSE : CW_CAUSE_WHEN;
    if (taken->name) {
        cause = CW_CAUSE_FIRST_EVENT + worker->brain->event_count + taken->text;
    } else if (event != CW_NONE) {
        cause = CW_CAUSE_FIRST_EVENT + event;
    }
    run->fired = taken->when ? firing.number : CW_NONE;
    change(run, firing.to, cause, firing.otherwise ? (cw_statements){0} : taken->then,
           taken->name ? taken->text : CW_TEXT_EMPTY);
    return true;
}

static bool try_transitions(chain *run, uint32_t event) {
    bool restrained = event == CW_NONE && cw_states_are_restrained(run->worker, run->index);
    return try_among(run, event, restrained ? CW_THOSE_THAT_INTERRUPT : CW_ALL_TRANSITIONS);
}

// Offers the machine its held event again, once the action that it waited for has ended.
static bool try_held_event(chain *run) {
    if (!run->machine->has_waiting_transitions ||
        cw_states_are_restrained(run->worker, run->index)) {
        return false;
    }
    uint32_t event = cw_held_event_open(run->worker, run->index);
    if (event == CW_NONE) {
        return false;
    }
    bool fired = try_among(run, event, CW_THOSE_THAT_WAIT);
    cw_held_event_close(run->worker, event);
    return fired;
}

static void enter_initial(chain *run) {
    if (current(run) == CW_NONE) {
        go(run, cw_first_state(run->worker->block, run->worker->lane, run->index),
           CW_CAUSE_INITIAL);
    }
}

static uint32_t think_in_state(const chain *run, uint32_t *cause) {
    cw_worker *worker = run->worker;
    const cw_ticks *last_ran = worker->last_ran;
    uint32_t timer = worker->table->visit_timers[run->index];
    if (timer != CW_NONE) {
        worker->last_ran = &worker->block->timers[timer];
    }
    worker->not_before = run->columns->entered.lane[worker->lane];
    uint32_t jump = run_hook(run, run->machine->states[current(run)].on_think, cause);
    worker->not_before = 0;
    worker->last_ran = last_ran;
    if (timer != CW_NONE) {
        worker->block->timers[timer].lane[worker->lane] = worker->world->tick;
    }
    return jump;
}

static void visit(chain *run) {
    enter_initial(run);
    if (run->length > 1 || run->capped) {
        return; // the initial state's `on_enter` went elsewhere
    }
    if (is_over(run) || try_held_event(run)) {
        return;
    }
    uint32_t cause = 0;
    uint32_t jump = think_in_state(run, &cause);
    if (jump != CW_NONE) {
        go(run, jump, cause);
    } else {
        try_transitions(run, CW_NONE);
    }
}

// True when the task's end led to another state.
static bool take_outcome(chain *run, cw_status status) {
    if (status == CW_RUNNING) {
        return false;
    }
    // What has waited for the action to end comes before what follows from its end.
    if (run->machine->has_waiting_transitions &&
        (try_held_event(run) || try_among(run, CW_NONE, CW_THOSE_THAT_WAIT))) {
        return true;
    }
    if (try_transitions(run, status == CW_SUCCEEDED ? CW_EVENT_TASK_DONE : CW_EVENT_TASK_FAILED)) {
        return true;
    }
    uint32_t next = status == CW_SUCCEEDED ? run->machine->states[current(run)].next : CW_NONE;
    go(run, next, CW_CAUSE_NEXT);
    return next != CW_NONE;
}

// A task that ends at once is not tried twice in one think: its state would only spin.
static void run_tasks(chain *run) {
    uint16_t tried[TRAIL];
    for (uint32_t count = 0; count < TRAIL; count++) {
        uint32_t state = current(run);
        for (uint32_t earlier = 0; earlier < count; earlier++) {
            if (tried[earlier] == state) {
                return;
            }
        }
        tried[count] = (uint16_t)state;
        if (!take_outcome(run, cw_task_update(run->worker, run->machine->states[state].run))) {
            return;
        }
    }
}

static void stop(chain *run) {
    cw_worker *worker = run->worker;
    if (run->machine->resumes && !is_over(run)) {
        cw_resume_columns *left = &worker->block->resumes[run->index];
        left->state[worker->lane] = (uint16_t)current(run);
        left->elapsed.lane[worker->lane] =
            worker->world->tick - run->columns->entered.lane[worker->lane];
    }
    leave(run, CW_NONE, (cw_statements){0}, CW_TEXT_EMPTY);
    show_transition(run, CW_NONE, CW_NONE, CW_TEXT_EMPTY);
    run->columns->state[worker->lane] = CW_UNSET;
    cw_set_lane(&run->columns->active, worker->lane, false);
    cw_task_ended(worker, run->machine->task);
}

// Closes the chain, after ending the machine if it has reached a final state.
static cw_status conclude(chain *run) {
    cw_status status = CW_RUNNING;
    if (is_over(run)) {
        status = current_state(run)->final == CW_FINAL_DONE ? CW_SUCCEEDED : CW_GAVE_UP;
        stop(run);
    }
    close_chain(run);
    return status;
}

cw_status cw_states_update(cw_worker *worker, uint32_t machine) {
    chain run;
    open_chain(&run, worker, machine);
    bool visits = run.machine->per_tick
                      ? !worker->resuming && cw_worker_in(worker, run.columns->turn)
                      : !worker->resuming || current(&run) == CW_NONE;
    if (visits) {
        visit(&run);
    }
    if (current(&run) != CW_NONE) {
        run_tasks(&run);
    }
    return conclude(&run);
}

cw_status cw_states_settle(cw_worker *worker, uint32_t machine) {
    chain run;
    open_chain(&run, worker, machine);
    if (current(&run) != CW_NONE) {
        take_outcome(&run, cw_task_settle(worker, current_state(&run)->run));
    }
    return conclude(&run);
}

void cw_states_cancel(cw_worker *worker, uint32_t machine) {
    chain run;
    open_chain(&run, worker, machine);
    if (current(&run) != CW_NONE) {
        stop(&run);
    }
    close_chain(&run);
}

bool cw_states_deliver(cw_worker *worker, uint32_t machine, uint32_t event) {
    chain run;
    open_chain(&run, worker, machine);
    enter_initial(&run);
    bool fired = event != CW_NONE && !is_over(&run) && try_transitions(&run, event);
    worker->unsettled |= event != CW_NONE && is_over(&run);
    close_chain(&run);
    return fired;
}

void cw_states_force(cw_worker *worker, uint32_t machine, uint32_t state) {
    chain run;
    open_chain(&run, worker, machine);
    go(&run, state == CW_NONE ? current_state(&run)->next : state, CW_CAUSE_REQUEST);
    worker->unsettled |= is_over(&run);
    close_chain(&run);
    cw_tasks_settle_delivery(worker);
}
