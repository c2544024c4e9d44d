// Putting an agent into a table's row and taking it out, for spawns, removals and changes of brain.
#pragma once

#include "world/parts/row.h"

// Makes an open row the agent's home, and has it think in the next tick.
void cw_row_occupy(cw_block *block, uint32_t lane, cw_handle agent, uint64_t serial);
// Closes the row, and frees the agent's claims but for those that its new row needs.
void cw_row_vacate(cw_block *block, uint32_t lane);

// Moves the agent to a new row of another table. With a `map`, that holds the next version of its
// brain and all of its state migrates; with NULL, only the parts that outlive a brain do.
void cw_row_move(cw_world *world, cw_handle agent, cw_table *table, const cw_name_map *map);
