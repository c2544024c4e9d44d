// Outcomes are written one after another round a ring, so the oldest are forgotten first and
// storing never allocates. A table by hash points at the latest entry for each of its buckets.
#include "planner/api/cache.h"

#include <string.h>

enum {
    RING_WORDS = 1 << 17,
    LARGEST_ENTRY_WORDS = RING_WORDS / 16,
    BUCKET_BITS = 12,
    WAYS = 2,
};

typedef struct {
    const cw_domain *domain;
    cw_outcome outcome;
    uint64_t input[]; // then the steps, then the names
} entry;

typedef struct {
    uint64_t hash, position;
} bucket;

struct cw_plan_cache {
    uint64_t end; // words written so far; an entry is gone once this is a whole ring past it
    bucket buckets[1 << BUCKET_BITS][WAYS]; // the newest first
    uint64_t ring[RING_WORDS];
};

cw_plan_cache *cw_plan_cache_create(void) {
    cw_plan_cache *cache = cw_allocate(1, sizeof *cache);
    cw_plan_cache_clear(cache);
    return cache;
}

void cw_plan_cache_destroy(cw_plan_cache *cache) {
    free(cache);
}

void cw_plan_cache_clear(cw_plan_cache *cache) {
    cache->end += RING_WORDS + 1;
}

static uint64_t hash_of(const cw_domain *domain, const uint64_t *input, size_t words) {
    uint64_t hash = (uintptr_t)domain;
    for (size_t i = 0; i < words; i++) {
        hash = ((hash << 29 | hash >> 35) ^ input[i]) * 0x9E3779B97F4A7C15U;
    }
    return cw_mix(hash);
}

const cw_outcome *cw_plan_cache_find(cw_plan_cache *cache, const cw_domain *domain,
                                     const uint64_t *input) {
    size_t words = cw_domain_input_words(domain);
    uint64_t hash = hash_of(domain, input, words);
    const bucket *ways = cache->buckets[hash >> (64 - BUCKET_BITS)];
    for (uint32_t way = 0; way < WAYS; way++) {
        if (ways[way].hash != hash || cache->end - ways[way].position > RING_WORDS) {
            continue;
        }
        const entry *found = (const entry *)&cache->ring[ways[way].position % RING_WORDS];
        if (found->domain == domain && memcmp(found->input, input, words * sizeof *input) == 0) {
            return &found->outcome;
        }
    }
    return NULL;
}

static void *append(char **end, const void *items, size_t bytes) {
    void *start = *end;
    if (bytes) {
        memcpy(start, items, bytes);
    }
    *end += bytes;
    return start;
}

void cw_plan_cache_store(cw_plan_cache *cache, const cw_domain *domain, const uint64_t *input,
                         const cw_outcome *outcome) {
    size_t input_words = cw_domain_input_words(domain);
    size_t input_bytes = input_words * sizeof *input;
    size_t step_bytes = outcome->step_count * sizeof *outcome->steps;
    size_t name_bytes = outcome->blocked_count * sizeof *outcome->blocked_by;
    size_t words = (sizeof(entry) + input_bytes + step_bytes + name_bytes + 7) / sizeof(uint64_t);
    if (words > LARGEST_ENTRY_WORDS) {
        return;
    }
    if (cache->end % RING_WORDS + words > RING_WORDS) {
        cache->end += RING_WORDS - cache->end % RING_WORDS;
    }
    entry *stored = (entry *)&cache->ring[cache->end % RING_WORDS];
    char *end = (char *)stored->input;
    stored->domain = domain;
    stored->outcome = *outcome;
    append(&end, input, input_bytes);
    stored->outcome.steps = append(&end, outcome->steps, step_bytes);
    stored->outcome.blocked_by = append(&end, (const void *)outcome->blocked_by, name_bytes);

    uint64_t hash = hash_of(domain, input, input_words);
    bucket *ways = cache->buckets[hash >> (64 - BUCKET_BITS)];
    memmove(ways + 1, ways, (WAYS - 1) * sizeof *ways);
    ways[0] = (bucket){hash, cache->end};
    cache->end += words;
}
