// The storage interface over PostgreSQL. Every write to a world's log names the owner and the epoch
// that this node believes it has, and does nothing unless both still hold.
#include "server/fleet/node_state.h"

#include "server/fleet/compression.h"
#include "server/os/log.h"
#include "service/sorted.h"
#include "world/api/save.h"

// With the backlog that a node allows, a batch then stays within what a statement can carry.
enum { MOST_RECORD_BYTES = 512 << 20 };

static const char *world_of(const void *items, size_t index) {
    return ((cw_node_log *const *)items)[index]->world;
}

cw_node_log *cw_node_find_log(const cw_node *node, const char *world) {
    size_t index = 0;
    return CW_SEARCH(node->worlds, world_of, world, &index) ? node->worlds.items[index] : NULL;
}

cw_node_log *cw_node_new_log(cw_node *node, const char *world) {
    cw_node_log *log = cw_allocate(1, sizeof *log);
    cw_writer place = {0};
    log->node = node;
    log->number = -1;
    if (world) {
        size_t index = 0;
        log->world = cw_copy_text(world);
        CW_SEARCH(node->worlds, world_of, world, &index);
        CW_INSERT_AT(node->worlds, index, log);
        cw_write_format(&place, "the log of world '%s'", world);
    } else {
        CW_WRITE_LITERAL(&place, "the library's log");
    }
    log->place = cw_copy_text(cw_writer_text(&place));
    cw_writer_free(&place);
    return log;
}

void cw_node_free_log(cw_node_log *log) {
    cw_node *node = log->node;
    size_t index = 0;
    if (log->world && CW_SEARCH(node->worlds, world_of, log->world, &index)) {
        CW_REMOVE_AT(node->worlds, index);
    }
    free(log->world);
    free(log->place);
    free(log);
}

// The library's lasts as long as the node.
static void close_log(cw_store_log *stored) {
    cw_node_log *log = (cw_node_log *)stored;
    cw_node *node = log->node;
    if (log->world) {
        cw_monitor_enter(&node->monitor);
        cw_node_free_log(log);
        cw_monitor_wake(&node->monitor);
        cw_monitor_leave(&node->monitor);
    }
}

// While it is listed, the node keeps its id and does not try to adopt that world.
static cw_node_log *begin_opening(cw_node *node, const char *world, cw_error *error) {
    cw_monitor_enter(&node->monitor);
    bool vacant = cw_node_check(node, error) &&
                  (!cw_node_find_log(node, world) ||
                   cw_fail(error, CW_INTERNAL, "world '%s' is still being deleted", world));
    cw_node_log *log = vacant ? cw_node_new_log(node, world) : NULL;
    cw_monitor_leave(&node->monitor);
    return log;
}

// The row has the log's id, its epoch and its world's load.
static cw_store_log *end_opening(cw_node_log *log, PGresult *rows, bool opened, int64_t number) {
    if (opened) {
        cw_monitor_enter(&log->node->monitor);
        log->id = cw_row_integer(rows, 0, 0);
        log->epoch = cw_row_integer(rows, 0, 1);
        log->load = cw_row_number(rows, 0, 2);
        log->number = number;
        log->is_open = true;
        cw_monitor_leave(&log->node->monitor);
    } else {
        close_log((cw_store_log *)log);
    }
    PQclear(rows);
    return opened ? (cw_store_log *)log : NULL;
}

