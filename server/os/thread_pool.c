#include "server/os/thread_pool.h"

#include "base/memory.h"
#include "server/os/system.h"

#include <assert.h>
#include <stdalign.h>
#include <stdatomic.h>

enum { CACHE_LINE = 64, SPIN_NANOSECONDS = 50000, SPINS_PER_CLOCK_READ = 32 };

// The gate is one word: the run's number, whether workers may still join it, and how many are
// inside. The caller waits only for those inside, so a worker that wakes late delays nobody.
#define GATE_INSIDE UINT64_C(0xFFFF)
#define GATE_OPEN UINT64_C(0x10000)
#define GATE_RUN UINT64_C(0x20000)

typedef struct {
    cw_thread_pool *pool;
    uint32_t number;
    pthread_t thread;
} pool_worker;

// Where threads wait for the gate to change.
typedef struct {
    cw_monitor monitor;
    _Atomic uint32_t sleepers;
} wait_queue;

struct cw_thread_pool {
    cw_parallel parallel;
    pool_worker *workers;
    uint64_t spin; // nanoseconds
    wait_queue for_work, for_join;
    atomic_bool stopping;

    alignas(CACHE_LINE) _Atomic uint64_t gate;
    cw_job job;
    void *context;
    size_t count;
    alignas(CACHE_LINE) _Atomic size_t next;
};

static uint64_t spin_for_change(cw_thread_pool *pool, uint64_t seen) {
    uint64_t until = cw_now() + pool->spin;
    do {
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            uint64_t gate = atomic_load(&pool->gate);
            if (gate != seen) {
                return gate;
            }
            cw_relax();
        }
    } while (cw_now() < until);
    return seen;
}

static uint64_t await_change(cw_thread_pool *pool, wait_queue *queue, uint64_t seen) {
    uint64_t gate = spin_for_change(pool, seen);
    if (gate != seen) {
        return gate;
    }
    cw_monitor_enter(&queue->monitor);
    atomic_fetch_add(&queue->sleepers, 1);
    while ((gate = atomic_load(&pool->gate)) == seen) {
        cw_monitor_wait(&queue->monitor, CW_NEVER);
    }
    atomic_fetch_sub(&queue->sleepers, 1);
    cw_monitor_leave(&queue->monitor);
    return gate;
}

// Called after changing the gate: a sleeper either saw that change or is counted by now.
static void wake_sleepers(wait_queue *queue) {
    if (atomic_load(&queue->sleepers)) {
        cw_monitor_enter(&queue->monitor);
        cw_monitor_leave(&queue->monitor);
        cw_monitor_wake(&queue->monitor);
    }
}

static void claim_jobs(cw_thread_pool *pool, uint32_t worker) {
    cw_job job = pool->job;
    void *context = pool->context;
    size_t count = pool->count;
    size_t index = 0;
    while ((index = atomic_fetch_add_explicit(&pool->next, 1, memory_order_relaxed)) < count) {
        job(context, index, worker);
    }
}

static void *work(void *argument) {
    const pool_worker *worker = argument;
    cw_thread_pool *pool = worker->pool;
    uint64_t joined = 0;
    uint64_t gate = atomic_load(&pool->gate);
    while (!atomic_load(&pool->stopping)) {
        if (!(gate & GATE_OPEN) || gate / GATE_RUN == joined) {
            gate = await_change(pool, &pool->for_work, gate);
        } else if (atomic_compare_exchange_weak(&pool->gate, &gate, gate + 1)) {
            joined = gate / GATE_RUN;
            claim_jobs(pool, worker->number);
            gate = atomic_fetch_sub(&pool->gate, 1) - 1;
            wake_sleepers(&pool->for_join);
        }
    }
    return NULL;
}

static void run(void *argument, cw_job job, void *context, size_t count) {
    cw_thread_pool *pool = argument;
    if (count < 2 || pool->parallel.workers == 1) {
        for (size_t index = 0; index < count; index++) {
            job(context, index, 0);
        }
        return;
    }
    assert(!(atomic_load(&pool->gate) & (GATE_OPEN | GATE_INSIDE)));
    pool->job = job;
    pool->context = context;
    pool->count = count;
    atomic_store_explicit(&pool->next, 0, memory_order_relaxed);
    atomic_fetch_add(&pool->gate, GATE_RUN + GATE_OPEN);
    wake_sleepers(&pool->for_work);
    claim_jobs(pool, 0);
    uint64_t gate = atomic_fetch_sub(&pool->gate, GATE_OPEN) - GATE_OPEN;
    while (gate & GATE_INSIDE) {
        gate = await_change(pool, &pool->for_join, gate);
    }
}

cw_thread_pool *cw_thread_pool_create(uint32_t workers) {
    assert(workers >= 1 && workers <= CW_MAX_WORKERS);
    cw_thread_pool *pool = cw_allocate_aligned(sizeof *pool);
    pool->parallel =
        (cw_parallel){.workers = workers, .pool = pool, .run = run, .nanoseconds = cw_now};
    // With more threads than CPUs, a spinner would take the CPU from the thread that it waits for.
    pool->spin = workers <= cw_usable_cpus() ? SPIN_NANOSECONDS : 0;
    cw_monitor_init(&pool->for_work.monitor);
    cw_monitor_init(&pool->for_join.monitor);
    pool->workers = cw_allocate(workers, sizeof *pool->workers);
    for (uint32_t number = 1; number < workers; number++) {
        pool_worker *worker = &pool->workers[number];
        *worker = (pool_worker){.pool = pool, .number = number};
        worker->thread = cw_thread_start("cw-worker", work, worker);
    }
    return pool;
}

void cw_thread_pool_destroy(cw_thread_pool *pool) {
    atomic_store(&pool->stopping, true);
    atomic_fetch_add(&pool->gate, GATE_RUN);
    wake_sleepers(&pool->for_work);
    for (uint32_t number = 1; number < pool->parallel.workers; number++) {
        pthread_join(pool->workers[number].thread, NULL);
    }
    cw_monitor_free(&pool->for_work.monitor);
    cw_monitor_free(&pool->for_join.monitor);
    free(pool->workers);
    free(pool);
}

const cw_parallel *cw_thread_pool_parallel(const cw_thread_pool *pool) {
    return &pool->parallel;
}
