// world.*: making worlds, their shared facts and their clocks.
#include "methods/worlds.h"

#include "methods/handlers.h"
#include "methods/lookup.h"
#include "methods/page.h"
#include "scenario/timeline.h"
#include "wire/values.h"
#include "world/api/save.h"

#include <float.h>

const char *const cw_clock_names[] = {"realtime", "manual", NULL};
const char *const cw_mode_names[] = {"external", "simulated", NULL};

static const double SLOWEST_TICK_RATE = 0.001;

const char *cw_world_param(const cw_call *call) {
    const char *name = cw_text_param(call, "world");
    return name ? name : "default";
}

void cw_put_world(cw_writer *writer, const cw_hosted *hosted) {
    const cw_world_settings *settings = cw_world_get_settings(hosted->world);
    cw_put_text(writer, "world", hosted->name);
    cw_put_integer(writer, "tick", cw_world_tick(hosted->world));
    cw_put_integer(writer, "agents", (int64_t)cw_world_agent_count(hosted->world));
    cw_put_integer(writer, "seed", (int64_t)settings->seed);
    cw_put_number(writer, "tick_rate", settings->tick_rate);
    cw_put_text(writer, "clock", cw_clock_names[hosted->manual]);
    cw_put_text(writer, "actions", cw_mode_names[settings->simulated]);
    cw_put_integer(writer, "plan_budget", (int64_t)settings->plan_budget);
    cw_put_integer(writer, "history", settings->history);
    cw_put_bool(writer, "paused", hosted->paused);
}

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

static bool read_settings(const cw_call *call, cw_world_settings *settings, cw_error *error) {
    const cJSON *params = call->params;
    const int64_t most = CW_JSON_MAX_INTEGER;
    *settings = cw_service_world_settings(call->service);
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
    return cw_check_world_settings(&call->service->options.limits, settings, error);
}

static bool read_facts(cw_call *call, const cw_world *world, cw_fields *fields, cw_error *error) {
    const cJSON *facts = cw_param_of(call, "facts");
    size_t count = cw_json_count(facts);
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, brain_facts, count, "facts", error)) {
        return cw_fail_within(error, "facts");
    }
    cw_field *field = CW_NEW(call->arena, cw_field, count);
    *fields = (cw_fields){field, (uint32_t)count};
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        field->name = member->string;
        if (!cw_read_external(member, &field->value, error) ||
            !cw_world_check_fact(world, *field, error)) {
            error->path[0] = '\0';
            return cw_fail_within(error, "facts.%s", member->string);
        }
        field++;
    }
    return true;
}

static void set_facts(cw_world *world, cw_fields fields) {
    for (uint32_t index = 0; index < fields.count; index++) {
        cw_world_set_fact(world, fields.items[index]);
    }
}

static bool world_create(cw_call *call, cw_error *error) {
    const char *name = cw_world_param(call);
    if (!cw_service_check_new_world(call->service, name, error)) {
        error->path[0] = '\0';
        return cw_fail_within(error, "world");
    }
    cw_world_settings settings;
    uint32_t clock = 0;
    if (!read_settings(call, &settings, error) ||
        !cw_json_get_choice(call->params, "clock", cw_clock_names, &clock, error)) {
        return false;
    }
    cw_world_options options = cw_service_world_options(call->service);
    cw_world *world = cw_world_create(&settings, &options);
    cw_fields facts = {0};
    if (!read_facts(call, world, &facts, error)) {
        cw_world_destroy(world);
        return false;
    }
    set_facts(world, facts);
    bool paused = cJSON_IsTrue(cw_param_of(call, "paused"));
    cw_put_world(call->result, cw_service_add_world(call->service, name, world, clock, paused));
    return true;
}

static void put_brains(cw_writer *writer, const cw_world *world) {
    cw_put_object(writer, "brains");
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        cw_put_integer(writer, brain->name, (int64_t)agents);
    }
    cw_write_end_object(writer);
}

static bool world_get(cw_call *call, cw_error *error) {
    (void)error;
    const cw_world *world = call->world->world;
    cw_put_world(call->result, call->world);
    put_brains(call->result, world);
    cw_put_object(call->result, "facts");
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_field fact = cw_world_fact_at(world, index);
        cw_write_key(call->result, fact.name);
        cw_write_external(call->result, fact.value);
    }
    cw_write_end_object(call->result);
    cw_put_timeline(call->result, call->world->timeline);
    if (!cJSON_IsFalse(cw_param_of(call, "hash"))) {
        cw_write_key(call->result, "hash");
        cw_write_hex(call->result, cw_world_hash(world));
    }
    return true;
}

static const cw_fact *declared_world_fact(const cw_brain *brain, const char *name) {
    uint32_t index = cw_names_find(&brain->world_fact_names, name);
    return index == CW_NONE ? NULL : &brain->world_facts[index];
}

static bool is_declared_in_world(const cw_world *world, const char *name) {
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        if (declared_world_fact(cw_world_brain_at(world, index, &agents), name)) {
            return true;
        }
    }
    return false;
}

// For a fact that no brain declares, which only world.create can have made.
static bool check_undeclared(const cw_call *call, const char *name, cw_error *error) {
    const cw_world *world = call->world->world;
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        if (strcmp(cw_world_fact_at(world, index).name, name) == 0) {
            return true;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_nearest_offer(&nearest, cw_world_fact_at(world, index).name);
    }
    for (size_t index = 0; index < call->service->library.count; index++) {
        const cw_brain *brain = call->service->library.items[index].brain;
        for (uint32_t fact = 0; fact < brain->world_fact_count; fact++) {
            cw_nearest_offer(&nearest, brain->world_fact_names.items[fact]);
        }
    }
    return cw_fail_unknown(error, CW_INVALID, "world fact", name, nearest.best);
}

