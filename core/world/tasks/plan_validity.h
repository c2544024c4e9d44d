// A goal is stable when its plans read only facts that no sensor or movement changes. A plan for
// one is checked once, and stays valid until its agent is written to or thinks in full, or until
// any agent is removed.
#pragma once

#include "world/store/world_state.h"

// A longer plan could take a world counter further than its margin allows for.
enum { CW_LONGEST_STABLE_PLAN = 256 };

// Fills in the table's `stable_actions`, `stable_goals` and `margins`.
void cw_find_stable_goals(cw_table *table);
// With the actions that the planner, or CW_UNSET, could use for it.
bool cw_goal_is_stable(const cw_table *table, uint32_t planner, uint32_t goal);
// Whether every world counter that plans add to is further from its bounds than a plan could take
// it.
bool cw_counters_have_room(const cw_table *table);
// Those of the block's `checked` lanes whose plans are sure to be valid still.
cw_lanes cw_plans_still_valid(cw_block *block);
