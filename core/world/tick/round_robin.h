// Whose turn it is, for root machines with `per_tick`.
#pragma once

#include "world/store/worker.h"

// Gives the next agents of each of the table's clockworks their turn, and wakes them.
void cw_round_robin_advance(cw_worker *worker, cw_table *table);
