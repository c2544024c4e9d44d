#include "world/tasks/trees/run.h"

#include "base/unreachable.h"
#include "brain/variants.h"
#include "world/eval/events.h"
#include "world/eval/statements.h"
#include "world/store/sparse_state.h"
#include "world/store/trees/alarms.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/params.h"
#include "world/tasks/trees/leave.h"
#include "world/tasks/trees/look_ahead.h"

static cw_status visit(const cw_walk *walk, uint32_t number);

static const cw_tree_node *node_at(const cw_walk *walk, uint32_t number) {
    return &walk->state.tree->nodes[number];
}

static int64_t *slot(const cw_walk *walk, const cw_tree_node *node, cw_slot_use use) {
    return cw_slot_number(&walk->state, node, use);
}

static void report_cap(const cw_walk *walk, const cw_tree_node *node) {
    cw_worker *worker = walk->worker;
    worker->counters.chains_capped++;
    cw_event *event = cw_post_event(worker, CW_EVENT_CHAIN_CAPPED, walk->state.tree->name);
    if (event) {
        event->trail.states = node->name ? &node->name : &node->path;
        event->trail.count = 1;
    }
}

// Counts a pass of a loop that took no time. False when the next must wait for another think.
static bool may_pass_again(const cw_walk *walk, const cw_tree_node *node) {
    uint32_t most = walk->worker->world->settings.max_chain;
    if (++walk->worker->instant_passes == most) {
        report_cap(walk, node);
    }
    return walk->worker->instant_passes < most;
}

static void set_timer(const cw_walk *walk, int64_t *timer, uint32_t ticks) {
    *timer = walk->worker->world->tick + ticks;
    cw_alarm_set(walk->worker->block, *timer);
}

static bool has_run_out(const cw_walk *walk, const cw_tree_node *node, cw_slot_use timer) {
    return walk->polling && *slot(walk, node, timer) <= walk->worker->world->tick;
}

// A further try would be wasted on an action that is left out because the last try failed.
static bool waits_to_retry(const cw_worker *worker, uint32_t task) {
    const cw_task *entry = &worker->brain->tasks[task];
    if (!worker->retrying || entry->kind != CW_TASK_ACTION) {
        return false;
    }
    CW_EACH_VARIANT (variant, &worker->brain->actions[entry->index]) {
        const cw_sparse_item *rest = cw_sparse_find(worker, CW_SPARSE_RESTING, variant, CW_NONE);
        if (rest && rest->tick > worker->world->tick) {
            return true;
        }
    }
    return false;
}

static cw_status run_task(const cw_walk *walk, const cw_tree_node *node, bool begins) {
    if (walk->settling) {
        return begins ? CW_RUNNING : cw_task_settle(walk->worker, node->run);
    }
    cw_status status = cw_task_update(walk->worker, node->run);
    return status == CW_GAVE_UP && waits_to_retry(walk->worker, node->run) ? CW_RUNNING : status;
}

static cw_status run_wait(const cw_walk *walk, const cw_tree_node *node, bool begins) {
    if (!begins) {
        return has_run_out(walk, node, CW_SLOT_BODY) ? CW_SUCCEEDED : CW_RUNNING;
    }
    uint32_t ticks = cw_node_ticks(walk->worker, node->value);
    if (!ticks) {
        return CW_SUCCEEDED;
    }
    set_timer(walk, slot(walk, node, CW_SLOT_BODY), ticks);
    return CW_RUNNING;
}

static cw_status run_wait_for(const cw_walk *walk, const cw_tree_node *node, bool begins) {
    int64_t *received = slot(walk, node, CW_SLOT_BODY);
    *received = !begins && *received;
    return *received ? CW_SUCCEEDED : CW_RUNNING;
}

static void forget_result(const cw_walk *walk, uint32_t number) {
    walk->state.nodes[number].done &= ~walk->state.bit;
    walk->state.nodes[number].failed &= ~walk->state.bit;
}

static void forget_results_beneath(const cw_walk *walk, uint32_t number) {
    CW_EACH_CHILD (child, walk->state.tree, number) {
        forget_result(walk, child);
    }
}

static bool conditions_still_hold(const cw_walk *walk, uint32_t number, uint32_t current,
                                  int64_t seed) {
    const cw_tree *tree = walk->state.tree;
    for (uint32_t child = cw_next_child(tree, number, CW_NONE, seed); child != current;
         child = cw_next_child(tree, number, child, seed)) {
        if (tree->nodes[child].is_condition &&
            cw_node_look_ahead(walk->worker, tree, child) != CW_SUCCEEDED) {
            return false;
        }
    }
    return true;
}

