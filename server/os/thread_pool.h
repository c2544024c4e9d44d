// The threads behind core's parallel-for. Workers claim indexes from one counter. Between runs they
// spin for a few microseconds, since a tick's phases follow one another closely, and then sleep.
// Several threads may run it at once, and its workers help them only while cores are idle.
#pragma once

#include "base/parallel.h"

enum { CW_MAX_WORKERS = 256 };

typedef struct cw_thread_pool cw_thread_pool;

// `workers` counts the caller, so 1 starts no thread.
cw_thread_pool *cw_thread_pool_create(uint32_t workers);
void cw_thread_pool_destroy(cw_thread_pool *pool);
// A job may run it too.
const cw_parallel *cw_thread_pool_parallel(const cw_thread_pool *pool);
// So many threads outside the pool have work of their own, callers included. Workers that would
// make the total too large stand back after their current job.
void cw_thread_pool_set_busy(cw_thread_pool *pool, uint32_t threads);
