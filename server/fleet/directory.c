// Which worlds there are, and where. Owners keep a summary of each in the database for the others.
#include "server/fleet/node_state.h"

#include "base/random.h"
#include "methods/worlds/worlds.h"

enum { ROWS_AT_ONCE = 1000, MOST_LOOKUPS = 4 };

// A world's load is the mean over about this long.
static const double LOAD_SECONDS = 10;

static PGresult *look_up(cw_node *node, const cw_names *worlds, cw_error *error) {
    cw_sql_array names = {0};
    for (size_t i = 0; i < worlds->count; i++) {
        cw_sql_array_add(&names, cw_sql_text(worlds->items[i]));
    }
    PGresult *rows = cw_node_sql(
        node,
        "SELECT logs.id IS NOT NULL, owner = $2, address, cardinality(refused_by) > 0, http"
        " FROM unnest($1) WITH ORDINALITY AS wanted (name, place) LEFT JOIN logs ON world = name"
        " LEFT JOIN nodes ON nodes.id = owner AND expires > now() ORDER BY place",
        CW_SQL_VALUES(cw_sql_array_value(&names, cw_sql_text("")), cw_node_id(node)), error);
    cw_writer_free(&names.bytes);
    return rows;
}

// `settled` is cleared if the row has to be read again.
static bool note_row(cw_node *node, const PGresult *rows, int row, const char *world,
                     cw_whereabouts *found, bool *settled, cw_error *error) {
    const char *address = PQgetvalue(rows, row, 2);
    if (!cw_row_bool(rows, row, 0)) {
        cw_names_add(&found->absent, world);
        return true;
    }
    if (cw_row_bool(rows, row, 1)) {
        bool adopted = cw_adopt(node, world, error);
        *settled &= cw_service_has_world(node->options.service, world);
        return adopted;
    }
    // An owner with this node's address is an earlier process, which is dead.
    if (!*address || strcmp(address, node->address.text) == 0) {
        found->in_transit = !cw_row_bool(rows, row, 3);
        return cw_fail(error, CW_INTERNAL,
                       cw_row_bool(rows, row, 3)
                           ? "world '%s' has no owner: a node could not read its log"
                           : "world '%s' has no live owner; another node is about to take it",
                       world);
    }
    found->world = world;
    (void)snprintf(found->address.text, sizeof found->address.text, "%s", address);
    (void)snprintf(found->http, sizeof found->http, "%s", PQgetvalue(rows, row, 4));
    return true;
}

bool cw_locate_worlds(void *user, const cw_names *worlds, cw_whereabouts *found, cw_error *error) {
    bool well = true;
    bool settled = false;
    for (int tries = 0; well && !settled && !found->world && tries < MOST_LOOKUPS; tries++) {
        PGresult *rows = look_up(user, worlds, error);
        well = rows != NULL;
        settled = true;
        for (int row = 0; well && !found->world && row < PQntuples(rows); row++) {
            well = note_row(user, rows, row, worlds->items[row], found, &settled, error);
        }
        PQclear(rows);
    }
    return well;
}

bool cw_node_has_world(cw_node *node, const char *name, bool *found, cw_error *error) {
    PGresult *rows = cw_node_sql(node, "SELECT FROM logs WHERE world = $1",
                                 CW_SQL_VALUES(cw_sql_text(name)), error);
    *found = PQntuples(rows) > 0;
    return cw_sql_done(rows);
}

// The caller frees it.
static char *members_of(const cw_world_summary *world) {
    cw_writer json = {0};
    cw_write_begin_object(&json);
    cw_put_world_summary(&json, world, cw_now());
    char *members = cw_copy_text(cw_writer_text(&json) + 1);
    cw_writer_free(&json);
    return members;
}

static void measure_load(cw_node_log *log, const cw_world_summary *world) {
    uint64_t now = cw_now();
    uint64_t busy = world->tick_time->sum;
    if (log->described_at && now > log->described_at && busy >= log->busy_nanoseconds) {
        double elapsed = (double)(now - log->described_at);
        double share = fmin(elapsed / (LOAD_SECONDS * (double)CW_SECOND), 1);
        log->load += share * ((double)(busy - log->busy_nanoseconds) / elapsed - log->load);
    }
    log->described_at = now;
    log->busy_nanoseconds = busy;
}

