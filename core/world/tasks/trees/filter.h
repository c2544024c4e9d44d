// Proves that updating a tree would change nothing: of many agents at once, for the think filter,
// and of one agent until it is woken.
#pragma once

#include "world/store/worker.h"

cw_lanes cw_tree_filter(cw_worker *worker, uint32_t tree, cw_lanes lanes);
bool cw_tree_is_idle(const cw_worker *worker, uint32_t tree);
