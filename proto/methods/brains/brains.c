// brain.*: the daemon's library.
#include "methods/brains/compile_ahead.h"
#include "methods/brains/upgrades.h"
#include "methods/brains/versions.h"
#include "methods/common/lookup.h"
#include "methods/common/page.h"
#include "methods/handlers.h"
#include "reader/document/patch.h"
#include "service/library.h"

#include <assert.h>
#include <inttypes.h>

static void describe_for_audit(cw_call *call, const cw_library_entry *entry,
                               const cw_upgrades *upgrades) {
    enum { NAMED_WORLDS = 8 };
    const char *name = entry->brain->name;
    bool is_default = cw_service_brain(call->service, name, NULL)->version == entry->version;
    cw_writer text = {0};
    cw_write_format(&text, "brain '%s', version %" PRIu64 "%s", name, entry->version,
                    is_default ? ", the default" : "");
    for (size_t index = 0; index < upgrades->worlds.count && index < NAMED_WORLDS; index++) {
        cw_write_format(&text, index ? ", '%s'" : "; upgraded '%s'",
                        upgrades->worlds.items[index]->name);
    }
    if (upgrades->worlds.count > NAMED_WORLDS) {
        cw_write_format(&text, " and %zu more", upgrades->worlds.count - NAMED_WORLDS);
    }
    call->audit_detail = cw_arena_text(call->arena, text.bytes, text.length);
    cw_writer_free(&text);
}

// Ends brain.put, brain.patch and brain.apply.
static void roll_out(cw_call *call, const cw_library_entry *entry, const cw_upgrades *upgrades) {
    const cw_brain *brain = entry->brain;
    cw_put_text(call->result, "name", brain->name);
    cw_put_integer(call->result, "version", (int64_t)entry->version);
    cw_apply_upgrades(call, upgrades);
    cw_put_holders(call, "outdated", brain->name, brain);
    describe_for_audit(call, entry, upgrades);
}

static const cw_library_entry *make_default(cw_service *service, const cw_library_entry *entry) {
    if (entry == cw_service_brain(service, entry->brain->name, NULL)) {
        return entry;
    }
    return cw_service_put_brain(service, entry->brain, entry->definition, entry->version);
}

// The default or the latest version, if it is what was compiled.
static const cw_library_entry *find_same(const cw_service *service, cw_compiled *compiled) {
    const char *name = compiled->brain->name;
    const cw_library_entry *candidates[] = {cw_service_brain(service, name, NULL),
                                            cw_library_latest(service->snapshot, name)};
    for (size_t index = 0; index < CW_COUNT_OF(candidates); index++) {
        const cw_library_entry *entry = candidates[index];
        if (entry && cw_brains_equal(entry->brain, compiled->brain) &&
            strcmp(entry->definition, cw_writer_text(&compiled->definition)) == 0) {
            return entry;
        }
    }
    return NULL;
}

static bool check_put(cw_call *call, const char *name, bool as_default, cw_error *error) {
    const cw_service *service = call->service;
    bool is_new = !cw_service_brain(service, name, NULL);
    if (is_new && !as_default) {
        cw_fail(error, CW_WRONG_STATE, "the first version of a brain must be its default");
        return cw_fail_within(error, "default");
    }
    return cw_check_expected_version(call, name, error) &&
           CW_WITHIN_LIMIT(&service->options.limits, brains, service->library.count + is_new,
                           "brains", error);
}

static bool install(cw_call *call, cw_compiled *compiled, cw_upgrades *upgrades, cw_error *error) {
    cw_service *service = call->service;
    const cw_library_entry *entry = find_same(service, compiled);
    const cw_brain *brain = entry ? entry->brain : compiled->brain;
    bool as_default = !cJSON_IsFalse(cw_param_of(call, "default"));
    *upgrades = (cw_upgrades){.brain = brain, .introduces = !as_default};
    if (!check_put(call, brain->name, as_default, error) ||
        !cw_check_upgrades(call, upgrades, error) ||
        !cw_service_reserve(service, cw_bytes_to_log(service, brain, compiled->definition.length),
                            error)) {
        return false;
    }
    bool is_new = !entry;
    if (is_new) {
        entry = (as_default ? cw_service_put_brain : cw_service_keep_version)(
            service, brain, cw_writer_text(&compiled->definition), 0);
    }
    roll_out(call, as_default ? make_default(service, entry) : entry, upgrades);
    cw_put_findings(call->result, "warnings", &compiled->report.warnings);
    if (is_new) {
        cw_trim_versions(service, brain->name);
    }
    return true;
}

