// The library's log is the only one that all nodes read. A node owns it just while it makes a
// change, and acknowledges that once every live node has played it.
#include "server/fleet/node_state.h"

#include "server/os/log.h"
#include "server/storage/checkpoint.h"
#include "server/storage/library_records.h"
#include "server/storage/recovery.h"
#include "service/library.h"

enum {
    POLL_MILLISECONDS = 5,
    // Besides the time in which a dead node is noticed. The other node may be compiling a level.
    PATIENCE_SECONDS = 20,
};

static bool play_rows(const cw_node *node, cw_service *view, cw_source_cache *cache,
                      const cw_writer *records, cw_error *error) {
    cw_cursor rows = {.next = records->bytes, .left = records->length};
    cw_record_kind kind = CW_RECORD_END;
    cw_cursor fields;
    bool played = true;
    while (played && cw_record_next(&rows, &kind, &fields)) {
        if (kind == CW_RECORD_FILES) {
            cw_file_digests_load(node->options.digests, &fields);
        } else if (kind == CW_RECORD_CHANGE) {
            played = cw_play_change(&fields, view, cache, error);
        }
    }
    return played && (!rows.left || cw_fail(error, CW_INVALID, "a record is damaged"));
}

static bool play_whole(const cw_node *node, cw_service *view, cw_source_cache *cache,
                       const cw_writer *records, cw_error *error) {
    cw_service *own = cw_create_private_service(view);
    cw_replay_options options = {.digests = node->options.digests, .cache = cache};
    cw_replay_report report;
    bool played = cw_replay(records->bytes, records->length, own, &options, &report, error);
    if (played && report.differences) {
        *error = report.first_difference;
        played = false;
    }
    if (played) {
        own->snapshot->changes = view->library_changes + 1;
        cw_library_release(cw_service_swap_library(view, cw_library_retain(own->snapshot)));
        cw_service_end_edit(view);
    }
    cw_service_destroy(own);
    return played;
}

static bool play(const cw_node *node, cw_service *view, const cw_writer *records, bool is_whole,
                 cw_error *error) {
    cw_source_cache *cache = cw_source_cache_create(view);
    bool played = (is_whole ? play_whole : play_rows)(node, view, cache, records, error);
    cw_source_cache_destroy(cache);
    cw_view_publish(view);
    return played || cw_fail(error, CW_INTERNAL, "this node cannot read the fleet's library: %s",
                             error->message);
}

typedef struct {
    cw_node *node;
    bool done;
    cw_error error;
} catching_up;

static void catch_up_in_turn(void *argument, cw_service *view) {
    catching_up *job = argument;
    cw_node *node = job->node;
    cw_monitor_enter(&node->monitor);
    int64_t number = node->library->number;
    cw_monitor_leave(&node->monitor);
    cw_writer records = {0};
    bool is_whole = false;
    bool read = cw_node_read_log(node, CW_LIBRARY_LOG, &number, &records, &is_whole, &job->error);
    job->done = read && (!records.length || play(node, view, &records, is_whole, &job->error));
    cw_writer_free(&records);
    if (read) {
        cw_monitor_enter(&node->monitor);
        node->library->number = job->done ? number : -1;
        cw_node_set_fault(node, CW_BY_LIBRARY, job->done ? NULL : &job->error);
        cw_monitor_leave(&node->monitor);
    }
}

static void follow_in_turn(void *argument, cw_service *view) {
    catching_up job = {.node = argument};
    cw_node *node = job.node;
    catch_up_in_turn(&job, view);
    if (job.done) {
        cw_wake_heartbeat(node);
    }
    cw_monitor_enter(&node->monitor);
    node->following_library = false;
    cw_monitor_leave(&node->monitor);
}

void cw_follow_library(cw_node *node) {
    if (node->state != CW_NODE_STARTING && !node->stopping && !node->following_library) {
        node->following_library = true;
        cw_simulation_post_turn(node->options.simulation, &(cw_hold_set){.library = true},
                                follow_in_turn, node);
    }
}

// Closing the log waits for a checkpoint that is being written, which could hold lost changes.
static void distrust_in_turn(void *argument, cw_service *view) {
    (void)view;
    cw_node *node = argument;
    cw_log_close(node->logs->library);
    node->logs->library = cw_log_open(node->logs, NULL, (cw_store_log *)node->library);
    node->logs->library->outdated = false;
    cw_monitor_enter(&node->monitor);
    node->library->number = -1;
    node->has_library_lock = false;
    cw_monitor_leave(&node->monitor);
}

void cw_distrust_library(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    while (node->locking_library) {
        cw_monitor_wait(&node->monitor, CW_NEVER);
    }
    cw_monitor_leave(&node->monitor);
    cw_node_take_turn(node, NULL, distrust_in_turn, node);
}

