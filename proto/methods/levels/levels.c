// level.put, get, list and delete: the library's levels.
#include "service/levels.h"
#include "level/reader.h"
#include "methods/common/lookup.h"
#include "methods/common/page.h"
#include "methods/handlers.h"
#include "service/summary.h"

#include <inttypes.h>

// The worlds that hold a level of that name, unless it is `except`.
static void put_holders(const cw_call *call, const char *key, const char *name,
                        const cw_level *except) {
    cw_put_array(call->result, key);
    cw_summaries worlds = cw_summaries_open(call->service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        const cw_level *held = world->level;
        if (held && held != except && strcmp(held->name, name) == 0) {
            cw_write_text(call->result, world->name);
        }
    }
    cw_summaries_close(&worlds);
    cw_write_end_array(call->result);
}

// A level with its indexes, built while the worlds go on ticking.
typedef struct {
    cw_writer text;
    cw_memory_budget *memory;
    CW_VECTOR(double) radii;
    CW_VECTOR(const cw_nav_index *) indexes;
    const cw_level *level; // NULL if it has an error
    cw_error error;
} level_build;

static void want_radius_of(level_build *build, const cw_brain *brain) {
    double radius = fmin(brain->body_radius, CW_NAV_MAX_RADIUS);
    for (size_t index = 0; index < build->radii.count; index++) {
        if (build->radii.items[index] == radius) {
            return;
        }
    }
    if (cw_brain_finds_paths(brain)) {
        CW_PUSH(build->radii, radius);
    }
}

// Those that the swap needs; a point's, for level.path; and as many of the library's as are kept.
static void choose_radii(const cw_call *call, level_build *build) {
    const cw_service *service = call->service;
    const cJSON *names = cw_param_of(call, "worlds");
    const cJSON *name = NULL;
    CW_PUSH(build->radii, 0);
    cJSON_ArrayForEach (name, names) {
        const cw_hosted *hosted = cw_service_world(service, name->valuestring, NULL);
        for (size_t index = 0; hosted && index < cw_world_brain_count(hosted->world); index++) {
            want_radius_of(build, cw_world_brain_at(hosted->world, index, NULL));
        }
    }
    for (size_t index = 0;
         !names && index < service->library.count && build->radii.count < CW_NAV_KEPT_INDEXES;
         index++) {
        want_radius_of(build, service->library.items[index].brain);
    }
}

static bool build_index(level_build *build, double radius) {
    uint64_t bytes = cw_bytes_to_index(build->level, radius);
    if (!cw_memory_reserve(build->memory, CW_MEMORY_LASTING, bytes, "this level's paths",
                           &build->error)) {
        return false;
    }
    CW_PUSH(build->indexes, cw_nav_index_acquire(build->level, radius, CW_NAV_FULL));
    cw_memory_release(build->memory, bytes);
    return true;
}

static void run_build(void *state, const atomic_bool *cancelled) {
    level_build *build = state;
    const char *text = cw_writer_text(&build->text);
    uint64_t bytes = cw_bytes_to_compile_level(text);
    if (!cw_memory_reserve(build->memory, CW_MEMORY_LASTING, bytes, "this level", &build->error)) {
        return;
    }
    build->level = cw_level_compile_text(text, &build->error);
    cw_memory_release(build->memory, bytes);
    for (size_t index = 0; build->level && index < build->radii.count && !*cancelled; index++) {
        if (!build_index(build, build->radii.items[index])) {
            cw_level_release(build->level);
            build->level = NULL;
        }
    }
}

static void destroy_build(void *state) {
    level_build *build = state;
    for (size_t index = 0; index < build->indexes.count; index++) {
        cw_nav_index_release(build->indexes.items[index]);
    }
    cw_level_release(build->level);
    cw_writer_free(&build->text);
    CW_FREE_VECTOR(build->radii);
    CW_FREE_VECTOR(build->indexes);
    free(build);
}

static bool prepare_put(cw_call *call, cw_error *error) {
    level_build *build = cw_allocate(1, sizeof *build);
    cw_write_tree(&build->text, cw_param_of(call, "level"));
    build->memory = call->service->options.memory;
    choose_radii(call, build);
    return cw_call_defer(call, (cw_work){build, run_build, .destroy = destroy_build}, error);
}

static bool reserve_to_compile(const cw_call *call, cw_error *error) {
    cw_writer text = {0};
    cw_write_tree(&text, cw_param_of(call, "level"));
    uint64_t bytes = cw_bytes_to_compile_level(cw_writer_text(&text));
    cw_writer_free(&text);
    return cw_service_reserve_memory(call->service, CW_MEMORY_LASTING, bytes, "this level", error);
}

static const cw_level *compile(const cw_call *call, cw_error *error) {
    const level_build *build = call->prepared;
    const cw_level *level = NULL;
    if (build) {
        level = cw_level_retain(build->level);
        *error = build->error;
        error->line = error->column = 0;
    } else if (reserve_to_compile(call, error)) {
        level = cw_level_compile(cw_param_of(call, "level"), error);
    }
    return level ? cw_service_share_level(call->service, level) : NULL;
}

static bool check_swaps(const cw_call *call, const cw_level *level, cw_error *error) {
    const cJSON *names = cw_param_of(call, "worlds");
    const cJSON *name = NULL;
    size_t index = 0;
    uint64_t bytes = 0; // of the largest index that is still to be built
    cJSON_ArrayForEach (name, names) {
        const cw_hosted *hosted = cw_service_world(call->service, name->valuestring, error);
        if (!hosted || !cw_world_check_level(hosted->world, level, error)) {
            return cw_fail_within(error, "worlds[%zu]", index);
        }
        for (size_t brain = 0; brain < cw_world_brain_count(hosted->world); brain++) {
            uint64_t more =
                cw_bytes_to_index_for(level, cw_world_brain_at(hosted->world, brain, NULL));
            bytes = more > bytes ? more : bytes;
        }
        index++;
    }
    return cw_service_reserve_memory(call->service, CW_MEMORY_LASTING, bytes, "this level's paths",
                                     error);
}

