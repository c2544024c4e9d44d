// Outcomes are written one after another round a ring, so the oldest are forgotten first. A table
// by hash points at the latest entry for each of its buckets, and outlasts the entries. Every world
// has a cache for each worker, so a ring starts small. It grows when the table shows that a larger
// one would have had the answers.
#include "planner/api/cache.h"

#include <string.h>

enum {
    FEWEST_RING_WORDS = 1 << 9,
    MOST_RING_WORDS = 1 << 17,
    GROWTH = 4,
    FEWEST_ENTRIES = 8, // that a ring must hold
    FEWEST_BUCKETS = 1 << 7,
    RING_WORDS_PER_BUCKET = 32,
    WAYS = 2,
    // It grows when one in so many of the outcomes stored is one that it had forgotten.
    STORES_PER_REPEAT = 16,
    STORES_TO_JUDGE = 64,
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
    bucket (*buckets)[WAYS]; // the newest first
    uint64_t *ring;
    size_t bucket_count, ring_words; // powers of two, or 0 while it is empty
    uint32_t stores, repeats;        // since it was last judged
};

cw_plan_cache *cw_plan_cache_create(void) {
    return cw_allocate(1, sizeof(cw_plan_cache));
}

void cw_plan_cache_clear(cw_plan_cache *cache) {
    free(cache->buckets);
    free(cache->ring);
    *cache = (cw_plan_cache){0};
}

void cw_plan_cache_destroy(cw_plan_cache *cache) {
    if (cache) {
        cw_plan_cache_clear(cache);
    }
    free(cache);
}

// It forgets everything.
static void resize(cw_plan_cache *cache, size_t ring_words) {
    size_t buckets = ring_words / RING_WORDS_PER_BUCKET;
    cw_plan_cache_clear(cache);
    cache->ring_words = ring_words;
    cache->bucket_count = buckets > FEWEST_BUCKETS ? buckets : FEWEST_BUCKETS;
    cache->ring = cw_reallocate(NULL, ring_words, sizeof *cache->ring);
    cache->buckets = cw_allocate(cache->bucket_count, sizeof *cache->buckets);
    cache->end = 2 * ring_words; // so that an empty bucket's entry is gone
}

static void grow_if_needed(cw_plan_cache *cache, size_t entry_words) {
    size_t words = cache->ring_words ? cache->ring_words : FEWEST_RING_WORDS;
    if (cache->stores == STORES_TO_JUDGE) {
        bool forgets = cache->repeats * STORES_PER_REPEAT >= cache->stores;
        words *= forgets && words < MOST_RING_WORDS ? GROWTH : 1;
        cache->stores = cache->repeats = 0;
    }
    while (words < entry_words * FEWEST_ENTRIES) {
        words *= GROWTH;
    }
    if (words != cache->ring_words) {
        resize(cache, words);
    }
}

static bucket *ways_for(const cw_plan_cache *cache, uint64_t hash) {
    return cache->buckets[hash & (cache->bucket_count - 1)];
}

static entry *entry_at(const cw_plan_cache *cache, uint64_t position) {
    return (entry *)&cache->ring[position & (cache->ring_words - 1)];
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
    if (!cache->ring) {
        return NULL;
    }
    size_t words = cw_domain_input_words(domain);
    uint64_t hash = hash_of(domain, input, words);
    const bucket *ways = ways_for(cache, hash);
    for (uint32_t way = 0; way < WAYS; way++) {
        if (ways[way].hash != hash || cache->end - ways[way].position > cache->ring_words) {
            continue;
        }
        const entry *found = entry_at(cache, ways[way].position);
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
    if (words * FEWEST_ENTRIES > MOST_RING_WORDS) {
        return;
    }
    grow_if_needed(cache, words);
    size_t left = cache->ring_words - (cache->end & (cache->ring_words - 1));
    cache->end += words > left ? left : 0;
    entry *stored = entry_at(cache, cache->end);
    char *end = (char *)stored->input;
    stored->domain = domain;
    stored->outcome = *outcome;
    append(&end, input, input_bytes);
    stored->outcome.steps = append(&end, outcome->steps, step_bytes);
    stored->outcome.blocked_by = append(&end, (const void *)outcome->blocked_by, name_bytes);

    uint64_t hash = hash_of(domain, input, input_words);
    bucket *ways = ways_for(cache, hash);
    cache->stores++;
    cache->repeats += ways[0].hash == hash || ways[1].hash == hash;
    memmove(ways + 1, ways, (WAYS - 1) * sizeof *ways);
    ways[0] = (bucket){hash, cache->end};
    cache->end += words;
}
