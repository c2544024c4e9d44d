#include "server/storage/source_cache.h"

#include "level/reader.h"
#include "service/summary.h"

struct cw_source_cache {
    pthread_mutex_t lock; // also held while compiling, as the others most likely want the same
    CW_VECTOR(const cw_brain *) brains;
    CW_VECTOR(const cw_level *) levels;
};

static const cw_brain *find_brain(const cw_source_cache *cache, const char *source) {
    for (size_t i = 0; i < cache->brains.count; i++) {
        const cw_brain *brain = cache->brains.items[i];
        if (brain->source == source || strcmp(brain->source, source) == 0) {
            return brain;
        }
    }
    return NULL;
}

static const cw_level *find_level(const cw_source_cache *cache, const char *source) {
    for (size_t i = 0; i < cache->levels.count; i++) {
        const cw_level *level = cache->levels.items[i];
        if (level->source == source || strcmp(level->source, source) == 0) {
            return level;
        }
    }
    return NULL;
}

static void add_brain(cw_source_cache *cache, const cw_brain *brain) {
    if (!find_brain(cache, brain->source)) {
        CW_PUSH(cache->brains, cw_brain_retain(brain));
    }
}

static void add_level(cw_source_cache *cache, const cw_level *level) {
    if (level && !find_level(cache, level->source)) {
        CW_PUSH(cache->levels, cw_level_retain(level));
    }
}

static cw_source_cache *create_empty(void) {
    cw_source_cache *cache = cw_allocate(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

cw_source_cache *cw_source_cache_of_world(const cw_world *world) {
    cw_source_cache *cache = create_empty();
    add_level(cache, cw_world_level(world));
    for (size_t i = 0; i < cw_world_brain_count(world); i++) {
        add_brain(cache, cw_world_brain_at(world, i, NULL));
    }
    return cache;
}

cw_source_cache *cw_source_cache_create(const cw_service *service) {
    cw_source_cache *cache = create_empty();
    for (size_t i = 0; i < service->library.count; i++) {
        add_brain(cache, service->library.items[i].brain);
    }
    for (size_t i = 0; i < service->levels.count; i++) {
        add_level(cache, service->levels.items[i].level);
    }
    cw_summaries worlds = cw_summaries_open(service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        add_level(cache, world->level);
        for (size_t i = 0; i < world->brains.count; i++) {
            add_brain(cache, world->brains.items[i].brain);
        }
    }
    cw_summaries_close(&worlds);
    return cache;
}

void cw_source_cache_destroy(cw_source_cache *cache) {
    for (size_t i = 0; i < cache->brains.count; i++) {
        cw_brain_release(cache->brains.items[i]);
    }
    for (size_t i = 0; i < cache->levels.count; i++) {
        cw_level_release(cache->levels.items[i]);
    }
    CW_FREE_VECTOR(cache->brains);
    CW_FREE_VECTOR(cache->levels);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static const cw_brain *compile_brain(const char *source, cw_error *error) {
    cw_limits widest = {0};
    for (const cw_limit *limit = cw_limit_table; limit->name; limit++) {
        *(uint64_t *)((char *)&widest + limit->offset) = limit->max;
    }
    cw_brain_limits limits = cw_limits_for_brains(&widest);
    return cw_brain_compile_text(source, &(cw_brain_options){.limits = &limits}, error);
}

const cw_brain *cw_source_cache_brain(void *cache, const char *source, cw_error *error) {
    cw_source_cache *known = cache;
    pthread_mutex_lock(&known->lock);
    const cw_brain *brain = find_brain(known, source);
    if (!brain && (brain = compile_brain(source, error))) {
        CW_PUSH(known->brains, brain);
    }
    pthread_mutex_unlock(&known->lock);
    return brain ? cw_brain_retain(brain) : NULL;
}

const cw_level *cw_source_cache_level(void *cache, const char *source, cw_error *error) {
    cw_source_cache *known = cache;
    pthread_mutex_lock(&known->lock);
    const cw_level *level = find_level(known, source);
    if (!level && (level = cw_level_compile_text(source, error))) {
        CW_PUSH(known->levels, level);
    }
    pthread_mutex_unlock(&known->lock);
    return cw_level_retain(level);
}
