#include "world/tasks/trees/look_ahead.h"

#include "base/unreachable.h"
#include "machine/machine.h"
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
    bool tags_changed; // the block's, before the trial
    uint32_t items;    // that `for`s have gone through
    uint32_t passes;   // that `repeat`s have made beyond their first
    uint32_t jump;     // where a state's statements have asked to go
} trial;

// What a node's or a state's params hide while it is tried.
typedef struct {
    cw_value *values;
    cw_bindings names;
} hidden;

static cw_status try_node(trial *at, const cw_tree *tree, uint32_t number);
static cw_status try_task(trial *at, uint32_t task);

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
        } else if (statement->verb == CW_DO_GOTO || statement->verb == CW_DO_NEXT) {
            at->jump = statement->verb == CW_DO_GOTO ? statement->index : CW_JUMP_NEXT;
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
            worker->block->tags_changed = at->tags_changed;
        }
    }
}

static hidden bind(cw_worker *worker, const cw_params *params) {
    hidden outer = {.names = worker->trial_bindings};
    if (params->count) {
        outer.values = cw_arena_take(&worker->scratch, params->count * sizeof *outer.values);
    }
    for (uint32_t index = 0; index < params->count; index++) {
        const cw_param *param = &params->items[index];
        outer.values[index] = worker->scope.locals[param->local];
        if (param->value) {
            worker->scope.locals[param->local] = cw_evaluate(param->value, &worker->scope);
        }
    }
    worker->trial_bindings |= params->binds;
    return outer;
}

static void unbind(cw_worker *worker, const cw_params *params, hidden outer) {
    worker->trial_bindings = outer.names;
    for (uint32_t index = 0; index < params->count; index++) {
        worker->scope.locals[params->items[index].local] = outer.values[index];
    }
}

// A change of state. `to` is CW_NONE when the machine stays where it is.
typedef struct {
    uint32_t to;
    cw_statements then;
    bool fired; // also true of an internal transition
} move;

static uint32_t try_hook(trial *at, const cw_state *state, cw_statements hook) {
    at->jump = CW_NONE;
    try_statements(at, hook);
    return at->jump == CW_JUMP_NEXT ? state->next : at->jump;
}

static move try_transitions(trial *at, const cw_machine *machine, uint32_t state, uint32_t event) {
    cw_firing firing =
        cw_machine_decide(machine, state, event, CW_ALL_TRANSITIONS, &at->worker->scope);
    if (firing.to == CW_NONE || firing.otherwise) {
        return (move){.to = firing.to, .fired = firing.to != CW_NONE};
    }
    const cw_transition *taken = cw_machine_transition(machine, state, firing.number);
    if (taken->internal) {
        return (move){.to = try_hook(at, &machine->states[state], taken->then), .fired = true};
    }
    return (move){firing.to, taken->then, true};
}

// How a state that has just been entered is left within the same think. Only a machine's first
// state is visited then.
static move try_stay(trial *at, const cw_machine *machine, uint32_t number, bool visited) {
    const cw_state *state = &machine->states[number];
    move next = {.to = visited ? try_hook(at, state, state->on_think) : CW_NONE};
    if (visited && next.to == CW_NONE) {
        next = try_transitions(at, machine, number, CW_NONE);
    }
    if (next.to != CW_NONE || state->run == CW_NONE) {
        return next;
    }
    cw_status status = try_task(at, state->run);
    if (status == CW_RUNNING) {
        return next;
    }
    bool done = status == CW_SUCCEEDED;
    next = try_transitions(at, machine, number, done ? CW_EVENT_TASK_DONE : CW_EVENT_TASK_FAILED);
    return next.fired || !done ? next : (move){.to = state->next};
}

// The state that follows, or CW_NONE if the machine stays or ends in this one.
static uint32_t try_state(trial *at, const cw_machine *machine, uint32_t number, bool visited) {
    const cw_state *state = &machine->states[number];
    hidden outer = bind(at->worker, &state->params);
    move next = {.to = try_hook(at, state, state->on_enter)};
    if (next.to == CW_NONE && state->final == CW_NOT_FINAL) {
        next = try_stay(at, machine, number, visited);
    }
    cw_statements hooks[] = {state->on_leave, next.then};
    for (size_t hook = 0; next.to != CW_NONE && hook < CW_COUNT_OF(hooks); hook++) {
        uint32_t redirected = try_hook(at, state, hooks[hook]);
        next.to = redirected == CW_NONE ? next.to : redirected;
    }
    unbind(at->worker, &state->params, outer);
    return next.to;
}

