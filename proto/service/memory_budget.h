// limits.memory_bytes. Whatever is about to take much memory reserves it first, and is refused if
// that, the other reservations and what the process holds would pass the limit. Safe from any
// thread. A NULL budget refuses nothing.
//
// The answer depends on the neighbours, so nothing that must be reproducible may ask: neither a
// tick nor a replayed request.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct cw_memory_budget cw_memory_budget;

// `measure` gives the bytes that the process holds, and may be slow. If more than `most` are
// resident, it first has the allocator give back what is free.
cw_memory_budget *cw_memory_budget_create(uint64_t limit, uint64_t (*measure)(uint64_t most),
                                          uint64_t (*nanoseconds)(void));
void cw_memory_budget_destroy(cw_memory_budget *budget);

// A sixteenth of the limit is only for BRIEF memory, so that one game which fills the daemon does
// not stop the others' requests.
typedef enum { CW_MEMORY_LASTING, CW_MEMORY_BRIEF } cw_memory_use;

// `what` ends "there is not enough memory for ...".
bool cw_memory_reserve(cw_memory_budget *budget, cw_memory_use use, uint64_t bytes,
                       const char *what, cw_error *error);
// Memory that ticks will take later counts as lasting memory that is taken. This changes one
// holder's share, `*promised`, to `bytes`.
void cw_memory_promise(cw_memory_budget *budget, uint64_t *promised, uint64_t bytes);
// The bytes have been taken, or will not be.
void cw_memory_release(cw_memory_budget *budget, uint64_t bytes);
