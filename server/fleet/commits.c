// Group commit. Whatever any world appends while one statement is under way goes into the next. A
// statement that fails is sent again unchanged, which is harmless if it had been committed.
#include "server/fleet/node_state.h"

#include "server/fleet/compression.h"

enum { RETRY_MILLISECONDS = 100 };

// The locks keep an owner from changing until the commit, and see a change that came first. All of
// the batch is stored or none, since a change to the library spans logs. A log that is to be
// deleted may be gone already.
static const char commit_statement[] =
    "WITH node AS (SELECT id FROM nodes WHERE id = $1 FOR KEY SHARE),"
    "batch AS (SELECT * FROM unnest($2, $3, $4, $5) AS b (log, epoch, number, records)),"
    "owned AS (SELECT id, epoch FROM logs"
    " WHERE id = ANY ($2 || $7) AND owner = (SELECT id FROM node) FOR SHARE),"
    "verdict AS (SELECT EXISTS (SELECT FROM node) AND NOT EXISTS (SELECT FROM batch"
    " WHERE (log, epoch) NOT IN (SELECT * FROM owned)"
    " AND (log <> ALL ($6) OR EXISTS (SELECT FROM logs WHERE id = batch.log))) AS good),"
    "stored AS (INSERT INTO inputs SELECT log, number, records FROM batch"
    " WHERE (SELECT good FROM verdict) AND log <> ALL ($6) ON CONFLICT DO NOTHING),"
    "deleted AS (DELETE FROM logs"
    " WHERE cardinality($6) > 0 AND (SELECT good FROM verdict) AND id = ANY ($6)),"
    "emptied AS (DELETE FROM inputs"
    " WHERE cardinality($6) > 0 AND (SELECT good FROM verdict) AND log = ANY ($6)),"
    "described AS (INSERT INTO summaries"
    " SELECT * FROM unnest($7, $8, $9, $10) AS s (log, summary, agents, load)"
    " WHERE (SELECT good FROM verdict) AND log IN (SELECT id FROM owned) AND log <> ALL ($6)"
    " ON CONFLICT (log) DO UPDATE"
    " SET summary = excluded.summary, agents = excluded.agents, load = excluded.load)"
    "SELECT good FROM verdict";

static uint64_t next_ticket(cw_node *node) {
    cw_monitor_wake(&node->queued);
    node->queue.ticket = ++node->last_ticket;
    return node->last_ticket;
}

static cw_queued_row *add_row(cw_node_log *log) {
    cw_node *node = log->node;
    log->row_batch = node->batch;
    log->row = node->queue.rows.count;
    CW_PUSH(node->queue.rows,
            (cw_queued_row){.log = log->id, .epoch = log->epoch, .number = ++log->number});
    return &node->queue.rows.items[log->row];
}

uint64_t cw_queue_inputs(cw_store *store, const cw_store_write *writes, size_t count) {
    cw_node *node = (cw_node *)store;
    cw_monitor_enter(&node->monitor);
    uint64_t ticket = next_ticket(node);
    for (size_t i = 0; i < count; i++) {
        cw_node_log *log = (cw_node_log *)writes[i].log;
        const cw_writer *record = writes[i].record;
        cw_queued_row *row =
            log->row_batch == node->batch ? &node->queue.rows.items[log->row] : add_row(log);
        cw_write_bytes(&row->records, record->bytes, record->length);
        node->queue.bytes += record->length;
        node->uncommitted_bytes += record->length;
        log->ticket = ticket;
    }
    cw_node_review(node);
    cw_monitor_leave(&node->monitor);
    return ticket;
}

uint64_t cw_queue_deletion(cw_node_log *log) {
    log->is_open = false;
    add_row(log)->deleted = log;
    return next_ticket(log->node);
}

void cw_queue_summary(cw_node_log *log, cw_queued_summary summary) {
    cw_node *node = log->node;
    if (log->summary_batch != node->batch) {
        log->summary_batch = node->batch;
        log->summary = node->queue.summaries.count;
        CW_PUSH(node->queue.summaries, (cw_queued_summary){0});
    }
    free(node->queue.summaries.items[log->summary].json);
    node->queue.summaries.items[log->summary] = summary;
    next_ticket(node);
}

bool cw_await_commit(cw_node *node, uint64_t ticket, cw_error *error) {
    while (cw_node_check(node, error)) {
        if (node->committed_ticket >= ticket) {
            return true;
        }
        cw_monitor_wait(&node->monitor, node->lease_ends);
    }
    return false;
}

// The statement's arrays, in the order of its parameters.
enum { LOGS, EPOCHS, NUMBERS, RECORDS, DELETED, DESCRIBED, SUMMARIES, AGENTS, LOADS, ARRAYS };

typedef struct {
    cw_node *node;
    cw_sql_connection connection;
    cw_row_compressor *compressor;
    cw_sql_array arrays[ARRAYS];
} committer;

static void encode(committer *self, const cw_commit_batch *batch) {
    cw_sql_array *arrays = self->arrays;
    cw_writer packed = {0};
    for (size_t i = 0; i < batch->rows.count; i++) {
        const cw_queued_row *row = &batch->rows.items[i];
        packed.length = 0;
        cw_compress_row(self->compressor, &row->records, &packed);
        cw_sql_array_add(&arrays[LOGS], cw_sql_integer(row->log));
        cw_sql_array_add(&arrays[EPOCHS], cw_sql_integer(row->epoch));
        cw_sql_array_add(&arrays[NUMBERS], cw_sql_integer(row->number));
        cw_sql_array_add(&arrays[RECORDS], cw_sql_bytes(packed.bytes, packed.length));
        if (row->deleted) {
            cw_sql_array_add(&arrays[DELETED], cw_sql_integer(row->log));
        }
    }
    cw_writer_free(&packed);
    for (size_t i = 0; i < batch->summaries.count; i++) {
        const cw_queued_summary *summary = &batch->summaries.items[i];
        cw_sql_array_add(&arrays[DESCRIBED], cw_sql_integer(summary->log));
        cw_sql_array_add(&arrays[SUMMARIES], cw_sql_text(summary->json));
        cw_sql_array_add(&arrays[AGENTS], cw_sql_integer(summary->agents));
        cw_sql_array_add(&arrays[LOADS], cw_sql_number(summary->load));
    }
}

