// What a plan's validity and cost depend on, so that a plan which has been checked need not be
// checked again until one of those things may have changed.
#pragma once

#include "world/store/world_state.h"

// A longer plan could carry a counter further than its margin allows for.
enum { CW_LONGEST_TRUSTED_PLAN = 256 };

// Fills in the table's `calm_goals` and `margins`.
void cw_inputs_study(cw_table *table);
// Those of the block's `checked` lanes whose plans are sure to stand as they did.
cw_lanes cw_inputs_unchanged(cw_block *block);
