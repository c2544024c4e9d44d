// server.info, server.stats and server.auth.
#include "brain/brain.h"
#include "expr/compile.h"
#include "methods/handlers.h"
#include "service/summary.h"
#include "session/session_state.h"
#include "wire/values.h"
#include "world/api/save.h"

enum { PROTOCOL_VERSION = 1 };

static void put_count(cw_writer *result, const char *key, uint64_t count) {
    cw_put_integer(result, key, (int64_t)count);
}

static void put_milliseconds(cw_writer *result, const char *key, uint64_t nanoseconds) {
    cw_put_number(result, key, (double)nanoseconds / 1e6);
}

static void put_fixed_limits(cw_writer *result) {
    cw_put_object(result, "fixed_limits");
    cw_put_integer(result, "id_bytes", CW_LONGEST_ID);

    cw_put_integer(result, "expression_height", CW_MOST_HEIGHT);
    cw_put_integer(result, "expression_bytes", CW_MOST_EXPANDED);
    cw_put_integer(result, "inlined_bytes", CW_MOST_INLINED);
    cw_write_end_object(result);
}

static bool info(cw_call *call, cw_error *error) {
    (void)error;
    const cw_service_options *options = &call->service->options;
    cw_writer *result = call->result;
    cw_put_text(result, "name", "clockwork");
    cw_put_text(result, "version", CLOCKWORK_VERSION);
    cw_put_integer(result, "protocol", PROTOCOL_VERSION);
    cw_put_integer(result, "simulation", CW_SIMULATION_VERSION);
    cw_write_key(result, "limits");
    cw_limits_write(result, &options->limits);
    put_fixed_limits(result);
    if (options->host.write_info) {
        options->host.write_info(options->host.user, result);
    }
    return true;
}

static void put_machines(cw_writer *result, const cw_world_summary *world) {
    cw_put_array(result, "machines");
    for (size_t index = 0; index < world->brains.count; index++) {
        const cw_brain_summary *held = &world->brains.items[index];
        const cw_brain *brain = held->brain;
        for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
            cw_machine_stats stats = held->machines[machine];
            cw_write_begin_object(result);
            cw_put_text(result, "brain", brain->name);
            cw_put_text(result, "machine", brain->machines[machine].name);
            put_count(result, "agents", held->agents);
            put_count(result, "visits", stats.visits);
            put_count(result, "transitions", stats.transitions);
            put_milliseconds(result, "ms", stats.nanoseconds);
            cw_write_end_object(result);
        }
    }
    cw_write_end_array(result);
}

static void put_counters(cw_writer *result, const cw_world_counters *total) {
    put_count(result, "thinks", total->thinks);
    put_count(result, "searches", total->searches);
    put_count(result, "cache_hits", total->cache_hits);
    put_count(result, "search_work", total->search_work);
    cw_put_object(result, "plans");
    for (int status = CW_PLAN_FOUND; status <= CW_PLAN_BUDGET; status++) {
        put_count(result, cw_plan_status_text((cw_plan_status)status), total->plans[status]);
    }
    cw_write_end_object(result);
    cw_put_object(result, "actions");
    put_count(result, "started", total->actions_started);
    for (int end = CW_DONE; end <= CW_TIMEOUT; end++) {
        put_count(result, cw_result_name((cw_result)end), total->actions_ended[end]);
    }
    cw_write_end_object(result);
    put_count(result, "transitions", total->transitions);
    put_count(result, "chains_capped", total->chains_capped);
    put_count(result, "sends_dropped", total->sends_dropped);
}

static void put_overrun_report(cw_writer *result, const cw_overrun_report *report) {
    if (report->overrunning) {
        cw_put_object(result, "overrunning");
        cw_put_text(result, "brain", report->brain[0] ? report->brain : NULL);
        cw_put_text(result, "query", report->query[0] ? report->query : NULL);
        cw_write_end_object(result);
    }
}

