#include "methods/brains/compile_ahead.h"

#include "service/library.h"
#include "json/tree.h"

typedef struct {
    cw_service service; // has only the limits, and the library as it was
    cw_caller caller;   // for the memory that compiling reserves
    cw_arena arena;
    const cJSON *json, *params;
    cw_compiled compiled;
    bool succeeded;
    cw_error error;
    cw_writer error_data;
} compilation;

static void compile(void *state, const atomic_bool *cancelled) {
    (void)cancelled;
    compilation *job = state;
    cw_call call = {.service = &job->service,
                    .params = job->params,
                    .arena = &job->arena,
                    .error_data = &job->error_data};
    job->succeeded = cw_compile_brain(&call, job->json, &job->compiled, &job->error);
    cw_memory_release(job->service.options.memory, job->caller.reserved_memory);
}

static void destroy(void *state) {
    compilation *job = state;
    cw_compiled_free(&job->compiled);
    cw_library_release(job->service.snapshot);
    cw_writer_free(&job->error_data);
    cw_arena_free(&job->arena);
    free(job);
}

bool cw_compile_ahead(cw_call *call, const cJSON *json, cw_error *error) {
    compilation *job = cw_allocate(1, sizeof *job);
    job->service.options.limits = call->service->options.limits;
    job->service.options.memory = call->service->options.memory;
    job->service.caller = &job->caller;
    job->service.root = call->service->root;
    cw_service_swap_library(&job->service, cw_library_retain(call->service->snapshot));
    job->json = cw_json_copy(&job->arena, json);
    job->params = cw_json_new(&job->arena, cJSON_Object);
    return cw_call_defer(call, (cw_work){job, compile, .destroy = destroy}, error);
}

// Includes come from the library, and so does the brain that a patch changes.
static bool is_current(const compilation *job, const cw_call *call, const cJSON *json) {
    bool is_whole =
        json == cw_json_member(call->params, "brain") && !cw_json_member(json, "include");
    return is_whole || job->service.library_changes == call->service->library_changes;
}

bool cw_compile_prepared(cw_call *call, const cJSON *json, cw_compiled *compiled, cw_error *error) {
    compilation *job = call->prepared;
    if (!job || !is_current(job, call, json)) {
        return cw_compile_brain(call, json, compiled, error);
    }
    *compiled = job->compiled;
    job->compiled = (cw_compiled){0};
    if (!job->succeeded) {
        *error = job->error;
        cw_write_bytes(call->error_data, job->error_data.bytes, job->error_data.length);
    }
    return job->succeeded;
}
