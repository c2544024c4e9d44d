// The threads behind core's parallel-for. Workers claim indexes from one counter. Between runs they
// spin for a few microseconds, since a tick's phases follow one another closely, and then sleep.
#pragma once

#include "base/parallel.h"

enum { CW_MAX_WORKERS = 256 };

typedef struct cw_thread_pool cw_thread_pool;

// `workers` counts the caller, so 1 starts no thread.
cw_thread_pool *cw_thread_pool_create(uint32_t workers);
void cw_thread_pool_destroy(cw_thread_pool *pool);
// One thread at a time may run it, and a job may not.
const cw_parallel *cw_thread_pool_parallel(const cw_thread_pool *pool);
