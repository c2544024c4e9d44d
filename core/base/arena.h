// A bump allocator: everything taken from an arena lives until it is reset or freed.
#pragma once

#include "base/memory.h"

typedef struct cw_arena_chunk cw_arena_chunk;

// Empty when zeroed.
typedef struct {
    cw_arena_chunk *first, *current;
    size_t used;     // of the current chunk
    bool huge_pages; // once it has grown large; for memory that is all used, and in no order
} cw_arena;

// Zeroed, and aligned for any scalar.
void *cw_arena_allocate(cw_arena *arena, size_t count, size_t size);
// The same, not zeroed.
void *cw_arena_take(cw_arena *arena, size_t bytes);
// Not zeroed; `alignment` is a power of two.
void *cw_arena_take_aligned(cw_arena *arena, size_t bytes, size_t alignment);
void *cw_arena_copy(cw_arena *arena, const void *source, size_t bytes);
// A terminated copy of `length` bytes.
char *cw_arena_text(cw_arena *arena, const char *text, size_t length);
// Forgets every allocation in constant time, and keeps the memory for the next ones.
void cw_arena_reset(cw_arena *arena);
void cw_arena_free(cw_arena *arena);
// The bytes that it holds, used or not.
size_t cw_arena_size(const cw_arena *arena);

#define CW_NEW(arena, type, count) ((type *)cw_arena_allocate(arena, count, sizeof(type)))
