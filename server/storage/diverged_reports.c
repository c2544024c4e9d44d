#include "server/storage/diverged_reports.h"

#include "service/method.h"
#include "wire/values.h"
#include "world/api/agents.h"
#include "world/api/control.h"
#include "world/api/inspect.h"

typedef struct {
    cw_diverged_reports *reports;
    cw_service *service;
    const cw_hosted *world;
    bool partial;
    cw_arena arena;
} request_state;

// Opens a request with a list of one object, whose members follow.
static void begin_request(cw_writer *request, const request_state *state, const char *method,
                          const char *list) {
    cw_write_begin_object(request);
    cw_put_text(request, "method", method);
    cw_put_object(request, "params");
    cw_put_text(request, "world", state->world->name);
    if (state->partial) {
        cw_put_bool(request, "partial", true);
    }
    cw_put_array(request, list);
    cw_write_begin_object(request);
}

static void copy_member(cw_writer *request, const char *key, const cJSON *value) {
    if (value) {
        cw_write_key(request, key);
        cw_write_tree(request, value);
    }
}

// Reports that run or, without one, only sets the facts.
static bool apply_as(request_state *state, const cJSON *report, const cw_run *run,
                     cw_error *error) {
    cw_writer request = {0};
    if (run) {
        begin_request(&request, state, "action.report", "reports");
        copy_member(&request, "agent", cw_json_member(report, "agent"));
        copy_member(&request, "result", cw_json_member(report, "result"));
        cw_write_key(&request, "run");
        cw_write_run(&request, *run);
    } else {
        begin_request(&request, state, "agent.set", "agents");
        copy_member(&request, "id", cw_json_member(report, "agent"));
    }
    copy_member(&request, "facts", cw_json_member(report, "facts"));
    cw_write_end_object(&request);
    cw_write_end_array(&request);
    cw_write_end_object(&request);
    cw_write_end_object(&request);
    bool done = cw_service_apply(state->service, request.bytes, request.length, NULL, error);
    cw_writer_free(&request);
    return done;
}

// Of the agent's running actions, the one that a report is likeliest to be for.
static bool find_oldest_run(request_state *state, cw_handle agent, cw_run *oldest) {
    cw_world *world = state->world->world;
    bool found = false;
    for (uint32_t channel = 0; channel < cw_agent_brain(world, agent)->channels.count; channel++) {
        cw_event start;
        if (cw_agent_running(world, agent, channel, &state->arena, &start) &&
            (!found || start.action.run.number < oldest->number)) {
            *oldest = start.action.run;
            found = true;
        }
    }
    return found;
}

static bool apply_report(request_state *state, const cJSON *report, cw_error *error) {
    cw_world *world = state->world->world;
    const char *token = cJSON_GetStringValue(cw_json_member(report, "run"));
    const cJSON *agent_id = cw_json_member(report, "agent");
    cw_id id;
    cw_run run;
    cw_handle agent = agent_id && cw_read_id(agent_id, &id, error) ? cw_agent_find(world, id) : 0;
    if (!agent || !token || !cw_parse_run(token, &run)) {
        return true;
    }
    cw_run_status status = cw_agent_run_status(world, agent, run);
    cw_names *tokens = &state->reports->tokens;
    if (status == CW_RUN_FOREIGN || cw_names_find(tokens, token) != CW_NONE) {
        return true; // it was stale the first time too
    }
    cw_names_add(tokens, token);
    if (status == CW_RUN_OPEN) {
        return apply_as(state, report, &run, error);
    }
    state->reports->rematched++;
    if (status == CW_RUN_FUTURE && find_oldest_run(state, agent, &run)) {
        return apply_as(state, report, &run, error);
    }
    return !cJSON_IsObject(cw_json_member(report, "facts")) || apply_as(state, report, NULL, error);
}

static bool apply_reports(request_state *state, const cJSON *params, cw_error *error) {
    const char *name = cJSON_GetStringValue(cw_json_member(params, "world"));
    state->world = cw_service_world(state->service, name ? name : "default", error);
    state->partial = cJSON_IsTrue(cw_json_member(params, "partial"));
    if (!state->world) {
        return false;
    }
    bool done = true;
    const cJSON *list = cw_json_member(params, "reports");
    const cJSON *report = NULL;
    cJSON_ArrayForEach (report, list) {
        cw_error failure;
        if (!apply_report(state, report, &failure)) {
            *error = failure;
            done = false;
        }
    }
    return done;
}

bool cw_diverged_apply(cw_diverged_reports *reports, cw_service *service, const char *request,
                       size_t length, cw_error *error) {
    request_state state = {.reports = reports, .service = service};
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *json = cw_json_parse(&state.arena, request, length, options, error);
    const char *method = cJSON_GetStringValue(cw_json_member(json, "method"));
    bool done = method && strcmp(method, "action.report") == 0
                    ? apply_reports(&state, cw_json_member(json, "params"), error)
                    : cw_service_apply(service, request, length, NULL, error);
    cw_arena_free(&state.arena);
    return done;
}

void cw_diverged_reports_free(cw_diverged_reports *reports) {
    cw_names_free(&reports->tokens);
}
