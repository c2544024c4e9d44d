// Searches that are spread over ticks. A few at a time have a slot with its own memory; the rest
// wait their turn. Only the input and the work granted are state: the nodes can be made again.
#pragma once

#include "world/store/worker.h"

// The work that a search gets at once. One that needs more becomes a long one.
enum { CW_FIRST_SLICE = 2048 };

// In a pass: asks that the focused agent's search, with that input, go on as a long one.
void cw_long_search_request(cw_worker *worker, const cw_frozen *frozen, uint64_t signature,
                            uint64_t retry_digest);
// After the pass: has the applicant join an equal search, or start one.
void cw_long_search_admit(cw_world *world, const void *posted);
// Adds a search with no waiters, copying the input.
cw_long_search *cw_long_search_add(cw_world *world, cw_table *table, uint32_t planner,
                                   uint32_t goal, const cw_domain *domain, const uint64_t *input);
// After a load: does again the work that each search had been granted, so that no tick has to.
void cw_long_searches_catch_up(cw_world *world);
void cw_long_searches_run(cw_world *world, uint64_t budget);
// Forgets those of a table, or all for NULL.
void cw_long_searches_drop(cw_world *world, const cw_table *table);
