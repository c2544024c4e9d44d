// Finds, for many agents at once, those whose think would change nothing. It may miss some, so it
// is only ever a shortcut: a run with it and one without give the same hash.
#pragma once

#include "world/store/worker.h"

// Of `lanes` in the open block, whose sensors have run, and which have no sparse state and were not
// woken.
cw_lanes cw_think_filter(cw_worker *worker, cw_lanes lanes);
