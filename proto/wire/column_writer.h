// Gathers one column of ids or values. It stays packed for as long as its items are numbers of one
// form, and otherwise becomes a JSON list.
#pragma once

#include "wire/packed.h"

// Empty when zeroed.
typedef struct {
    cw_writer items;    // numbers as they lie in memory, or JSON
    cw_packing packing; // with `width`
    uint32_t width;     // numbers in an item; 0 for JSON
} cw_column_writer;

// Where to write an item as JSON, after those so far.
cw_writer *cw_column_json(cw_column_writer *column);
void cw_column_add_slowly(cw_column_writer *column, cw_packing packing, uint32_t width,
                          const void *item);

static inline void cw_column_add(cw_column_writer *column, cw_packing packing, uint32_t width,
                                 const void *item) {
    if (column->width == width && column->packing == packing) {
        cw_write_bytes(&column->items, item, width * cw_packed_size(packing));
    } else {
        cw_column_add_slowly(column, packing, width, item);
    }
}

// The length of its JSON, near enough.
static inline size_t cw_column_length(const cw_column_writer *column) {
    return column->items.length + (column->width ? column->items.length / 3 : 0);
}

// Also empties it.
void cw_put_column(cw_writer *output, const char *key, cw_column_writer *column);
