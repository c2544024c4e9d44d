// Placing, listing and moving the worlds of a fleet.
#include "methods/worlds/fleet.h"

#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "methods/worlds/worlds.h"

// Work that waits for the store, and then gives the result's members.
typedef struct {
    const cw_fleet *fleet;
    char *name; // a world's, or the first of a page
    cw_grant *grant;
    cw_page page;
    char *next_page;
    cw_writer members;
    bool succeeded;
    cw_error error;
} fleet_job;

static bool finish_job(void *state, cw_writer *result, cw_error *error) {
    const fleet_job *job = state;
    if (job->succeeded) {
        cw_write_raw(result, job->members.bytes, job->members.length);
    } else {
        *error = job->error;
    }
    return job->succeeded;
}

static void destroy_job(void *state) {
    fleet_job *job = state;
    cw_grant_release(job->grant);
    cw_writer_free(&job->members);
    free(job->next_page);
    free(job->name);
    free(job);
}

static cw_work new_work(const cw_call *call, const char *name,
                        void (*run)(void *state, const atomic_bool *cancelled)) {
    fleet_job *job = cw_allocate(1, sizeof *job);
    job->fleet = call->service->options.fleet;
    job->name = cw_copy_text(name ? name : "");
    job->grant = call->caller ? cw_grant_retain(call->caller->grant) : NULL;
    return (cw_work){job, run, finish_job, .destroy = destroy_job};
}

static void run_placement(void *state, const atomic_bool *cancelled) {
    (void)cancelled;
    fleet_job *job = state;
    cw_node_address address;
    job->fleet->place(job->fleet->user, job->name, &address);
    cw_put_text(&job->members, "node", address.text);
    job->succeeded = true;
}

bool cw_place_new_world(cw_call *call, const cw_hosted *hosted, cw_error *error) {
    if (!call->service->options.fleet || !cw_call_is_last(call)) {
        cw_put_world(call, hosted);
        return true;
    }
    cw_put_world_summary(call->result, cw_summary_of(hosted), cw_service_now(call->service));
    return cw_call_defer(call, new_work(call, hosted->name, run_placement), error);
}

static bool list_world(void *state, const cw_listed_world *world) {
    fleet_job *job = state;
    cw_writer *members = &job->members;
    if (!cw_grant_allows_world(job->grant, world->name)) {
        return true;
    }
    if (!cw_page_take(&job->page, members)) {
        job->next_page = cw_copy_text(world->name);
        return false;
    }
    cw_write_begin_object(members);
    cw_write_raw(members, world->members, strlen(world->members));
    if (world->node) {
        cw_put_text(members, "node", world->node);
    }
    if (world->http) {
        cw_put_text(members, "http", world->http);
    }
    cw_write_end_object(members);
    return true;
}

static void run_list(void *state, const atomic_bool *cancelled) {
    (void)cancelled;
    fleet_job *job = state;
    cw_put_array(&job->members, "worlds");
    job->succeeded =
        job->fleet->list_worlds(job->fleet->user, job->name, list_world, job, &job->error);
    cw_write_end_array(&job->members);
    cw_put_text(&job->members, "cursor", job->next_page);
}

bool cw_list_fleet_worlds(cw_call *call, cw_page page, cw_error *error) {
    cw_work work = new_work(call, page.cursor, run_list);
    ((fleet_job *)work.state)->page =
        (cw_page){.room = page.room, .end = page.end - call->result->length};
    return cw_call_defer_last(call, work, error);
}

static bool check_fleet(const cw_call *call, cw_error *error) {
    return call->service->options.fleet ||
           cw_fail(error, CW_WRONG_STATE,
                   "%s needs a node of a fleet, which is started with --store", call->method->name);
}

static bool check_all_worlds(const cw_call *call, cw_error *error) {
    return cw_grant_has_all_worlds(cw_service_grant(call->service)) ||
           cw_fail(error, CW_FORBIDDEN, "%s needs a token for all worlds", call->method->name);
}

static bool check_last(const cw_call *call, cw_error *error) {
    return cw_call_is_last(call) ||
           cw_fail(error, CW_INVALID, "%s must be the last of its batch", call->method->name);
}

