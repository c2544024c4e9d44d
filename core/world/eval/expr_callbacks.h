// What expressions ask of the world: other agents, tags, queries, time and chance.
#pragma once

#include "world/store/worker.h"

// A worker whose expressions can ask those things.
cw_worker *cw_worker_create(cw_world *world);
