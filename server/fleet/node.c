#include "server/fleet/node_state.h"

#include "server/fleet/schema.h"
#include "server/os/address.h"
#include "server/os/log.h"

#include <inttypes.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    // The database may be starting too.
    JOIN_SECONDS = 30,
    RETRY_MILLISECONDS = 250,
    // Changes are refused while so much waits for a slow database.
    MOST_UNCOMMITTED_BYTES = 64 << 20,
};

// All but the lease, which ends by itself.
static bool check_health(const cw_node *node, cw_error *error) {
    for (size_t source = 0; source < CW_FAULT_SOURCES; source++) {
        if (node->faulty[source]) {
            *error = node->faults[source];
            return false;
        }
    }
    return !node->fenced ||
           cw_fail(error, CW_INTERNAL, "this node has lost its worlds, and is joining again");
}

bool cw_node_check(const cw_node *node, cw_error *error) {
    return check_health(node, error) &&
           (cw_now() < node->lease_ends ||
            cw_fail(error, CW_INTERNAL, "the store is away: this node's lease has run out"));
}

static bool check_backlog(const cw_node *node, cw_error *error) {
    return node->uncommitted_bytes <= MOST_UNCOMMITTED_BYTES ||
           cw_fail(error, CW_INTERNAL, "the store is behind by %zu bytes", node->uncommitted_bytes);
}

void cw_node_review(cw_node *node) {
    cw_error error;
    bool well = check_health(node, &error) && check_backlog(node, &error);
    node->available_until = well ? node->lease_ends : 0;
    cw_monitor_wake(&node->monitor);
}

bool cw_node_is_available(cw_node *node, cw_error *error) {
    if (cw_now() < node->available_until) {
        return true;
    }
    cw_monitor_enter(&node->monitor);
    bool available = cw_node_check(node, error) && check_backlog(node, error);
    cw_monitor_leave(&node->monitor);
    return available;
}

static bool has_fault(const cw_node *node) {
    return memchr(node->faulty, true, sizeof node->faulty) != NULL;
}

void cw_node_set_fault(cw_node *node, cw_fault_source source, const cw_error *error) {
    bool had_fault = has_fault(node);
    node->faulty[source] = error != NULL;
    if (error) {
        node->faults[source] = *error;
        node->faults[source].code = CW_INTERNAL;
    }
    if (error && !had_fault) {
        cw_log_line(CW_LOG_ERROR, "%s; worlds stand still until it is back", error->message);
    } else if (had_fault && !has_fault(node)) {
        cw_log_line(CW_LOG_INFO, "the store is back");
    }
    cw_node_review(node);
}

void cw_node_fence(cw_node *node) {
    if (!node->fenced) {
        cw_log_line(CW_LOG_WARN, "this node was taken for dead, and its worlds go to others");
        node->fenced = true;
        node->counters.times_fenced++;
        cw_node_review(node);
        cw_monitor_wake(&node->chores);
    }
}

cw_sql_value cw_node_id(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    int64_t id = node->id;
    cw_monitor_leave(&node->monitor);
    return cw_sql_integer(id);
}

PGresult *cw_node_sql(cw_node *node, const char *sql, const cw_sql_value *values, cw_error *error) {
    cw_monitor_enter(&node->monitor);
    bool away = node->faulty[CW_BY_HEARTBEAT];
    if (away) {
        *error = node->faults[CW_BY_HEARTBEAT];
    }
    cw_monitor_leave(&node->monitor);
    return away ? NULL : cw_sql_pooled(&node->pool, sql, values, error);
}

typedef struct {
    cw_node *node;
    void (*run)(void *argument, cw_service *view);
    void *argument;
    bool done;
} awaited_turn;

static void run_awaited(void *argument, cw_service *view) {
    awaited_turn *turn = argument;
    cw_node *node = turn->node;
    turn->run(turn->argument, view);
    cw_view_publish(view);
    cw_monitor_enter(&node->monitor);
    turn->done = true;
    cw_monitor_wake(&node->monitor);
    cw_monitor_leave(&node->monitor);
}

void cw_node_take_turn(cw_node *node, const char *world,
                       void (*run)(void *argument, cw_service *view), void *argument) {
    awaited_turn turn = {node, run, argument, false};
    cw_simulation_post_turn(
        node->options.simulation,
        &(cw_hold_set){.worlds = {.items = &world, .count = world != NULL}, .library = !world},
        run_awaited, &turn);
    cw_monitor_enter(&node->monitor);
    while (!turn.done) {
        cw_monitor_wait(&node->monitor, CW_NEVER);
    }
    cw_monitor_leave(&node->monitor);
}

