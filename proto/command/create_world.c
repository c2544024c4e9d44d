#include "command/create_world.h"

#include "command/world_facts.h"
#include "service/levels.h"

#include <float.h>

const char *const cw_clock_names[] = {"realtime", "manual", NULL};
const char *const cw_mode_names[] = {"external", "simulated", NULL};

static const double SLOWEST_TICK_RATE = 0.001, MOST_REWIND_SECONDS = 86400;

bool cw_check_world_settings(const cw_limits *limits, const cw_world_settings *settings,
                             cw_error *error) {
    double rate = fmin(ceil(settings->tick_rate), (double)CW_JSON_MAX_INTEGER);
    if (!CW_WITHIN_LIMIT(limits, tick_rate, rate, "ticks a second", error)) {
        return cw_fail_within(error, "tick_rate");
    }
    if (!CW_WITHIN_LIMIT(limits, plan_budget, settings->plan_budget, "plan_budget", error)) {
        return cw_fail_within(error, "plan_budget");
    }
    if (!CW_WITHIN_LIMIT(limits, history, settings->history, "entries of history", error)) {
        return cw_fail_within(error, "history");
    }
    return true;
}

static bool read_settings(const cw_service *service, const cJSON *params,
                          cw_world_settings *settings, cw_error *error) {
    const int64_t most = CW_JSON_MAX_INTEGER;
    *settings = cw_service_world_settings(service);
    int64_t seed = 0;
    int64_t budget = (int64_t)settings->plan_budget;
    int64_t history = settings->history;
    uint32_t mode = 0;
    if (!cw_json_get_integer(params, "seed", -most, most, &seed, error) ||
        !cw_json_get_number(params, "tick_rate", SLOWEST_TICK_RATE, DBL_MAX, &settings->tick_rate,
                            error) ||
        !cw_json_get_choice(params, "actions", cw_mode_names, &mode, error) ||
        !cw_json_get_integer(params, "plan_budget", 1, most, &budget, error) ||
        !cw_json_get_integer(params, "history", 0, INT32_MAX, &history, error)) {
        return false;
    }
    settings->seed = (uint64_t)seed;
    settings->simulated = mode;
    settings->plan_budget = (uint64_t)budget;
    settings->history = (uint32_t)history;
    return cw_check_world_settings(&service->options.limits, settings, error);
}

static bool find_level(const cw_service *service, const cJSON *params, const cw_level **level,
                       cw_error *error) {
    const char *name = cJSON_GetStringValue(cw_json_member(params, "level"));
    if (!name || *level) {
        return true;
    }
    const cw_level_entry *entry = cw_service_level(service, name, error);
    *level = entry ? entry->level : NULL;
    return entry ? cw_service_take_level(service, *level, error) : cw_fail_within(error, "level");
}

bool cw_read_rewind_seconds(const cJSON *params, double *seconds, cw_error *error) {
    return cw_json_get_number(params, "rewind_seconds", 0, MOST_REWIND_SECONDS, seconds, error);
}

cw_hosted *cw_create_world(cw_service *service, const cJSON *params, const cw_level *level,
                           cw_arena *scratch, cw_error *error) {
    const cJSON *given_name = cw_json_member(params, "world");
    const char *name = given_name ? given_name->valuestring : "default";
    if (!cw_service_check_new_world(service, name, error)) {
        error->path[0] = '\0';
        cw_fail_within(error, "world");
        return NULL;
    }
    cw_world_settings settings;
    uint32_t clock = 0;
    double rewind_seconds = 0;
    if (!read_settings(service, params, &settings, error) ||
        !cw_read_rewind_seconds(params, &rewind_seconds, error) ||
        !find_level(service, params, &level, error) ||
        !cw_json_get_choice(params, "clock", cw_clock_names, &clock, error)) {
        return NULL;
    }
    cw_world_options options = cw_service_world_options(service);
    cw_command_context context = {
        .service = service, .world = cw_world_create(&settings, &options), .arena = scratch};
    if (level) {
        cw_world_set_level(context.world, level);
    }
    cw_fields facts = {0};
    if (!cw_world_facts_read_initial(context, cw_json_member(params, "facts"), &facts, error)) {
        cw_world_destroy(context.world);
        return NULL;
    }
    cw_world_facts_apply(context.world, facts);
    bool paused = cJSON_IsTrue(cw_json_member(params, "paused"));
    cw_hosted *hosted = cw_service_add_world(service, name, context.world, clock, paused);
    hosted->rewind.seconds = rewind_seconds;
    return hosted;
}
