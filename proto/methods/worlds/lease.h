// A lease names one game's hold on a world, and a later game's is larger.
#pragma once

#include "service/method.h"

// The lease for a world.attach: a new one, or the one that it gives if that is still good.
bool cw_choose_lease(const cw_call *call, int64_t *lease, cw_error *error);
