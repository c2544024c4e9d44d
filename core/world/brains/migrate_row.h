// Copies an agent's tasks, notes and history from its row under one version of a brain to its row
// under the next. Every task that still runs must have a twin there.
#pragma once

#include "world/brains/name_map.h"
#include "world/store/world_state.h"

void cw_carry_over(const cw_renames *renames, const cw_slot *from, const cw_slot *to);
