// Waits and timeouts are not looked at here: their ends wake the agent, and a woken agent is never
// filtered.
#include "world/tasks/trees/filter.h"

#include "base/unreachable.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/trees/look_ahead.h"
#include "world/tasks/trees/walk.h"

// The lanes for which cw_node_look_ahead would surely give each result.
typedef struct {
    cw_lanes done, failed;
} forecast;

static forecast foresee(cw_worker *worker, const cw_tree *tree, uint32_t number, cw_lanes lanes);

static cw_lanes holding(cw_worker *worker, const cw_expr *condition, cw_lanes lanes) {
    return condition && lanes ? cw_batch_holds(condition, &worker->batch, lanes) : lanes;
}

static cw_lanes cooling(const cw_worker *worker, const cw_tree_node *node, cw_lanes lanes) {
    const int64_t *ends = worker->block->node_slots[node->slots[CW_SLOT_COOLDOWN]].number;
    cw_lanes found = 0;
    CW_EACH_LANE (lane, lanes) {
        found |= (cw_lanes)(ends[lane] > worker->world->tick) << lane;
    }
    return found;
}

// For what a batch cannot do. A lane that would draw is marked by the worker.
static forecast foresee_each(cw_worker *worker, const cw_tree *tree, uint32_t number,
                             cw_lanes lanes) {
    forecast found = {0};
    CW_EACH_LANE (lane, lanes) {
        cw_worker_focus(worker, lane);
        cw_status status = cw_node_look_ahead(worker, tree, number);
        cw_set_lane(&found.done, lane, status == CW_SUCCEEDED);
        cw_set_lane(&found.failed, lane, status == CW_GAVE_UP);
    }
    return found;
}

static forecast foresee_task(cw_worker *worker, uint32_t task, cw_lanes lanes) {
    const cw_task *entry = &worker->brain->tasks[task];
    forecast found = {0};
    if (entry->kind == CW_TASK_TREE) {
        return foresee(worker, &worker->brain->trees[entry->index], 0,
                       lanes & ~worker->block->trees[entry->index].suspended);
    }
    if (entry->kind == CW_TASK_GOAL) {
        const cw_goal *goal = &worker->brain->goals[entry->index];
        found.done = holding(worker, goal->wants, lanes);
        lanes &= ~found.done;
        found.failed = lanes & ~holding(worker, goal->keeps, holding(worker, goal->when, lanes));
    } else if (entry->kind == CW_TASK_ACTION) {
        const cw_action *action = &worker->brain->actions[entry->index];
        if (!action->has_target && !action->needs && !action->name_count) {
            return (forecast){.failed = lanes & ~holding(worker, action->requires, lanes)};
        }
        CW_EACH_LANE (lane, lanes) {
            cw_worker_focus(worker, lane);
            cw_set_lane(&found.failed, lane, !cw_task_can_start(worker, task));
        }
    }
    return found;
}

static forecast foresee_in_turn(cw_worker *worker, const cw_tree *tree, uint32_t number,
                                cw_lanes lanes) {
    bool is_sequence = tree->nodes[number].kind == CW_NODE_SEQUENCE;
    cw_lanes stopped = 0;
    for (uint32_t child = number + 1; lanes && child < tree->nodes[number].end;
         child = tree->nodes[child].end) {
        forecast found = foresee(worker, tree, child, lanes);
        stopped |= is_sequence ? found.failed : found.done;
        lanes = is_sequence ? found.done : found.failed;
    }
    return is_sequence ? (forecast){lanes, stopped} : (forecast){stopped, lanes};
}

// It has no answer for lanes that reach a statement, since later conditions may read what that
// writes.
static forecast foresee_body(cw_worker *worker, const cw_tree *tree, uint32_t number,
                             cw_lanes lanes) {
    const cw_tree_node *node = &tree->nodes[number];
    switch (node->kind) {
    case CW_NODE_RUN:
        return foresee_task(worker, node->run, lanes);
    case CW_NODE_IF: {
        cw_lanes done = holding(worker, node->value, lanes);
        return (forecast){done, lanes & ~done};
    }
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
        return node->shuffled ? (forecast){0} : foresee_in_turn(worker, tree, number, lanes);
    case CW_NODE_DO:
    case CW_NODE_WAIT:
    case CW_NODE_WAIT_FOR:
    case CW_NODE_PARALLEL:
    case CW_NODE_FOR:
        return (forecast){0};
    }
    CW_UNREACHABLE();
}

