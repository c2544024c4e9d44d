// A set of names, each numbered in the order it was added, and the search for the name that a
// misspelt one was meant to be.
#pragma once

#include "base/memory.h"

// Empty when zeroed. It owns copies of its names, which keep their addresses.
typedef struct {
    char **items;
    size_t count, capacity;
    uint32_t *buckets; // an index plus one, or 0
    size_t bucket_count;
} cw_names;

// The name's index, or CW_NONE.
uint32_t cw_names_find(const cw_names *names, const char *name);
// The name's index, after adding it if it is new.
uint32_t cw_names_add(cw_names *names, const char *name);
// NULL when none is near.
const char *cw_names_nearest(const cw_names *names, const char *name);
void cw_names_free(cw_names *names);

// Start with {.wanted = name}, offer every valid name, then read `best`. It stays NULL unless a
// name is near enough to be what was meant.
typedef struct {
    const char *wanted, *best;
    uint32_t distance;
} cw_nearest;

void cw_nearest_offer(cw_nearest *nearest, const char *candidate);