bool cw_node_read_log(cw_node *node, int64_t log, int64_t *number, cw_writer *records,
                      bool *is_whole, cw_error *error) {
    PGresult *rows = cw_node_sql(
        node,
        "SELECT number, records, true FROM checkpoints WHERE log = $1 AND number > $2 UNION ALL "
        "SELECT number, records, false FROM inputs WHERE log = $1"
        " AND number > greatest($2, (SELECT number FROM checkpoints WHERE log = $1)) ORDER BY 1",
        CW_SQL_VALUES(cw_sql_integer(log), cw_sql_integer(*number)), error);
    bool valid = rows != NULL;
    *is_whole = PQntuples(rows) && cw_row_bool(rows, 0, 2);
    for (int row = 0; valid && row < PQntuples(rows); row++) {
        bool follows = cw_row_integer(rows, row, 0) == *number + 1 || cw_row_bool(rows, row, 2);
        *number = cw_row_integer(rows, row, 0);
        valid = (follows && cw_decompress_row(PQgetvalue(rows, row, 1),
                                              (size_t)PQgetlength(rows, row, 1), records)) ||
                cw_fail(error, CW_INVALID, "a row of its log is missing or damaged");
    }
    PQclear(rows);
    return valid;
}

static cw_store_log *open_library(cw_node *node, cw_writer *contents, bool *is_new,
                                  cw_error *error) {
    int64_t number = -1;
    bool found = false;
    if (!cw_node_read_log(node, CW_LIBRARY_LOG, &number, contents, &found, error)) {
        return NULL;
    }
    *is_new = !found;
    cw_monitor_enter(&node->monitor);
    node->library->number = found ? number : 0;
    cw_monitor_leave(&node->monitor);
    return (cw_store_log *)node->library;
}

// The new epoch shuts out any statement of an earlier opening that is still on its way. The rows
// are read afterwards, so they include all that such a statement has committed.
static cw_store_log *open_log(cw_store *store, const char *id, cw_writer *contents, bool *is_new,
                              cw_error *error) {
    cw_node *node = (cw_node *)store;
    if (!id) {
        return open_library(node, contents, is_new, error);
    }
    cw_node_log *log = begin_opening(node, id, error);
    if (!log) {
        return NULL;
    }
    PGresult *rows =
        cw_node_sql(node,
                    "UPDATE logs SET epoch = epoch + 1 WHERE world = $1 AND owner = $2"
                    " RETURNING id, epoch, (SELECT load FROM summaries WHERE log = id)",
                    CW_SQL_VALUES(cw_sql_text(id), cw_node_id(node)), error);
    int64_t number = -1;
    bool is_whole = false;
    bool opened =
        rows &&
        (PQntuples(rows) || cw_fail(error, CW_FENCED, "world '%s' is not this node's", id)) &&
        cw_node_read_log(node, cw_row_integer(rows, 0, 0), &number, contents, &is_whole, error);
    return end_opening(log, rows, opened, number);
}

static cw_writer compress(const cw_writer *records) {
    cw_row_compressor *compressor = cw_row_compressor_create();
    cw_writer frame = {0};
    cw_compress_row(compressor, records, &frame);
    cw_row_compressor_destroy(compressor);
    return frame;
}

static cw_store_log *create_log(cw_store *store, const char *world, const cw_writer *checkpoint,
                                cw_error *error) {
    cw_node *node = (cw_node *)store;
    cw_node_log *log = begin_opening(node, world, error);
    if (!log) {
        return NULL;
    }
    cw_writer frame = compress(checkpoint);
    PGresult *rows = cw_node_sql(
        node,
        "WITH made AS (INSERT INTO logs (world, owner) VALUES ($1, $2)"
        " ON CONFLICT DO NOTHING RETURNING id, epoch),"
        "begun AS (INSERT INTO checkpoints SELECT id, 0, $3, $4, $5 FROM made)"
        "SELECT id, epoch, 0::float8 FROM made",
        CW_SQL_VALUES(cw_sql_text(world), cw_node_id(node), cw_sql_integer(CW_SIMULATION_VERSION),
                      cw_sql_integer(CW_STREAM_VERSION), cw_sql_bytes(frame.bytes, frame.length)),
        error);
    cw_writer_free(&frame);
    if (rows && !PQntuples(rows)) {
        cw_fail(error, CW_EXISTS, "world '%s' already exists", world);
        cw_fail_within(error, "world");
    }
    return end_opening(log, rows, PQntuples(rows) > 0, 0);
}