// The first earlier branch that would not fail at once, after cancelling `current`; or `current`.
static uint32_t choose_branch(const cw_walk *walk, uint32_t number, uint32_t current,
                              int64_t seed) {
    cw_worker *worker = walk->worker;
    const cw_tree *tree = walk->state.tree;
    if (cw_restraint(worker, tree->nodes[current].channels) == CW_UNINTERRUPTIBLE) {
        return current;
    }
    uint32_t *draws = &worker->block->thoughts->draws[worker->lane];
    for (uint32_t child = cw_next_child(tree, number, CW_NONE, seed); child != current;
         child = cw_next_child(tree, number, child, seed)) {
        uint32_t before = *draws;
        if (cw_node_look_ahead(worker, tree, child) != CW_GAVE_UP) {
            cw_node_cancel(walk, current);
            *draws = before; // so that the branch draws the numbers that it was chosen for
            return child;
        }
    }
    return current;
}

// A sequence or a selector.
static cw_status run_in_turn(const cw_walk *walk, uint32_t number, bool begins) {
    const cw_tree *tree = walk->state.tree;
    const cw_tree_node *node = node_at(walk, number);
    if (begins) {
        forget_results_beneath(walk, number);
    }
    if (begins && node->shuffled) {
        *slot(walk, node, CW_SLOT_BODY) = cw_draw_seed(walk->worker);
    }
    int64_t seed = node->shuffled ? *slot(walk, node, CW_SLOT_BODY) : 0;
    uint32_t child = begins ? CW_NONE : cw_entered_child(&walk->state, number);
    bool reacts = node->reactive && walk->polling;
    if (child == CW_NONE) {
        child = cw_next_child(tree, number, CW_NONE, seed);
    } else if (reacts && node->kind == CW_NODE_SELECTOR) {
        child = choose_branch(walk, number, child, seed);
    } else if (reacts && !conditions_still_hold(walk, number, child, seed)) {
        cw_node_cancel(walk, child);
        return CW_GAVE_UP;
    }
    cw_status status = cw_goes_on_after(node);
    for (; child != CW_NONE; child = cw_next_child(tree, number, child, seed)) {
        status = visit(walk, child);
        if (status != cw_goes_on_after(node)) {
            break;
        }
    }
    return status;
}

static cw_status run_parallel(const cw_walk *walk, uint32_t number, bool begins) {
    if (begins) {
        forget_results_beneath(walk, number);
    }
    cw_status whole = CW_SUCCEEDED;
    CW_EACH_CHILD (child, walk->state.tree, number) {
        if (cw_node_has_ended(&walk->state, child)) {
            continue;
        }
        cw_status status = visit(walk, child);
        if (status == CW_RUNNING) {
            whole = CW_RUNNING;
        } else if (status == CW_GAVE_UP || node_at(walk, number)->until_any) {
            cw_node_stop(walk, number);
            return status;
        }
    }
    return whole;
}

static cw_items *collect_items(cw_worker *worker, const cw_tree_node *node) {
    uint32_t count = 0;
    const cw_value *values = cw_items_begin(worker, node, &count);
    cw_items *items = cw_items_create(worker->world, count);
    if (items) {
        memcpy(items->values, values, count * sizeof *values);
    }
    cw_items_end(worker);
    return items;
}

// Binds the next item that is not an agent that has gone. False when there is none.
static bool bind_item(cw_worker *worker, const cw_tree_node *node, cw_items *items) {
    uint32_t local = node->params.items[0].local;
    bool are_agents = worker->brain->locals[local].type.kind == CW_AGENT;
    for (; items->current < items->count; items->current++) {
        cw_value item = items->values[items->current];
        if (!are_agents || cw_slot_of(worker->world, cw_value_agent(item))) {
            cw_worker_bind(worker, local, item);
            return true;
        }
    }
    return false;
}

static cw_status go_through(const cw_walk *walk, uint32_t number, cw_items *items) {
    const cw_tree_node *node = node_at(walk, number);
    for (;;) {
        bool begins = !cw_node_is_entered(&walk->state, number + 1);
        if (begins && !bind_item(walk->worker, node, items)) {
            return CW_SUCCEEDED;
        }
        cw_status status = visit(walk, number + 1);
        if (status != CW_SUCCEEDED || ++items->current == items->count) {
            return status;
        }
        if (begins && !may_pass_again(walk, node)) {
            return CW_RUNNING;
        }
    }
}

