// The plan phase. Searches queue, first come first served, for a small first slice; an agent's
// input is frozen only then, so a crowd that replans at once costs a queue entry each. Those that
// outlast it wait for one of a few slots, and share the rest of the tick's budget.
#pragma once

#include "world/store/worker.h"

void cw_searches_run(cw_world *world);
