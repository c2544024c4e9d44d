#include "methods/brains/library.h"

#include "methods/common/lookup.h"

const cJSON *cw_library_definition(const cw_service *service, const char *name, cw_arena *arena,
                                   cw_error *error) {
    const cw_library_entry *entry = cw_service_brain(service, name, error);
    const char *text = entry ? entry->definition : cw_built_in_brain_text(name);
    cw_json_options options = {.file = true, .max_depth = CW_JSON_DEPTH_CEILING};
    return text ? cw_json_parse(arena, text, strlen(text), options, error) : NULL;
}

static const cJSON *find_include(void *context, const char *name, cw_error *error) {
    cw_call *call = context;
    const cJSON *given = NULL;
    cJSON_ArrayForEach (given, cw_param_of(call, "includes")) {
        const cJSON *its_name = cw_json_member(given, "name");
        if (cJSON_IsString(its_name) && strcmp(its_name->valuestring, name) == 0) {
            return given;
        }
    }
    return cw_library_definition(call->service, name, call->arena, error);
}

const cw_rpc_param cw_finding_fields[] = {
    {"message", CW_IS_TEXT, "What is wrong.", .required = true},
    {"path", CW_IS_TEXT, "Where in the brain, such as `actions.bake.effects[0]`.",
     .required = true},
    {"included", CW_IS_TEXT, "The included brain that the path is in."},
    {0},
};

void cw_put_findings(cw_writer *writer, const char *key, const cw_findings *findings) {
    cw_put_array(writer, key);
    for (size_t index = 0; index < findings->count; index++) {
        const cw_finding *finding = &findings->items[index];
        cw_write_begin_object(writer);
        cw_put_text(writer, "message", finding->error.message);
        cw_put_text(writer, "path", finding->error.path);
        if (finding->included[0]) {
            cw_put_text(writer, "included", finding->included);
        }
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static bool fail_with_finding(const cw_finding *finding, cw_error *error) {
    if (finding->included[0]) {
        cw_fail(error, finding->error.code, "in the included brain '%s', at %s: %s",
                finding->included, finding->error.path, finding->error.message);
        return cw_fail_within(error, "brain.include");
    }
    *error = finding->error;
    return cw_fail_within(error, "brain");
}

static bool check_includes(const cw_call *call, cw_error *error) {
    size_t index = 0;
    const cJSON *given = NULL;
    cJSON_ArrayForEach (given, cw_param_of(call, "includes")) {
        if (!cJSON_IsString(cw_json_member(given, "name"))) {
            cw_fail(error, CW_INVALID, "a brain needs a 'name' to be included by");
            return cw_fail_within(error, "includes[%zu]", index);
        }
        index++;
    }
    return true;
}

bool cw_compile_brain(cw_call *call, const cJSON *json, cw_compiled *compiled, cw_error *error) {
    const cw_limits *limits = &call->service->options.limits;
    *compiled = (cw_compiled){0};
    cw_write_tree(&compiled->definition, json);
    if (!CW_WITHIN_LIMIT(limits, brain_bytes, compiled->definition.length, "bytes in the brain",
                         error)) {
        return cw_fail_within(error, "brain");
    }
    if (!check_includes(call, error) ||
        !cw_service_reserve_memory(call->service, CW_MEMORY_BRIEF,
                                   compiled->definition.length * CW_COMPILED_BYTES_PER_BYTE,
                                   "compiling this brain", error)) {
        return false;
    }
    cw_brain_limits brain_limits = cw_limits_for_brains(limits);
    cw_brain_options options = {.find = find_include, .context = call, .limits = &brain_limits};
    compiled->brain = cw_brain_check(json, &options, &compiled->report);
    if (!compiled->brain) {
        cw_put_findings(call->error_data, "errors", &compiled->report.errors);
        return fail_with_finding(&compiled->report.errors.items[0], error);
    }
    return true;
}

void cw_compiled_free(cw_compiled *compiled) {
    if (compiled->brain) {
        cw_brain_release(compiled->brain);
    }
    cw_writer_free(&compiled->definition);
    cw_brain_report_free(&compiled->report);
}
