// The plan phase. Searches queue, first come first served, for a small first slice; an agent's
// input is frozen only then, so a crowd that replans at once costs a queue entry each. Those that
// outlast it wait for one of a few slots, and share the rest of the tick's budget.
#pragma once

#include "world/store/worker.h"

void cw_searches_run(cw_world *world);
// In the commit phase, for an agent that has lost a claim: gives a first slice to the search that
// it has asked for since the worker's outbox had so many requests.
void cw_search_at_once(cw_worker *worker, size_t earlier_requests);
// After the commit phase: queues what such agents still wait for.
void cw_searches_enqueue(cw_world *world);
// Before a domain is destroyed.
void cw_plan_caches_clear(cw_world *world);
