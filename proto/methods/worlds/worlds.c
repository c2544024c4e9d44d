// world.*: making worlds, their shared facts and their clocks.
#include "methods/worlds/worlds.h"

#include "command/world_facts.h"
#include "methods/common/lookup.h"
#include "methods/common/page.h"
#include "methods/handlers.h"
#include "methods/worlds/fleet.h"
#include "scenario/timeline.h"
#include "service/copies.h"
#include "service/summary.h"
#include "wire/values.h"
#include "world/api/level.h"
#include "world/api/save.h"
#include "json/parse.h"

void cw_put_world_summary(cw_writer *writer, const cw_world_summary *world, uint64_t now) {
    const cw_world_settings *settings = &world->settings;
    cw_put_text(writer, "world", world->name);
    cw_put_integer(writer, "tick", world->tick);
    cw_put_integer(writer, "agents", (int64_t)world->agents);
    cw_put_integer(writer, "seed", (int64_t)settings->seed);
    cw_put_number(writer, "tick_rate", settings->tick_rate);
    cw_put_text(writer, "clock", cw_clock_names[world->manual]);
    cw_put_text(writer, "actions", cw_mode_names[settings->simulated]);
    cw_put_integer(writer, "plan_budget", (int64_t)settings->plan_budget);
    cw_put_integer(writer, "history", settings->history);
    cw_put_bool(writer, "paused", world->paused);
    if (world->level) {
        cw_put_text(writer, "level", world->level->name);
    }
    if (world->rewind_seconds > 0) {
        cw_put_number(writer, "rewind_seconds", world->rewind_seconds);
        cw_put_integer(writer, "rewind_from", world->rewind_from);
    }
    double idle = cw_idle_seconds(&world->usage, now);
    cw_put_bool(writer, "attached", cw_is_attached(&world->usage));
    cw_put_integer(writer, "idle_seconds", (int64_t)idle);
    if (world->usage.expire_after > 0) {
        cw_put_number(writer, "expire_after", world->usage.expire_after);
    }
}

void cw_put_world(const cw_call *call, const cw_hosted *hosted) {
    const cw_fleet *fleet = call->service->options.fleet;
    cw_put_world_summary(call->result, cw_summary_of(hosted), cw_service_now(call->service));
    if (fleet) {
        cw_put_text(call->result, "node", fleet->address);
    }
}

bool cw_read_expire_after(const cw_call *call, double *seconds, cw_error *error) {
    *seconds = 0;
    return cw_json_get_number(call->params, "expire_after", 0.001, 1e9, seconds, error);
}

static bool world_create(cw_call *call, cw_error *error) {
    enum { EMPTY_WORLD_BYTES = 256 << 10 };
    double expire_after = 0;
    if (!cw_read_expire_after(call, &expire_after, error) ||
        !cw_service_reserve_memory(call->service, CW_MEMORY_LASTING, EMPTY_WORLD_BYTES, "a world",
                                   error)) {
        return false;
    }
    cw_hosted *hosted = cw_create_world(call->service, call->params, NULL, call->arena, error);
    if (hosted) {
        hosted->usage.expire_after = expire_after;
    }
    return hosted && cw_place_new_world(call, hosted, error);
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

static void put_lines(cw_writer *writer, const cw_world *world) {
    const cw_level *level = cw_world_level(world);
    if (!level) {
        return;
    }
    cw_put_object(writer, "lines");
    for (uint32_t line = 0; line < level->line_count; line++) {
        cw_crossings crossings = cw_world_crossings(world, line);
        cw_put_object(writer, level->lines[line].name);
        cw_put_integer(writer, "forwards", (int64_t)crossings.forwards);
        cw_put_integer(writer, "backwards", (int64_t)crossings.backwards);
        cw_write_end_object(writer);
    }
    cw_write_end_object(writer);
}

// Brains of one world may differ in an enum's labels or a map's keys, so each gives its own.
static void put_declarations(cw_call *call, const cw_world *world) {
    cw_put_object(call->result, "declarations");
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        if (brain->world_fact_count == 0) {
            continue;
        }
        cw_error error;
        const cJSON *source =
            cw_json_parse(call->arena, brain->source, strlen(brain->source),
                          (cw_json_options){.max_depth = CW_JSON_DEPTH_CEILING}, &error);
        cw_write_key(call->result, brain->name);
        cw_write_tree(call->result, cJSON_GetObjectItemCaseSensitive(source, "world_facts"));
    }
    cw_write_end_object(call->result);
}

typedef struct {
    cw_service *root;
    cw_world_copy *copy;
    uint64_t hash;
} hash_job;

static void run_hash(void *state, const atomic_bool *cancelled) {
    hash_job *job = state;
    job->hash = *cancelled ? 0 : cw_world_copy_hash(job->copy);
    cw_service_free_copy(job->root, job->copy);
}