static uint64_t deadline_of_wait(const cw_node *node) {
    return cw_now() + node->timeout + PATIENCE_SECONDS * CW_SECOND;
}

static bool pause_until(cw_node *node, uint64_t deadline) {
    return cw_node_pause(node, POLL_MILLISECONDS * CW_MILLISECOND) && cw_now() < deadline;
}

// Gives the log's new epoch, or 0.
static int64_t take_lock(cw_node *node, cw_error *error) {
    uint64_t deadline = deadline_of_wait(node);
    while (cw_node_is_available(node, error)) {
        PGresult *rows = cw_node_sql(node,
                                     "UPDATE logs SET owner = $1, epoch = epoch + 1 WHERE id = 0"
                                     " AND (owner IS NULL OR owner = $1) RETURNING epoch",
                                     CW_SQL_VALUES(cw_node_id(node)), error);
        int64_t epoch = PQntuples(rows) ? cw_row_integer(rows, 0, 0) : 0;
        if (!cw_sql_done(rows) || epoch) {
            return epoch;
        }
        if (!pause_until(node, deadline)) {
            cw_fail(error, CW_INTERNAL, "another node is still changing the library");
            break;
        }
    }
    return 0;
}

// Under the monitor, which it leaves meanwhile. A node that is starting reads the whole log next.
static bool lock_and_catch_up(cw_node *node, cw_error *error) {
    bool starting = node->state == CW_NODE_STARTING;
    node->locking_library = true;
    cw_monitor_leave(&node->monitor);
    int64_t epoch = take_lock(node, error);
    catching_up job = {.node = node, .done = starting};
    if (epoch && !starting) {
        cw_node_take_turn(node, NULL, catch_up_in_turn, &job);
        *error = job.error;
    }
    cw_monitor_enter(&node->monitor);
    node->library->epoch = epoch;
    node->has_library_lock = epoch && job.done;
    node->locking_library = false;
    cw_monitor_wake(&node->monitor);
    return node->has_library_lock;
}

bool cw_lock_library(void *user, cw_error *error) {
    cw_node *node = user;
    cw_monitor_enter(&node->monitor);
    node->library_users++;
    while (node->locking_library) {
        cw_monitor_wait(&node->monitor, CW_NEVER);
    }
    bool locked =
        cw_node_check(node, error) && (node->has_library_lock || lock_and_catch_up(node, error));
    node->library_users -= !locked;
    cw_monitor_leave(&node->monitor);
    return locked;
}

// The heartbeat gives the lock back, once the changes are committed.
void cw_unlock_library(void *user) {
    cw_node *node = user;
    cw_monitor_enter(&node->monitor);
    node->library_users--;
    cw_monitor_leave(&node->monitor);
    cw_wake_heartbeat(node);
}

bool cw_await_library(void *user) {
    cw_node *node = user;
    cw_error error;
    cw_monitor_enter(&node->monitor);
    int64_t number = node->library->number;
    bool well = cw_await_commit(node, node->library->ticket, &error);
    cw_monitor_leave(&node->monitor);
    cw_wake_heartbeat(node);
    uint64_t deadline = deadline_of_wait(node);
    while (well) {
        PGresult *rows =
            cw_node_sql(node,
                        "SELECT pg_notify('clockwork', id::text) FROM nodes"
                        " WHERE id <> $1 AND state <> 'starting' AND expires > now() AND library "
                        "BETWEEN 0 AND $2",
                        CW_SQL_VALUES(cw_node_id(node), cw_sql_integer(number - 1)), &error);
        bool behind = PQntuples(rows) > 0;
        well = cw_sql_done(rows);
        if (well && !behind) {
            return true;
        }
        well = well && pause_until(node, deadline);
    }
    return false;
}

void cw_node_note_library(cw_node *node) {
    node->noted_library = cw_library_retain(node->options.service->snapshot);
}

void cw_node_log_library(cw_node *node, bool wanted) {
    cw_writer records = {0};
    size_t mark = cw_record_begin(&records);
    cw_write_library_difference(&records, node->noted_library, node->options.service->snapshot);
    bool changed = records.length > mark + CW_RECORD_OVERHEAD;
    cw_record_end(&records, mark, CW_RECORD_CHANGE);
    cw_checkpoint_write_digests(&records, node->options.digests);
    if (changed && wanted) {
        cw_queue_inputs(&node->store, &(cw_store_write){(cw_store_log *)node->library, &records},
                        1);
    }
    cw_writer_free(&records);
    cw_library_release(node->noted_library);
    node->noted_library = NULL;
}
