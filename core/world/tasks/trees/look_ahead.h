// Finds how a node would fare if it started now, without starting it. This is what lets an earlier
// branch that would fail at once leave the running one alone.
//
// Statements on the way change the agent's own facts and tags on trial, because later conditions
// may read those, and are then undone. Nothing is emitted, sent or written to anyone else. Of a
// `retry` or an endless `repeat`, only the first pass is tried.
#pragma once

#include "world/store/worker.h"

// CW_RUNNING when it would take time. Random numbers that it draws are spent.
cw_status cw_node_look_ahead(cw_worker *worker, const cw_tree *tree, uint32_t node);
// The same for a tree or a machine.
cw_status cw_task_look_ahead(cw_worker *worker, uint32_t task);
// The key that would keep the node from starting: "cooldown", "when", "while", or NULL for none.
const char *cw_node_blocker(cw_worker *worker, const cw_tree_node *node);
