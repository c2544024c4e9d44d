// Vectors that are sorted by name.
#pragma once

#include "base/memory.h"

#include <string.h>

#define CW_INSERT_AT(vector, index, item)                                                          \
    (CW_RESERVE(vector, (vector).count + 1),                                                       \
     memmove((void *)((vector).items + (index) + 1), (void *)((vector).items + (index)),           \
             ((vector).count++ - (index)) * sizeof *(vector).items),                               \
     (vector).items[index] = (item))

#define CW_REMOVE_AT(vector, index)                                                                \
    memmove((void *)((vector).items + (index)), (void *)((vector).items + (index) + 1),            \
            (--(vector).count - (index)) * sizeof *(vector).items)

typedef const char *cw_name_at(const void *items, size_t index);

// Sets `*index` to where the name is or belongs.
static inline bool cw_search_by_name(const void *items, size_t count, cw_name_at *name_at,
                                     const char *name, size_t *index) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        *index = low + (high - low) / 2;
        int order = strcmp(name_at(items, *index), name);
        if (!order) {
            return true;
        }
        if (order < 0) {
            low = *index + 1;
        } else {
            high = *index;
        }
    }
    *index = low;
    return false;
}

#define CW_SEARCH(vector, name_at, name, index)                                                    \
    cw_search_by_name((const void *)(vector).items, (vector).count, name_at, name, index)