static forecast foresee(cw_worker *worker, const cw_tree *tree, uint32_t number, cw_lanes lanes) {
    const cw_tree_node *node = &tree->nodes[number];
    if (node->kind == CW_NODE_RUN && node->params.count) {
        bool is_action = worker->brain->tasks[node->run].kind == CW_TASK_ACTION;
        bool has_hooks = node->on_start.count || node->on_end.count;
        return is_action && !has_hooks ? foresee_each(worker, tree, number, lanes) : (forecast){0};
    }
    cw_lanes open = holding(worker, node->keeps, holding(worker, node->when, lanes));
    open &= node->cooldown ? ~cooling(worker, node, open) : open;
    forecast found = {0};
    if (open && !node->on_start.count) {
        found = foresee_body(worker, tree, number, open);
    }
    if (node->on_end.count) {
        found = (forecast){0};
    }
    found.done = node->repeat == CW_FOREVER ? 0 : found.done;
    found.failed |= lanes & ~open;
    switch (node->result) {
    case CW_KEEP_RESULT:
        return found;
    case CW_INVERT:
        return (forecast){found.failed, found.done};
    case CW_ALWAYS_DONE:
        return (forecast){.done = found.done | found.failed};
    case CW_ALWAYS_FAILED:
        return (forecast){.failed = found.done | found.failed};
    }
    CW_UNREACHABLE();
}

static cw_lanes filter_node(cw_worker *worker, const cw_tree *tree, uint32_t number,
                            cw_lanes lanes);

static const cw_node_columns *columns_of(const cw_worker *worker, const cw_tree *tree,
                                         uint32_t number) {
    return &worker->block->nodes[tree->first_node + number];
}

// A sequence, a selector or a `for`: `lanes` holds those that are in this child or a later one.
static cw_lanes filter_in_turn(cw_worker *worker, const cw_tree *tree, uint32_t number,
                               cw_lanes lanes) {
    const cw_tree_node *node = &tree->nodes[number];
    cw_lanes quiet = 0;
    lanes = node->reactive && node->shuffled ? 0 : lanes;
    for (uint32_t child = number + 1; lanes && child < node->end; child = tree->nodes[child].end) {
        cw_lanes here = lanes & columns_of(worker, tree, child)->entered;
        quiet |= here ? filter_node(worker, tree, child, here) : 0;
        lanes &= ~here;
        if (!node->reactive || !lanes) {
            continue;
        }
        if (node->kind == CW_NODE_SELECTOR) {
            lanes = foresee(worker, tree, child, lanes).failed;
        } else if (tree->nodes[child].is_condition) {
            lanes = foresee(worker, tree, child, lanes).done;
        }
    }
    return quiet;
}

static cw_lanes filter_parallel(cw_worker *worker, const cw_tree *tree, uint32_t number,
                                cw_lanes lanes) {
    CW_EACH_CHILD (child, tree, number) {
        const cw_node_columns *columns = columns_of(worker, tree, child);
        cw_lanes ended = lanes & (columns->done | columns->failed);
        lanes = ended | filter_node(worker, tree, child, lanes & ~ended);
    }
    return lanes;
}

static cw_lanes filter_node(cw_worker *worker, const cw_tree *tree, uint32_t number,
                            cw_lanes lanes) {
    const cw_tree_node *node = &tree->nodes[number];
    lanes = holding(worker, node->keeps, lanes & columns_of(worker, tree, number)->running);
    switch (node->kind) {
    case CW_NODE_RUN:
        return cw_task_filter(worker, node->run, lanes);
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
    case CW_NODE_FOR:
        return filter_in_turn(worker, tree, number, lanes);
    case CW_NODE_PARALLEL:
        return filter_parallel(worker, tree, number, lanes);
    case CW_NODE_WAIT:
    case CW_NODE_WAIT_FOR:
        return lanes;
    case CW_NODE_IF:
    case CW_NODE_DO:
        return 0;
    }
    CW_UNREACHABLE();
}

cw_lanes cw_tree_filter(cw_worker *worker, uint32_t tree, cw_lanes lanes) {
    return filter_node(worker, &worker->brain->trees[tree], 0,
                       lanes & worker->block->trees[tree].active);
}

static bool is_task_idle(const cw_worker *worker, uint32_t task) {
    const cw_task *entry = &worker->brain->tasks[task];
    if (entry->kind != CW_TASK_ACTION) {
        return cw_task_is_idle(worker, task);
    }
    const cw_action *action = &worker->brain->actions[entry->index];
    const cw_action *running = cw_running_action(worker, action->channel);
    action = running ? running : action;
    return cw_is_acting(worker, action->channel) && !action->keeps && !action->until &&
           !action->on_think.count && action->following == CW_FOLLOWS_NOTHING;
}

static bool is_idle(const cw_worker *worker, const cw_tree_state *state, uint32_t number) {
    const cw_tree_node *node = &state->tree->nodes[number];
    if (!cw_node_is_running(state, number) || node->keeps) {
        return false;
    }
    if (node->kind == CW_NODE_RUN) {
        return is_task_idle(worker, node->run);
    }
    bool waits = node->end == number + 1; // a leaf, or else some child must be entered
    CW_EACH_CHILD (child, state->tree, number) {
        if (cw_node_is_entered(state, child)) {
            bool rereads = node->reactive && (node->shuffled || child > number + 1);
            if (rereads || !is_idle(worker, state, child)) {
                return false;
            }
            waits = true;
        }
    }
    return waits;
}

bool cw_tree_is_idle(const cw_worker *worker, uint32_t tree) {
    cw_tree_state state = cw_tree_state_of(worker->block, worker->lane, tree);
    return cw_tree_is_active(&state) && is_idle(worker, &state, 0);
}
