// How a world comes to this node, and how it leaves. The database says who owns it; a node that
// finds its own name there takes the world up, whoever wrote that and why.
#include "server/fleet/node_state.h"

#include "server/os/log.h"
#include "server/storage/recovery.h"

#include <inttypes.h>

typedef struct {
    cw_node *node;
    const char *world;
    bool done;
    cw_error error;
} adoption;

// Its log stays as it is, for a node that can read it.
static void refuse(cw_node *node, const char *world, const cw_error *why) {
    cw_error error;
    cw_log_line(CW_LOG_ERROR, "world '%s' is left to other nodes: %s", world, why->message);
    cw_sql_done(cw_node_sql(node,
                            "UPDATE logs SET owner = NULL, refused_by = refused_by || $2"
                            " WHERE world = $1 AND owner = $2",
                            CW_SQL_VALUES(cw_sql_text(world), cw_node_id(node)), &error));
}

// The node that was making it died first.
static bool discard_empty(cw_node *node, cw_recovered_world *recovered, cw_error *error) {
    uint64_t ticket = 0;
    bool removed = node->store.call->remove(recovered->stored, &ticket, error);
    if (!removed) {
        node->store.call->close_log(recovered->stored);
    }
    cw_service_destroy(recovered->service);
    return removed;
}

static bool take_up(cw_node *node, cw_service *view, cw_recovered_world *recovered,
                    cw_error *error) {
    cw_hosted *world = cw_adopt_world(node->logs, view, recovered);
    if (!cw_log_checkpoint(world->user, view, error)) {
        cw_release_world(view, world, node->address.text);
        return false;
    }
    view->worlds_changed = true;
    cw_monitor_enter(&node->monitor);
    node->counters.worlds_taken++;
    cw_monitor_leave(&node->monitor);
    cw_log_line(CW_LOG_INFO,
                "took the world '%s' at tick %" PRId64 ", replaying %" PRIu64
                " requests and %" PRIu64 " ticks",
                world->name, cw_world_tick(world->world), recovered->report.requests,
                recovered->report.ticks);
    return true;
}

// Requests for the world wait for this turn, so they find it here.
static void adopt_in_turn(void *argument, cw_service *view) {
    adoption *job = argument;
    cw_node *node = job->node;
    if (view->worlds.count) {
        job->done = true;
        return;
    }
    cw_source_cache *cache = cw_source_cache_create(view);
    cw_recovered_world recovered;
    bool read = cw_recover_world(node->logs, view, cache, job->world, &recovered, &job->error);
    cw_source_cache_destroy(cache);
    if (read) {
        job->done = recovered.service->worlds.count ? take_up(node, view, &recovered, &job->error)
                                                    : discard_empty(node, &recovered, &job->error);
    } else if (job->error.code == CW_FENCED) {
        job->done = true; // it has moved on
    } else if (job->error.code != CW_INTERNAL) {
        refuse(node, job->world, &job->error);
    }
}

bool cw_adopt(cw_node *node, const char *world, cw_error *error) {
    adoption job = {.node = node, .world = world};
    cw_node_take_turn(node, world, adopt_in_turn, &job);
    return job.done || cw_fail(error, CW_INTERNAL, "%s", job.error.message);
}

static void adopt_in_background(void *argument) {
    cw_arrival *arrival = argument;
    cw_node *node = arrival->node;
    cw_error error;
    if (cw_node_pause(node, 0)) {
        cw_adopt(node, arrival->world, &error); // the next heartbeat tries again
    }
    cw_monitor_enter(&node->monitor);
    LIST_REMOVE(arrival, entry);
    cw_monitor_leave(&node->monitor);
    free(arrival->world);
    free(arrival);
}

static bool is_arriving(const cw_node *node, const char *world) {
    const cw_arrival *arrival = LIST_FIRST(&node->arrivals);
    while (arrival && strcmp(arrival->world, world) != 0) {
        arrival = LIST_NEXT(arrival, entry);
    }
    return arrival != NULL;
}

void cw_adopt_soon(cw_node *node, const char *world) {
    cw_monitor_enter(&node->monitor);
    if (node->state != CW_NODE_STARTING && !node->stopping && !cw_node_find_log(node, world) &&
        !is_arriving(node, world)) {
        cw_arrival *arrival = cw_allocate(1, sizeof *arrival);
        *arrival = (cw_arrival){.node = node, .world = cw_copy_text(world)};
        LIST_INSERT_HEAD(&node->arrivals, arrival, entry);
        cw_background_pool_submit(node->adopters, adopt_in_background, arrival);
    }
    cw_monitor_leave(&node->monitor);
}

static const char hand_over_statement[] =
    "WITH heir AS (SELECT id FROM nodes WHERE id = $4 AND state = 'serving' AND expires > now()"
    " FOR KEY SHARE)"
    "UPDATE logs SET owner = heir.id, epoch = epoch + 1,"
    " stays_until = now() + $5 * interval '1 second' FROM heir"
    " WHERE logs.id = $1 AND owner = $2 AND epoch = $3"
    " RETURNING pg_notify('clockwork', heir.id::text)";

// The next owner starts from a checkpoint with no inputs after it, so it may simulate differently.
bool cw_hand_over(cw_node *node, cw_service *view, cw_hosted *world, int64_t to,
                  const char *address, double stay, cw_error *error) {
    cw_log *log = world->user;
    const cw_node_log *stored = (const cw_node_log *)log->stored;
    cw_describe_world(node, cw_summary_of(world));
    if (!cw_log_checkpoint(log, view, error)) {
        return false;
    }
    PGresult *rows = cw_node_sql(node, hand_over_statement,
                                 CW_SQL_VALUES(cw_sql_integer(stored->id), cw_node_id(node),
                                               cw_sql_integer(stored->epoch), cw_sql_integer(to),
                                               cw_sql_number(stay)),
                                 error);
    bool moved = PQntuples(rows) > 0;
    if (cw_sql_done(rows) && !moved) {
        return cw_fail(error, CW_WRONG_STATE, "the node %s no longer takes worlds", address);
    }
    if (moved) {
        cw_log_line(CW_LOG_INFO, "moved the world '%s' to %s", world->name, address);
        cw_monitor_enter(&node->monitor);
        node->counters.worlds_given++;
        cw_monitor_leave(&node->monitor);
    }
    // Without an answer it may have moved. If it has not, this node finds that out and takes it up.
    cw_release_world(view, world, moved ? address : node->address.text);
    return moved;
}

static void release_in_turn(void *argument, cw_service *view) {
    const cw_node *node = argument;
    if (view->worlds.count) {
        cw_release_world(view, view->worlds.items[0], node->address.text);
    }
}

// A log that is being opened or deleted goes away by itself, and no other is opened meanwhile.
void cw_release_all(cw_node *node) {
    cw_monitor_enter(&node->monitor);
    while (node->worlds.count) {
        const cw_node_log *log = node->worlds.items[node->worlds.count - 1];
        if (!log->is_open) {
            cw_monitor_wait(&node->monitor, cw_now() + CW_MILLISECOND);
            continue;
        }
        char *world = cw_copy_text(log->world);
        cw_monitor_leave(&node->monitor);
        cw_node_take_turn(node, world, release_in_turn, node);
        free(world);
        cw_monitor_enter(&node->monitor);
    }
    cw_monitor_leave(&node->monitor);
}
