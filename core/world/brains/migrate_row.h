// Copies an agent's tasks, sparse state and history from its row under one version of a brain to
// its row under the next. Every task that still runs must have a counterpart there.
#pragma once

#include "world/brains/name_map.h"
#include "world/store/world_state.h"

void cw_migrate_row(const cw_name_map *map, const cw_slot *from, const cw_slot *to);
