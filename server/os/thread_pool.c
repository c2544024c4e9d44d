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
    uint64_t *finished; // for each slot, the last run in which it found no more jobs
} pool_worker;

// Where threads wait for a word to change.
typedef struct {
    cw_monitor monitor;
    _Atomic uint32_t sleepers;
} wait_queue;

// One caller's run.
typedef struct {
    alignas(CACHE_LINE) _Atomic uint64_t gate;
    atomic_bool taken;
    cw_job job;
    void *context;
    size_t count;
    alignas(CACHE_LINE) _Atomic size_t next;
} run_slot;

struct cw_thread_pool {
    cw_parallel parallel;
    pool_worker *workers;
    run_slot *slots; // one for each worker
    uint64_t spin;   // nanoseconds
    wait_queue for_work, for_join;
    atomic_bool stopping;

    alignas(CACHE_LINE) _Atomic uint64_t offers; // changes when there may be new work
    alignas(CACHE_LINE) _Atomic uint32_t busy;
    atomic_bool stood_back; // some worker left a run unfinished
};

static uint64_t spin_for_change(const cw_thread_pool *pool, _Atomic uint64_t *word, uint64_t seen) {
    uint64_t until = cw_now() + pool->spin;
    do {
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            uint64_t value = atomic_load(word);
            if (value != seen) {
                return value;
            }
            cw_relax();
        }
    } while (cw_now() < until);
    return seen;
}

static uint64_t sleep_for_change(wait_queue *queue, _Atomic uint64_t *word, uint64_t seen) {
    uint64_t value = 0;
    cw_monitor_enter(&queue->monitor);
    atomic_fetch_add(&queue->sleepers, 1);
    while ((value = atomic_load(word)) == seen) {
        cw_monitor_wait(&queue->monitor, CW_NEVER);
    }
    atomic_fetch_sub(&queue->sleepers, 1);
    cw_monitor_leave(&queue->monitor);
    return value;
}

static uint64_t await_change(const cw_thread_pool *pool, wait_queue *queue, _Atomic uint64_t *word,
                             uint64_t seen) {
    uint64_t value = spin_for_change(pool, word, seen);
    return value != seen ? value : sleep_for_change(queue, word, seen);
}

// Called after changing the word: a sleeper either saw that change or is counted by now.
static void wake_sleepers(wait_queue *queue) {
    if (atomic_load(&queue->sleepers)) {
        cw_monitor_enter(&queue->monitor);
        cw_monitor_leave(&queue->monitor);
        cw_monitor_wake(&queue->monitor);
    }
}

static void offer_work(cw_thread_pool *pool) {
    atomic_fetch_add(&pool->offers, 1);
    wake_sleepers(&pool->for_work);
}

static bool has_core(const cw_thread_pool *pool, uint32_t worker) {
    return worker + atomic_load_explicit(&pool->busy, memory_order_relaxed) <=
           pool->parallel.workers;
}

// False if the worker stood back before the jobs ran out.
static bool claim_jobs(cw_thread_pool *pool, run_slot *slot, uint32_t worker) {
    cw_job job = slot->job;
    void *context = slot->context;
    size_t count = slot->count;
    while (!worker || has_core(pool, worker)) {
        size_t index = atomic_fetch_add_explicit(&slot->next, 1, memory_order_relaxed);
        if (index >= count) {
            return true;
        }
        job(context, index, worker);
    }
    atomic_store(&pool->stood_back, true);
    return false;
}

static void help(const pool_worker *worker, uint32_t slot_index) {
    cw_thread_pool *pool = worker->pool;
    run_slot *slot = &pool->slots[slot_index];
    uint64_t gate = atomic_load(&slot->gate);
    while ((gate & GATE_OPEN) && gate / GATE_RUN != worker->finished[slot_index]) {
        if (atomic_compare_exchange_weak(&slot->gate, &gate, gate + 1)) {
            if (claim_jobs(pool, slot, worker->number)) {
                worker->finished[slot_index] = gate / GATE_RUN;
            }
            atomic_fetch_sub(&slot->gate, 1);
            wake_sleepers(&pool->for_join);
            return;
        }
    }
}

static void *work(void *argument) {
    const pool_worker *worker = argument;
    cw_thread_pool *pool = worker->pool;
    uint32_t slots = pool->parallel.workers;
    uint64_t seen = atomic_load(&pool->offers);
    while (!atomic_load(&pool->stopping)) {
        for (uint32_t i = 0; i < slots; i++) {
            help(worker, (worker->number + i) % slots); // so that workers spread over the runs
        }
        seen = has_core(pool, worker->number)
                   ? await_change(pool, &pool->for_work, &pool->offers, seen)
                   : sleep_for_change(&pool->for_work, &pool->offers, seen);
    }
    return NULL;
}

// NULL when no worker could help.
static run_slot *take_slot(cw_thread_pool *pool) {
    uint32_t slots = pool->parallel.workers;
    for (uint32_t i = 0; slots > 1 && has_core(pool, 1) && i < slots; i++) {
        if (!atomic_exchange(&pool->slots[i].taken, true)) {
            return &pool->slots[i];
        }
    }
    return NULL;
}

static void run(void *argument, cw_job job, void *context, size_t count) {
    cw_thread_pool *pool = argument;
    run_slot *slot = count < 2 ? NULL : take_slot(pool);
    if (!slot) {
        for (size_t index = 0; index < count; index++) {
            job(context, index, 0);
        }
        return;
    }
    assert(!(atomic_load(&slot->gate) & (GATE_OPEN | GATE_INSIDE)));
    slot->job = job;
    slot->context = context;
    slot->count = count;
    atomic_store_explicit(&slot->next, 0, memory_order_relaxed);
    atomic_fetch_add(&slot->gate, GATE_RUN + GATE_OPEN);
    offer_work(pool);
    claim_jobs(pool, slot, 0);
    uint64_t gate = atomic_fetch_sub(&slot->gate, GATE_OPEN) - GATE_OPEN;
    while (gate & GATE_INSIDE) {
        gate = await_change(pool, &pool->for_join, &slot->gate, gate);
    }
    atomic_store(&slot->taken, false);
}

void cw_thread_pool_set_busy(cw_thread_pool *pool, uint32_t threads) {
    bool fewer = atomic_exchange(&pool->busy, threads) > threads;
    if (fewer && has_core(pool, 1) && atomic_exchange(&pool->stood_back, false)) {
        offer_work(pool);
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
    pool->slots = cw_allocate_aligned(workers * sizeof *pool->slots);
    pool->workers = cw_allocate(workers, sizeof *pool->workers);
    for (uint32_t number = 1; number < workers; number++) {
        pool_worker *worker = &pool->workers[number];
        *worker = (pool_worker){.pool = pool,
                                .number = number,
                                .finished = cw_allocate(workers, sizeof *worker->finished)};
        worker->thread = cw_thread_start("cw-worker", work, worker);
    }
    return pool;
}

void cw_thread_pool_destroy(cw_thread_pool *pool) {
    atomic_store(&pool->stopping, true);
    offer_work(pool);
    for (uint32_t number = 1; number < pool->parallel.workers; number++) {
        pthread_join(pool->workers[number].thread, NULL);
        free(pool->workers[number].finished);
    }
    cw_monitor_free(&pool->for_work.monitor);
    cw_monitor_free(&pool->for_join.monitor);
    free(pool->workers);
    free(pool->slots);
    free(pool);
}

const cw_parallel *cw_thread_pool_parallel(const cw_thread_pool *pool) {
    return &pool->parallel;
}
