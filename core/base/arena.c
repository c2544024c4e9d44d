#include "base/arena.h"

#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20 };

struct cw_arena_chunk {
    cw_arena_chunk *next;
    size_t size;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

static cw_arena_chunk *new_chunk(const cw_arena *arena, size_t bytes) {
    // Whole powers of two with the header, so that the allocator need not round up.
    size_t size =
        arena->current ? (sizeof(cw_arena_chunk) + arena->current->size) * 2 : SMALLEST_CHUNK;
    size_t largest = arena->huge_pages ? CW_HUGE_PAGE : LARGEST_CHUNK;
    size = size > largest ? largest : size;
    size = size < sizeof(cw_arena_chunk) + bytes ? sizeof(cw_arena_chunk) + bytes : size;
    cw_arena_chunk *chunk = arena->huge_pages && size == CW_HUGE_PAGE
                                ? cw_allocate_huge_pages(1)
                                : cw_reallocate(NULL, 1, size);
    chunk->size = size - sizeof *chunk;
    return chunk;
}

// A kept chunk that is too small is replaced, so that an arena which is reset stays bounded.
static void advance(cw_arena *arena, size_t bytes) {
    cw_arena_chunk **link = arena->current ? &arena->current->next : &arena->first;
    cw_arena_chunk *kept = *link;
    if (!kept || kept->size < bytes) {
        *link = new_chunk(arena, bytes);
        (*link)->next = kept ? kept->next : NULL;
        free(kept);
    }
    arena->current = *link;
    arena->used = 0;
}

void *cw_arena_take(cw_arena *arena, size_t bytes) {
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->current || arena->current->size - arena->used < bytes) {
        advance(arena, bytes);
    }
    void *memory = arena->current->bytes + arena->used;
    arena->used += bytes;
    return memory;
}

void *cw_arena_take_aligned(cw_arena *arena, size_t bytes, size_t alignment) {
    unsigned char *memory = cw_arena_take(arena, bytes + alignment);
    return memory + (-(uintptr_t)memory & (alignment - 1));
}

void *cw_arena_allocate(cw_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        abort();
    }
    return memset(cw_arena_take(arena, bytes), 0, bytes);
}

void *cw_arena_copy(cw_arena *arena, const void *source, size_t bytes) {
    void *copy = cw_arena_take(arena, bytes);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *cw_arena_text(cw_arena *arena, const char *text, size_t length) {
    char *copy = memcpy(cw_arena_take(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

void cw_arena_reset(cw_arena *arena) {
    arena->current = NULL;
    arena->used = 0;
}

void cw_arena_free(cw_arena *arena) {
    for (cw_arena_chunk *chunk = arena->first, *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (cw_arena){0};
}

size_t cw_arena_size(const cw_arena *arena) {
    size_t size = 0;
    for (const cw_arena_chunk *chunk = arena->first; chunk; chunk = chunk->next) {
        size += sizeof *chunk + chunk->size;
    }
    return size;
}
