// The plan phase. Searches queue, first come first served, for a small first slice; an agent's
// input is frozen only then, so a crowd that replans at once costs a queue entry each. Those that
// outlast it wait for one of a few slots, and share the rest of the tick's budget.
#pragma once

#include "world/store/worker.h"

enum { CW_FIRST_SLICE = 2048 };

// An agent has one search at a time: asking for another goal replaces it, and for the same changes
// nothing.
void cw_search_request(cw_worker *worker, uint32_t planner, uint32_t goal);
void cw_search_withdraw(cw_worker *worker);
// Whether the agent's search is likely to end in this tick, so that its next step should wait.
bool cw_search_is_imminent(const cw_worker *worker);

void cw_searches_run(cw_world *world);
// Delivers a search's result to the focused agent.
void cw_search_deliver(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest,
                       bool cached);