static bool can_end(const cw_machine *machine) {
    for (uint32_t state = 0; state < machine->state_count; state++) {
        if (machine->states[state].final != CW_NOT_FINAL) {
            return true;
        }
    }
    return false;
}

// One that resumes, or that comes back to a state, is taken to need more than this think.
static cw_status try_machine(trial *at, uint32_t index) {
    cw_worker *worker = at->worker;
    const cw_machine *machine = &worker->brain->machines[index];
    bool resumes =
        machine->resumes && worker->block->resumes[index].state[worker->lane] != CW_UNSET;
    if (resumes || !can_end(machine)) {
        return CW_RUNNING;
    }
    bool *entered = CW_NEW(&worker->scratch, bool, machine->state_count);
    uint32_t outer = worker->machine;
    worker->machine = index; // whose `state_time` is 0 until it starts
    uint32_t last = CW_NONE;
    uint32_t state = machine->initial;
    for (; state != CW_NONE && !entered[state];
         state = try_state(at, machine, state, state == machine->initial)) {
        entered[state] = true;
        last = state;
    }
    worker->machine = outer;
    if (state != CW_NONE || machine->states[last].final == CW_NOT_FINAL) {
        return CW_RUNNING;
    }
    try_statements(at, machine->states[last].on_leave);
    return machine->states[last].final == CW_FINAL_DONE ? CW_SUCCEEDED : CW_GAVE_UP;
}

// One that resumes goes on, unless its root's `while` no longer holds.
static cw_status try_tree(trial *at, uint32_t index) {
    cw_worker *worker = at->worker;
    const cw_tree *tree = &worker->brain->trees[index];
    const cw_tree_node *root = &tree->nodes[0];
    if (!cw_worker_in(worker, worker->block->trees[index].suspended)) {
        return try_node(at, tree, 0);
    }
    if (!root->keeps || (root->kind == CW_NODE_RUN && root->params.count)) {
        return CW_RUNNING;
    }
    try_statements(at, root->on_start);
    return cw_worker_holds(worker, root->keeps) ? CW_RUNNING : cw_node_outcome(root, false);
}

static cw_status try_task(trial *at, uint32_t task) {
    cw_worker *worker = at->worker;
    const cw_task *entry = &worker->brain->tasks[task];
    if (entry->kind == CW_TASK_TREE) {
        return try_tree(at, entry->index);
    }
    if (entry->kind == CW_TASK_MACHINE) {
        return try_machine(at, entry->index);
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

// A pass that has changed nothing would go the same way again.
static cw_status try_passes(trial *at, const cw_tree *tree, uint32_t number) {
    uint32_t repeat = tree->nodes[number].repeat;
    for (uint32_t pass = 1;; pass++) {
        const change *before = at->changes;
        cw_status status = try_body(at, tree, number);
        bool repeats = status == CW_SUCCEEDED && repeat != CW_FOREVER && pass < repeat;
        if (!repeats || at->changes == before ||
            ++at->passes >= at->worker->world->settings.max_chain) {
            return status;
        }
    }
}

static cw_status try_bound_node(trial *at, const cw_tree *tree, uint32_t number) {
    const cw_tree_node *node = &tree->nodes[number];
    if (!cw_node_is_open(at->worker, node)) {
        return cw_node_outcome(node, false);
    }
    try_statements(at, node->on_start);
    cw_status status = try_passes(at, tree, number);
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
    hidden outer = bind(at->worker, params);
    cw_status status = try_bound_node(at, tree, number);
    unbind(at->worker, params, outer);
    return status;
}

static trial begin(cw_worker *worker) {
    return (trial){.worker = worker, .tags_changed = worker->block->tags_changed};
}

cw_status cw_node_look_ahead(cw_worker *worker, const cw_tree *tree, uint32_t node) {
    trial at = begin(worker);
    cw_status status = try_node(&at, tree, node);
    undo(&at);
    return status;
}

cw_status cw_task_look_ahead(cw_worker *worker, uint32_t task) {
    trial at = begin(worker);
    cw_status status = try_task(&at, task);
    undo(&at);
    return status;
}

const char *cw_node_blocker(cw_worker *worker, const cw_tree_node *node) {
    if (cw_node_is_cooling(worker, node)) {
        return "cooldown";
    }
    hidden outer = bind(worker, &node->params);
    const char *key = NULL;
    if (!cw_worker_holds(worker, node->when)) {
        key = "when";
    } else if (!cw_worker_holds(worker, node->keeps)) {
        key = "while";
    }
    unbind(worker, &node->params, outer);
    return key;
}
