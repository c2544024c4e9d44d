#include "server/load/scenario_copies.h"

#include "reader/brain.h"
#include "server/sim/engine.h"
#include "service/method.h"
#include "json/tree.h"

static const double default_range = 0.5;

// A scenario while it is started in a service of its own.
typedef struct {
    const cw_load_scenario *scenario;
    cw_engine engine;
    cw_hosted *world; // NULL if it has errors
    CW_VECTOR(const cw_brain *) brains;
    cw_arena arena;
} copy;

static cJSON *member_of(cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void replace_member(cJSON *object, const char *key, cJSON *value) {
    if (member_of(object, key)) {
        cw_json_detach(object, member_of(object, key));
    }
    cw_json_insert(object, NULL, key, value);
}

static cJSON *expression_or(cw_arena *arena, const cJSON *expression, double fallback) {
    return expression ? cw_json_copy(arena, expression) : cw_json_new_number(arena, fallback);
}

static void add_params(cw_arena *arena, cJSON *action, bool has_level) {
    if (!member_of(action, "params")) {
        cw_json_insert(action, NULL, "params", cw_json_new(arena, cJSON_Object));
    }
    cJSON *params = member_of(action, "params");
    replace_member(params, CW_LOAD_DURATION,
                   member_of(action, "until")
                       ? cw_json_new_number(arena, -1)
                       : expression_or(arena, member_of(action, "duration"), 0));
    if (member_of(action, "target")) {
        const char *distance = has_level ? "path_length(target)" : "distance(target)";
        replace_member(params, CW_LOAD_FROM, cw_json_new_text(arena, "position"));
        replace_member(params, CW_LOAD_DISTANCE, cw_json_new_text(arena, distance));
        replace_member(params, CW_LOAD_SPEED, cw_json_new_text(arena, "speed"));
        replace_member(params, CW_LOAD_RANGE,
                       expression_or(arena, member_of(action, "range"), default_range));
    }
}

// A brain that is at one of its limits is played as it is, and its actions end at once.
static const cw_brain *with_params(void *user, const cw_brain *brain) {
    copy *made = user;
    cw_error error;
    cJSON *json = cw_json_parse(&made->arena, brain->source, strlen(brain->source),
                                (cw_json_options){0}, &error);
    cJSON *action = NULL;
    cJSON_ArrayForEach (action, member_of(json, "actions")) {
        add_params(&made->arena, action, cw_json_member(made->scenario->file->json, "level"));
    }
    cw_brain_limits limits = cw_limits_for_brains(made->scenario->sources->limits);
    const cw_brain *changed =
        cw_brain_compile(json, &(cw_brain_options){.limits = &limits}, &error);
    if (!changed) {
        cw_complain("the actions of '%s' will take no time: %s: %s", brain->name, error.path,
                    error.message);
        return brain;
    }
    CW_PUSH(made->brains, changed);
    return changed;
}

static void apply_workload(cw_arena *arena, cJSON *json, const cw_workload *workload) {
    replace_member(json, "actions", cw_json_new_text(arena, "external"));
    replace_member(json, "clock",
                   cw_json_new_text(arena, workload->realtime ? "realtime" : "manual"));
    replace_member(json, "paused",
                   cw_json_new(arena, workload->realtime ? cJSON_True : cJSON_False));
    if (workload->tick_rate) {
        replace_member(json, "tick_rate", cw_json_new_number(arena, workload->tick_rate));
    }
}

static void start_copy(copy *made, const cw_workload *workload, size_t game) {
    const cw_load_scenario *scenario = made->scenario;
    cw_config config = *scenario->config;
    config.workers = 1; // it never ticks here
    made->engine = cw_engine_create(&config, (cw_world_options){0});
    cw_source_file file = *scenario->file;
    if (cJSON_IsObject(file.json)) {
        cJSON *json = cw_json_copy(&made->arena, file.json);
        apply_workload(&made->arena, json, workload);
        file.json = json;
    }
    uint64_t seed = (uint64_t)workload->seed + game;
    scenario->sources->choose_brain = with_params;
    scenario->sources->user = made;
    made->world = cw_sources_start_scenario(scenario->sources, &file, made->engine.service,
                                            workload->seed < 0 ? NULL : &seed);
    scenario->sources->choose_brain = NULL;
    scenario->sources->user = NULL;
}

static void free_copy(copy *made) {
    cw_engine_destroy(&made->engine);
    for (size_t i = 0; i < made->brains.count; i++) {
        cw_brain_release(made->brains.items[i]);
    }
    CW_FREE_VECTOR(made->brains);
    cw_arena_free(&made->arena);
}

bool cw_load_scenario_check(const cw_load_scenario *scenario, cw_workload *workload) {
    copy made = {.scenario = scenario};
    start_copy(&made, workload, 0);
    bool started = made.world != NULL;
    if (started) {
        const cw_world_settings *settings = cw_world_get_settings(made.world->world);
        workload->agents = (int64_t)cw_world_agent_count(made.world->world);
        workload->tick_rate = settings->tick_rate;
        workload->seed = (int64_t)(settings->seed % CW_JSON_MAX_INTEGER);
    }
    free_copy(&made);
    return started;
}

static bool put_save(copy *made, cw_writer *params, cw_error *error) {
    cJSON *request = cw_json_new(&made->arena, cJSON_Object);
    cw_json_insert(request, NULL, "world", cw_json_new_text(&made->arena, made->world->name));
    cw_writer text = {0};
    const cJSON *result =
        cw_service_call(made->engine.service, "world.save", request, &text, error)
            ? cw_json_parse(&made->arena, text.bytes, text.length, (cw_json_options){0}, error)
            : NULL;
    if (result) {
        cw_put_text(params, "save", cw_json_member(result, "save")->valuestring);
    }
    cw_writer_free(&text);
    return result != NULL;
}

bool cw_load_scenario_put_save(const cw_load_scenario *scenario, const cw_workload *workload,
                               size_t game, cw_writer *params, cw_error *error) {
    copy made = {.scenario = scenario};
    start_copy(&made, workload, game);
    bool saved = made.world ? put_save(&made, params, error)
                            : cw_fail(error, CW_INVALID, "the scenario's files have changed");
    free_copy(&made);
    return saved;
}