static bool put_definition(cw_call *call, const cJSON *definition, cw_error *error) {
    if (call->preparing) {
        return cw_compile_ahead(call, definition, error);
    }
    cw_compiled compiled;
    cw_upgrades upgrades = {0};
    bool done = cw_compile_prepared(call, definition, &compiled, error) &&
                install(call, &compiled, &upgrades, error);
    cw_upgrades_free(&upgrades);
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

// Without `default`, only a rollout to every world of the daemon changes the library.
static bool read_default(const cw_call *call, bool *as_default, cw_error *error) {
    bool may = call->rights == CW_RIGHTS_FULL;
    *as_default = may && cJSON_IsString(cw_param_of(call, "worlds")) &&
                  cw_grant_has_all_worlds(cw_service_grant(call->service));
    if (!cw_json_get_bool(call->params, "default", as_default, error)) {
        return false;
    }
    if (*as_default && !may) {
        cw_fail(error, CW_FORBIDDEN, "this token may change only worlds, not a brain's default");
        return cw_fail_within(error, "default");
    }
    return true;
}

static void put_applied(const cw_call *call, const cw_upgrades *upgrades) {
    cw_put_array(call->result, "worlds");
    for (size_t index = 0; index < upgrades->worlds.count; index++) {
        cw_write_text(call->result, upgrades->worlds.items[index]->name);
    }
    cw_write_end_array(call->result);
    cw_put_array(call->result, "missing");
    for (const cJSON *name = cw_param_of(call, "worlds")->child; name; name = name->next) {
        if (!cw_service_world(call->service, name->valuestring, NULL)) {
            cw_write_text(call->result, name->valuestring);
        }
    }
    cw_write_end_array(call->result);
}

static bool brain_apply(cw_call *call, cw_error *error) {
    cw_service *service = call->service;
    bool as_default = false;
    const cw_library_entry *entry =
        read_default(call, &as_default, error) ? cw_named_version(call, error) : NULL;
    if (!entry) {
        return false;
    }
    cw_upgrades upgrades = {.brain = entry->brain, .skips_missing = true, .introduces = true};
    size_t bytes = cw_bytes_to_log(service, entry->brain, strlen(entry->definition));
    bool valid =
        cw_check_upgrades(call, &upgrades, error) && cw_service_reserve(service, bytes, error);
    if (valid) {
        roll_out(call, as_default ? make_default(service, entry) : entry, &upgrades);
        put_applied(call, &upgrades);
    }
    cw_upgrades_free(&upgrades);
    return valid;
}

// A version that brain.get gives. A world may run one that the library does not have.
typedef struct {
    const cw_library_entry *entry; // or NULL
    const char *text;
} found_version;

static bool find_in_world(const cw_call *call, found_version *found, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    const cw_hosted *hosted = cw_service_world(call->service, cw_world_param(call), error);
    if (!hosted) {
        return cw_fail_within(error, "world");
    }
    const cw_brain *brain = cw_world_brain(hosted->world, name);
    if (!brain) {
        cw_fail(error, CW_NOT_FOUND, "world '%s' has no brain '%s'", hosted->name, name);
        return cw_fail_within(error, "name");
    }
    found->entry = cw_library_identify(call->service->snapshot, brain);
    found->text = found->entry ? found->entry->definition : brain->source;
    return true;
}

static bool find_version(const cw_call *call, found_version *found, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    bool numbered = cw_param_of(call, "version") != NULL;
    if (cw_param_of(call, "world") && numbered) {
        cw_fail(error, CW_INVALID, "give either 'version' or 'world'");
        return cw_fail_within(error, "version");
    }
    if (cw_param_of(call, "world")) {
        return find_in_world(call, found, error);
    }
    found->entry = cw_named_version(call, error);
    const char *built_in = numbered ? NULL : cw_built_in_brain_text(name);
    found->text = found->entry ? found->entry->definition : built_in;
    return found->text != NULL;
}

static bool brain_get(cw_call *call, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    found_version found = {0};
    cw_json_options options = {.file = true, .max_depth = CW_JSON_DEPTH_CEILING};
    if (!find_version(call, &found, error)) {
        return false;
    }
    assert(found.text);
    const cJSON *definition =
        cw_json_parse(call->arena, found.text, strlen(found.text), options, error);
    if (!definition) {
        return false;
    }
    const cw_library_entry *usual = cw_service_brain(call->service, name, NULL);
    bool is_built_in = !usual && cw_built_in_brain_text(name);
    cw_put_text(call->result, "name", name);
    cw_write_key(call->result, "version");
    if (found.entry || is_built_in) {
        cw_write_integer(call->result, found.entry ? (int64_t)found.entry->version : 0);
    } else {
        cw_write_null(call->result);
    }
    cw_put_integer(call->result, "default_version", usual ? (int64_t)usual->version : 0);
    cw_write_key(call->result, "brain");
    cw_write_tree(call->result, definition);
    cw_put_holders(call, "worlds", name, NULL);
    cw_put_versions(call, name);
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
    cw_put_holders(call, "worlds", name, NULL);
    return true;
}

#define NAME_PARAM                                                                                 \
    { "name", CW_IS_TEXT, "The brain's name.", .required = true }
#define VERSION_RESULT                                                                             \
    { "version", CW_IS_INTEGER, "From 1; 0 for a built-in brain.", .required = true }
#define WORLDS_PARAM(needed)                                                                       \
    {                                                                                              \
        "worlds", CW_IS_ARRAY | CW_IS_TEXT,                                                        \
            "The worlds whose agents take that version, or `all`.",                                \
            .required = (needed), .items = CW_IS_TEXT, .choices = CW_KEYS("all")                   \
    }
#define PUT_PARAMS                                                                                 \
    WORLDS_PARAM(false), RENAMES_PARAM,                                                            \
        {"default", CW_IS_BOOL, "False makes a canary, which only `worlds` get.",                  \
         .fallback = "true"},                                                                      \
    {                                                                                              \
        "expect_version", CW_IS_INTEGER,                                                           \
            "Fails with -32006 unless this is the default version; 0 for a new brain."             \
    }
#define OUTDATED_RESULT                                                                            \
    {                                                                                              \
        "outdated", CW_IS_ARRAY, "The worlds that keep another version.", .required = true,        \
                                                                          .items = CW_IS_TEXT      \
    }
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

#define OTHER_NODES_RESULT                                                                         \
    {                                                                                              \
        "other_nodes", CW_IS_ARRAY,                                                                \
            "In a fleet `all` means this node's worlds. These nodes have the others.",             \
            .items = CW_IS_TEXT                                                                    \
    }

static const cw_rpc_param put_result[] = {
    NAME_PARAM,
    VERSION_RESULT,
    {"warnings", CW_IS_ARRAY, "Likely mistakes, each with a message and a path.", .required = true,
     .items = CW_IS_OBJECT, .fields = cw_finding_fields},
    {"dropped", CW_IS_ARRAY, "With `worlds`: what the upgrade had no place for.",
     .items = CW_IS_OBJECT, .fields = cw_dropped_fields},
    OTHER_NODES_RESULT,
    OUTDATED_RESULT,
    {0},
};

const cw_rpc_method cw_method_brain_put = {
    .name = "brain.put",
    .description =
        "Adds a brain to the library, or a version of it. The same text again changes nothing.",
    .handler = brain_put,
    .prepare = brain_put,
    .access = CW_WRITES,
    .params = CW_PARAMS(
        {"brain", CW_IS_OBJECT, "The brain.", .required = true, .component = "brain"}, PUT_PARAMS),
    .result = put_result,
};

const cw_rpc_method cw_method_brain_patch = {
    .name = "brain.patch",
    .description = "Changes a brain of the library.",
    .handler = brain_patch,
    .prepare = brain_patch,
    .access = CW_WRITES,
    .params = CW_PARAMS(NAME_PARAM,
                        {"patch", CW_IS_ARRAY, "An RFC 6902 patch to the brain as it was put.",
                         .required = true, .items = CW_IS_OBJECT},
                        PUT_PARAMS),
    .result = put_result,
};

const cw_rpc_method cw_method_brain_apply = {
    .name = "brain.apply",
    .description = "Rolls a version that the library keeps out to worlds, or back.",
    .handler = brain_apply,
    .access = CW_WRITES,
    .for_games = true,
    .params = CW_PARAMS(
        NAME_PARAM, {"version", CW_IS_INTEGER, "Without it, the default version."},
        WORLDS_PARAM(true), RENAMES_PARAM,
        {"default", CW_IS_BOOL,
         "Whether it becomes the default, as it does when `worlds` is all of the daemon's."}),
    .result = CW_PARAMS(
        NAME_PARAM, VERSION_RESULT,
        {"worlds", CW_IS_ARRAY, "Those that it changed.", .required = true, .items = CW_IS_TEXT},
        {"missing", CW_IS_ARRAY, "The names in `worlds` that no world has.", .required = true,
         .items = CW_IS_TEXT},
        {"dropped", CW_IS_ARRAY, "What the upgrade had no place for.", .required = true,
         .items = CW_IS_OBJECT, .fields = cw_dropped_fields},
        OTHER_NODES_RESULT, OUTDATED_RESULT),
};

const cw_rpc_method cw_method_brain_get = {
    .name = "brain.get",
    .description = "Reads a brain of the library or of a world, or a built-in one.",
    .handler = brain_get,
    .access = CW_READS,
    .params = CW_PARAMS(NAME_PARAM, {"version", CW_IS_INTEGER, "Without it, the default version."},
                        {"world", CW_IS_TEXT, "Instead: the version that this world runs."}),
    .result = CW_PARAMS(
        NAME_PARAM,
        {"version", CW_IS_INTEGER | CW_IS_NULL,
         "From 1; 0 for a built-in brain; null for a world's that the library does not have.",
         .required = true},
        {"default_version", CW_IS_INTEGER, "The one that a new world gets; 0 if there is none.",
         .required = true},
        {"brain", CW_IS_OBJECT, "As it was put.", .required = true}, WORLDS_RESULT,
        {"versions", CW_IS_ARRAY, "Those that are kept, the latest first.", .required = true,
         .items = CW_IS_OBJECT, .fields = cw_version_fields}),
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