static cw_status run_for(const cw_walk *walk, uint32_t number, bool begins) {
    const cw_tree_node *node = node_at(walk, number);
    cw_items **items = cw_slot_items(&walk->state, node);
    if (begins) {
        forget_results_beneath(walk, number);
        *items = collect_items(walk->worker, node);
    }
    cw_status status = *items ? go_through(walk, number, *items) : CW_SUCCEEDED;
    if (status != CW_RUNNING) {
        cw_node_stop(walk, number);
    }
    return status;
}

static cw_status run_body(const cw_walk *walk, uint32_t number, bool begins) {
    const cw_tree_node *node = node_at(walk, number);
    switch (node->kind) {
    case CW_NODE_RUN:
        return run_task(walk, node, begins);
    case CW_NODE_IF:
        return cw_worker_holds(walk->worker, node->value) ? CW_SUCCEEDED : CW_GAVE_UP;
    case CW_NODE_DO:
        cw_run_statements(walk->worker, node->body);
        return CW_SUCCEEDED;
    case CW_NODE_WAIT:
        return run_wait(walk, node, begins);
    case CW_NODE_WAIT_FOR:
        return run_wait_for(walk, node, begins);
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
        return run_in_turn(walk, number, begins);
    case CW_NODE_PARALLEL:
        return run_parallel(walk, number, begins);
    case CW_NODE_FOR:
        return run_for(walk, number, begins);
    }
    CW_UNREACHABLE();
}

static cw_status run_pass(const cw_walk *walk, uint32_t number) {
    cw_lanes *running = &walk->state.nodes[number].running;
    bool begins = !(*running & walk->state.bit);
    *running |= walk->state.bit;
    cw_status status = run_body(walk, number, begins);
    if (status != CW_RUNNING) {
        *running &= ~walk->state.bit;
    }
    return status;
}

// Counts the pass that has ended, and says whether `retry` or `repeat` asks for another.
static bool wants_another_pass(const cw_walk *walk, const cw_tree_node *node, cw_status status) {
    if (status == CW_GAVE_UP) {
        return node->retry && (*slot(walk, node, CW_SLOT_TRIES))++ < node->retry;
    }
    if (node->retry) {
        *slot(walk, node, CW_SLOT_TRIES) = 0;
    }
    if (!cw_has_slot(node, CW_SLOT_PASSES)) {
        return node->repeat == CW_FOREVER;
    }
    return ++*slot(walk, node, CW_SLOT_PASSES) < node->repeat;
}

static cw_status run_passes(const cw_walk *walk, uint32_t number) {
    cw_worker *worker = walk->worker;
    const cw_tree_node *node = node_at(walk, number);
    for (;;) {
        bool begins = !cw_node_is_running(&walk->state, number);
        bool was_retrying = worker->retrying;
        worker->retrying |= node->retry && *slot(walk, node, CW_SLOT_TRIES);
        cw_status status = run_pass(walk, number);
        worker->retrying = was_retrying;
        if (status == CW_RUNNING || !wants_another_pass(walk, node, status)) {
            return status;
        }
        cw_params_swap(worker, &node->params);
        cw_params_bind(worker, &node->params);
        if (begins && !may_pass_again(walk, node)) {
            return CW_RUNNING;
        }
    }
}

// False when its cooldown, its `when` or its `while` keeps it from starting.
static bool enter(const cw_walk *walk, uint32_t number) {
    cw_worker *worker = walk->worker;
    const cw_tree_node *node = node_at(walk, number);
    forget_result(walk, number);
    if (node->params.count) {
        cw_params_bind(worker, &node->params);
    }
    if (!cw_node_is_open(worker, node)) {
        cw_params_swap(worker, &node->params);
        forget_results_beneath(walk, number);
        return false;
    }
    walk->state.nodes[number].entered |= walk->state.bit;
    if (node->retry) {
        *slot(walk, node, CW_SLOT_TRIES) = 0;
    }
    if (cw_has_slot(node, CW_SLOT_PASSES)) {
        *slot(walk, node, CW_SLOT_PASSES) = 0;
    }
    cw_run_statements(worker, node->on_start);
    if (node->timeout) {
        uint32_t ticks = cw_node_ticks(worker, node->timeout);
        *slot(walk, node, CW_SLOT_TIMEOUT) = CW_NEVER;
        if (ticks) {
            set_timer(walk, slot(walk, node, CW_SLOT_TIMEOUT), ticks);
        }
    }
    return true;
}

