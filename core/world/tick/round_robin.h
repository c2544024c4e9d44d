// Whose turn it is, for root machines with `per_tick`.
#pragma once

#include "world/store/worker.h"

// Gives the next agents of each of the table's clockworks their turn, and wakes them.
void cw_clockworks_turn(cw_mind *mind, cw_table *table);
