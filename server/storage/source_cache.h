// Compiles each stored brain and level once, however many logs hold it, so that recovered worlds
// share them as they did before. Any number of threads may use it.
#pragma once

#include "service/service.h"
#include "world/api/save.h"

typedef struct cw_source_cache cw_source_cache;

// It starts with what the service's library and worlds hold.
cw_source_cache *cw_source_cache_create(const cw_service *service);
cw_source_cache *cw_source_cache_of_world(const cw_world *world);
void cw_source_cache_destroy(cw_source_cache *cache);
// Each returns a reference. What was accepted once comes back, whatever the limits are now.
const cw_brain *cw_source_cache_brain(void *cache, const char *source, cw_error *error);
const cw_level *cw_source_cache_level(void *cache, const char *source, cw_error *error);
