// Which node a world should be on. Each node decides for its own worlds, from the database's
// figures.
#include "server/fleet/node_state.h"

#include "world/api/save.h"

// In cores: the time that its ticks take, or a guess from its size if that is more, since a world
// may be about to start. The constant spreads worlds that are still empty.
#define WEIGHT "(0.01 + coalesce(greatest(load, agents * 1e-5::float8), 0))"

// A node gives worlds away while another has less than this part of its share.
static const double IMBALANCE = 0.8;
// Seconds for which rebalancing leaves a world alone, after it has moved by itself or by request.
static const double STAY_REBALANCED = 30, STAY_REQUESTED = 600;

typedef struct {
    int64_t id, simulation, stream, room; // for so many more worlds
    double workers, weight;
    cw_node_address address;
} candidate;

// The live nodes that take worlds.
typedef CW_VECTOR(candidate) candidates;

static const char candidates_query[] =
    "SELECT nodes.id, simulation, stream, most_worlds - count(logs.id), workers,"
    " sum(" WEIGHT ") FILTER (WHERE logs.id IS NOT NULL), address FROM nodes"
    " LEFT JOIN logs ON owner = nodes.id AND logs.id <> 0 LEFT JOIN summaries ON log = logs.id"
    " WHERE state = 'serving' AND expires > now() GROUP BY nodes.id ORDER BY expires DESC";

// Clears the rows.
static bool read_candidates(PGresult *rows, candidates *all) {
    for (int row = 0; row < PQntuples(rows); row++) {
        candidate one = {.id = cw_row_integer(rows, row, 0),
                         .simulation = cw_row_integer(rows, row, 1),
                         .stream = cw_row_integer(rows, row, 2),
                         .room = cw_row_integer(rows, row, 3),
                         .workers = (double)cw_row_integer(rows, row, 4),
                         .weight = cw_row_number(rows, row, 5)};
        (void)snprintf(one.address.text, sizeof one.address.text, "%s", PQgetvalue(rows, row, 6));
        CW_PUSH(*all, one);
    }
    return cw_sql_done(rows);
}

static double share_with(const candidate *node, double weight) {
    return (node->weight + weight) / node->workers;
}

typedef struct {
    candidates all;
    const candidate *self;     // NULL if this node is draining
    const candidate *lightest; // of the others that could take a world of this one's, or NULL
} survey;

static bool can_take(const cw_node *node, const candidate *other) {
    return other->room > 0 && other->stream >= CW_STREAM_VERSION &&
           strcmp(other->address.text, node->address.text) != 0;
}

static bool take_survey(cw_node *node, survey *fleet, cw_error *error) {
    *fleet = (survey){0};
    bool read = read_candidates(cw_node_sql(node, candidates_query, NULL, error), &fleet->all);
    cw_monitor_enter(&node->monitor);
    int64_t id = node->state == CW_NODE_SERVING ? node->id : 0;
    cw_monitor_leave(&node->monitor);
    for (size_t i = 0; i < fleet->all.count; i++) {
        const candidate *one = &fleet->all.items[i];
        fleet->self = one->id == id ? one : fleet->self;
        if (can_take(node, one) &&
            (!fleet->lightest || share_with(one, 0) < share_with(fleet->lightest, 0))) {
            fleet->lightest = one;
        }
    }
    return read;
}

static const candidate *find_named(const cw_node *node, const survey *fleet, const char *to,
                                   cw_error *error) {
    cw_nearest nearest = {.wanted = to};
    for (size_t i = 0; i < fleet->all.count; i++) {
        const candidate *one = &fleet->all.items[i];
        cw_nearest_offer(&nearest, one->address.text);
        if (strcmp(one->address.text, to) != 0) {
            continue;
        }
        if (can_take(node, one)) {
            return one;
        }
        cw_fail(error, CW_WRONG_STATE,
                one->room > 0 ? "the node %s is of an older release, which cannot read this world"
                              : "the node %s is full (limits.worlds)",
                to);
        return NULL;
    }
    cw_fail_unknown(error, CW_NOT_FOUND, "serving node", to, nearest.best);
    return NULL;
}

bool cw_move(void *user, cw_service *view, cw_hosted *world, const char *to,
             cw_node_address *address, cw_error *error) {
    cw_node *node = user;
    *address = node->address;
    if (to && strcmp(to, node->address.text) == 0) {
        return true;
    }
    survey fleet;
    if (!take_survey(node, &fleet, error)) {
        return false;
    }
    const candidate *heir = to ? find_named(node, &fleet, to, error) : fleet.lightest;
    if (heir) {
        *address = heir->address;
    } else if (to) {
        cw_fail_within(error, "to");
    } else {
        cw_fail(error, CW_WRONG_STATE, "no other node takes worlds");
    }
    bool moved =
        heir && cw_hand_over(node, view, world, heir->id, address->text, STAY_REQUESTED, error);
    CW_FREE_VECTOR(fleet.all);
    return moved;
}

