#include "server/sim/engine.h"

#include "methods/table.h"
#include "server/os/log.h"
#include "server/os/system.h"

static void log_text(void *user, cw_log_level level, const char *text) {
    (void)user;
    cw_log_line(level, "%s", text);
}

static int64_t read_date(void *user) {
    (void)user;
    return cw_date();
}

cw_engine cw_engine_create(const cw_config *config, cw_world_options options) {
#ifdef CLOCKWORK_ALWAYS_VALIDATE
    options.validate = true;
#endif
    cw_log_set_level(config->log_level);
    cw_thread_pool *pool = cw_thread_pool_create(cw_config_workers(config));
    cw_service_options service = {.methods = cw_methods,
                                  .host = {.parallel = cw_thread_pool_parallel(pool),
                                           .log = log_text,
                                           .log_fields = cw_log_fields,
                                           .log_level = config->log_level,
                                           .nanoseconds = cw_now,
                                           .date = read_date},
                                  .limits = config->limits,
                                  .world_options = options,
                                  .instance = cw_entropy()};
    return (cw_engine){.pool = pool, .service = cw_service_create(&service)};
}

void cw_engine_destroy(cw_engine *engine) {
    cw_service_destroy(engine->service);
    cw_thread_pool_destroy(engine->pool);
}
