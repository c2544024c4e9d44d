#include "world/tasks/trees/look_ahead.h"

#include "base/unreachable.h"
#include "world/store/tags.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/trees/walk.h"

// A fact or a tag as it was before the trial. The latest comes first.
typedef struct change {
    const struct change *earlier;
    const cw_fact *fact; // NULL for a tag
    cw_value before;
    uint32_t tag;
    bool held;
} change;

typedef struct {
    cw_worker *worker;
    const change *changes;
    uint32_t items; // that `for`s have gone through
} trial;

static cw_status try_node(trial *at, const cw_tree *tree, uint32_t number);

static void remember(trial *at, change made) {
    made.earlier = at->changes;
    at->changes = cw_arena_copy(&at->worker->scratch, &made, sizeof made);
    at->worker->memo.stale |= cw_lane_bit(at->worker->lane);
}

static void try_assignment(trial *at, const cw_statement *statement) {
    cw_worker *worker = at->worker;
    const cw_fact *fact = &worker->brain->facts[statement->place->index];
    unsigned char *column = worker->block->columns + fact->offset;
    cw_value value = cw_evaluate(statement->result, &worker->scope);
    cw_fact_fit(fact, &value);
    remember(at, (change){.fact = fact,
                          .before = cw_column_load(column, fact->type.kind, worker->lane)});
    cw_column_store(column, fact->type.kind, worker->lane, value);
}

static void try_tag(trial *at, const cw_statement *statement) {
    cw_worker *worker = at->worker;
    uint32_t tag = worker->table->tags[statement->index];
    remember(at, (change){.tag = tag,
                          .held = cw_tag_next_held(worker->block, worker->lane, tag) == tag});
    cw_tag_set(worker->block, worker->lane, tag, statement->verb == CW_DO_ADD_TAG);
}

static void try_statements(trial *at, cw_statements statements) {
    for (uint32_t index = 0; index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        if (statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT) {
            try_assignment(at, statement);
        } else if (statement->verb == CW_DO_ADD_TAG || statement->verb == CW_DO_REMOVE_TAG) {
            try_tag(at, statement);
        } else if (statement->verb == CW_DO_IF && cw_worker_holds(at->worker, statement->value)) {
            try_statements(at, statement->body);
        } else if (statement->verb == CW_DO_PICK) {
            const cw_statement *picked = cw_picked_statement(statement, &at->worker->scope);
            try_statements(at, (cw_statements){.items = picked, .count = picked != NULL});
        }
    }
}

static void undo(const trial *at) {
    cw_worker *worker = at->worker;
    for (const change *made = at->changes; made; made = made->earlier) {
        if (made->fact) {
            cw_column_store(worker->block->columns + made->fact->offset, made->fact->type.kind,
                            worker->lane, made->before);
        } else {
            cw_tag_set(worker->block, worker->lane, made->tag, made->held);
        }
    }
}

static cw_status try_task(trial *at, uint32_t task) {
    cw_worker *worker = at->worker;
    const cw_task *entry = &worker->brain->tasks[task];
    if (entry->kind == CW_TASK_TREE) {
        bool resumes = cw_worker_in(worker, worker->block->trees[entry->index].suspended);
        return resumes ? CW_RUNNING : try_node(at, &worker->brain->trees[entry->index], 0);
    }
    cw_value target = worker->scope.locals[CW_LOCAL_TARGET];
    bool starts = cw_task_can_start(worker, task);
    worker->scope.locals[CW_LOCAL_TARGET] = target;
    if (starts) {
        return CW_RUNNING;
    }
    bool reached = entry->kind == CW_TASK_GOAL &&
                   cw_worker_holds(worker, worker->brain->goals[entry->index].wants);
    return reached ? CW_SUCCEEDED : CW_GAVE_UP;
}

static cw_status try_in_turn(trial *at, const cw_tree *tree, uint32_t number) {
    const cw_tree_node *node = &tree->nodes[number];
    int64_t seed = node->shuffled ? cw_draw_seed(at->worker) : 0;
    cw_status status = cw_goes_on_after(node);
    for (uint32_t child = cw_next_child(tree, number, CW_NONE, seed);
         child != CW_NONE && status == cw_goes_on_after(node);
         child = cw_next_child(tree, number, child, seed)) {
        status = try_node(at, tree, child);
    }
    return status;
}

