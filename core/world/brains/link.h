// Joins the world's brains to one another: their facts, world facts, tags and queries, by name.
#pragma once

#include "world/store/world_state.h"

// Ties a new table's names to the world's. Follow it with cw_links_refresh.
void cw_links_enter(cw_table *table);
// Works out again all that depends on which brains the world holds.
void cw_links_refresh(cw_world *world);
