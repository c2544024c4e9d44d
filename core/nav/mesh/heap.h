// A binary heap of numbers, least key first. Equal keys come out in the order of their numbers.
#pragma once

#include "base/memory.h"

typedef struct {
    double key;
    uint32_t item;
} cw_heap_entry;

typedef CW_VECTOR(cw_heap_entry) cw_nav_heap;
typedef CW_VECTOR(uint32_t) cw_nav_numbers;

static inline bool heap_before(cw_heap_entry a, cw_heap_entry b) {
    return a.key < b.key || (a.key == b.key && a.item < b.item);
}

static inline void heap_push(cw_nav_heap *heap, double key, uint32_t item) {
    cw_heap_entry entry = {key, item};
    CW_RESERVE(*heap, heap->count + 1);
    size_t at = heap->count++;
    for (; at && heap_before(entry, heap->items[(at - 1) / 2]); at = (at - 1) / 2) {
        heap->items[at] = heap->items[(at - 1) / 2];
    }
    heap->items[at] = entry;
}

static inline cw_heap_entry heap_pop(cw_nav_heap *heap) {
    cw_heap_entry *items = heap->items;
    cw_heap_entry least = items[0];
    cw_heap_entry last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap_before(items[child + 1], items[child]);
        if (!heap_before(items[child], last)) {
            break;
        }
        items[at] = items[child];
        at = child;
    }
    items[at] = last;
    return least;
}
