// The plan phase. Searches queue, first come first served, for a small first slice; an agent's
// input is frozen only then, so a crowd that replans at once costs a queue entry each. Those that
// outlast it wait for one of a few slots, and share the rest of the tick's budget.
#pragma once

#include "world/store/worker.h"

enum { CW_FIRST_SLICE = 2048 };

void cw_searches_run(cw_world *world);
// Delivers a search's result to the focused agent.
void cw_search_deliver(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest,
                       bool cached);
