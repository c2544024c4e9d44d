#include "world/tasks/trees/leave.h"

#include "world/eval/statements.h"
#include "world/store/trees/alarms.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/params.h"

static void run_on_end(cw_worker *worker, const cw_tree_node *node, cw_result result) {
    if (node->on_end.count) {
        worker->scope.locals[CW_LOCAL_RESULT].number = result;
        cw_run_statements(worker, node->on_end);
        worker->scope.locals[CW_LOCAL_RESULT].number = CW_TEXT_EMPTY;
    }
}

void cw_node_leave(const cw_walk *walk, uint32_t number, cw_result result) {
    cw_worker *worker = walk->worker;
    const cw_tree_state *state = &walk->state;
    const cw_tree_node *node = &state->tree->nodes[number];
    assert(cw_node_is_entered(state, number) && !cw_node_is_running(state, number));
    run_on_end(worker, node, result);
    if (node->cooldown) {
        *cw_slot_number(state, node, CW_SLOT_COOLDOWN) =
            worker->world->tick + cw_node_ticks(worker, node->cooldown);
    }
    if (node->params.count) {
        cw_params_swap(worker, &node->params);
    }
    state->nodes[number].entered &= ~state->bit;
}

void cw_node_stop(const cw_walk *walk, uint32_t number) {
    const cw_tree_state *state = &walk->state;
    const cw_tree_node *node = &state->tree->nodes[number];
    if (!cw_node_is_running(state, number)) {
        return;
    }
    cw_task_cancel(walk->worker, node->run);
    CW_EACH_CHILD (child, state->tree, number) {
        cw_node_cancel(walk, child);
    }
    if (node->kind == CW_NODE_FOR) {
        cw_items_free(walk->worker->world, *cw_slot_items(state, node));
    }
    state->nodes[number].running &= ~state->bit;
}

void cw_node_cancel(const cw_walk *walk, uint32_t number) {
    const cw_tree_state *state = &walk->state;
    if (cw_node_is_entered(state, number)) {
        cw_node_stop(walk, number);
        cw_node_leave(walk, number, CW_CANCELLED);
        state->nodes[number].done |= state->bit;
        state->nodes[number].failed |= state->bit;
    }
}

static void suspend(const cw_walk *walk, uint32_t number) {
    const cw_tree_node *node = &walk->state.tree->nodes[number];
    if (!cw_node_is_entered(&walk->state, number)) {
        return;
    }
    if (cw_node_is_running(&walk->state, number)) {
        cw_task_cancel(walk->worker, node->run);
    }
    CW_EACH_CHILD (child, walk->state.tree, number) {
        suspend(walk, child);
    }
    run_on_end(walk->worker, node, CW_CANCELLED);
    cw_params_swap(walk->worker, &node->params);
}

void cw_tree_suspend(const cw_walk *walk) {
    const cw_tree_state *state = &walk->state;
    suspend(walk, 0);
    cw_tree_shift_timers(state, -walk->worker->world->tick);
    state->columns->active &= ~state->bit;
    state->columns->suspended |= state->bit;
}

void cw_tree_resume(const cw_walk *walk) {
    cw_worker *worker = walk->worker;
    const cw_tree_state *state = &walk->state;
    state->columns->suspended &= ~state->bit;
    state->columns->active |= state->bit;
    if (state->tree->timed.count) {
        cw_tree_shift_timers(state, worker->world->tick);
        cw_alarm_set(worker->block, worker->world->tick);
        cw_schedule_think(worker->block, worker->lane); // for a time that ran out as it was left
    }
    for (uint32_t number = 0; number < state->tree->node_count; number++) {
        if (cw_node_is_entered(state, number)) {
            cw_params_swap(worker, &state->tree->nodes[number].params);
            cw_run_statements(worker, state->tree->nodes[number].on_start);
        }
    }
}
