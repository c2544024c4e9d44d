// Lists what the agents of a table hold that the next version of their brain has no place for.
#pragma once

#include "brain/name_map.h"
#include "world/api/upgrade.h"
#include "world/store/world_state.h"

// Before the agents leave those states.
void cw_list_dropped_states(const cw_table *old, const cw_name_map *map, cw_dropped_list *dropped);
// Own facts, pair facts and senses; just before the agents migrate.
void cw_list_dropped_values(const cw_table *old, const cw_name_map *map, cw_dropped_list *dropped);
