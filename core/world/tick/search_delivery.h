// The end of a search, short or long.
#pragma once

#include "world/store/worker.h"

// Delivers a search's result to the focused agent.
void cw_search_deliver(cw_worker *worker, const cw_search_result *searched, uint64_t retry_digest,
                       bool cached);
