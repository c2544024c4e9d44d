// The inside of a node, and what its files offer one another.
//
// A node has three threads. The committer (commits.c) writes inputs. The heartbeat (heartbeat.c)
// renews the node's lease and learns what there is to do, and never waits for a world. The
// supervisor (supervisor.c) does what may take long.
#pragma once

#include "server/fleet/database.h"
#include "server/fleet/node.h"
#include "service/summary.h"

enum { CW_LIBRARY_LOG = 0 };

// A log that this node has open. Its inputs are numbered rows, each with the records of one commit.
typedef struct cw_node_log {
    cw_node *node;
    char *world, *place; // `world` is NULL for the library
    int64_t id;          // the rest is under the node's monitor
    bool is_open;        // it is not still being opened, and has not been deleted
    int64_t epoch, number;
    uint64_t ticket, marked_ticket; // of its last append; of the last before its mark
    // Its row and summary in the queue, if that is still the batch of that number.
    uint64_t row_batch, summary_batch;
    size_t row, summary;
    // As it was last described.
    uint64_t summary_hash, described_at, busy_nanoseconds;
    double load;
} cw_node_log;

typedef struct {
    int64_t log, epoch, number;
    cw_writer records;
    cw_node_log *deleted; // instead of records: a log to delete, and then free
} cw_queued_row;

typedef struct {
    int64_t log, agents;
    double load;
    char *json;
} cw_queued_summary;

// What one statement commits.
typedef struct {
    CW_VECTOR(cw_queued_row) rows;
    CW_VECTOR(cw_queued_summary) summaries;
    size_t bytes;
    uint64_t ticket;
} cw_commit_batch;

typedef enum { CW_NODE_STARTING, CW_NODE_SERVING, CW_NODE_DRAINING } cw_node_state;
// The threads that can find the database away.
typedef enum { CW_BY_COMMITTER, CW_BY_HEARTBEAT, CW_BY_LIBRARY, CW_FAULT_SOURCES } cw_fault_source;

typedef struct cw_arrival {
    LIST_ENTRY(cw_arrival) entry;
    cw_node *node;
    char *world;
} cw_arrival;

struct cw_node {
    cw_store store;
    cw_fleet fleet;
    cw_node_options options;
    cw_logs *logs;
    cw_node_address address;
    cw_writer http; // empty for none
    uint64_t timeout;
    cw_database database;
    cw_sql_pool pool;
    pthread_t committer, heartbeat, supervisor;
    int heartbeat_alarm; // an eventfd
    cw_background_pool *adopters;

    // For the check before each request and tick.
    _Atomic uint64_t available_until;
    atomic_bool hurried; // it is stopping, so a drain ends early

    cw_monitor queued;  // only its condition is used, with the monitor's mutex: for the committer
    cw_monitor chores;  // the same, for the supervisor
    cw_monitor monitor; // guards the rest
    int64_t id;         // a new one each time that it joins
    cw_node_state state;
    bool fenced, rejoining; // `fenced` stays set until it has rejoined
    bool retiring, stopping, closing;
    uint64_t lease_ends; // no later than by the database's clock
    bool faulty[CW_FAULT_SOURCES];
    cw_error faults[CW_FAULT_SOURCES];
    cw_node_counters counters;
    cw_writer other_nodes; // the items of a JSON array

    CW_VECTOR(cw_node_log *) worlds; // by name
    LIST_HEAD(, cw_arrival) arrivals;

    cw_commit_batch queue;
    uint64_t batch; // the queue's number, from 1
    size_t uncommitted_bytes;
    uint64_t last_ticket, committed_ticket;
    bool committing;

    cw_node_log *library;      // its `number` is the last row that the service has, or -1
    cw_library *noted_library; // see cw_node_note_library
    uint32_t library_users;    // messages that have the library's lock, or wait for it
    bool has_library_lock, locking_library, following_library;
};

// node.c. The first four are called under the monitor.

