// Joins the world's brains to one another: their facts, world facts, tags and queries, by name.
#pragma once

#include "world/store/world_state.h"

// Adds the table of a brain whose name is new to the world, at a cost that does not grow with the
// number of brains.
void cw_links_add(cw_table *table);
void cw_links_free(cw_world *world);
// Ties the names of a table that replaces another to the world's. Follow it with cw_links_refresh.
void cw_links_enter(cw_table *table);
// Works out again all that depends on which brains the world holds.
void cw_links_refresh(cw_world *world);
