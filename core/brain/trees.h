// The compiled form of a behaviour tree: its nodes in an array, each before its children.
#pragma once

#include "brain/tasks.h"

// X(CONSTANT, KEY)
#define CW_EACH_NODE_KIND(X)                                                                       \
    X(CW_NODE_RUN, "run")                                                                          \
    X(CW_NODE_IF, "if")                                                                            \
    X(CW_NODE_DO, "do")                                                                            \
    X(CW_NODE_WAIT, "wait")                                                                        \
    X(CW_NODE_WAIT_FOR, "wait_for")                                                                \
    X(CW_NODE_SEQUENCE, "sequence")                                                                \
    X(CW_NODE_SELECTOR, "selector")                                                                \
    X(CW_NODE_PARALLEL, "parallel")                                                                \
    X(CW_NODE_FOR, "for")

#define CW_CONSTANT(constant, key) constant,
typedef enum { CW_EACH_NODE_KIND(CW_CONSTANT) } cw_node_kind;
#undef CW_CONSTANT

enum { CW_NODE_KINDS = CW_NODE_FOR + 1 };

extern const char *const cw_node_kind_names[CW_NODE_KINDS];

typedef enum { CW_KEEP_RESULT, CW_INVERT, CW_ALWAYS_DONE, CW_ALWAYS_FAILED } cw_result_rule;

#define CW_FOREVER UINT32_MAX

// What a node may have to remember for each agent. Each takes one of the brain's `node_slot_count`
// columns. Nodes that cannot run together share columns, except for a cooldown.
typedef enum {
    CW_SLOT_TIMEOUT,  // the tick at which it times out
    CW_SLOT_COOLDOWN, // the first tick at which it may start again
    CW_SLOT_TRIES,    // further tries in this pass
    CW_SLOT_PASSES,   // of `repeat`, done
    // What its kind needs: the tick at which a `wait` ends, whether a `wait_for` has had its event,
    // the seed of a random order, or the items of a `for`.
    CW_SLOT_BODY,
    CW_NODE_SLOTS,
} cw_slot_use;

typedef struct {
    cw_node_kind kind;
    uint32_t end;    // the first node after those beneath it, so its next sibling if it has one
    uint32_t parent; // CW_NONE for the root
    bool reactive, shuffled, until_any;
    bool is_condition;    // made of `if`s alone, so a reactive sequence reads it again
    cw_channels channels; // of the actions and goals that it can lead to

    const cw_expr *when, *keeps; // `keeps` is the key `while`
    const cw_expr *value;        // the condition of an `if`, the seconds of a `wait`, or which
                                 // events count for a `wait_for`
    uint32_t run;                // a task, or CW_NONE
    uint32_t retry, repeat;      // further tries; passes, from 1, or CW_FOREVER
    cw_result_rule result;
    uint32_t slots[CW_NODE_SLOTS]; // CW_NONE for those that it has no use for
    cw_params params;              // of a `run`; or the name of a `for`, which has no `value`
    const cw_expr *timeout, *cooldown;
    cw_statements on_start, on_end;
    cw_statements body; // of a `do`, or the `then` of a `wait_for`
    cw_indexes events;
    uint32_t query; // of a `for`

    const char *name; // NULL when it has none
    const char *path; // from the root, such as "selector[1].sequence[0]"; empty for the root
    const char *text; // what it runs, reads or waits for, as it was written
    // Tells it from its siblings, and finds it in the next version of the brain. It comes from its
    // name, or else from its kind, its task and its place among the siblings that share those.
    uint64_t identity;
} cw_tree_node;

typedef struct {
    const char *name;
    uint32_t task;
    const cw_tree_node *nodes;
    uint32_t node_count;
    uint32_t first_node; // among the nodes of all the brain's trees
    bool resumes;
    // Lists of nodes: those with a `wait` or a `timeout`, with params or a `for`, and `wait_for`s.
    cw_indexes timed, binders, listeners;
} cw_tree;

#define CW_EACH_CHILD(child, tree, node)                                                           \
    for (uint32_t child = (node) + 1; (child) < (tree)->nodes[node].end;                           \
         (child) = (tree)->nodes[child].end)

static inline bool cw_node_loops(const cw_tree_node *node) {
    return node->retry || node->repeat > 1;
}
