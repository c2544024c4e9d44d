// A service, with what every command gives it: the worker pool, the clock and the log.
#pragma once

#include "server/config/config.h"
#include "server/os/thread_pool.h"

typedef struct {
    cw_thread_pool *pool;
    cw_service *service;
} cw_engine;

// Also sets the log's level.
cw_engine cw_engine_create(const cw_config *config, cw_world_options options);
void cw_engine_destroy(cw_engine *engine);