static void write_world(cw_writer *result, const cw_world_summary *world) {
    cw_world_stats stats = world->stats;
    cw_write_begin_object(result);
    cw_put_text(result, "world", world->name);
    cw_put_integer(result, "tick", world->tick);
    put_count(result, "agents", world->agents);
    put_count(result, "overruns", world->overruns);
    put_overrun_report(result, &world->overrun_report);
    cw_put_histogram(result, "tick_ms", world->tick_time);
    cw_put_object(result, "last_tick_ms");
    for (int phase = 0; phase < CW_PHASES; phase++) {
        put_milliseconds(result, cw_phase_names[phase], stats.phase_nanoseconds[phase]);
    }
    cw_write_end_object(result);
    put_counters(result, &stats.total);
    put_count(result, "searches_waiting", stats.searches_waiting);
    put_count(result, "searches_long", stats.searches_long);
    put_machines(result, world);
    cw_write_end_object(result);
}

static void put_totals(cw_writer *result, const cw_service *service) {
    const cw_service_stats *stats = &service->root->stats;
    cw_histogram request_times = cw_service_request_times(service);
    cw_put_number(result, "uptime", (double)(cw_service_now(service) - service->started) / 1e9);
    put_count(result, "requests", stats->requests);
    put_count(result, "errors", stats->errors);
    cw_put_histogram(result, "request_ms", &request_times);
    put_count(result, "ticks", stats->ticks);
    put_count(result, "notifications", stats->notifications);
    put_count(result, "connections", stats->sessions);
    put_count(result, "connections_opened", stats->sessions_opened);
    put_count(result, "connections_dropped", stats->sessions_dropped);
    put_count(result, "subscriptions", stats->subscriptions);
    put_count(result, "background_jobs", stats->background_jobs);
    put_count(result, "brains", service->library.count);
}

static bool stats(cw_call *call, cw_error *error) {
    const cw_service *service = call->service;
    const char *name = cJSON_GetStringValue(cw_json_member(call->params, "world"));
    const cw_hosted *only = name ? cw_service_world(service, name, error) : NULL;
    if (name && !only) {
        return cw_fail_within(error, "world");
    }
    put_totals(call->result, service);
    cw_put_array(call->result, "worlds");
    cw_summaries worlds = cw_summaries_open(service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        if (!only || only->serial == world->serial) {
            write_world(call->result, world);
        }
    }
    cw_summaries_close(&worlds);
    cw_write_end_array(call->result);
    if (service->options.host.write_stats) {
        service->options.host.write_stats(service->options.host.user, call->result);
    }
    return true;
}

static bool auth(cw_call *call, cw_error *error) {
    const char *token = cw_json_member(call->params, "token")->valuestring;
    cw_session *session = call->session;
    if (session && !cw_session_authenticate(session, token, error)) {
        return cw_fail_within(error, "token");
    }
    const cw_grant *grant = session ? session->caller.grant : NULL;
    cw_rights rights = grant ? grant->token.rights : CW_RIGHTS_FULL;
    cw_put_text(call->result, "access", cw_access_names[rights - CW_RIGHTS_READ]);
    if (!cw_grant_has_all_worlds(grant)) {
        cw_put_array(call->result, "worlds");
        for (size_t i = 0; i < grant->token.world_count; i++) {
            cw_write_text(call->result, grant->token.worlds[i]);
        }
        cw_write_end_array(call->result);
    }
    return true;
}

// One that the host adds.
#define HOST_MEMBER(name, types, description)                                                      \
    { name, types, description, .required = false }
#define MEMBER(name, types, description)                                                           \
    { name, types, description, .required = true }

