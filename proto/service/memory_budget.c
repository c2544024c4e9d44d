#include "service/memory_budget.h"

#include "base/memory.h"

#include <assert.h>
#include <inttypes.h>
#include <pthread.h>

// Ticks take memory unasked, so a measurement is good only for so long.
enum { FRESH_NANOSECONDS = 50000000 };

struct cw_memory_budget {
    uint64_t limit;
    uint64_t (*measure)(uint64_t most);
    uint64_t (*nanoseconds)(void);
    _Atomic uint64_t promised;
    pthread_mutex_t lock; // guards the rest
    uint64_t held;        // the last measurement, and all that was released since
    uint64_t reserved, stale_at;
};

cw_memory_budget *cw_memory_budget_create(uint64_t limit, uint64_t (*measure)(uint64_t most),
                                          uint64_t (*nanoseconds)(void)) {
    cw_memory_budget *budget = cw_allocate(1, sizeof *budget);
    *budget = (cw_memory_budget){.limit = limit, .measure = measure, .nanoseconds = nanoseconds};
    pthread_mutex_init(&budget->lock, NULL);
    return budget;
}

void cw_memory_budget_destroy(cw_memory_budget *budget) {
    if (budget) {
        pthread_mutex_destroy(&budget->lock);
        free(budget);
    }
}

static uint64_t less(uint64_t amount, uint64_t taken) {
    return amount > taken ? amount - taken : 0;
}

static uint64_t room(const cw_memory_budget *budget, uint64_t limit) {
    return less(limit, budget->held + budget->reserved);
}

bool cw_memory_reserve(cw_memory_budget *budget, cw_memory_use use, uint64_t bytes,
                       const char *what, cw_error *error) {
    if (!budget) {
        return true;
    }
    uint64_t limit =
        less(budget->limit, use == CW_MEMORY_LASTING ? budget->limit / 16 + budget->promised : 0);
    pthread_mutex_lock(&budget->lock);
    uint64_t now = budget->nanoseconds();
    // What is free but resident could matter only to a large reservation.
    if (now >= budget->stale_at || bytes > room(budget, limit) || bytes > limit / 32) {
        budget->held = budget->measure(less(budget->limit, budget->reserved + bytes));
        budget->stale_at = now + FRESH_NANOSECONDS;
    }
    uint64_t left = room(budget, limit);
    budget->reserved += bytes <= left ? bytes : 0;
    pthread_mutex_unlock(&budget->lock);
    return bytes <= left ||
           cw_fail(error, CW_OVER_LIMIT,
                   "there is not enough memory for %s: it needs about %" PRIu64
                   " bytes, and %" PRIu64 " are left of %" PRIu64 " (limits.memory_bytes)",
                   what, bytes, left, budget->limit);
}

void cw_memory_promise(cw_memory_budget *budget, uint64_t *promised, uint64_t bytes) {
    if (budget && bytes != *promised) {
        budget->promised += bytes - *promised;
        *promised = bytes;
    }
}

void cw_memory_release(cw_memory_budget *budget, uint64_t bytes) {
    if (!budget || !bytes) {
        return;
    }
    pthread_mutex_lock(&budget->lock);
    assert(bytes <= budget->reserved);
    budget->reserved -= bytes;
    budget->held += bytes;
    pthread_mutex_unlock(&budget->lock);
}