static PGresult *send_batch(committer *self, int64_t id, cw_error *error) {
    cw_sql_array *arrays = self->arrays;
    cw_sql_value integer = cw_sql_integer(0);
    return cw_sql_prepared(
        &self->connection, commit_statement,
        CW_SQL_VALUES(cw_sql_integer(id), cw_sql_array_value(&arrays[LOGS], integer),
                      cw_sql_array_value(&arrays[EPOCHS], integer),
                      cw_sql_array_value(&arrays[NUMBERS], integer),
                      cw_sql_array_value(&arrays[RECORDS], cw_sql_bytes(NULL, 0)),
                      cw_sql_array_value(&arrays[DELETED], integer),
                      cw_sql_array_value(&arrays[DESCRIBED], integer),
                      cw_sql_array_value(&arrays[SUMMARIES], cw_sql_text("")),
                      cw_sql_array_value(&arrays[AGENTS], integer),
                      cw_sql_array_value(&arrays[LOADS], cw_sql_number(0))),
        error);
}

// Nobody can say whether what waits will be committed, so its connections are told that, and
// closed. Returns whether to try again.
static bool report_failure(cw_node *node, const cw_error *error) {
    cw_monitor_enter(&node->monitor);
    cw_node_set_fault(node, CW_BY_COMMITTER, error);
    uint64_t ticket = node->last_ticket;
    cw_monitor_leave(&node->monitor);
    cw_simulation_abandon(node->options.simulation, ticket);
    uint64_t deadline = cw_now() + RETRY_MILLISECONDS * CW_MILLISECOND;
    cw_monitor_enter(&node->monitor);
    while (!node->closing && cw_monitor_wait(&node->monitor, deadline)) {
    }
    bool again = !node->closing && !node->fenced;
    cw_monitor_leave(&node->monitor);
    return again;
}

// False if it never will be.
static bool commit(committer *self, const cw_commit_batch *batch, int64_t id) {
    encode(self, batch);
    for (bool first = true;; first = false) {
        cw_error error;
        uint64_t started = cw_now();
        PGresult *rows = send_batch(self, id, &error);
        bool owned = rows && cw_row_bool(rows, 0, 0);
        if (cw_sql_done(rows)) {
            return owned;
        }
        // A connection that broke while it was idle is no outage.
        bool may_be_stale = first && cw_now() - started < self->node->timeout / 2;
        if (!may_be_stale && !report_failure(self->node, &error)) {
            return false;
        }
    }
}

// Under the monitor.
static void free_batch(committer *self, cw_commit_batch *batch) {
    for (size_t i = 0; i < batch->rows.count; i++) {
        cw_writer_free(&batch->rows.items[i].records);
        if (batch->rows.items[i].deleted) {
            cw_node_free_log(batch->rows.items[i].deleted);
        }
    }
    for (size_t i = 0; i < batch->summaries.count; i++) {
        free(batch->summaries.items[i].json);
    }
    for (size_t i = 0; i < ARRAYS; i++) {
        cw_writer_free(&self->arrays[i].bytes);
        self->arrays[i].count = 0;
    }
    self->node->uncommitted_bytes -= batch->bytes;
    CW_FREE_VECTOR(batch->rows);
    CW_FREE_VECTOR(batch->summaries);
}

// Under the monitor, which it leaves meanwhile. A node that is fenced discards its batches.
static void commit_queue(committer *self) {
    cw_node *node = self->node;
    cw_commit_batch batch = node->queue;
    int64_t id = node->id;
    bool wanted = !node->fenced && !(node->closing && node->faulty[CW_BY_COMMITTER]);
    node->queue = (cw_commit_batch){0};
    node->batch++;
    node->committing = true;
    cw_monitor_leave(&node->monitor);
    bool committed = wanted && commit(self, &batch, id);
    if (committed) {
        cw_simulation_committed(node->options.simulation, batch.ticket);
    }
    cw_monitor_enter(&node->monitor);
    if (committed) {
        node->committed_ticket = batch.ticket;
        node->counters.commits++;
        node->counters.input_bytes += batch.bytes;
        node->counters.stored_input_bytes += self->arrays[RECORDS].bytes.length;
    } else if (node->closing) {
        node->fenced = true;
    } else {
        cw_node_fence(node);
    }
    node->committing = false;
    free_batch(self, &batch);
    cw_node_set_fault(node, CW_BY_COMMITTER, NULL);
}

void *cw_run_committer(void *argument) {
    cw_node *node = argument;
    committer self = {
        .node = node,
        .connection = {.database = &node->database,
                       .setup = "SET plan_cache_mode = force_generic_plan"},
        .compressor = cw_row_compressor_create(),
    };
    cw_monitor_enter(&node->monitor);
    while (node->queue.ticket || !node->closing) {
        if (node->queue.ticket) {
            commit_queue(&self);
        } else {
            cw_monitor_wait_with(&node->queued, &node->monitor, CW_NEVER);
        }
    }
    cw_monitor_leave(&node->monitor);
    cw_row_compressor_destroy(self.compressor);
    cw_sql_disconnect(&self.connection);
    return NULL;
}
