// Deletes the worlds that no game has used for their `expire_after`.
#pragma once

#include "server/sim/simulation.h"

// From any thread: posts a turn for each such world.
void cw_expire_worlds(cw_simulation *simulation, const cw_service *root);