// A fact may be set before its brain enters the world, if it suits some brain of the library.
static bool check_known(const cw_call *call, cw_field field, cw_error *error) {
    if (is_declared_in_world(call->world->world, field.name)) {
        return true;
    }
    bool declared = false;
    for (size_t index = 0; index < call->service->library.count; index++) {
        const cw_fact *fact =
            declared_world_fact(call->service->library.items[index].brain, field.name);
        cw_value value;
        if (fact && cw_external_convert(field.value, fact, &value, error)) {
            return true;
        }
        declared = declared || fact;
    }
    return !declared && check_undeclared(call, field.name, error);
}

static bool world_set(cw_call *call, cw_error *error) {
    cw_fields facts = {0};
    if (!read_facts(call, call->world->world, &facts, error)) {
        return false;
    }
    for (uint32_t index = 0; index < facts.count; index++) {
        if (!check_known(call, facts.items[index], error)) {
            return cw_fail_within(error, "facts.%s", facts.items[index].name);
        }
    }
    set_facts(call->world->world, facts);
    return true;
}

static bool set_paused(cw_call *call, bool paused) {
    call->world->paused = paused;
    cw_put_integer(call->result, "tick", cw_world_tick(call->world->world));
    cw_put_bool(call->result, "paused", paused);
    return true;
}

static bool world_pause(cw_call *call, cw_error *error) {
    (void)error;
    return set_paused(call, true);
}

static bool world_resume(cw_call *call, cw_error *error) {
    (void)error;
    return set_paused(call, false);
}

static bool world_list(cw_call *call, cw_error *error) {
    cw_page page;
    if (!cw_read_page(call, &page, error)) {
        return false;
    }
    const char *next = NULL;
    cw_put_array(call->result, "worlds");
    for (size_t index = 0; index < call->service->worlds.count; index++) {
        const cw_hosted *hosted = call->service->worlds.items[index];
        if (cw_page_skips(&page, hosted->name)) {
            continue;
        }
        if (!cw_page_take(&page, call->result)) {
            next = hosted->name;
            break;
        }
        cw_write_begin_object(call->result);
        cw_put_world(call->result, hosted);
        cw_write_end_object(call->result);
    }
    cw_write_end_array(call->result);
    cw_put_text(call->result, "cursor", next);
    return true;
}

static bool world_delete(cw_call *call, cw_error *error) {
    (void)error;
    cw_service_remove_world(call->service, call->world);
    call->world = NULL;
    return true;
}

static const cw_rpc_param world_result[] = {CW_WORLD_RESULTS, {0}};

static const cw_rpc_param clock_result[] = {
    {"tick", CW_IS_INTEGER, "The ticks that it has run.", .required = true},
    {"paused", CW_IS_BOOL, "Whether its clock is stopped.", .required = true},
    {0},
};

static const cw_rpc_param timeline_result[] = {
    {"spawned", CW_IS_INTEGER, "Agents that it has added.", .required = true},
    {"removed", CW_IS_INTEGER, "Agents that it has removed.", .required = true},
    {"sent", CW_IS_INTEGER, "Events that it has sent, one for each agent.", .required = true},
    {"skipped", CW_IS_INTEGER, "Agents that it had to pass over.", .required = true},
    {0},
};

const cw_rpc_method cw_method_world_create = {
    .name = "world.create",
    .description = "Makes an empty world, at tick 0.",
    .handler = world_create,
    .access = CW_WRITES,
    .params = CW_PARAMS(CW_WORLD_CREATE_PARAMS),
    .result = world_result,
};

const cw_rpc_method cw_method_world_get = {
    .name = "world.get",
    .description = "Reads a world's settings, facts and hash.",
    .handler = world_get,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM,
                        {"hash", CW_IS_BOOL, "False leaves out the hash, which reads every agent.",
                         .fallback = "true"}),
    .result =
        CW_PARAMS(CW_WORLD_RESULTS,
                  {"brains", CW_IS_OBJECT, "The number of agents of each brain.", .required = true},
                  {"facts", CW_IS_OBJECT, "The world facts.", .required = true},
                  {"timeline", CW_IS_OBJECT,
                   "What its scenario's timeline has done since the world was created or loaded.",
                   .fields = timeline_result},
                  {"hash", CW_IS_TEXT, "A digest of its whole state."}),
};

const cw_rpc_method cw_method_world_set = {
    .name = "world.set",
    .description = "Sets world facts.",
    .handler = world_set,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM,
                        {"facts", CW_IS_OBJECT, "Each known to the world or to a library brain.",
                         .required = true}),
};

const cw_rpc_method cw_method_world_pause = {
    .name = "world.pause",
    .description = "Stops a world's clock; world.step still ticks it.",
    .handler = world_pause,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM),
    .result = clock_result,
};

const cw_rpc_method cw_method_world_resume = {
    .name = "world.resume",
    .description = "Lets a paused world's clock run again.",
    .handler = world_resume,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM),
    .result = clock_result,
};

const cw_rpc_method cw_method_world_list = {
    .name = "world.list",
    .description = "Lists the worlds, by name.",
    .handler = world_list,
    .access = CW_READS,
    .params = CW_PARAMS(CW_PAGE_PARAMS),
    .result = CW_PARAMS({"worlds", CW_IS_ARRAY, "One page.", .required = true,
                         .items = CW_IS_OBJECT, .fields = world_result},
                        CW_CURSOR_RESULT),
};

const cw_rpc_method cw_method_world_delete = {
    .name = "world.delete",
    .description = "Destroys a world and ends its subscriptions.",
    .handler = world_delete,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM),
};