typedef struct {
    cw_node *node;
    const candidate *heir;
    double stay;
    bool moved;
} sending;

static void send_in_turn(void *argument, cw_service *view) {
    sending *job = argument;
    cw_error error;
    job->moved =
        view->worlds.count && cw_hand_over(job->node, view, view->worlds.items[0], job->heir->id,
                                           job->heir->address.text, job->stay, &error);
}

static bool send_world(cw_node *node, const char *world, const candidate *heir, double stay) {
    sending job = {node, heir, stay, false};
    cw_node_take_turn(node, world, send_in_turn, &job);
    return job.moved;
}

// Moving a world that weighs more would not lower the larger share by enough to keep it from
// coming back.
static double most_worth_moving(const survey *fleet) {
    const candidate *self = fleet->self;
    const candidate *other = fleet->lightest;
    return (share_with(self, 0) - share_with(other, 0)) /
           (1 / other->workers + 0.25 / self->workers);
}

static bool is_worth_moving(cw_node *node, const survey *fleet, const char *world) {
    cw_error error;
    PGresult *rows = cw_node_sql(
        node,
        "SELECT FROM logs LEFT JOIN summaries ON log = id WHERE world = $1 AND " WEIGHT " <= $2",
        CW_SQL_VALUES(cw_sql_text(world), cw_sql_number(most_worth_moving(fleet))), &error);
    bool worth = PQntuples(rows) > 0;
    PQclear(rows);
    return worth;
}

void cw_place(void *user, const char *world, cw_node_address *address) {
    cw_node *node = user;
    cw_error error;
    survey fleet = {0};
    bool moved = cw_publish_summaries(node, &error) && take_survey(node, &fleet, &error) &&
                 fleet.lightest && (!fleet.self || is_worth_moving(node, &fleet, world)) &&
                 send_world(node, world, fleet.lightest, 0);
    *address = moved ? fleet.lightest->address : node->address;
    CW_FREE_VECTOR(fleet.all);
}

static bool is_overloaded(const survey *fleet) {
    double weight = 0;
    double workers = 0;
    for (size_t i = 0; i < fleet->all.count; i++) {
        weight += fleet->all.items[i].weight;
        workers += fleet->all.items[i].workers;
    }
    return fleet->self && fleet->lightest && share_with(fleet->self, 0) > weight / workers &&
           share_with(fleet->lightest, 0) < IMBALANCE * share_with(fleet->self, 0);
}

// The best one to move weighs half of the difference.
bool cw_rebalance(cw_node *node) {
    cw_error error;
    survey fleet;
    PGresult *rows =
        take_survey(node, &fleet, &error) && is_overloaded(&fleet)
            ? cw_node_sql(node,
                          "SELECT world FROM logs JOIN summaries ON log = id WHERE owner = $1"
                          " AND stays_until <= now() AND $3 <> ALL (refused_by) AND " WEIGHT
                          " <= $2"
                          " ORDER BY abs(" WEIGHT " - $2 * 0.625), id DESC LIMIT 1",
                          CW_SQL_VALUES(cw_node_id(node), cw_sql_number(most_worth_moving(&fleet)),
                                        cw_sql_integer(fleet.lightest->id)),
                          &error)
            : NULL;
    bool moved = PQntuples(rows) &&
                 send_world(node, PQgetvalue(rows, 0, 0), fleet.lightest, STAY_REBALANCED);
    PQclear(rows);
    CW_FREE_VECTOR(fleet.all);
    return moved;
}

// One pass over the node's worlds, which may not all have arrived yet. `stuck` is set if it moved
// none.
static bool drain_once(cw_node *node, const atomic_bool *cancelled, cw_drain_report *report,
                       bool *stuck, cw_error *error) {
    PGresult *rows = cw_node_sql(node, "SELECT world FROM logs WHERE owner = $1 AND id <> 0",
                                 CW_SQL_VALUES(cw_node_id(node)), error);
    bool well = rows != NULL;
    bool has_heir = true;
    report->remaining = (uint64_t)PQntuples(rows);
    *stuck = true;
    for (int row = 0; well && has_heir && row < PQntuples(rows) && !*cancelled; row++) {
        const char *world = PQgetvalue(rows, row, 0);
        survey fleet;
        well = take_survey(node, &fleet, error);
        has_heir = fleet.lightest != NULL;
        if (has_heir && cw_adopt(node, world, error) &&
            send_world(node, world, fleet.lightest, 0)) {
            report->moved++;
            *stuck = false;
        }
        CW_FREE_VECTOR(fleet.all);
    }
    PQclear(rows);
    return well;
}