// A node starts with none, and is given its share.
static bool list(cw_store *store, cw_names *ids, cw_error *error) {
    (void)store;
    (void)ids;
    (void)error;
    return true;
}

static const char *place(const cw_store_log *log) {
    return ((const cw_node_log *)log)->place;
}

// Whether the database is away is asked before a message or a real-time tick begins, so that a
// batch is never refused in part.
static bool reserve(cw_store_log *stored, size_t bytes, cw_error *error) {
    const cw_node_log *log = (cw_node_log *)stored;
    if (bytes > MOST_RECORD_BYTES) {
        return cw_fail(error, CW_OVER_LIMIT, "the store takes at most %d bytes for one change",
                       MOST_RECORD_BYTES);
    }
    if (log->world) {
        return true;
    }
    cw_monitor_enter(&log->node->monitor);
    bool locked = log->node->has_library_lock && log->node->library_users;
    cw_monitor_leave(&log->node->monitor);
    return locked || cw_fail(error, CW_INTERNAL, "this node has lost its lock on the library");
}

static uint64_t mark(cw_store_log *stored) {
    cw_node_log *log = (cw_node_log *)stored;
    cw_monitor_enter(&log->node->monitor);
    log->row_batch = 0;
    log->marked_ticket = log->ticket;
    int64_t number = log->number;
    cw_monitor_leave(&log->node->monitor);
    return (uint64_t)number;
}

// The library's holds only what is committed already, so any node may write it.
static const char checkpoint_statement[] =
    "WITH owned AS (SELECT id FROM logs"
    " WHERE id = $1 AND (id = 0 OR (owner = $2 AND epoch = $3)) FOR SHARE),"
    "replaced AS (INSERT INTO checkpoints AS c SELECT id, $4, $5, $6, $7 FROM owned"
    " ON CONFLICT (log) DO UPDATE SET number = $4, simulation = $5, stream = $6, records = $7"
    " WHERE c.number <= $4 RETURNING log),"
    "emptied AS (DELETE FROM inputs WHERE log = (SELECT log FROM replaced) AND number <= $4)"
    "SELECT FROM owned";

// It waits for the inputs that it replaces, or it could commit one world's part of a group.
static bool checkpoint(cw_store_log *stored, const cw_writer *records, uint64_t number,
                       cw_error *error) {
    cw_node_log *log = (cw_node_log *)stored;
    cw_node *node = log->node;
    cw_writer frame = compress(records);
    cw_monitor_enter(&node->monitor);
    bool ready = cw_await_commit(node, log->marked_ticket, error);
    int64_t epoch = log->epoch;
    node->counters.stored_checkpoint_bytes += ready ? frame.length : 0;
    cw_monitor_leave(&node->monitor);
    PGresult *rows =
        ready ? cw_node_sql(node, checkpoint_statement,
                            CW_SQL_VALUES(cw_sql_integer(log->id), cw_node_id(node),
                                          cw_sql_integer(epoch), cw_sql_integer((int64_t)number),
                                          cw_sql_integer(CW_SIMULATION_VERSION),
                                          cw_sql_integer(CW_STREAM_VERSION),
                                          cw_sql_bytes(frame.bytes, frame.length)),
                            error)
              : NULL;
    cw_writer_free(&frame);
    bool owned = PQntuples(rows) > 0;
    if (!cw_sql_done(rows) || owned) {
        return owned;
    }
    cw_monitor_enter(&node->monitor);
    cw_node_fence(node);
    cw_monitor_leave(&node->monitor);
    return cw_fail(error, CW_INTERNAL, "world '%s' is no longer this node's", log->world);
}

