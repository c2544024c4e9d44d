#include "service/dispatch.h"

#include "world/api/costs.h"
#include "json/tree.h"

#include <assert.h>
#include <inttypes.h>

enum { KEPT_SCRATCH = 8 << 20 };

int cw_rpc_code(cw_error_code code) {
    static const int codes[] = {
        [CW_INVALID] = -32602,     [CW_NOT_FOUND] = -32001,  [CW_EXISTS] = -32002,
        [CW_FORBIDDEN] = -32003,   [CW_OVER_LIMIT] = -32004, [CW_FENCED] = -32005,
        [CW_WRONG_STATE] = -32006, [CW_ELSEWHERE] = -32007,  [CW_INTERNAL] = -32603,
    };
    return codes[code];
}

bool cw_request_read(cJSON *json, cw_request *request, cw_error *error) {
    *request = (cw_request){0};
    if (!cJSON_IsObject(json)) {
        return cw_json_fail_type(json, "a request object", error);
    }
    const cJSON *id = cw_json_member(json, "id");
    if (id && !(id->type & (cJSON_Number | cJSON_String | cJSON_NULL))) {
        return cw_json_fail_type(id, "a string or a number", error) || cw_fail_within(error, "id");
    }
    request->id = id;
    if (!cw_json_check_keys(json, CW_KEYS("jsonrpc", "id", "method", "params"), error)) {
        return false;
    }
    const char *version = cJSON_GetStringValue(cw_json_member(json, "jsonrpc"));
    if (!version || strcmp(version, "2.0") != 0) {
        cw_fail(error, CW_INVALID, "a request needs \"jsonrpc\": \"2.0\"");
        return cw_fail_within(error, "jsonrpc");
    }
    if (!cw_json_as_text(cw_json_member(json, "method"), &request->method, error)) {
        return cw_fail_within(error, "method");
    }
    request->params = (cJSON *)cw_json_member(json, "params");
    if (request->params && !(request->params->type & (cJSON_Object | cJSON_Array | cJSON_NULL))) {
        cw_json_fail_type(request->params, "an object", error);
        return cw_fail_within(error, "params");
    }
    return true;
}

const cw_rpc_method *cw_find_method(const cw_service *service, const char *name, cw_error *error) {
    uint32_t index = cw_names_find(&service->root->method_names, name);
    if (index == CW_NONE) {
        cw_fail_unknown(error, CW_NOT_FOUND, "method", name,
                        cw_names_nearest(&service->root->method_names, name));
        return NULL;
    }
    return service->options.methods[index];
}

cw_rights cw_rights_needed(const cw_rpc_method *method) {
    if (method->access == CW_OPEN || method->access == CW_READS) {
        return method->access == CW_OPEN ? CW_RIGHTS_NONE : CW_RIGHTS_READ;
    }
    bool needs_full = method->for_operators || (cw_holds_library(method) && !method->for_games);
    return needs_full ? CW_RIGHTS_FULL : CW_RIGHTS_GAME;
}

static bool check_access(const cw_call *call, cw_error *error) {
    if (call->rights >= cw_rights_needed(call->method)) {
        return true;
    }
    if (call->rights == CW_RIGHTS_NONE) {
        return cw_fail(error, CW_FORBIDDEN, "this daemon needs a token: call server.auth first");
    }
    if (call->rights == CW_RIGHTS_READ) {
        return cw_fail(error, CW_FORBIDDEN, "%s changes things, and this token may only read",
                       call->method->name);
    }
    return cw_fail(error, CW_FORBIDDEN, "%s changes the %s, and this token may change only worlds",
                   call->method->name, call->method->for_operators ? "fleet" : "library");
}

static bool check_held_worlds(const cw_call *call, const cw_grant *grant, cw_error *error) {
    cw_hold_set holds = {0};
    bool allowed = true;
    call->method->holds(call->params, &holds);
    for (size_t i = 0; allowed && i < holds.worlds.count; i++) {
        allowed = cw_grant_check_world(grant, holds.worlds.items[i], error);
    }
    CW_FREE_VECTOR(holds.worlds);
    return allowed;
}

// Before anything else is looked at, so that no other error tells of a foreign world.
static bool check_worlds(const cw_call *call, cw_error *error) {
    const cw_grant *grant = cw_service_grant(call->service);
    if (cw_grant_has_all_worlds(grant) || call->method->access == CW_OPEN) {
        return true;
    }
    const char *name = cJSON_GetStringValue(cw_json_member(call->params, "world"));
    if (name && !cw_grant_check_world(grant, name, error)) {
        return cw_fail_within(error, "world");
    }
    const cJSON *list = cw_json_member(call->params, "worlds");
    size_t index = 0;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next, index++) {
        if (cJSON_IsString(item) && !cw_grant_check_world(grant, item->valuestring, error)) {
            return cw_fail_within(error, "worlds[%zu]", index);
        }
    }
    return !call->method->holds || check_held_worlds(call, grant, error);
}

