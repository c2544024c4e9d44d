// A behaviour tree as a task.
#include "world/api/inspect.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/trees/filter.h"
#include "world/tasks/trees/leave.h"
#include "world/tasks/trees/look_ahead.h"
#include "world/tasks/trees/run.h"

static bool can_start(cw_worker *worker, uint32_t index) {
    return cw_task_look_ahead(worker, worker->brain->trees[index].task) != CW_GAVE_UP;
}

// A sequence or a selector whose running child is cancelled here starts again from its first.
static void prune_node(const cw_walk *walk, uint32_t number, const uint32_t *matches,
                       const cw_next_version *next) {
    const cw_tree *tree = walk->state.tree;
    if (!cw_node_is_entered(&walk->state, number)) {
        return;
    }
    if (matches[number] == CW_NONE) {
        cw_node_cancel(walk, number);
        return;
    }
    if (cw_node_is_running(&walk->state, number)) {
        cw_task_prune(walk->worker, tree->nodes[number].run, next);
    }
    CW_EACH_CHILD (child, tree, number) {
        prune_node(walk, child, matches, next);
    }
}

static void prune(cw_worker *worker, uint32_t index, const cw_next_version *next) {
    cw_walk walk = cw_walk_of(worker, index);
    const uint32_t *matches = next->map->nodes[index];
    if (matches[0] == CW_NONE) {
        cw_tree_cancel(worker, index);
    } else if (cw_tree_is_active(&walk.state)) {
        prune_node(&walk, 0, matches, next);
    }
}

static cw_node_status status_of(const cw_tree_state *state, uint32_t number) {
    if (cw_node_is_entered(state, number)) {
        return cw_tree_is_suspended(state) ? CW_NODE_SUSPENDED : CW_NODE_RUNNING;
    }
    bool done = state->nodes[number].done & state->bit;
    if (state->nodes[number].failed & state->bit) {
        return done ? CW_NODE_CANCELLED : CW_NODE_FAILED;
    }
    return done ? CW_NODE_DONE : CW_NODE_IDLE;
}

static double seconds_left(const cw_world *world, int64_t tick) {
    return tick > world->tick && tick != CW_NEVER ? -cw_seconds_since(world, tick) : 0;
}

static cw_node_report report_on(const cw_world *world, const cw_tree_state *state,
                                uint32_t number) {
    const cw_tree_node *node = &state->tree->nodes[number];
    cw_node_report report = {.status = status_of(state, number)};
    if (node->cooldown) {
        report.cooldown = seconds_left(world, *cw_slot_number(state, node, CW_SLOT_COOLDOWN));
    }
    if (!cw_node_is_entered(state, number)) {
        return report;
    }
    if (cw_has_slot(node, CW_SLOT_TRIES)) {
        report.retries = (uint32_t)*cw_slot_number(state, node, CW_SLOT_TRIES);
    }
    if (cw_has_slot(node, CW_SLOT_PASSES)) {
        report.passes = (uint32_t)*cw_slot_number(state, node, CW_SLOT_PASSES);
    }
    if (node->timeout && cw_tree_is_active(state)) {
        report.timeout = seconds_left(world, *cw_slot_number(state, node, CW_SLOT_TIMEOUT));
    }
    if (node->kind == CW_NODE_WAIT && cw_node_is_running(state, number) &&
        cw_tree_is_active(state)) {
        report.wait = seconds_left(world, *cw_slot_number(state, node, CW_SLOT_BODY));
    }
    if (node->kind == CW_NODE_FOR && cw_node_is_running(state, number)) {
        report.item = (*cw_slot_items(state, node))->current;
        report.items = (*cw_slot_items(state, node))->count;
    }
    return report;
}

// Asked only where the names that its conditions may read are bound: beneath a running list.
static const char *blocked_by(cw_worker *worker, const cw_tree_state *state, uint32_t number) {
    const cw_tree_node *node = &state->tree->nodes[number];
    if (node->parent == CW_NONE || !cw_tree_is_active(state) || cw_node_is_entered(state, number) ||
        !cw_node_is_running(state, node->parent)) {
        return NULL;
    }
    return cw_node_blocker(worker, node);
}

// Names that a tree binds have their values only while the node that binds them runs.
static cw_false_clauses unmet_of(cw_worker *worker, const cw_tree_state *state, uint32_t number,
                                 cw_arena *arena) {
    const cw_tree_node *node = &state->tree->nodes[number];
    bool bound =
        !node->params.count && node->parent != CW_NONE && cw_node_is_entered(state, node->parent);
    const cw_expr *conditions[] = {node->when, node->keeps,
                                   node->kind == CW_NODE_IF ? node->value : NULL};
    cw_false_clauses unmet = {0};
    for (size_t index = 0; index < CW_COUNT_OF(conditions) && !unmet.count; index++) {
        if (conditions[index] && (bound || !(conditions[index]->reads & CW_READS_LOCAL))) {
            unmet = cw_find_false_clauses(conditions[index], &worker->scope, arena);
        }
    }
    return unmet;
}

static void explain(cw_worker *worker, uint32_t index, cw_arena *arena, void *report) {
    cw_tree_state state = cw_tree_state_of(worker->block, worker->lane, index);
    cw_node_report *nodes = CW_NEW(arena, cw_node_report, state.tree->node_count);
    for (uint32_t number = 0; number < state.tree->node_count; number++) {
        uint32_t parent = state.tree->nodes[number].parent;
        nodes[number] = report_on(worker->world, &state, number);
        nodes[number].blocked_by = blocked_by(worker, &state, number);
        if (parent != CW_NONE && nodes[parent].status == CW_NODE_IDLE) {
            nodes[number].status = CW_NODE_IDLE; // its result is from an earlier pass
        }
        if (!cw_node_is_entered(&state, number)) {
            nodes[number].unmet = unmet_of(worker, &state, number, arena);
        }
    }
    *(cw_tree_report *)report = (cw_tree_report){nodes};
}

static uint32_t branch(const cw_block *block, uint32_t lane, uint32_t index, uint32_t from) {
    cw_tree_state state = cw_tree_state_of(block, lane, index);
    const cw_tree *tree = state.tree;
    for (uint32_t number = from; cw_tree_is_active(&state) && number < tree->node_count;) {
        if (!cw_node_is_running(&state, number)) {
            number = tree->nodes[number].end;
        } else if (tree->nodes[number].kind == CW_NODE_RUN) {
            return number;
        } else {
            number++;
        }
    }
    return CW_NONE;
}

// The branches of a `parallel` are side by side, so none keeps an event from the others.
static bool deliver(cw_worker *worker, uint32_t index, uint32_t event) {
    cw_tree_deliver(worker, index, event);
    return false;
}

const cw_task_ops cw_tree_ops = {
    .update = cw_tree_update,
    .settle = cw_tree_settle,
    .cancel = cw_tree_cancel,
    .can_start = can_start,
    .filter = cw_tree_filter,
    .prune = prune,
    .explain = explain,
    .branch = branch,
    .deliver = deliver,
    .is_idle = cw_tree_is_idle,
};