// After any change that bears on cw_node_is_available. It wakes whoever waits on the monitor.
void cw_node_review(cw_node *node);
bool cw_node_check(const cw_node *node, cw_error *error);
// With NULL, that source is well again.
void cw_node_set_fault(cw_node *node, cw_fault_source source, const cw_error *error);
// Other nodes have taken its worlds, or may have.
void cw_node_fence(cw_node *node);
cw_sql_value cw_node_id(cw_node *node);
// On a pooled connection. It fails at once while the database is known to be away.
PGresult *cw_node_sql(cw_node *node, const char *sql, const cw_sql_value *values, cw_error *error);
// Waits for a turn that holds that world, or with NULL the library. Not for a runner.
void cw_node_take_turn(cw_node *node, const char *world,
                       void (*run)(void *argument, cw_service *view), void *argument);
// False if the node is stopping.
bool cw_node_pause(cw_node *node, uint64_t nanoseconds);

// node_store.c

extern const cw_store_functions cw_node_store_functions;
// These three are called under the monitor.
cw_node_log *cw_node_find_log(const cw_node *node, const char *world);
cw_node_log *cw_node_new_log(cw_node *node, const char *world);
void cw_node_free_log(cw_node_log *log);
// Appends the records of the rows after `*number`, which it advances. If the checkpoint has
// replaced some of those, they begin with that, and `is_whole` is set.
bool cw_node_read_log(cw_node *node, int64_t log, int64_t *number, cw_writer *records,
                      bool *is_whole, cw_error *error);
// In node.c, for the store's `close`.
void cw_node_leave_fleet(cw_node *node);

// commits.c

void *cw_run_committer(void *argument);
uint64_t cw_queue_inputs(cw_store *store, const cw_store_write *writes, size_t count);
// The next three are called under the monitor.
uint64_t cw_queue_deletion(cw_node_log *log);
// It takes over the summary's text.
void cw_queue_summary(cw_node_log *log, cw_queued_summary summary);
// Fails as soon as the node is not available.
bool cw_await_commit(cw_node *node, uint64_t ticket, cw_error *error);

// heartbeat.c

void *cw_run_heartbeat(void *argument);
void cw_wake_heartbeat(cw_node *node);

// shared_library.c. The first three are those of cw_fleet.

bool cw_lock_library(void *user, cw_error *error);
void cw_unlock_library(void *user);
bool cw_await_library(void *user);
// Under the monitor: has the library brought up to date, without waiting for that.
void cw_follow_library(cw_node *node);
// After the node was fenced: what it has may never have been committed.
void cw_distrust_library(cw_node *node);

// ownership.c

// Takes up a world that the database says is this node's. It waits for a turn.
bool cw_adopt(cw_node *node, const char *world, cw_error *error);
// The same in the background, unless it is here or on its way.
void cw_adopt_soon(cw_node *node, const char *world);
// In a turn that holds the world. `stay` is the seconds for which rebalancing then leaves it alone.
bool cw_hand_over(cw_node *node, cw_service *view, cw_hosted *world, int64_t to,
                  const char *address, double stay, cw_error *error);
// Lets go of every world, without a word to the database.
void cw_release_all(cw_node *node);

// directory.c. The first three are those of cw_fleet.

bool cw_locate_worlds(void *user, const cw_names *worlds, cw_whereabouts *found, cw_error *error);
bool cw_list_worlds(void *user, const char *from, cw_world_visitor *visit, void *visitor,
                    cw_error *error);
bool cw_list_nodes(void *user, cw_writer *result, cw_error *error);
// These queue the summaries that have changed. The last also waits until they are committed.
void cw_describe_world(cw_node *node, const cw_world_summary *world);
void cw_describe_worlds(cw_node *node);
bool cw_publish_summaries(cw_node *node, cw_error *error);

// placement.c. The first three are those of cw_fleet.

bool cw_move(void *user, cw_service *view, cw_hosted *world, const char *to,
             cw_node_address *address, cw_error *error);
void cw_place(void *user, const char *world, cw_node_address *address);
bool cw_drain(void *user, const atomic_bool *cancelled, cw_drain_report *report, cw_error *error);
// Moves one world to a node with less to do, if that would help.
bool cw_rebalance(cw_node *node);
// Gives each world without an owner to a node.
bool cw_assign_orphans(cw_sql_connection *connection, cw_error *error);

// supervisor.c

void *cw_run_supervisor(void *argument);
