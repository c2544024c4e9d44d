// What a plan's validity and cost depend on, so that a plan which has been checked need not be
// checked again until one of those things may have changed.
#pragma once

#include "world/store/world_state.h"

// A longer plan could carry a counter further than its margin allows for.
enum { CW_LONGEST_STABLE_PLAN = 256 };

// Fills in the table's `stable_goals` and `margins`.
void cw_find_stable_goals(cw_table *table);
// Those of the block's `checked` lanes whose plans are sure to stand as they did.
cw_lanes cw_plans_still_valid(cw_block *block);
