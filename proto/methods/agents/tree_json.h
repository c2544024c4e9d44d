// An agent's behaviour trees, as agent.explain and agent.get give them.
#pragma once

#include "service/method.h"
#include "world/api/inspect.h"

// The list `trees`, with every node. False when nodes were left out because the writer reached the
// length `end`.
bool cw_put_tree_reports(cw_writer *writer, cw_world *world, const cw_brain *brain,
                         const cw_tree_report *reports, size_t end);
// An object with the running leaves of each running tree.
void cw_write_running_nodes(cw_call *call, const cw_brain *brain, cw_handle agent);
bool cw_has_trees(const cw_brain *brain);
