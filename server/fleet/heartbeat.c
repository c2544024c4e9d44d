// Keeps the node's lease, by the database's clock, and acts on what each renewal learns. A
// notification only brings the next one forward, so none that is lost matters.
#include "server/fleet/node_state.h"

#include "server/os/log.h"
#include "world/api/save.h"

#include <poll.h>
#include <sys/eventfd.h>

enum {
    BEATS_PER_TIMEOUT = 10,
    LONGEST_INTERVAL_MILLISECONDS = 500,
    RETRY_MILLISECONDS = 100,
};

static const char *const state_names[] = {[CW_NODE_STARTING] = "starting",
                                          [CW_NODE_SERVING] = "serving",
                                          [CW_NODE_DRAINING] = "draining"};

// Whatever this connection writes is safe to lose, so a slow disk does not cost the lease.
static const char setup[] = "SET synchronous_commit = off; LISTEN clockwork";

typedef struct {
    cw_node *node;
    cw_sql_connection connection;
    int64_t id;
    int64_t next_id;       // with which it is joining, or 0
    uint64_t steady_since; // when its present run of renewals began, or 0
} heartbeat;

void cw_wake_heartbeat(cw_node *node) {
    eventfd_write(node->heartbeat_alarm, 1);
}

static bool join(heartbeat *self, cw_error *error) {
    cw_node *node = self->node;
    const cw_config *config = node->options.config;
    self->next_id = self->next_id ? self->next_id : (int64_t)(cw_entropy() >> 1 | 1);
    if (!cw_sql_done(cw_sql(
            &self->connection,
            "WITH gone AS (DELETE FROM nodes WHERE id = $1)"
            "INSERT INTO nodes VALUES ($2, $3, $4, $5, $6, $7, $8, $9, $10, 'starting', -1,"
            " now() + $11 * interval '1 second') ON CONFLICT DO NOTHING",
            CW_SQL_VALUES(cw_sql_integer(self->id), cw_sql_integer(self->next_id),
                          cw_sql_text(node->address.text), cw_sql_text(node->http.bytes),
                          cw_sql_text(node->database.application), cw_sql_text(CLOCKWORK_VERSION),
                          cw_sql_integer(CW_SIMULATION_VERSION), cw_sql_integer(CW_STREAM_VERSION),
                          cw_sql_integer(cw_config_workers(config)),
                          cw_sql_integer((int64_t)config->limits.worlds),
                          cw_sql_number(config->node_timeout)),
            error))) {
        return false;
    }
    self->id = self->next_id;
    self->next_id = 0;
    return true;
}

// A state never goes back, although an earlier renewal may arrive late.
static const char renewal[] =
    "UPDATE nodes SET expires = now() + $2 * interval '1 second', library = $4,"
    " state = CASE WHEN state = 'starting' OR $3 = 'draining' THEN $3 ELSE state END WHERE id = $1 "
    "RETURNING greatest((SELECT number FROM checkpoints WHERE log = 0),"
    "  (SELECT max(number) FROM inputs WHERE log = 0)),"
    " (SELECT epoch FROM logs WHERE id = 0 AND owner = $1),"
    " EXISTS (SELECT FROM nodes WHERE expires < now() AND id <> $1),"
    " EXISTS (SELECT FROM logs WHERE owner IS NULL AND id <> 0 AND $1 <> ALL (refused_by)),"
    " (SELECT string_agg(to_json(address)::text, ',' ORDER BY address) FROM nodes"
    "  WHERE id <> $1 AND expires > now() AND state <> 'starting')";

typedef struct {
    int64_t library_number, library_epoch; // the epoch is 0 unless this node has the lock
    bool has_dead, has_orphans;
} news;

