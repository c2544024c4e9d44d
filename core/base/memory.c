#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, FIRST_CAPACITY = 8 };

static void *checked(void *memory) {
    if (!memory) {
        abort();
    }
    return memory;
}

void *cw_allocate(size_t count, size_t size) {
    return checked(count && size ? calloc(count, size) : calloc(1, 1));
}

void *cw_allocate_aligned(size_t size) {
    size_t rounded = (size / CACHE_LINE + 1) * CACHE_LINE;
    return memset(checked(aligned_alloc(CACHE_LINE, rounded)), 0, rounded);
}

void *cw_allocate_huge_pages(size_t count) {
    void *memory = checked(aligned_alloc(CW_HUGE_PAGE, count * CW_HUGE_PAGE));
#ifdef MADV_HUGEPAGE
    (void)madvise(memory, count * CW_HUGE_PAGE, MADV_HUGEPAGE); // only a hint
#endif
    return memory;
}

void *cw_reallocate(void *memory, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        abort();
    }
    return checked(realloc(memory, bytes ? bytes : 1));
}

char *cw_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(cw_allocate(size, 1), text, size);
}

void *cw_vector_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    *capacity = grown > wanted ? grown : wanted;
    return cw_reallocate(items, *capacity, size);
}