const cw_rpc_method cw_method_server_info = {
    .name = "server.info",
    .description = "The daemon's version and every limit.",
    .handler = info,
    .of_node = true,
    .quick = true,
    .access = CW_READS,
    .result = CW_PARAMS(
        MEMBER("name", CW_IS_TEXT, "Always `clockwork`."),
        MEMBER("version", CW_IS_TEXT, "The release."),
        MEMBER("protocol", CW_IS_INTEGER, "Rises only when clients would break."),
        MEMBER("simulation", CW_IS_INTEGER, "Rises when hashes may change."),
        MEMBER("limits", CW_IS_OBJECT, "Each limit that the config can set, by name."),
        MEMBER("fixed_limits", CW_IS_OBJECT, "Those that it cannot."),
        HOST_MEMBER("data", CW_IS_BOOL, "Whether it keeps its state on disk."),
        HOST_MEMBER("node", CW_IS_TEXT, "Its address, in a fleet."),
        HOST_MEMBER("fsync", CW_IS_BOOL, "Whether writes reach the disk before their answers."),
        HOST_MEMBER("recording", CW_IS_BOOL, "Whether it records for a replay."),
        HOST_MEMBER("watch", CW_IS_BOOL, "Whether it reloads brain files.")),
};

const cw_rpc_method cw_method_server_stats = {
    .name = "server.stats",
    .description = "Counters and percentiles, since the daemon started.",
    .handler = stats,
    .of_node = true,
    .access = CW_READS,
    .params = CW_PARAMS({"world", CW_IS_TEXT, "List only this world.", .required = false}),
    .result = CW_PARAMS(
        MEMBER("uptime", CW_IS_NUMBER, "In seconds."),
        MEMBER("requests", CW_IS_INTEGER, "Requests run."),
        MEMBER("errors", CW_IS_INTEGER, "Those that failed."),
        MEMBER("request_ms", CW_IS_OBJECT, "Their `count`, `mean`, `p50`, `p99` and `max`."),
        MEMBER("ticks", CW_IS_INTEGER, "Ticks of all worlds."),
        MEMBER("notifications", CW_IS_INTEGER, "Notifications sent."),
        MEMBER("connections", CW_IS_INTEGER, "Open now."),
        MEMBER("connections_opened", CW_IS_INTEGER, "In all."),
        MEMBER("connections_dropped", CW_IS_INTEGER, "Subscribers closed for falling behind."),
        MEMBER("subscriptions", CW_IS_INTEGER, "Live now."),
        MEMBER("background_jobs", CW_IS_INTEGER, "Searches and saves that are waiting or running."),
        MEMBER("brains", CW_IS_INTEGER, "In the library."),
        {"worlds", CW_IS_ARRAY,
         "Each world's tick times, overruns, searches, plans, actions and machines.",
         .required = true, .items = CW_IS_OBJECT},
        HOST_MEMBER("cpu_seconds", CW_IS_NUMBER, "Of the whole process."),
        HOST_MEMBER("peak_resident_bytes", CW_IS_INTEGER, "Its largest resident memory."),
        HOST_MEMBER("network", CW_IS_OBJECT, "The sockets' counters."),
        HOST_MEMBER("journal", CW_IS_OBJECT, "Its size and checkpoints, with --data or --store."),
        HOST_MEMBER(
            "store", CW_IS_OBJECT,
            "A node's commits, the bytes that it has stored, and the worlds that it has moved.")),
};

const cw_rpc_method cw_method_server_auth = {
    .name = "server.auth",
    .description = "Gives the connection what a token allows.",
    .handler = auth,
    .of_node = true,
    .quick = true,
    .access = CW_OPEN,
    .secret = true,
    .params = CW_PARAMS(MEMBER("token", CW_IS_TEXT, "One of the daemon's tokens.")),
    .result =
        CW_PARAMS({"access", CW_IS_TEXT, "What the connection may now do.", .required = true,
                   .choices = cw_access_names},
                  {"worlds", CW_IS_ARRAY, "The names and prefixes that it is limited to, if it is.",
                   .items = CW_IS_TEXT}),
};