void cw_describe_world(cw_node *node, const cw_world_summary *world) {
    char *json = members_of(world);
    cw_monitor_enter(&node->monitor);
    cw_node_log *log = cw_node_find_log(node, world->name);
    if (log && log->is_open && !node->fenced) {
        measure_load(log, world);
        uint64_t hash = cw_hash_combine(cw_hash_text(json), (uint64_t)(log->load * 1000));
        if (hash != log->summary_hash) {
            log->summary_hash = hash;
            cw_queue_summary(log,
                             (cw_queued_summary){log->id, (int64_t)world->agents, log->load, json});
            json = NULL;
        }
    }
    cw_monitor_leave(&node->monitor);
    free(json);
}

void cw_node_describe_new_world(cw_node *node, const cw_hosted *world) {
    cw_describe_world(node, cw_summary_of(world));
}

void cw_describe_worlds(cw_node *node) {
    cw_summaries worlds = cw_summaries_open(node->options.service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        cw_describe_world(node, world);
    }
    cw_summaries_close(&worlds);
}

bool cw_publish_summaries(cw_node *node, cw_error *error) {
    cw_describe_worlds(node);
    cw_monitor_enter(&node->monitor);
    bool committed = cw_await_commit(node, node->last_ticket, error);
    cw_monitor_leave(&node->monitor);
    return committed;
}

static const char *text_or_null(const PGresult *rows, int row, int column) {
    return PQgetlength(rows, row, column) ? PQgetvalue(rows, row, column) : NULL;
}

bool cw_list_worlds(void *user, const char *from, cw_world_visitor *visit, void *visitor,
                    cw_error *error) {
    cw_node *node = user;
    char *next = cw_copy_text(from);
    bool well = cw_publish_summaries(node, error);
    for (bool more = well; more;) {
        PGresult *rows = cw_node_sql(
            node,
            "SELECT world, summary, address, http FROM logs JOIN summaries ON log = logs.id"
            " LEFT JOIN nodes ON nodes.id = owner AND expires > now()"
            " WHERE world >= $1 ORDER BY world LIMIT $2",
            CW_SQL_VALUES(cw_sql_text(next), cw_sql_integer(ROWS_AT_ONCE + 1)), error);
        more = true;
        for (int row = 0; more && row < PQntuples(rows) && row < ROWS_AT_ONCE; row++) {
            more =
                visit(visitor,
                      &(cw_listed_world){PQgetvalue(rows, row, 0), PQgetvalue(rows, row, 1),
                                         text_or_null(rows, row, 2), text_or_null(rows, row, 3)});
        }
        more = more && PQntuples(rows) > ROWS_AT_ONCE;
        if (more) {
            free(next);
            next = cw_copy_text(PQgetvalue(rows, ROWS_AT_ONCE, 0));
        }
        well = cw_sql_done(rows);
    }
    free(next);
    return well;
}

bool cw_list_nodes(void *user, cw_writer *result, cw_error *error) {
    cw_node *node = user;
    PGresult *rows =
        cw_publish_summaries(node, error)
            ? cw_node_sql(node,
                          "SELECT address, http, state, version, count(logs.id),"
                          " sum(agents)::bigint, sum(load), workers, nodes.id = $1 FROM nodes"
                          " LEFT JOIN logs ON owner = nodes.id AND logs.id <> 0"
                          " LEFT JOIN summaries ON log = logs.id"
                          " WHERE expires > now() AND state <> 'starting'"
                          " GROUP BY nodes.id ORDER BY address COLLATE \"C\"",
                          CW_SQL_VALUES(cw_node_id(node)), error)
            : NULL;
    for (int row = 0; row < PQntuples(rows); row++) {
        cw_write_begin_object(result);
        cw_put_text(result, "node", PQgetvalue(rows, row, 0));
        if (text_or_null(rows, row, 1)) {
            cw_put_text(result, "http", PQgetvalue(rows, row, 1));
        }
        cw_put_text(result, "state", PQgetvalue(rows, row, 2));
        cw_put_text(result, "version", PQgetvalue(rows, row, 3));
        cw_put_integer(result, "worlds", cw_row_integer(rows, row, 4));
        cw_put_integer(result, "agents", cw_row_integer(rows, row, 5));
        cw_put_number(result, "load", round(cw_row_number(rows, row, 6) * 1e4) / 1e4);
        cw_put_integer(result, "workers", cw_row_integer(rows, row, 7));
        cw_put_bool(result, "self", cw_row_bool(rows, row, 8));
        cw_write_end_object(result);
    }
    return cw_sql_done(rows);
}
