// Runs the focused agent's behaviour trees. This alone defines what a tree does.
#pragma once

#include "world/store/worker.h"

cw_status cw_tree_update(cw_worker *worker, uint32_t tree);
cw_status cw_tree_settle(cw_worker *worker, uint32_t tree);
void cw_tree_cancel(cw_worker *worker, uint32_t tree);
// Gives the event to each `wait_for` that waits for it. The tree goes on when it is next settled.
void cw_tree_deliver(cw_worker *worker, uint32_t tree, uint32_t event);