static bool check_fence(const cw_call *call, const cw_hosted *world, cw_error *error) {
    return !world || !call->is_fenced || !call->is_fenced(call->session, world) ||
           cw_fail(error, CW_FENCED,
                   "this connection is fenced: another has attached to world '%s' since",
                   world->name);
}

// Fences are checked here rather than in handlers, because a journal is replayed without them.
static bool find_world(cw_call *call, cw_error *error) {
    const cw_rpc_method *method = call->method;
    bool guarded = method->access != CW_READS && !method->unfenced;
    if (method->in_world) {
        const char *name = cJSON_GetStringValue(cw_json_member(call->params, "world"));
        call->world = cw_service_world(call->service, name ? name : "default", error);
        if (!call->world || (guarded && !check_fence(call, call->world, error))) {
            return cw_fail_within(error, "world");
        }
    }
    const cJSON *others = guarded ? cw_json_member(call->params, "worlds") : NULL;
    for (size_t i = 0; cJSON_IsString(others) && i < call->service->worlds.count; i++) {
        if (!check_fence(call, call->service->worlds.items[i], error)) {
            return cw_fail_within(error, "worlds");
        }
    }
    size_t index = 0;
    for (const cJSON *item = others ? others->child : NULL; item; item = item->next, index++) {
        if (cJSON_IsString(item) &&
            !check_fence(call, cw_service_world(call->service, item->valuestring, NULL), error)) {
            return cw_fail_within(error, "worlds[%zu]", index);
        }
    }
    return true;
}

// The world that it makes, or else the one that it names; or NULL.
static const char *subject_of(const cw_call *call) {
    const char *param = call->method->new_world_param;
    return cJSON_GetStringValue(cw_json_member(call->params, param ? param : "world"));
}

static bool announce_change(const cw_call *call, const char *text, size_t length, cw_error *error) {
    const cw_service_host *host = &call->service->options.host;
    cw_change change = {.request = text,
                        .length = length,
                        .world = call->world,
                        .deletes_world = call->method->deletes_world};
    if (call->method->creates_world) {
        const char *name = subject_of(call);
        change.new_world = name ? name : "default";
    }
    return !host->before_write || host->before_write(host->user, &change, error);
}

static bool run_in_sequence(cw_call *call, cw_error *error) {
    int64_t sequence = 0;
    if (!cw_json_get_integer(call->params, "sequence", 1, CW_JSON_MAX_INTEGER, &sequence, error) ||
        !call->method->handler(call, error)) {
        return false;
    }
    if (sequence) {
        call->world->sequence = sequence;
    }
    return true;
}

void cw_begin_read(const cw_service *service, cw_world *world) {
    cw_world_begin_query_budget(world, service->options.limits.read_candidates);
}

bool cw_end_read(const cw_service *service, cw_world *world, cw_error *error) {
    bool skipped = cw_world_skipped_query(world);
    cw_world_end_query_budget(world);
    return !skipped || cw_fail(error, CW_OVER_LIMIT,
                               "one agent's queries test more than %" PRIu64
                               " candidates (limits.read_candidates)",
                               service->options.limits.read_candidates);
}

static bool handle_read(cw_call *call, cw_error *error) {
    cw_world *world = call->world->world;
    cw_error unwanted;
    cw_begin_read(call->service, world);
    bool succeeded = call->method->handler(call, error);
    bool must_be_whole = succeeded && !call->method->partial;
    bool whole = cw_end_read(call->service, world, must_be_whole ? error : &unwanted);
    return must_be_whole ? whole : succeeded;
}

static void audit(const cw_call *call) {
    const cw_rpc_method *method = call->method;
    const char *world = subject_of(call);
    if (cw_holds_library(method)) {
        const char *name = cJSON_GetStringValue(cw_json_member(call->params, "name"));
        cw_audit(&call->service->options.host, call->caller, method->name, NULL,
                 call->audit_detail ? call->audit_detail : name);
    } else if (method->creates_world || method->deletes_world || method->audited) {
        const char *usual = method->in_world || method->creates_world ? "default" : NULL;
        cw_audit(&call->service->options.host, call->caller, method->name, world ? world : usual,
                 call->audit_detail);
    }
}

static bool handle(cw_call *call, cw_error *error) {
    const cw_rpc_method *method = call->method;
    if (call->world && method->access == CW_READS) {
        return handle_read(call, error);
    }
    if (call->world && method->access == CW_WRITES) {
        call->world->usage.used_at = cw_service_now(call->service);
    }
    bool succeeded = run_in_sequence(call, error);
    if (succeeded && call->caller) {
        audit(call);
    }
    return succeeded;
}