static bool finish_hash(void *state, cw_writer *result, cw_error *error) {
    (void)error;
    cw_write_key(result, "hash");
    cw_write_hex(result, ((const hash_job *)state)->hash);
    return true;
}

static bool put_hash(cw_call *call, cw_error *error) {
    hash_job job = {.root = call->service->root};
    if (cw_call_is_last(call)) {
        job.copy = cw_service_copy_world(call->service, call->world, CW_COPY_TO_HASH);
    }
    if (!job.copy) {
        job.hash = cw_world_hash(call->world->world);
        return finish_hash(&job, call->result, error);
    }
    hash_job *kept = cw_allocate(1, sizeof *kept);
    *kept = job;
    return cw_call_defer(call, (cw_work){kept, run_hash, finish_hash, .destroy = free}, error);
}

static bool world_get(cw_call *call, cw_error *error) {
    const cw_world *world = call->world->world;
    cw_put_world(call, call->world);
    put_brains(call->result, world);
    cw_write_key(call->result, "facts");
    cw_world_facts_write(cw_call_context(call), call->result);
    if (cJSON_IsTrue(cw_param_of(call, "declarations"))) {
        put_declarations(call, world);
    }
    cw_put_timeline(call->result, call->world->timeline);
    put_lines(call->result, world);
    return cJSON_IsFalse(cw_param_of(call, "hash")) || put_hash(call, error);
}

static bool world_set(cw_call *call, cw_error *error) {
    cw_fields facts = {0};
    cw_missing missing = {0};
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    cw_rewind_window *window = &call->world->rewind;
    double seconds = window->seconds;
    const cJSON *given = cw_param_of(call, "facts");
    if (!cw_read_rewind_seconds(call->params, &seconds, error) ||
        (given && !cw_world_facts_read(context, given, &facts, error))) {
        return false;
    }
    window->seconds = seconds;
    if (seconds == 0) {
        cw_rewind_forget(window);
    }
    cw_world_facts_apply(call->world->world, facts);
    cw_put_missing_ids(call->result, &missing);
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
    if (call->service->options.fleet) {
        return cw_list_fleet_worlds(call, page, error);
    }
    const char *next = NULL;
    cw_put_array(call->result, "worlds");
    cw_summaries worlds = cw_summaries_open(call->service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        if (cw_page_skips(&page, world->name)) {
            continue;
        }
        if (!cw_page_take(&page, call->result)) {
            next = cw_arena_text(call->arena, world->name, strlen(world->name));
            break;
        }
        cw_write_begin_object(call->result);
        cw_put_world_summary(call->result, world, cw_service_now(call->service));
        cw_write_end_object(call->result);
    }
    cw_summaries_close(&worlds);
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

static const cw_rpc_param listed_world[] = {
    CW_WORLD_RESULTS,
    {"http", CW_IS_TEXT, "The URL of that node's HTTP port, if it has one."},
    {0}};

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
    .creates_world = true,
    .params = CW_PARAMS(CW_WORLD_CREATE_PARAMS, CW_EXPIRE_AFTER_PARAM),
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
                         .fallback = "true"},
                        {"declarations", CW_IS_BOOL,
                         "Whether to say how the world facts are declared.", .fallback = "false"}),
    .result = CW_PARAMS(
        CW_WORLD_RESULTS,
        {"brains", CW_IS_OBJECT, "The number of agents of each brain.", .required = true},
        {"facts", CW_IS_OBJECT, "The world facts.", .required = true},
        {"declarations", CW_IS_OBJECT, "The `world_facts` of each of its brains that has any."},
        {"timeline", CW_IS_OBJECT,
         "What its scenario's timeline has done since the world was created or loaded.",
         .fields = timeline_result},
        {"lines", CW_IS_OBJECT,
         "For each line of its level, the crossings `forwards` and `backwards`."},
        {"hash", CW_IS_TEXT, "A digest of its whole state."}),
};

const cw_rpc_method cw_method_world_set = {
    .name = "world.set",
    .description = "Sets world facts, or how much of its past the world keeps.",
    .handler = world_set,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM, {"facts", CW_IS_OBJECT, "Each known to the world or to a library brain."},
        {"rewind_seconds", CW_IS_NUMBER, "As for world.create. 0 forgets the past."}),
    .result = CW_PARAMS(CW_MISSING_RESULT),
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
    .description = "Lists the worlds, by name. In a fleet, those of other nodes are as they were "
                   "within the last second.",
    .handler = world_list,
    .access = CW_READS,
    .params = CW_PARAMS(CW_PAGE_PARAMS),
    .result = CW_PARAMS({"worlds", CW_IS_ARRAY, "One page.", .required = true,
                         .items = CW_IS_OBJECT, .fields = listed_world},
                        CW_CURSOR_RESULT),
};

const cw_rpc_method cw_method_world_delete = {
    .name = "world.delete",
    .description = "Destroys a world and ends its subscriptions.",
    .handler = world_delete,
    .access = CW_WRITES,
    .deletes_world = true,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM),
};
