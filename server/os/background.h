// Threads for work that holds no world, such as plan.solve or compressing a checkpoint. They start
// when first needed, and run at a lower priority than ticks.
#pragma once

#include <stdint.h>

typedef struct cw_background_pool cw_background_pool;

cw_background_pool *cw_background_pool_create(const char *name, uint32_t most_threads);
// From any thread. Jobs start in order.
void cw_background_pool_submit(cw_background_pool *background, void (*run)(void *argument),
                               void *argument);
// Waits for every job.
void cw_background_pool_destroy(cw_background_pool *background);
