// Builds a table: works out, once, what the world needs to know about a brain.
#pragma once

#include "world/store/table.h"

// Follow it with cw_links_add or cw_links_enter.
cw_table *cw_table_create(cw_world *world, const cw_brain *brain);
void cw_table_destroy(cw_table *table);