bool cw_drain(void *user, const atomic_bool *cancelled, cw_drain_report *report, cw_error *error) {
    cw_node *node = user;
    cw_monitor_enter(&node->monitor);
    node->state = CW_NODE_DRAINING;
    cw_monitor_leave(&node->monitor);
    *report = (cw_drain_report){0};
    bool well = cw_sql_done(cw_node_sql(node, "UPDATE nodes SET state = 'draining' WHERE id = $1",
                                        CW_SQL_VALUES(cw_node_id(node)), error));
    // A pass moves nothing if another thread is draining too and always comes first.
    for (uint64_t before = UINT64_MAX; well; before = report->remaining) {
        bool stuck = false;
        well = drain_once(node, cancelled, report, &stuck, error);
        if (!report->remaining || (stuck && report->remaining >= before)) {
            break;
        }
    }
    return well;
}

// Only a node with the same simulation is sure to replay the inputs exactly.
static bool suits_better(const candidate *one, const candidate *best, int64_t simulation) {
    bool exact = one->simulation == simulation;
    if (exact != (best->simulation == simulation)) {
        return exact;
    }
    return share_with(one, 0) < share_with(best, 0);
}

static bool has_refused(const char *ids, int64_t id) {
    for (char *end = NULL; *ids; ids = end + (*end != '\0')) {
        if (strtoll(ids, &end, 10) == id) {
            return true;
        }
    }
    return false;
}

static candidate *choose_heir(const candidates *all, const PGresult *orphans, int row) {
    candidate *best = NULL;
    for (size_t i = 0; i < all->count; i++) {
        candidate *one = &all->items[i];
        if (one->room > 0 && one->stream >= cw_row_integer(orphans, row, 3) &&
            !has_refused(PQgetvalue(orphans, row, 4), one->id) &&
            (!best || suits_better(one, best, cw_row_integer(orphans, row, 2)))) {
            best = one;
        }
    }
    return best;
}

// Several nodes may do this at once, and then each world goes where the first one says.
static const char assignment[] =
    "WITH heirs AS (SELECT id FROM nodes WHERE id = ANY ($2) FOR KEY SHARE SKIP LOCKED),"
    "orphans AS (SELECT id FROM logs WHERE id = ANY ($1) AND owner IS NULL FOR UPDATE SKIP LOCKED)"
    "UPDATE logs SET owner = heir, epoch = epoch + 1 FROM unnest($1, $2) AS chosen (log, heir)"
    " WHERE id = log AND id IN (SELECT * FROM orphans) AND heir IN (SELECT * FROM heirs)"
    " RETURNING pg_notify('clockwork', heir::text)";

bool cw_assign_orphans(cw_sql_connection *connection, cw_error *error) {
    candidates all = {0};
    PGresult *orphans =
        read_candidates(cw_sql(connection, candidates_query, NULL, error), &all)
            ? cw_sql(
                  connection,
                  "SELECT id, " WEIGHT ", simulation, stream, array_to_string(refused_by, ' ')"
                  " FROM logs JOIN checkpoints c ON c.log = id LEFT JOIN summaries s ON s.log = id"
                  " WHERE owner IS NULL AND id <> 0 ORDER BY 2 DESC",
                  NULL, error)
            : NULL;
    cw_sql_array logs = {0};
    cw_sql_array heirs = {0};
    for (int row = 0; row < PQntuples(orphans); row++) {
        candidate *heir = choose_heir(&all, orphans, row);
        if (heir) {
            heir->weight += cw_row_number(orphans, row, 1);
            heir->room--;
            cw_sql_array_add(&logs, cw_sql_integer(cw_row_integer(orphans, row, 0)));
            cw_sql_array_add(&heirs, cw_sql_integer(heir->id));
        }
    }
    bool done = cw_sql_done(orphans) &&
                (!logs.count ||
                 cw_sql_done(cw_sql(connection, assignment,
                                    CW_SQL_VALUES(cw_sql_array_value(&logs, cw_sql_integer(0)),
                                                  cw_sql_array_value(&heirs, cw_sql_integer(0))),
                                    error)));
    cw_writer_free(&logs.bytes);
    cw_writer_free(&heirs.bytes);
    CW_FREE_VECTOR(all);
    return done;
}
