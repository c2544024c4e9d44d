// Threads for work that only one connection waits for, such as plan.solve. They start when first
// needed, and run at a lower priority than ticks.
#pragma once

#include "session/session.h"

typedef struct cw_background_pool cw_background_pool;

// `done` is called on the thread that ran the job.
cw_background_pool *cw_background_pool_create(uint32_t most_threads,
                                              void (*done)(void *user, cw_background *job),
                                              void *user);
void cw_background_pool_submit(cw_background_pool *background, cw_background *job);
// Waits for every job, so cancel them first.
void cw_background_pool_destroy(cw_background_pool *background);