// Those who change the library wait for no node whose lease has run out. So such a node must catch
// up with the library before it serves again.
static void extend_lease(heartbeat *self, uint64_t sent, const news *latest) {
    cw_node *node = self->node;
    uint64_t now = cw_now();
    bool unbroken = now < node->lease_ends;
    if (unbroken || node->state == CW_NODE_STARTING ||
        node->library->number >= latest->library_number) {
        node->lease_ends = sent + node->timeout;
    }
    self->steady_since = unbroken && self->steady_since ? self->steady_since : now;
    if (node->rejoining) {
        node->id = self->id;
        node->fenced = node->rejoining = false;
    }
    cw_node_set_fault(node, CW_BY_HEARTBEAT, NULL);
}

// `alive` says whether the node still has its row.
static bool renew(heartbeat *self, news *latest, bool *alive, cw_error *error) {
    cw_node *node = self->node;
    cw_monitor_enter(&node->monitor);
    const char *state = state_names[node->state];
    int64_t library = node->library->number;
    cw_monitor_leave(&node->monitor);
    uint64_t sent = cw_now();
    PGresult *rows = cw_sql_prepared(
        &self->connection, renewal,
        CW_SQL_VALUES(cw_sql_integer(self->id), cw_sql_number(node->options.config->node_timeout),
                      cw_sql_text(state), cw_sql_integer(library)),
        error);
    *alive = PQntuples(rows) > 0;
    if (*alive) {
        *latest = (news){cw_row_integer(rows, 0, 0), cw_row_integer(rows, 0, 1),
                         cw_row_bool(rows, 0, 2), cw_row_bool(rows, 0, 3)};
    }
    cw_monitor_enter(&node->monitor);
    if (*alive) {
        extend_lease(self, sent, latest);
        node->other_nodes.length = 0;
        cw_write_format(&node->other_nodes, "%s", PQgetvalue(rows, 0, 4));
    } else if (rows) {
        cw_node_fence(node);
        cw_node_set_fault(node, CW_BY_HEARTBEAT, NULL);
    }
    cw_monitor_leave(&node->monitor);
    return cw_sql_done(rows);
}

static bool release_library(heartbeat *self, int64_t epoch, cw_error *error) {
    cw_node *node = self->node;
    cw_monitor_enter(&node->monitor);
    bool unused = !node->library_users && node->committed_ticket >= node->library->ticket;
    node->has_library_lock &= !unused;
    cw_monitor_leave(&node->monitor);
    return !unused || cw_sql_done(cw_sql(
                          &self->connection,
                          "UPDATE logs SET owner = NULL WHERE id = 0 AND owner = $1"
                          " AND epoch = $2",
                          CW_SQL_VALUES(cw_sql_integer(self->id), cw_sql_integer(epoch)), error));
}

// Deleting a node's row leaves its logs without an owner. Its sessions are ended first, in case one
// was cut off in the middle of a statement and has locks.
static bool remove_dead(heartbeat *self, cw_error *error) {
    const cw_sql_value *id = CW_SQL_VALUES(cw_sql_integer(self->id));
    if (!cw_sql_done(cw_sql(&self->connection,
                            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity, nodes"
                            " WHERE application_name = application AND usename = current_user"
                            " AND pid <> pg_backend_pid() AND expires < now() AND id <> $1",
                            id, error))) {
        return false;
    }
    PGresult *rows =
        cw_sql(&self->connection,
               "DELETE FROM nodes WHERE id IN (SELECT id FROM nodes"
               " WHERE expires < now() AND id <> $1 FOR UPDATE SKIP LOCKED) RETURNING address",
               id, error);
    for (int row = 0; row < PQntuples(rows); row++) {
        cw_log_line(CW_LOG_WARN, "the node %s has not renewed its lease, and is taken for dead",
                    PQgetvalue(rows, row, 0));
    }
    return cw_sql_done(rows);
}

static bool adopt_own(heartbeat *self, cw_error *error) {
    PGresult *rows =
        cw_sql(&self->connection, "SELECT world FROM logs WHERE owner = $1 AND id <> 0",
               CW_SQL_VALUES(cw_sql_integer(self->id)), error);
    for (int row = 0; row < PQntuples(rows); row++) {
        cw_adopt_soon(self->node, PQgetvalue(rows, row, 0));
    }
    return cw_sql_done(rows);
}

