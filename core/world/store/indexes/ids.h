// Finds agents by id. A string that spells an integer is that integer, but is echoed as a string.
#pragma once

#include "world/store/world_state.h"

// Gives the slot its id, which must be free.
void cw_id_assign(cw_world *world, uint32_t slot, cw_id id);
void cw_id_revoke(cw_world *world, uint32_t slot);
// The slot with that id, or CW_NONE.
uint32_t cw_id_slot(const cw_world *world, cw_id id);