bool cw_node_pause(cw_node *node, uint64_t nanoseconds) {
    uint64_t deadline = cw_now() + nanoseconds;
    cw_monitor_enter(&node->monitor);
    while (!node->stopping && cw_monitor_wait(&node->monitor, deadline)) {
    }
    bool stopping = node->stopping;
    cw_monitor_leave(&node->monitor);
    return !stopping;
}

const cw_fleet *cw_node_fleet(const cw_node *node) {
    return &node->fleet;
}

const char *cw_node_unready(cw_node *node) {
    cw_error error;
    cw_monitor_enter(&node->monitor);
    bool draining = node->state == CW_NODE_DRAINING;
    bool available = cw_node_check(node, &error);
    cw_monitor_leave(&node->monitor);
    if (draining) {
        return "draining";
    }
    return available ? NULL : "the store is away";
}

cw_node_counters cw_node_count(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    cw_node_counters counters = node->counters;
    cw_monitor_leave(&node->monitor);
    return counters;
}

static const char *port_of(const char *address) {
    return strrchr(address, ':');
}

static bool choose_address(cw_node *node, cw_error *error) {
    const char *given = node->options.config->advertise;
    const char *listening = node->options.listening;
    const char *chosen = given ? given : listening;
    size_t length = cw_host_name_length(chosen);
    (void)snprintf(node->address.text, sizeof node->address.text, "%s%s", chosen,
                   chosen[length] ? "" : port_of(listening));
    char host[CW_HOST_BYTES];
    cw_address_host(node->address.text, host);
    if (!length || !*host || strcmp(port_of(node->address.text), ":0") == 0) {
        return cw_fail(error, CW_INVALID, "--advertise needs HOST:PORT or HOST, not '%s'", chosen);
    }
    return (strcmp(host, "0.0.0.0") != 0 && strcmp(host, "::") != 0) ||
           cw_fail(error, CW_INVALID,
                   "clients cannot be sent to %s: give this node's own address with --advertise",
                   node->address.text);
}

static bool choose_http(cw_node *node, cw_error *error) {
    const cw_config *config = node->options.config;
    const char *url = config->advertise_http;
    const char *address = node->address.text;
    if (url) {
        cw_write_format(&node->http, "%s", url);
    } else if (node->options.http) {
        cw_write_format(&node->http, "%s://%.*s%s/", config->tls_cert ? "https" : "http",
                        (int)(port_of(address) - address), address, port_of(node->options.http));
    }
    cw_writer_text(&node->http);
    return !url || strncmp(url, "http://", strlen("http://")) == 0 ||
           strncmp(url, "https://", strlen("https://")) == 0 ||
           cw_fail(error, CW_INVALID,
                   "--advertise-http needs a URL that starts with http:// or https://");
}

static bool is_available(void *user, cw_error *error) {
    return cw_node_is_available(user, error);
}

static void write_other_nodes(void *user, cw_writer *result) {
    cw_node *node = user;
    cw_monitor_enter(&node->monitor);
    if (node->other_nodes.length) {
        cw_write_raw(result, node->other_nodes.bytes, node->other_nodes.length);
    }
    cw_monitor_leave(&node->monitor);
}

static cw_node *create(const cw_node_options *options) {
    cw_node *node = cw_allocate(1, sizeof *node);
    node->store.call = &cw_node_store_functions;
    node->fleet = (cw_fleet){.user = node,
                             .address = node->address.text,
                             .is_available = is_available,
                             .write_other_nodes = write_other_nodes,
                             .locate = cw_locate_worlds,
                             .lock_library = cw_lock_library,
                             .unlock_library = cw_unlock_library,
                             .await_library = cw_await_library,
                             .list_worlds = cw_list_worlds,
                             .list_nodes = cw_list_nodes,
                             .move = cw_move,
                             .place = cw_place,
                             .drain = cw_drain};
    node->options = *options;
    node->timeout = (uint64_t)(options->config->node_timeout * (double)CW_SECOND);
    node->database = (cw_database){.url = options->config->store, .patience = node->timeout};
    (void)snprintf(node->database.application, sizeof node->database.application,
                   "clockwork %016" PRIx64, cw_entropy());
    node->heartbeat_alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    node->batch = 1;
    node->fenced = node->rejoining = true;
    cw_sql_pool_init(&node->pool, &node->database);
    cw_monitor_init(&node->monitor);
    cw_monitor_init(&node->queued);
    cw_monitor_init(&node->chores);
    return node;
}

