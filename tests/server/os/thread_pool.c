#include "server/os/thread_pool.h"

#include "base/memory.h"
#include "server/os/system.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_JOBS = 97, MOST_WORKERS = 8 };

typedef struct {
    uint32_t runs[MOST_JOBS];
    atomic_bool busy[MOST_WORKERS];
    atomic_bool clashed;
    uint32_t workers;
} tally;

static void count_run(void *context, size_t index, uint32_t worker) {
    tally *counts = context;
    if (worker >= counts->workers || atomic_exchange(&counts->busy[worker], true)) {
        counts->clashed = true;
        return;
    }
    counts->runs[index]++;
    counts->busy[worker] = false;
}

static void check_runs(const cw_parallel *parallel, size_t count) {
    tally counts = {.workers = parallel->workers};
    parallel->run(parallel->pool, count_run, &counts, count);
    size_t wrong = 0;
    for (size_t i = 0; i < MOST_JOBS; i++) {
        wrong += counts.runs[i] != (i < count);
    }
    cr_assert(!wrong && !counts.clashed, "%zu jobs on %u workers", count, parallel->workers);
}

Test(pool, every_index_runs_once_on_a_worker_of_its_own) {
    const uint32_t sizes[] = {1, 2, 3, MOST_WORKERS};
    for (size_t i = 0; i < CW_COUNT_OF(sizes); i++) {
        cw_thread_pool *pool = cw_thread_pool_create(sizes[i]);
        for (size_t round = 0; round < 2000; round++) {
            check_runs(cw_thread_pool_parallel(pool), round % (MOST_JOBS + 1));
        }
        cw_thread_pool_destroy(pool);
    }
}

// Returns only once three jobs are running at the same time.
static void meet(void *context, size_t index, uint32_t worker) {
    (void)index;
    _Atomic uint32_t *present = context;
    atomic_fetch_or(present, 1U << worker);
    while (__builtin_popcount(atomic_load(present)) < 3) {
        sched_yield();
    }
}

Test(pool, sleeping_workers_join_each_run, .timeout = 60) {
    cw_thread_pool *pool = cw_thread_pool_create(3);
    const cw_parallel *parallel = cw_thread_pool_parallel(pool);
    for (int round = 0; round < 20; round++) {
        nanosleep(&(struct timespec){.tv_nsec = CW_MILLISECOND}, NULL);
        _Atomic uint32_t present = 0;
        parallel->run(parallel->pool, meet, &present, 3);
        cr_assert_eq(atomic_load(&present), 7);
    }
    cw_thread_pool_destroy(pool);
}
