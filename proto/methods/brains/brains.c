// brain.*: the daemon's library.
#include "methods/brains/library.h"
#include "methods/brains/upgrades.h"
#include "methods/common/lookup.h"
#include "methods/common/page.h"
#include "methods/handlers.h"
#include "reader/document/patch.h"
#include "service/summary.h"

// The worlds that hold a brain of that name, unless it is `except`.
static void put_holders(const cw_call *call, const char *key, const char *name,
                        const cw_brain *except) {
    cw_put_array(call->result, key);
    cw_summaries worlds = cw_summaries_open(call->service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        const cw_brain *held = cw_summary_brain(world, name);
        if (held && held != except) {
            cw_write_text(call->result, world->name);
        }
    }
    cw_summaries_close(&worlds);
    cw_write_end_array(call->result);
}

static bool install(cw_call *call, cw_compiled *compiled, cw_renames *renames, cw_error *error) {
    cw_service *service = call->service;
    const cw_brain *brain = compiled->brain;
    size_t brains = service->library.count + !cw_service_brain(service, brain->name, NULL);
    if (!CW_WITHIN_LIMIT(&service->options.limits, brains, brains, "brains", error) ||
        !cw_check_upgrades(call, brain, renames, error) ||
        !cw_service_reserve(service, strlen(brain->source) + compiled->definition.length, error)) {
        return false;
    }
    const cw_library_entry *entry =
        cw_service_put_brain(service, brain, cw_writer_text(&compiled->definition), 0);
    cw_put_text(call->result, "name", brain->name);
    cw_put_integer(call->result, "version", (int64_t)entry->version);
    cw_put_findings(call->result, "warnings", &compiled->report.warnings);
    cw_apply_upgrades(call, brain, renames);
    put_holders(call, "outdated", brain->name, brain);
    return true;
}

static bool put_definition(cw_call *call, const cJSON *definition, cw_error *error) {
    cw_compiled compiled;
    cw_renames renames = {0};
    bool done = cw_compile_brain(call, definition, &compiled, error) &&
                install(call, &compiled, &renames, error);
    cw_renames_free(&renames);
    cw_compiled_free(&compiled);
    return done;
}

static bool brain_put(cw_call *call, cw_error *error) {
    return put_definition(call, cw_param_of(call, "brain"), error);
}

static bool brain_patch(cw_call *call, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    const cJSON *definition = cw_library_definition(call->service, name, call->arena, error);
    if (!definition) {
        return cw_fail_within(error, "name");
    }
    const cJSON *patched =
        cw_json_patch(call->arena, definition, cw_param_of(call, "patch"), error);
    if (!patched) {
        return cw_fail_within(error, "patch");
    }
    const cJSON *new_name = cw_json_member(patched, "name");
    if (!cJSON_IsString(new_name) || strcmp(new_name->valuestring, name) != 0) {
        cw_fail(error, CW_INVALID, "a patch cannot change a brain's name; put a new brain instead");
        return cw_fail_within(error, "patch");
    }
    return put_definition(call, patched, error);
}

static bool brain_get(cw_call *call, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    const cJSON *definition = cw_library_definition(call->service, name, call->arena, error);
    if (!definition) {
        return cw_fail_within(error, "name");
    }
    const cw_library_entry *entry = cw_service_brain(call->service, name, NULL);
    cw_put_text(call->result, "name", name);
    cw_put_integer(call->result, "version", entry ? (int64_t)entry->version : 0);
    cw_write_key(call->result, "brain");
    cw_write_tree(call->result, definition);
    put_holders(call, "worlds", name, NULL);
    return true;
}

static bool brain_list(cw_call *call, cw_error *error) {
    cw_page page;
    if (!cw_read_page(call, &page, error)) {
        return false;
    }
    const char *next = NULL;
    cw_put_array(call->result, "brains");
    for (size_t index = 0; index < call->service->library.count; index++) {
        const cw_library_entry *entry = &call->service->library.items[index];
        if (cw_page_skips(&page, entry->brain->name)) {
            continue;
        }
        if (!cw_page_take(&page, call->result)) {
            next = entry->brain->name;
            break;
        }
        cw_write_begin_object(call->result);
        cw_put_text(call->result, "name", entry->brain->name);
        cw_put_integer(call->result, "version", (int64_t)entry->version);
        cw_write_end_object(call->result);
    }
    cw_write_end_array(call->result);
    cw_put_text(call->result, "cursor", next);
    return true;
}