static void destroy(cw_node *node) {
    cw_sql_pool_free(&node->pool);
    cw_monitor_free(&node->monitor);
    cw_monitor_free(&node->queued);
    cw_monitor_free(&node->chores);
    close(node->heartbeat_alarm);
    cw_writer_free(&node->http);
    cw_writer_free(&node->other_nodes);
    CW_FREE_VECTOR(node->worlds);
    free(node);
}

// Tries again while the database is away.
static bool persist(cw_node *node, bool (*attempt)(void *node, cw_error *error), cw_error *error) {
    uint64_t deadline = cw_now() + JOIN_SECONDS * CW_SECOND;
    for (bool first = true; !attempt(node, error); first = false) {
        if (error->code != CW_INTERNAL || cw_now() >= deadline) {
            return false;
        }
        if (first) {
            cw_log_line(CW_LOG_WARN, "%s; trying for %d s", error->message, JOIN_SECONDS);
        }
        cw_node_pause(node, RETRY_MILLISECONDS * CW_MILLISECOND);
    }
    return true;
}

static bool migrate(void *user, cw_error *error) {
    cw_node *node = user;
    cw_database database = node->database;
    database.patience = JOIN_SECONDS * CW_SECOND;
    cw_sql_connection connection = {.database = &database};
    bool done = cw_schema_migrate(&connection, error);
    cw_sql_disconnect(&connection);
    return done;
}

static bool enter_and_lock(void *user, cw_error *error) {
    cw_node *node = user;
    cw_monitor_enter(&node->monitor);
    while (node->fenced && !has_fault(node)) {
        cw_monitor_wait(&node->monitor, CW_NEVER);
    }
    cw_monitor_leave(&node->monitor);
    return cw_lock_library(node, error);
}

cw_node *cw_node_join(const cw_node_options *options, cw_logs **logs, cw_error *error) {
    cw_node *node = create(options);
    if (!cw_check_database_url(options->config->store, error) || !choose_address(node, error) ||
        !choose_http(node, error) || !persist(node, migrate, error)) {
        destroy(node);
        return NULL;
    }
    node->library = cw_node_new_log(node, NULL);
    node->committer = cw_thread_start("cw-committer", cw_run_committer, node);
    node->heartbeat = cw_thread_start("cw-heartbeat", cw_run_heartbeat, node);
    if (!persist(node, enter_and_lock, error)) {
        cw_node_leave_fleet(node);
        return NULL;
    }
    *logs = node->logs = cw_logs_create(&node->store, options->config, options->digests);
    return node;
}

void cw_node_start(cw_node *node) {
    uint32_t workers = node->options.service->options.host.parallel->workers;
    node->adopters = cw_background_pool_create("cw-adopter", workers + 1);
    cw_monitor_enter(&node->monitor);
    node->state = CW_NODE_SERVING;
    cw_monitor_leave(&node->monitor);
    // Whoever is told that this node listens may name it to another at once.
    cw_error error;
    cw_sql_done(cw_node_sql(node, "UPDATE nodes SET state = 'serving' WHERE id = $1",
                            CW_SQL_VALUES(cw_node_id(node)), &error));
    cw_publish_summaries(node, &error);
    cw_unlock_library(node);
    node->supervisor = cw_thread_start("cw-supervisor", cw_run_supervisor, node);
    cw_log_line(CW_LOG_INFO, "joined the fleet as %s", node->address.text);
}

void cw_node_retire(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    node->retiring = true;
    node->state = CW_NODE_DRAINING;
    cw_monitor_wake(&node->chores);
    cw_monitor_leave(&node->monitor);
}

void cw_node_stop_work(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    node->stopping = true;
    node->hurried = true;
    cw_monitor_wake(&node->chores);
    cw_monitor_wake(&node->monitor);
    cw_monitor_leave(&node->monitor);
    pthread_join(node->supervisor, NULL);
    cw_background_pool_destroy(node->adopters);
}

// Its worlds are left without an owner, so others take them at once.
void cw_node_leave_fleet(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    node->closing = true;
    cw_monitor_wake(&node->queued);
    cw_monitor_leave(&node->monitor);
    cw_wake_heartbeat(node);
    pthread_join(node->committer, NULL);
    pthread_join(node->heartbeat, NULL);
    cw_error error;
    cw_sql_done(cw_node_sql(
        node, "WITH gone AS (DELETE FROM nodes WHERE id = $1) SELECT pg_notify('clockwork', '')",
        CW_SQL_VALUES(cw_node_id(node)), &error));
    cw_node_free_log(node->library);
    destroy(node);
}