static void put_entry(cw_writer *writer, const cw_level_entry *entry) {
    cw_put_text(writer, "name", entry->level->name);
    cw_put_integer(writer, "version", (int64_t)entry->version);
}

static void install(cw_call *call, const cw_level *level) {
    const cJSON *names = cw_param_of(call, "worlds");
    const cJSON *name = NULL;
    const cw_level_entry *entry = cw_service_put_level(call->service, level, 0);
    cw_writer detail = {0};
    cw_write_format(&detail, "level '%s', version %" PRIu64, level->name, entry->version);
    call->audit_detail = cw_arena_text(call->arena, detail.bytes, detail.length);
    cw_writer_free(&detail);
    put_entry(call->result, entry);
    cJSON_ArrayForEach (name, names) {
        cw_service_set_world_level(call->service,
                                   cw_service_world(call->service, name->valuestring, NULL), level);
    }
    put_holders(call, "outdated", level->name, level);
}

static bool level_put(cw_call *call, cw_error *error) {
    const cw_level *level = compile(call, error);
    bool valid = level && cw_service_check_level(call->service, level->name, error) &&
                 check_swaps(call, level, error) &&
                 cw_service_reserve(call->service, strlen(level->source), error);
    if (valid) {
        install(call, level);
    }
    cw_level_release(level);
    return valid;
}

static bool level_get(cw_call *call, cw_error *error) {
    const cw_level_entry *entry =
        cw_service_level(call->service, cw_text_param(call, "name"), error);
    if (!entry) {
        return cw_fail_within(error, "name");
    }
    put_entry(call->result, entry);
    cw_write_key(call->result, "level");
    cw_write_raw(call->result, entry->level->source, strlen(entry->level->source));
    put_holders(call, "worlds", entry->level->name, NULL);
    return true;
}

static bool level_list(cw_call *call, cw_error *error) {
    cw_page page;
    if (!cw_read_page(call, &page, error)) {
        return false;
    }
    const char *next = NULL;
    cw_put_array(call->result, "levels");
    for (size_t index = 0; !next && index < call->service->levels.count; index++) {
        const cw_level_entry *entry = &call->service->levels.items[index];
        if (cw_page_skips(&page, entry->level->name)) {
            continue;
        }
        if (cw_page_take(&page, call->result)) {
            cw_write_begin_object(call->result);
            put_entry(call->result, entry);
            cw_write_end_object(call->result);
        } else {
            next = entry->level->name;
        }
    }
    cw_write_end_array(call->result);
    cw_put_text(call->result, "cursor", next);
    return true;
}

static bool level_delete(cw_call *call, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    if (!cw_service_level(call->service, name, error)) {
        return cw_fail_within(error, "name");
    }
    cw_service_remove_level(call->service, name);
    put_holders(call, "worlds", name, NULL);
    return true;
}

#define NAME_PARAM                                                                                 \
    { "name", CW_IS_TEXT, "The level's name.", .required = true }
#define VERSION_RESULT                                                                             \
    { "version", CW_IS_INTEGER, "From 1.", .required = true }
#define WORLDS_RESULT                                                                              \
    { "worlds", CW_IS_ARRAY, "Those that hold a version.", .required = true, .items = CW_IS_TEXT }

const cw_rpc_method cw_method_level_put = {
    .name = "level.put",
    .description = "Adds a level to the library, or replaces the one of its name.",
    .prepare = prepare_put,
    .handler = level_put,
    .access = CW_WRITES,
    .params = CW_PARAMS({"level", CW_IS_OBJECT, "The level.", .required = true},
                        {"worlds", CW_IS_ARRAY, "The worlds that take it in place of theirs.",
                         .items = CW_IS_TEXT}),
    .result = CW_PARAMS(NAME_PARAM, VERSION_RESULT,
                        {"outdated", CW_IS_ARRAY, "The worlds that keep an earlier version.",
                         .required = true, .items = CW_IS_TEXT}),
};

const cw_rpc_method cw_method_level_get = {
    .name = "level.get",
    .description = "Reads a level of the library.",
    .handler = level_get,
    .access = CW_READS,
    .params = CW_PARAMS(NAME_PARAM),
    .result = CW_PARAMS(NAME_PARAM, VERSION_RESULT,
                        {"level", CW_IS_OBJECT, "The level.", .required = true}, WORLDS_RESULT),
};

const cw_rpc_method cw_method_level_list = {
    .name = "level.list",
    .description = "Lists the library's levels, by name.",
    .handler = level_list,
    .access = CW_READS,
    .params = CW_PARAMS(CW_PAGE_PARAMS),
    .result = CW_PARAMS({"levels", CW_IS_ARRAY, "One page.", .required = true,
                         .items = CW_IS_OBJECT, .fields = CW_PARAMS(NAME_PARAM, VERSION_RESULT)},
                        CW_CURSOR_RESULT),
};

const cw_rpc_method cw_method_level_delete = {
    .name = "level.delete",
    .description = "Removes a level from the library. Worlds keep the version that they hold.",
    .handler = level_delete,
    .access = CW_WRITES,
    .params = CW_PARAMS(NAME_PARAM),
    .result = CW_PARAMS(WORLDS_RESULT),
};
