// How a task asks for a search. The plan phase runs it (tick/search_queue.h).
#pragma once

#include "world/store/worker.h"

// An agent has one search at a time: asking for another goal replaces it, and for the same changes
// nothing.
void cw_search_request(cw_worker *worker, uint32_t planner, uint32_t goal);
void cw_search_withdraw(cw_worker *worker);
// Whether the agent's search is likely to end in this tick, so that its next step should wait.
bool cw_search_is_imminent(const cw_worker *worker);
