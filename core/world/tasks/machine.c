#include "world/tasks/machine.h"

#include "world/eval/events.h"
#include "world/eval/statements.h"
#include "world/store/history.h"
#include "world/tasks/dispatch.h"

enum { TRAIL = 32 };

// One call into a machine, and the transitions that it has made in a row.
typedef struct {
    cw_worker *worker;
    uint32_t index, outer;
    const cw_machine *machine;
    cw_machine_columns *columns;
    uint32_t length;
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
    run->capped = false;
    worker->machine = machine;
}

static void close_chain(const chain *run) {
    run->worker->machine = run->outer;
}

static uint32_t current(const chain *run) {
    return cw_widen(run->columns->state[run->worker->lane]);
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

static void enter(chain *run, uint32_t from, uint32_t to, uint32_t cause) {
    cw_worker *worker = run->worker;
    run->columns->state[worker->lane] = (uint16_t)to;
    run->columns->entered.lane[worker->lane] = worker->world->tick;
    run->columns->active |= cw_lane_bit(worker->lane);
    run->columns->transitions++;
    run->trail[run->length++ % TRAIL] = (uint16_t)to;
    worker->counters.transitions++;
    cw_history_record(worker, (cw_history_entry){CW_HISTORY_STATE, 0, run->index, from, to, cause});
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

static bool try_transitions(chain *run, uint32_t event) {
    cw_firing firing = cw_machine_decide(run->machine, current(run), event, &run->worker->scope);
    if (firing.to == CW_NONE) {
        return false;
    }
    const cw_transition *taken = cw_machine_transition(run->machine, current(run), firing.number);
    uint32_t cause = firing.otherwise ? CW_CAUSE_ELSE : CW_CAUSE_WHEN;
    if (taken->name) {
        cause = CW_CAUSE_FIRST_EVENT + run->worker->brain->event_count + taken->text;
    } else if (event != CW_NONE) {
        cause = CW_CAUSE_FIRST_EVENT + event;
    }
    change(run, firing.to, cause, firing.otherwise ? (cw_statements){0} : taken->then,
           taken->name ? taken->text : CW_TEXT_EMPTY);
    return true;
}

static void enter_initial(chain *run) {
    if (current(run) == CW_NONE) {
        go(run, run->machine->initial, CW_CAUSE_INITIAL);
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

void cw_states_update(cw_worker *worker, uint32_t machine) {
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
    close_chain(&run);
}

void cw_states_settle(cw_worker *worker, uint32_t machine) {
    chain run;
    open_chain(&run, worker, machine);
    if (current(&run) != CW_NONE) {
        take_outcome(&run, cw_task_settle(worker, run.machine->states[current(&run)].run));
    }
    close_chain(&run);
}

void cw_states_cancel(cw_worker *worker, uint32_t machine) {
    chain run;
    open_chain(&run, worker, machine);
    if (current(&run) != CW_NONE) {
        leave(&run, CW_NONE, (cw_statements){0}, CW_TEXT_EMPTY);
        show_transition(&run, CW_NONE, CW_NONE, CW_TEXT_EMPTY);
        run.columns->state[worker->lane] = CW_UNSET;
        cw_set_lane(&run.columns->active, worker->lane, false);
        cw_task_ended(worker, run.machine->task);
    }
    close_chain(&run);
}

bool cw_states_deliver(cw_worker *worker, uint32_t machine, uint32_t event) {
    chain run;
    open_chain(&run, worker, machine);
    enter_initial(&run);
    bool fired = event != CW_NONE && try_transitions(&run, event);
    close_chain(&run);
    return fired;
}

void cw_states_force(cw_worker *worker, uint32_t machine, uint32_t state) {
    chain run;
    open_chain(&run, worker, machine);
    enter_initial(&run);
    go(&run, state == CW_NONE ? run.machine->states[current(&run)].next : state, CW_CAUSE_REQUEST);
    close_chain(&run);
}