static bool run_handler(cw_call *call, const char *text, size_t length, cw_error *error) {
    const cw_service_host *host = &call->service->options.host;
    call->preparing = call->method->prepare && call->may_wait && host->start_background;
    bool journaled = call->journaled && !call->preparing && call->method->access == CW_WRITES;
    if (journaled && !announce_change(call, text, length, error)) {
        cw_service_give_up_place(call->service);
        return false;
    }
    call->service->worlds_changed |= call->method->access != CW_READS;
    // The call borrows the scratch arena, so a handler may itself make a call.
    cw_arena scratch = call->service->scratch;
    call->service->scratch = (cw_arena){0};
    call->arena = &scratch;
    bool succeeded = (call->preparing ? call->method->prepare : handle)(call, error);
    call->arena = NULL;
    cw_arena_reset(&scratch);
    if (cw_arena_size(&scratch) > KEPT_SCRATCH) {
        cw_arena_free(&scratch);
    }
    cw_arena_free(&call->service->scratch);
    call->service->scratch = scratch;
    cw_service_give_up_place(call->service);
    if (journaled && host->after_write) {
        host->after_write(host->user, succeeded);
    }
    return succeeded;
}

bool cw_dispatch(cw_call *call, cJSON *params, const char *text, size_t length, cw_error *error) {
    assert(!call->session == !call->is_fenced);
    if (!check_access(call, error)) {
        return false;
    }
    if (params && params->child && !cJSON_IsObject(params)) {
        return cw_fail(error, CW_INVALID,
                       "parameters go by name: expected an object, found a list");
    }
    cJSON none = {.type = cJSON_Object};
    params = params && params->child ? params : &none;
    call->params = params;
    cw_service *service = call->service;
    cw_caller *outer = service->caller;
    service->caller = call->caller ? call->caller : outer;
    bool succeeded = check_worlds(call, error) &&
                     cw_check_params(call->method->params, params, error) &&
                     find_world(call, error) && run_handler(call, text, length, error);
    service->caller = outer;
    if (call->caller) {
        cw_memory_release(service->options.memory, call->caller->reserved_memory);
        call->caller->reserved_memory = 0;
    }
    call->params = NULL;
    return succeeded;
}

// With `text`, the request is journaled.
static bool call_directly(cw_service *service, const char *name, cJSON *params, const char *text,
                          size_t length, cw_writer *result, cw_error *error) {
    cw_writer unwanted = {0};
    cw_writer error_data = {0};
    cw_call call = {.service = service,
                    .rights = CW_RIGHTS_FULL,
                    .journaled = text != NULL,
                    .method = cw_find_method(service, name, error),
                    .result = result ? result : &unwanted,
                    .error_data = &error_data};
    size_t start = call.result->length;
    cw_write_begin_object(call.result);
    bool succeeded = call.method && cw_dispatch(&call, params, text, length, error);
    cw_write_end_object(call.result);
    call.result->length = succeeded ? call.result->length : start;
    cw_writer_free(&unwanted);
    cw_writer_free(&error_data);
    return succeeded;
}

bool cw_service_call(cw_service *service, const char *method, const cJSON *params,
                     cw_writer *result, cw_error *error) {
    if (params && !cJSON_IsNull(params) && !cw_json_expect_object(params, error)) {
        return false;
    }
    cw_arena arena = {0};
    bool succeeded = call_directly(service, method, params ? cw_json_copy(&arena, params) : NULL,
                                   NULL, 0, result, error);
    cw_arena_free(&arena);
    return succeeded;
}

static bool run_text(cw_service *service, const char *request, size_t length, bool journaled,
                     cw_writer *result, cw_error *error) {
    cw_arena arena = {0};
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    cJSON *json = cw_json_parse(&arena, request, length, options, error);
    const char *method = NULL;
    bool succeeded = json && cw_json_require(json, "method", error) &&
                     cw_json_get_text(json, "method", &method, error) &&
                     call_directly(service, method, (cJSON *)cw_json_member(json, "params"),
                                   journaled ? request : NULL, length, result, error);
    cw_arena_free(&arena);
    return succeeded;
}

bool cw_service_apply(cw_service *service, const char *request, size_t length, cw_writer *result,
                      cw_error *error) {
    return run_text(service, request, length, false, result, error);
}

bool cw_service_submit(cw_service *service, const char *request, size_t length, cw_error *error) {
    return run_text(service, request, length, true, NULL, error);
}

void cw_hold_named_world(const cJSON *params, cw_hold_set *holds) {
    const char *name = cJSON_GetStringValue(cw_json_member(params, "world"));
    CW_PUSH(holds->worlds, name ? name : "default");
}