static cw_status record(const cw_walk *walk, uint32_t number, bool done) {
    cw_status outcome = cw_node_outcome(node_at(walk, number), done);
    cw_node_columns *columns = &walk->state.nodes[number];
    *(outcome == CW_SUCCEEDED ? &columns->done : &columns->failed) |= walk->state.bit;
    return outcome;
}

static cw_status cut_short(const cw_walk *walk, uint32_t number, cw_result result) {
    cw_node_stop(walk, number);
    cw_node_leave(walk, number, result);
    return record(walk, number, false);
}

static cw_status visit(const cw_walk *walk, uint32_t number) {
    const cw_tree_node *node = node_at(walk, number);
    if (!cw_node_is_entered(&walk->state, number)) {
        if (!enter(walk, number)) {
            return record(walk, number, false);
        }
    } else if (walk->polling && !cw_worker_holds(walk->worker, node->keeps)) {
        return cut_short(walk, number, CW_CANCELLED);
    } else if (node->timeout && has_run_out(walk, node, CW_SLOT_TIMEOUT)) {
        return cut_short(walk, number, CW_TIMEOUT);
    }
    cw_status status = cw_node_loops(node) ? run_passes(walk, number) : run_pass(walk, number);
    if (status == CW_RUNNING) {
        return CW_RUNNING;
    }
    cw_node_leave(walk, number, status == CW_SUCCEEDED ? CW_DONE : CW_FAILED);
    return record(walk, number, status == CW_SUCCEEDED);
}

static cw_status run_tree(const cw_walk *walk) {
    const cw_tree_state *state = &walk->state;
    if (cw_tree_is_suspended(state)) {
        cw_tree_resume(walk);
    }
    state->columns->active |= state->bit;
    cw_status status = visit(walk, 0);
    if (status != CW_RUNNING) {
        state->columns->active &= ~state->bit;
        cw_task_ended(walk->worker, state->tree->task);
    }
    return status;
}

cw_status cw_tree_update(cw_worker *worker, uint32_t tree) {
    cw_walk walk = cw_walk_of(worker, tree);
    walk.polling = !worker->resuming;
    return run_tree(&walk);
}

cw_status cw_tree_settle(cw_worker *worker, uint32_t tree) {
    cw_walk walk = cw_walk_of(worker, tree);
    const cw_tree_state *state = &walk.state;
    walk.settling = true;
    if (state->columns->ended & state->bit) {
        state->columns->ended &= ~state->bit;
        return state->nodes[0].done & state->bit ? CW_SUCCEEDED : CW_GAVE_UP;
    }
    return cw_tree_is_active(state) ? run_tree(&walk) : CW_RUNNING;
}

void cw_tree_cancel(cw_worker *worker, uint32_t tree) {
    cw_walk walk = cw_walk_of(worker, tree);
    const cw_tree_state *state = &walk.state;
    state->columns->ended &= ~state->bit;
    if (!cw_tree_is_active(state)) {
        return;
    }
    if (state->tree->resumes) {
        cw_tree_suspend(&walk);
    } else {
        cw_node_cancel(&walk, 0);
        state->columns->active &= ~state->bit;
    }
    cw_task_ended(worker, state->tree->task);
}

// A tree that is selected but has yet to think would miss an event that it, or a task beneath it,
// is about to wait for.
static void start_for_event(cw_walk *walk) {
    const cw_tree_state *state = &walk->state;
    walk->settling = true;
    if (!cw_tree_is_active(state) && !(state->columns->ended & state->bit) &&
        run_tree(walk) != CW_RUNNING) {
        state->columns->ended |= state->bit;
        walk->worker->unsettled = true;
    }
}

void cw_tree_deliver(cw_worker *worker, uint32_t tree, uint32_t event) {
    cw_walk walk = cw_walk_of(worker, tree);
    if (event != CW_NONE && worker->brain->tasks[walk.state.tree->task].listens) {
        start_for_event(&walk);
    }
    cw_indexes listeners = walk.state.tree->listeners;
    for (uint32_t index = 0; cw_tree_is_active(&walk.state) && index < listeners.count; index++) {
        const cw_tree_node *node = node_at(&walk, listeners.items[index]);
        if (cw_node_is_running(&walk.state, listeners.items[index]) &&
            cw_indexes_contain(node->events, event) && cw_worker_holds(worker, node->value)) {
            *slot(&walk, node, CW_SLOT_BODY) = true;
            cw_run_statements(worker, node->body);
            worker->unsettled = true;
        }
    }
}
