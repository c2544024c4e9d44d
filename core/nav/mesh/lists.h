// A list of numbers for each of many keys, in two arrays; and sets that empty in constant time.
#pragma once

#include "nav/mesh/heap.h"

#include <string.h>

typedef struct {
    uint32_t key, value;
} cw_nav_pair;

typedef CW_VECTOR(cw_nav_pair) cw_nav_pairs;

// The values of a key are values[first[key]] up to values[first[key + 1]].
typedef struct {
    uint32_t *first, *values;
} cw_nav_lists;

// Keeps the order of each key's values, and frees the pairs.
static inline cw_nav_lists lists_from_pairs(cw_nav_pairs *pairs, size_t keys) {
    cw_nav_lists lists = {cw_allocate(keys + 2, sizeof(uint32_t)),
                          cw_allocate(pairs->count, sizeof(uint32_t))};
    for (size_t i = 0; i < pairs->count; i++) {
        lists.first[pairs->items[i].key + 2]++;
    }
    for (size_t key = 0; key < keys; key++) {
        lists.first[key + 2] += lists.first[key + 1];
    }
    for (size_t i = 0; i < pairs->count; i++) {
        lists.values[lists.first[pairs->items[i].key + 1]++] = pairs->items[i].value;
    }
    CW_FREE_VECTOR(*pairs);
    return lists;
}

static inline size_t lists_bytes(const cw_nav_lists *lists, size_t keys) {
    return lists->first ? (keys + 2 + lists->first[keys]) * sizeof(uint32_t) : 0;
}

static inline void lists_free(cw_nav_lists *lists) {
    free(lists->first);
    free(lists->values);
    *lists = (cw_nav_lists){0};
}

// A number is a member when its stamp is the current one.
typedef struct {
    uint32_t *stamps;
    size_t size;
    uint32_t current;
} cw_nav_set;

// Empties it, with room for the numbers below `size`.
static inline void set_clear(cw_nav_set *set, size_t size) {
    if (size > set->size || set->current == UINT32_MAX) {
        free(set->stamps);
        size = size > set->size ? size : set->size;
        *set = (cw_nav_set){cw_allocate(size, sizeof(uint32_t)), size, 0};
    }
    set->current++;
}

static inline bool set_has(const cw_nav_set *set, uint32_t number) {
    return set->stamps[number] == set->current;
}

// Whether it was new.
static inline bool set_add(cw_nav_set *set, uint32_t number) {
    bool added = !set_has(set, number);
    set->stamps[number] = set->current;
    return added;
}

// Union-find: each number starts as its own parent.
static inline uint32_t find_root(uint32_t *parents, uint32_t number) {
    while (parents[number] != number) {
        number = parents[number] = parents[parents[number]];
    }
    return number;
}

static inline uint32_t *new_roots(size_t count) {
    uint32_t *parents = cw_allocate(count, sizeof *parents);
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = i;
    }
    return parents;
}

static inline void join_roots(uint32_t *parents, uint32_t a, uint32_t b) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}