static bool act(heartbeat *self, const news *latest, cw_error *error) {
    cw_node *node = self->node;
    // After an outage every lease has run out, so the others get as long to come back.
    bool removes = latest->has_dead && cw_now() - self->steady_since >= node->timeout;
    cw_monitor_enter(&node->monitor);
    if (node->library->number < latest->library_number) {
        cw_follow_library(node);
    }
    cw_monitor_leave(&node->monitor);
    return (!latest->library_epoch || release_library(self, latest->library_epoch, error)) &&
           (!removes || remove_dead(self, error)) &&
           (!(removes || latest->has_orphans) || cw_assign_orphans(&self->connection, error)) &&
           adopt_own(self, error);
}

static bool beat(heartbeat *self, cw_error *error) {
    cw_node *node = self->node;
    cw_monitor_enter(&node->monitor);
    bool joins = node->rejoining;
    bool waits = node->fenced && !joins; // for the supervisor to let go of the worlds
    cw_monitor_leave(&node->monitor);
    news latest;
    bool alive = false;
    return waits || ((!joins || join(self, error)) && renew(self, &latest, &alive, error) &&
                     (!alive || act(self, &latest, error)));
}

// A notification's text is empty, or the id of the one node that it concerns.
static bool is_notified(const heartbeat *self) {
    bool notified = false;
    for (PGnotify *note = NULL; (note = PQnotifies(self->connection.link)); PQfreemem(note)) {
        notified |= !*note->extra || strtoll(note->extra, NULL, 10) == self->id;
    }
    return notified;
}

static void rest(heartbeat *self, uint64_t nanoseconds) {
    PGconn *link = self->connection.link;
    uint64_t deadline = cw_now() + nanoseconds;
    for (uint64_t now = 0; !is_notified(self) && (now = cw_now()) < deadline;) {
        struct pollfd sources[] = {{self->node->heartbeat_alarm, POLLIN, 0},
                                   {PQsocket(link), POLLIN, 0}};
        poll(sources, CW_COUNT_OF(sources), (int)((deadline - now) / CW_MILLISECOND) + 1);
        eventfd_t alarms = 0;
        if (eventfd_read(self->node->heartbeat_alarm, &alarms) == 0 ||
            (sources[1].revents && !PQconsumeInput(link))) {
            return;
        }
    }
}

static void report_failure(heartbeat *self, const cw_error *error) {
    cw_node *node = self->node;
    self->steady_since = 0;
    cw_sql_pool_distrust(&node->pool);
    cw_monitor_enter(&node->monitor);
    cw_node_set_fault(node, CW_BY_HEARTBEAT, error);
    cw_monitor_leave(&node->monitor);
}

static bool is_closing(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    bool closing = node->closing;
    cw_monitor_leave(&node->monitor);
    return closing;
}

void *cw_run_heartbeat(void *argument) {
    cw_node *node = argument;
    heartbeat self = {.node = node, .connection = {.database = &node->database, .setup = setup}};
    uint64_t interval = node->timeout / BEATS_PER_TIMEOUT;
    uint64_t longest = LONGEST_INTERVAL_MILLISECONDS * CW_MILLISECOND;
    for (bool was_well = false; !is_closing(node);) {
        cw_error error;
        uint64_t started = cw_now();
        bool well = beat(&self, &error);
        // One broken connection is no outage.
        bool may_be_stale = was_well && cw_now() - started < node->timeout / 2;
        was_well = well;
        if (well) {
            rest(&self, interval < longest ? interval : longest);
        } else if (!may_be_stale) {
            report_failure(&self, &error);
            rest(&self, RETRY_MILLISECONDS * CW_MILLISECOND);
        }
    }
    cw_sql_disconnect(&self.connection);
    return NULL;
}
