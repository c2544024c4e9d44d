// Freezes a search with as few targets as give the right answer: the nearest ones first, then those
// near enough to beat the plan that the nearest gave, or more and more while there is no plan.
#pragma once

#include "planner/api/cache.h"

typedef struct {
    // Searching this to its end gives the answer over all targets.
    cw_frozen frozen;
    // That answer, or NULL if it takes more work. Valid until the search or the cache is next used.
    const cw_outcome *outcome;
    uint64_t work; // of all the searches made, as if none had been cached
    bool cached;   // the outcome came from the cache
} cw_attempt;

// No search gets more than `work`. `cache` may be NULL.
cw_attempt cw_choose_targets(const cw_domain *domain, const cw_situation *situation,
                             cw_search *search, cw_plan_cache *cache, uint64_t work);