static bool brain_delete(cw_call *call, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    if (!cw_service_brain(call->service, name, error)) {
        if (cw_built_in_brain_text(name)) {
            cw_fail(error, CW_FORBIDDEN, "the brain '%s' is built in", name);
        }
        return cw_fail_within(error, "name");
    }
    cw_service_remove_brain(call->service, name);
    put_holders(call, "worlds", name, NULL);
    return true;
}

#define NAME_PARAM                                                                                 \
    { "name", CW_IS_TEXT, "The brain's name.", .required = true }
#define VERSION_RESULT                                                                             \
    { "version", CW_IS_INTEGER, "From 1; 0 for a built-in brain.", .required = true }
#define WORLDS_PARAM                                                                               \
    { "worlds", CW_IS_ARRAY, "The worlds whose agents take the new version.", .items = CW_IS_TEXT }
#define RENAMES_PARAM                                                                              \
    {                                                                                              \
        "renames", CW_IS_OBJECT, "What those worlds' agents keep under a new name.",               \
            .fields = cw_renames_fields                                                            \
    }
#define WORLDS_RESULT                                                                              \
    {                                                                                              \
        "worlds", CW_IS_ARRAY, "The worlds that hold a version of it.", .required = true,          \
                                                                        .items = CW_IS_TEXT        \
    }

static const cw_rpc_param put_result[] = {
    NAME_PARAM,
    VERSION_RESULT,
    {"warnings", CW_IS_ARRAY, "Likely mistakes, each with a message and a path.", .required = true,
     .items = CW_IS_OBJECT, .fields = cw_finding_fields},
    {"dropped", CW_IS_ARRAY, "With `worlds`: what the upgrade had no place for.",
     .items = CW_IS_OBJECT, .fields = cw_dropped_fields},
    {"outdated", CW_IS_ARRAY, "The worlds that keep an earlier version.", .required = true,
     .items = CW_IS_TEXT},
    {0},
};

const cw_rpc_method cw_method_brain_put = {
    .name = "brain.put",
    .description = "Adds a brain to the library, or replaces the one of its name.",
    .handler = brain_put,
    .access = CW_WRITES,
    .params =
        CW_PARAMS({"brain", CW_IS_OBJECT, "The brain.", .required = true, .component = "brain"},
                  WORLDS_PARAM, RENAMES_PARAM),
    .result = put_result,
};

const cw_rpc_method cw_method_brain_patch = {
    .name = "brain.patch",
    .description = "Changes a brain of the library.",
    .handler = brain_patch,
    .access = CW_WRITES,
    .params = CW_PARAMS(NAME_PARAM,
                        {"patch", CW_IS_ARRAY, "An RFC 6902 patch to the brain as it was put.",
                         .required = true, .items = CW_IS_OBJECT},
                        WORLDS_PARAM, RENAMES_PARAM),
    .result = put_result,
};

const cw_rpc_method cw_method_brain_get = {
    .name = "brain.get",
    .description = "Reads a brain of the library, or a built-in one.",
    .handler = brain_get,
    .access = CW_READS,
    .params = CW_PARAMS(NAME_PARAM),
    .result = CW_PARAMS(NAME_PARAM, VERSION_RESULT,
                        {"brain", CW_IS_OBJECT, "As it was put.", .required = true}, WORLDS_RESULT),
};

const cw_rpc_method cw_method_brain_list = {
    .name = "brain.list",
    .description = "Lists the library, by name.",
    .handler = brain_list,
    .access = CW_READS,
    .params = CW_PARAMS(CW_PAGE_PARAMS),
    .result = CW_PARAMS({"brains", CW_IS_ARRAY, "One page.", .required = true,
                         .items = CW_IS_OBJECT, .fields = CW_PARAMS(NAME_PARAM, VERSION_RESULT)},
                        CW_CURSOR_RESULT),
};

const cw_rpc_method cw_method_brain_delete = {
    .name = "brain.delete",
    .description = "Removes a brain from the library. Worlds keep the version that they hold.",
    .handler = brain_delete,
    .access = CW_WRITES,
    .params = CW_PARAMS(NAME_PARAM),
    .result = CW_PARAMS(WORLDS_RESULT),
};