static void run_nodes(void *state, const atomic_bool *cancelled) {
    (void)cancelled;
    fleet_job *job = state;
    cw_put_array(&job->members, "nodes");
    job->succeeded = job->fleet->list_nodes(job->fleet->user, &job->members, &job->error);
    cw_write_end_array(&job->members);
}

static bool fleet_nodes(cw_call *call, cw_error *error) {
    return check_all_worlds(call, error) && check_fleet(call, error) &&
           cw_call_defer_last(call, new_work(call, NULL, run_nodes), error);
}

static void run_drain(void *state, const atomic_bool *cancelled) {
    fleet_job *job = state;
    cw_drain_report report;
    job->succeeded = job->fleet->drain(job->fleet->user, cancelled, &report, &job->error);
    cw_put_integer(&job->members, "moved", (int64_t)report.moved);
    cw_put_integer(&job->members, "remaining", (int64_t)report.remaining);
}

static bool server_drain(cw_call *call, cw_error *error) {
    return check_all_worlds(call, error) && check_fleet(call, error) && check_last(call, error) &&
           cw_call_defer(call, new_work(call, NULL, run_drain), error);
}

static bool world_move(cw_call *call, cw_error *error) {
    const cw_fleet *fleet = call->service->options.fleet;
    if (!check_fleet(call, error) || !check_last(call, error)) {
        return false;
    }
    cw_hosted *world = call->world;
    cw_node_address address;
    call->world = NULL;
    cw_put_integer(call->result, "tick", cw_world_tick(world->world));
    if (!fleet->move(fleet->user, call->service, world, cw_text_param(call, "to"), &address,
                     error)) {
        return false;
    }
    cw_put_text(call->result, "node", address.text);
    call->audit_detail = cw_arena_text(call->arena, address.text, strlen(address.text));
    return true;
}

static const char *const node_states[] = {"serving", "draining", NULL};

static const cw_rpc_param node_result[] = {
    {"node", CW_IS_TEXT, "Its address.", .required = true},
    {"http", CW_IS_TEXT, "The URL of its HTTP port, if it has one."},
    {"state", CW_IS_TEXT, "Whether it takes worlds.", .required = true, .choices = node_states},
    {"version", CW_IS_TEXT, "Its release.", .required = true},
    {"worlds", CW_IS_INTEGER, "The number that it owns.", .required = true},
    {"agents", CW_IS_INTEGER, "In those.", .required = true},
    {"load", CW_IS_NUMBER, "The seconds of ticking in a second, over the last ten or so.",
     .required = true},
    {"workers", CW_IS_INTEGER, "Its threads that simulate.", .required = true},
    {"self", CW_IS_BOOL, "Whether it is the one that answers.", .required = true},
    {0},
};

const cw_rpc_method cw_method_fleet_nodes = {
    .name = "fleet.nodes",
    .description = "Lists the fleet's live nodes. It needs a token for all worlds.",
    .handler = fleet_nodes,
    .access = CW_READS,
    .result = CW_PARAMS({"nodes", CW_IS_ARRAY, "By address.", .required = true,
                         .items = CW_IS_OBJECT, .fields = node_result}),
};

const cw_rpc_method cw_method_server_drain = {
    .name = "server.drain",
    .description = "Moves this node's worlds to others. It takes no more until it is restarted.",
    .handler = server_drain,
    .access = CW_ACTS,
    .for_operators = true,
    .audited = true,
    .result =
        CW_PARAMS({"moved", CW_IS_INTEGER, "The worlds that it has moved.", .required = true},
                  {"remaining", CW_IS_INTEGER,
                   "Those that no node could take. They go as soon as one can.", .required = true}),
};

const cw_rpc_method cw_method_world_move = {
    .name = "world.move",
    .description = "Hands a live world to another node of the fleet.",
    .handler = world_move,
    .access = CW_ACTS,
    .in_world = true,
    .unfenced = true,
    .for_operators = true,
    .audited = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, {"to", CW_IS_TEXT,
                                         "A node's address. By default, the least loaded other."}),
    .result = CW_PARAMS({"tick", CW_IS_INTEGER, "At which it moved.", .required = true},
                        {"node", CW_IS_TEXT, "Its owner now.", .required = true}),
};