static bool keep_copy(cw_store_log *stored, const char *why, cw_error *error) {
    const cw_node_log *log = (cw_node_log *)stored;
    bool kept = cw_sql_done(cw_node_sql(
        log->node,
        "INSERT INTO kept_logs (world, why, number, records) SELECT world, $2, number, records"
        " FROM logs, (SELECT number, records FROM checkpoints WHERE log = $1 UNION ALL"
        " SELECT number, records FROM inputs WHERE log = $1) AS rows WHERE id = $1",
        CW_SQL_VALUES(cw_sql_integer(log->id), cw_sql_text(why)), error));
    if (kept) {
        cw_log_line(CW_LOG_WARN, "%s: kept a copy in the table clockwork.kept_logs", log->place);
    }
    return kept;
}

// It waits, so that the name is free again; but once queued, the deletion goes ahead regardless.
static bool remove_log(cw_store_log *stored, uint64_t *ticket, cw_error *error) {
    cw_node_log *log = (cw_node_log *)stored;
    cw_node *node = log->node;
    cw_monitor_enter(&node->monitor);
    bool available = cw_node_check(node, error);
    if (available) {
        cw_error unwanted;
        *ticket = cw_queue_deletion(log);
        cw_await_commit(node, *ticket, &unwanted);
    }
    cw_monitor_leave(&node->monitor);
    return available;
}

// A save may hold changes that are not yet committed, so it waits for them.
static bool write_save(cw_store *store, const char *name, const void *bytes, size_t size,
                       cw_error *error) {
    cw_node *node = (cw_node *)store;
    if (!cw_check_save_name(name, error)) {
        return false;
    }
    cw_monitor_enter(&node->monitor);
    cw_sql_value id = cw_sql_integer(node->id);
    bool ready = cw_await_commit(node, node->last_ticket, error);
    cw_monitor_leave(&node->monitor);
    PGresult *rows =
        ready ? cw_node_sql(node,
                            "WITH node AS (SELECT FROM nodes WHERE id = $3 FOR KEY SHARE)"
                            "INSERT INTO saves SELECT $1, $2 FROM node"
                            " ON CONFLICT (name) DO UPDATE SET bytes = $2 RETURNING true",
                            CW_SQL_VALUES(cw_sql_text(name), cw_sql_bytes(bytes, size), id), error)
              : NULL;
    bool written = PQntuples(rows) > 0;
    return cw_sql_done(rows) &&
           (written || cw_fail(error, CW_INTERNAL, "the world is no longer this node's"));
}

static bool read_save(cw_store *store, const char *name, size_t most, cw_writer *bytes,
                      cw_error *error) {
    PGresult *rows =
        cw_check_save_name(name, error)
            ? cw_node_sql((cw_node *)store,
                          "SELECT CASE WHEN length(bytes) <= $2 THEN bytes END FROM saves"
                          " WHERE name = $1",
                          CW_SQL_VALUES(cw_sql_text(name), cw_sql_integer((int64_t)most)), error)
            : NULL;
    bool found = rows &&
                 (PQntuples(rows) || cw_fail(error, CW_NOT_FOUND, "there is no save '%s'", name)) &&
                 (!PQgetisnull(rows, 0, 0) ||
                  cw_fail(error, CW_OVER_LIMIT,
                          "the save '%s' has more than %zu bytes (limits.save_bytes)", name, most));
    if (found) {
        cw_write_bytes(bytes, PQgetvalue(rows, 0, 0), (size_t)PQgetlength(rows, 0, 0));
    }
    PQclear(rows);
    return found;
}

static void close_store(cw_store *store) {
    cw_node_leave_fleet((cw_node *)store);
}

const cw_store_functions cw_node_store_functions = {
    .list = list,
    .open = open_log,
    .create = create_log,
    .place = place,
    .reserve = reserve,
    .append = cw_queue_inputs,
    .mark = mark,
    .checkpoint = checkpoint,
    .keep_copy = keep_copy,
    .remove = remove_log,
    .close_log = close_log,
    .write_save = write_save,
    .read_save = read_save,
    .close = close_store,
};
