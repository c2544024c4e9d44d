// How an agent stands in a behaviour tree.
#pragma once

#include "expr/clauses.h"

typedef enum {
    CW_NODE_IDLE, // it has not been reached since its parent began
    CW_NODE_RUNNING,
    CW_NODE_SUSPENDED, // its tree was left, and will resume here
    CW_NODE_DONE,
    CW_NODE_FAILED,
    CW_NODE_CANCELLED,
} cw_node_status;

typedef struct {
    cw_node_status status;
    const char *blocked_by;         // the key that would keep it from starting now, or NULL
    double cooldown, timeout, wait; // the seconds left, or 0
    uint32_t retries, passes;       // so far
    uint32_t item, items;           // of a `for`
    cw_false_clauses unmet; // of its `when`, `while` or `if`, as they read now, unless it runs
} cw_node_report;

typedef struct {
    const cw_node_report *nodes;
} cw_tree_report;