static cw_status try_parallel(trial *at, const cw_tree *tree, uint32_t number) {
    cw_status whole = CW_SUCCEEDED;
    CW_EACH_CHILD (child, tree, number) {
        cw_status status = try_node(at, tree, child);
        if (status == CW_RUNNING) {
            whole = CW_RUNNING;
        } else if (status == CW_GAVE_UP || tree->nodes[number].until_any) {
            return status;
        }
    }
    return whole;
}

static cw_status try_items(trial *at, const cw_tree *tree, uint32_t number) {
    cw_worker *worker = at->worker;
    const cw_tree_node *node = &tree->nodes[number];
    uint32_t count = 0;
    const cw_value *items = cw_items_begin(worker, node, &count);
    cw_status status = CW_SUCCEEDED;
    for (uint32_t item = 0; item < count && status == CW_SUCCEEDED; item++) {
        worker->scope.locals[node->params.items[0].local] = items[item];
        bool capped = item && ++at->items >= worker->world->settings.max_chain;
        status = capped ? CW_RUNNING : try_node(at, tree, number + 1);
    }
    cw_items_end(worker);
    return status;
}

static cw_status try_body(trial *at, const cw_tree *tree, uint32_t number) {
    const cw_tree_node *node = &tree->nodes[number];
    switch (node->kind) {
    case CW_NODE_RUN:
        return try_task(at, node->run);
    case CW_NODE_IF:
        return cw_worker_holds(at->worker, node->value) ? CW_SUCCEEDED : CW_GAVE_UP;
    case CW_NODE_DO:
        try_statements(at, node->body);
        return CW_SUCCEEDED;
    case CW_NODE_WAIT:
        return cw_node_ticks(at->worker, node->value) ? CW_RUNNING : CW_SUCCEEDED;
    case CW_NODE_WAIT_FOR:
        return CW_RUNNING;
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
        return try_in_turn(at, tree, number);
    case CW_NODE_PARALLEL:
        return try_parallel(at, tree, number);
    case CW_NODE_FOR:
        return try_items(at, tree, number);
    }
    CW_UNREACHABLE();
}

static cw_status try_bound_node(trial *at, const cw_tree *tree, uint32_t number) {
    const cw_tree_node *node = &tree->nodes[number];
    if (!cw_node_is_open(at->worker, node)) {
        return cw_node_outcome(node, false);
    }
    try_statements(at, node->on_start);
    cw_status status = try_body(at, tree, number);
    if (status == CW_RUNNING || (status == CW_SUCCEEDED && node->repeat == CW_FOREVER)) {
        return CW_RUNNING;
    }
    if (node->on_end.count) {
        cw_value *result = &at->worker->scope.locals[CW_LOCAL_RESULT];
        result->number = status == CW_SUCCEEDED ? CW_DONE : CW_FAILED;
        try_statements(at, node->on_end);
        result->number = CW_TEXT_EMPTY;
    }
    return cw_node_outcome(node, status == CW_SUCCEEDED);
}

static cw_status try_node(trial *at, const cw_tree *tree, uint32_t number) {
    const cw_params *params = &tree->nodes[number].params;
    if (!params->count) {
        return try_bound_node(at, tree, number);
    }
    cw_worker *worker = at->worker;
    cw_value *locals = worker->scope.locals;
    cw_value *outer = cw_arena_take(&worker->scratch, params->count * sizeof *outer);
    for (uint32_t index = 0; index < params->count; index++) {
        const cw_param *param = &params->items[index];
        outer[index] = locals[param->local];
        if (param->value) {
            locals[param->local] = cw_evaluate(param->value, &worker->scope);
        }
    }
    cw_bindings outer_names = worker->trial_bindings;
    worker->trial_bindings |= params->binds;
    cw_status status = try_bound_node(at, tree, number);
    worker->trial_bindings = outer_names;
    for (uint32_t index = 0; index < params->count; index++) {
        locals[params->items[index].local] = outer[index];
    }
    return status;
}

cw_status cw_node_look_ahead(cw_worker *worker, const cw_tree *tree, uint32_t node) {
    trial at = {.worker = worker};
    bool tags_changed = worker->block->tags_changed;
    cw_status status = try_node(&at, tree, node);
    if (at.changes) {
        undo(&at);
        worker->block->tags_changed = tags_changed;
    }
    return status;
}
