// Remembers the outcomes of recent searches by domain and input, in bounded memory. One thread uses
// a cache at a time. Clear it before a domain in it is destroyed.
#pragma once

#include "planner/api/search.h"

typedef struct cw_plan_cache cw_plan_cache;

cw_plan_cache *cw_plan_cache_create(void);
void cw_plan_cache_destroy(cw_plan_cache *cache);
void cw_plan_cache_clear(cw_plan_cache *cache);
// Valid until the cache next changes; NULL on a miss.
const cw_outcome *cw_plan_cache_find(cw_plan_cache *cache, const cw_domain *domain,
                                     const uint64_t *input);
void cw_plan_cache_store(cw_plan_cache *cache, const cw_domain *domain, const uint64_t *input,
                         const cw_outcome *outcome);
