// Heap allocation and growable arrays. Running out of memory aborts: limits keep input from
// causing it, and no caller could recover half-way through a tick.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// "No index", wherever an index is optional.
#define CW_NONE UINT32_MAX
#define CW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// One past the last item. An empty array may be NULL, to which C lets nothing be added.
#define CW_END_OF(items, count) ((count) ? (items) + (count) : (items))

enum { CW_HUGE_PAGE = 2 << 20 };

// Zeroed memory, which the caller frees.
void *cw_allocate(size_t count, size_t size);
// Zeroed, and aligned to a cache line.
void *cw_allocate_aligned(size_t size);
// So many times CW_HUGE_PAGE bytes, not zeroed, which the system is asked to map as huge pages.
void *cw_allocate_huge_pages(size_t count);
void *cw_reallocate(void *memory, size_t count, size_t size);
char *cw_copy_text(const char *text);

// The empty statement keeps GCC from dropping calls to a function that only prefetches.
static inline void cw_prefetch(const void *memory) {
    __builtin_prefetch(memory);
    __asm__ volatile("");
}

// A growable array, empty when zeroed. The macros evaluate `vector` more than once.
#define CW_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *cw_vector_grow(void *items, size_t *capacity, size_t wanted, size_t size);

#define CW_RESERVE(vector, wanted)                                                                 \
    ((vector).items = (wanted) <= (vector).capacity                                                \
                          ? (vector).items                                                         \
                          : cw_vector_grow((vector).items, &(vector).capacity, (wanted),           \
                                           sizeof *(vector).items))

#define CW_PUSH(vector, ...)                                                                       \
    (CW_RESERVE(vector, (vector).count + 1), (vector).items[(vector).count] = (__VA_ARGS__),       \
     (void)(vector).count++)

#define CW_FREE_VECTOR(vector)                                                                     \
    (free((void *)(vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)
