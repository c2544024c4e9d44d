// One call into one of the focused agent's behaviour trees. Private to this folder.
#pragma once

#include "base/random.h"
#include "world/store/trees/state.h"
#include "world/store/worker.h"

typedef struct {
    cw_worker *worker;
    cw_tree_state state;
    // It takes what has ended and runs on through nodes that take no time, but starts no task: the
    // tasks above have yet to say whether the tree goes on.
    bool settling;
    bool polling; // a think: conditions are read again, and time is looked at
} cw_walk;

static inline cw_walk cw_walk_of(cw_worker *worker, uint32_t tree) {
    return (cw_walk){.worker = worker,
                     .state = cw_tree_state_of(worker->block, worker->lane, tree)};
}

// How a node that has ended counts for its parent.
static inline cw_status cw_node_outcome(const cw_tree_node *node, bool done) {
    switch (node->result) {
    case CW_KEEP_RESULT:
        break;
    case CW_INVERT:
        done = !done;
        break;
    case CW_ALWAYS_DONE:
    case CW_ALWAYS_FAILED:
        done = node->result == CW_ALWAYS_DONE;
        break;
    }
    return done ? CW_SUCCEEDED : CW_GAVE_UP;
}

// The end of a child after which a sequence or a selector goes on to the next.
static inline cw_status cw_goes_on_after(const cw_tree_node *node) {
    return node->kind == CW_NODE_SEQUENCE ? CW_SUCCEEDED : CW_GAVE_UP;
}

// A random order is that of a hash of each child with the seed, so only the seed is kept.
uint32_t cw_next_shuffled(const cw_tree *tree, uint32_t node, uint32_t child, int64_t seed);
int64_t cw_draw_seed(cw_worker *worker);

// The child of a sequence or a selector that follows `child`, or the first for CW_NONE. CW_NONE
// after the last.
static inline uint32_t cw_next_child(const cw_tree *tree, uint32_t node, uint32_t child,
                                     int64_t seed) {
    if (tree->nodes[node].shuffled) {
        return cw_next_shuffled(tree, node, child, seed);
    }
    uint32_t next = child == CW_NONE ? node + 1 : tree->nodes[child].end;
    return next < tree->nodes[node].end ? next : CW_NONE;
}

// What a `for` goes through: the one place that knows where its items come from. They are valid
// until cw_items_end, and calls nest.
const cw_value *cw_items_begin(cw_worker *worker, const cw_tree_node *node, uint32_t *count);
void cw_items_end(cw_worker *worker);

// The ticks that an expression of seconds comes to; 0 when it is absent.
static inline uint32_t cw_node_ticks(cw_worker *worker, const cw_expr *seconds) {
    return seconds ? cw_ticks_of(worker->world, cw_evaluate_number(seconds, &worker->scope)) : 0;
}

static inline bool cw_node_is_cooling(const cw_worker *worker, const cw_tree_node *node) {
    return node->cooldown &&
           worker->block->node_slots[node->slots[CW_SLOT_COOLDOWN]].number[worker->lane] >
               worker->world->tick;
}

// Whether the node may be entered, once its params are bound.
static inline bool cw_node_is_open(cw_worker *worker, const cw_tree_node *node) {
    return !cw_node_is_cooling(worker, node) && cw_worker_holds(worker, node->when) &&
           cw_worker_holds(worker, node->keeps);
}
