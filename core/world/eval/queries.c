#include "world/eval/queries.h"

#include "world/eval/percept_ops.h"
#include "world/eval/ranking.h"
#include "world/eval/visibility.h"
#include "world/store/agent/failed_targets.h"
#include "world/store/claims.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"

#include <assert.h>

// Yields a query's results one by one, from its source or from the agent's cache.
typedef struct {
    const cw_query *query;
    cw_query_frame *frame;
    bool listed;                    // the candidates are in the frame, not in the grid
    bool cached;                    // and have been tested already
    const cw_target_filter *filter; // or NULL
    uint32_t next, yielded, refused, tested;
    cw_vec3 centre;
} cursor;

static cw_query_frame *push_frame(cw_worker *worker) {
    if (worker->depth == worker->frames.count) {
        cw_query_frame *frame = cw_allocate(1, sizeof *frame);
        frame->walk = cw_grid_walk_create();
        CW_PUSH(worker->frames, frame);
    }
    cw_query_frame *frame = worker->frames.items[worker->depth++];
    frame->results.count = 0;
    return frame;
}

void cw_query_end(cw_worker *worker) {
    assert(worker->depth > 0);
    worker->depth--;
}

static cw_vec3 own_vector(const cw_worker *worker, uint32_t fact) {
    return cw_block_vectors(worker->block, &worker->brain->facts[fact])[worker->lane];
}

static bool find_centre(cw_worker *worker, const cw_expr *around, cw_vec3 *centre) {
    cw_value value = cw_evaluate(around, &worker->scope);
    if (around->type.kind == CW_VEC3) {
        *centre = value.vector;
        return true;
    }
    const cw_slot *slot = cw_slot_of(worker->world, cw_value_agent(value));
    if (slot) {
        *centre = cw_visible_fact(worker, slot, CW_POSITION).vector;
    }
    return slot != NULL;
}

// False if there is no floor under or over the point. Otherwise it takes that floor's height.
static bool rest_on_floor(const cw_level *level, uint32_t *hint, cw_vec3 *point) {
    cw_nav_place place;
    if (!cw_nav_locate(level, cw_nav_point_of(*point), *hint, &place)) {
        return false;
    }
    *hint = place.triangle;
    point->y = (float)place.at.y + 0.0F;
    return true;
}

bool cw_point_around(const cw_world *world, cw_vec3 centre, cw_vec3 offset, uint32_t *hint,
                     cw_vec3 *point) {
    *point = cw_vec3_of((double)centre.x + offset.x, (double)centre.y + offset.y,
                        (double)centre.z + offset.z);
    return !world->navigation || rest_on_floor(world->navigation->level, hint, point);
}

// Lists the points nearest first; equally near ones keep their order.
static void list_points(cw_worker *worker, cursor *at) {
    const cw_query *query = at->query;
    cw_vec3 centre = at->centre;
    if (query->around && !find_centre(worker, query->around, &centre)) {
        return;
    }
    CW_RESERVE(at->frame->results, query->value_count);
    cw_value *points = at->frame->results.items;
    uint32_t count = 0;
    uint32_t hint = CW_NONE;
    for (uint32_t index = 0; index < query->value_count; index++) {
        cw_vec3 point;
        if (!cw_point_around(worker->world, centre, query->values[index].vector, &hint, &point)) {
            continue;
        }
        double distance = cw_distance_squared(at->centre, point);
        uint32_t place = count++;
        for (; place && cw_distance_squared(at->centre, points[place - 1].vector) > distance;
             place--) {
            points[place] = points[place - 1];
        }
        points[place] = (cw_value){.point = {point, (float)(index + 1)}};
    }
    at->frame->results.count = count;
}

static bool in_view(const cw_worker *worker, const cursor *at, const cw_neighbour *other) {
    if (at->query->fov_cosine <= -1 || other->distance_squared == 0) {
        return true;
    }
    cw_vec3 facing = own_vector(worker, CW_FACING);
    double ahead = facing.x * ((double)other->position.x - at->centre.x) +
                   facing.y * ((double)other->position.y - at->centre.y) +
                   facing.z * ((double)other->position.z - at->centre.z);
    double lengths = sqrt(cw_distance_squared(facing, (cw_vec3){0}) * other->distance_squared);
    return ahead >= at->query->fov_cosine * lengths;
}

static double radius_of(cw_worker *worker, const cw_query *query) {
    return query->within ? cw_evaluate_number(query->within, &worker->scope) : DBL_MAX;
}

static void list_perceived(cw_worker *worker, cursor *at) {
    cw_neighbour found[CW_LARGEST_MEMORY];
    uint32_t count = cw_list_perceived(worker, at->query, radius_of(worker, at->query), found);
    for (uint32_t index = 0; index < count; index++) {
        if (in_view(worker, at, &found[index])) {
            CW_PUSH(at->frame->results, cw_agent_value(found[index].payload));
        }
    }
}

// The number of other holders from which a result is of no use, or 0 when claims do not matter.
static uint32_t claim_limit(const cw_worker *worker, uint32_t index,
                            const cw_target_filter *filter) {
    if (worker->table->queries[index].unclaimed) {
        return 1;
    }
    const cw_action *action = filter ? &worker->brain->actions[filter->action] : NULL;
    return action && action->claims ? cw_claim_limit(action) : 0;
}

static const cw_grid *grid_of(cw_worker *worker, uint32_t query) {
    if (worker == worker->world->request_worker) {
        cw_spatial_settle(worker->world);
    }
    return worker->world->spatial.indexes.items[worker->table->queries[query].index].grid;
}

static bool is_over_budget(cw_worker *worker) {
    cw_query_budget *budget = &worker->query_budget;
    budget->skipped = budget->most && budget->spent > budget->most;
    return budget->skipped;
}

static void charge(cw_worker *worker, uint32_t query, uint32_t tested) {
    worker->query_budget.spent += tested;
    if (worker->world->profiling && worker != worker->world->request_worker) {
        atomic_fetch_add_explicit(&worker->table->queries[query].tested, tested,
                                  memory_order_relaxed);
    }
}

static void list_items(cw_worker *worker, cursor *at) {
    CW_RESERVE(at->frame->results, at->query->value_count);
    at->frame->results.count =
        cw_list_items(at->query->list, &worker->scope, at->frame->results.items);
}

static cursor open_unordered(cw_worker *worker, uint32_t index, const cw_target_filter *filter) {
    const cw_query *query = &worker->brain->queries[index];
    cursor at = {.query = query,
                 .frame = push_frame(worker),
                 .filter = filter,
                 .listed = query->kind != CW_QUERY_AGENTS,
                 .centre = own_vector(worker, CW_POSITION)};
    if (is_over_budget(worker)) {
        at.listed = true;
    } else if (query->kind == CW_QUERY_AGENTS) {
        const cw_grid *grid = grid_of(worker, index);
        double radius = radius_of(worker, query);
        at.listed =
            radius < 0 || (query->around && !find_centre(worker, query->around, &at.centre));
        cw_grid_walk_begin(at.frame->walk, grid, at.centre, radius < 0 ? 0 : radius);
        uint32_t limit = claim_limit(worker, index, filter);
        if (limit > 1) {
            limit = cw_claims_begin_search(worker->world, &worker->brain->actions[filter->action]);
        }
        if (limit) {
            cw_claims_narrow_walk(worker, worker->table->queries[index].index, at.frame->walk,
                                  limit);
        }
    } else if (query->kind == CW_QUERY_POINTS) {
        list_points(worker, &at);
    } else if (query->kind == CW_QUERY_PERCEIVED) {
        list_perceived(worker, &at);
    } else if (query->kind == CW_QUERY_LIST) {
        list_items(worker, &at);
    } else {
        for (uint32_t value = 0; value < query->value_count; value++) {
            CW_PUSH(at.frame->results, query->values[value]);
        }
    }
    return at;
}

static bool next_candidate(cw_worker *worker, cursor *at, cw_value *candidate) {
    if (at->listed) {
        bool more = at->next < at->frame->results.count;
        if (more) {
            *candidate = at->frame->results.items[at->next++];
            at->tested++;
        }
        return more;
    }
    cw_neighbour other;
    while (cw_grid_walk_next(at->frame->walk, &other)) {
        at->tested++;
        if (other.payload != worker->scope.self && in_view(worker, at, &other)) {
            *candidate = cw_agent_value(other.payload);
            return true;
        }
    }
    return false;
}

static bool passes(cw_worker *worker, const cw_target_filter *filter, cw_value candidate) {
    const cw_action *action = &worker->brain->actions[filter->action];
    if (action->claims && !cw_claim_is_open(worker, action, cw_value_agent(candidate))) {
        return false;
    }
    return !cw_worker_in(worker, worker->block->has_sparse) ||
           !cw_avoids_target(worker, filter->action, candidate, filter->tick);
}

static bool admits(cw_worker *worker, const cursor *at, cw_value candidate) {
    if (at->cached && at->query->type.kind == CW_AGENT &&
        !cw_slot_of(worker->world, cw_value_agent(candidate))) {
        return false;
    }
    if (at->filter && !passes(worker, at->filter, candidate)) {
        return false;
    }
    if (at->cached || !at->query->where) {
        return true;
    }
    cw_value outer = worker->scope.locals[CW_LOCAL_IT];
    worker->scope.locals[CW_LOCAL_IT] = candidate;
    bool holds = cw_worker_holds(worker, at->query->where);
    worker->scope.locals[CW_LOCAL_IT] = outer;
    return holds;
}

static bool next_result(cw_worker *worker, cursor *at, cw_value *result) {
    while (at->yielded < at->query->limit && next_candidate(worker, at, result)) {
        if (admits(worker, at, *result)) {
            at->yielded++;
            return true;
        }
        at->refused++;
        if (at->filter && !at->listed && worker->world->claims.racing) {
            cw_claims_note_full(
                worker, worker->table->queries[at->query - worker->brain->queries].index,
                &worker->brain->actions[at->filter->action], cw_value_agent(*result));
        }
    }
    return false;
}

static void report_work(cw_worker *worker, const cursor *at) {
    uint32_t query = (uint32_t)(at->query - worker->brain->queries);
    charge(worker, query, at->tested);
    if (at->refused && !at->listed && claim_limit(worker, query, at->filter)) {
        cw_claims_count_passed(worker->world, worker->table->queries[query].index, at->refused);
    }
}

// Lists all that pass in the order of `order_by`, so that `limit` keeps the first in that order.
static void put_in_order(cw_worker *worker, cursor *at) {
    cw_query_frame *ranked = push_frame(worker);
    cw_value outer = worker->scope.locals[CW_LOCAL_IT];
    for (cw_value result; next_candidate(worker, at, &result);) {
        if (admits(worker, at, result)) {
            worker->scope.locals[CW_LOCAL_IT] = result;
            double key = cw_evaluate_number(at->query->order_by, &worker->scope);
            CW_PUSH(ranked->results, result);
            CW_PUSH(ranked->results, ((cw_value){.number = key}));
        }
    }
    worker->scope.locals[CW_LOCAL_IT] = outer;
    size_t count = ranked->results.count / 2;
    CW_RESERVE(ranked->results, 4 * count);
    const cw_value *sorted = cw_sort_ranked(ranked->results.items, count);
    CW_RESERVE(at->frame->results, count);
    for (size_t index = 0; index < count; index++) {
        at->frame->results.items[index] = sorted[2 * index];
    }
    at->frame->results.count = count;
    cw_query_end(worker);
    charge(worker, (uint32_t)(at->query - worker->brain->queries), at->tested);
    *at = (cursor){.query = at->query, .frame = at->frame, .listed = true, .cached = true};
}

static cursor open_source(cw_worker *worker, uint32_t index, const cw_target_filter *filter) {
    cursor at = open_unordered(worker, index, filter);
    if (at.query->order_by) {
        put_in_order(worker, &at);
    }
    return at;
}

// Leaves the results in the frame. A listed source is read ahead of where they are written.
static void collect(cw_worker *worker, cursor *at, uint32_t most) {
    uint32_t count = 0;
    for (cw_value result; count < most && next_result(worker, at, &result); count++) {
        CW_RESERVE(at->frame->results, (size_t)count + 1);
        at->frame->results.items[count] = result;
    }
    at->frame->results.count = count;
    report_work(worker, at);
}

static void remember(cw_worker *worker, uint32_t index, const cw_query_frame *frame) {
    if (worker->read_only || !worker->block->thoughts) {
        worker->needs_write |= cw_lane_bit(worker->lane);
        return;
    }
    cw_sparse_remove(worker, CW_SPARSE_RESULT, index, CW_NONE);
    cw_sparse_put(worker, CW_SPARSE_CACHE, index, 0)->tick =
        worker->world->tick + worker->table->queries[index].cache;
    bool points = worker->brain->queries[index].kind == CW_QUERY_POINTS;
    for (size_t result = 0; result < frame->results.count; result++) {
        cw_value value = frame->results.items[result];
        uint32_t point = points ? (uint32_t)value.point.number : 0;
        cw_sparse_add(worker->block, worker->lane, CW_SPARSE_RESULT, index, point)->value = value;
    }
}

static cursor open_query(cw_worker *worker, uint32_t index, const cw_target_filter *filter) {
    if (!worker->table->queries[index].cache) {
        return open_source(worker, index, filter);
    }
    cursor cached = {
        .query = &worker->brain->queries[index], .listed = true, .cached = true, .filter = filter};
    const cw_sparse_item *fresh = cw_sparse_find(worker, CW_SPARSE_CACHE, index, CW_NONE);
    if (!fresh || fresh->tick <= worker->world->tick) {
        cursor source = open_source(worker, index, NULL);
        collect(worker, &source, UINT32_MAX);
        remember(worker, index, source.frame);
        cached.frame = source.frame;
        return cached;
    }
    cached.frame = push_frame(worker);
    uint32_t count = 0;
    const cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    for (uint32_t item = 0; item < count; item++) {
        if (sparse[item].kind == CW_SPARSE_RESULT && sparse[item].subject == index) {
            cw_value value = sparse[item].value;
            value.point.number = (float)sparse[item].detail; // a save holds only the detail
            CW_PUSH(cached.frame->results, value);
        }
    }
    return cached;
}

const cw_value *cw_query_begin(cw_worker *worker, uint32_t query, uint32_t most, uint32_t *count) {
    cursor at = open_query(worker, query, NULL);
    collect(worker, &at, most);
    *count = (uint32_t)at.frame->results.count;
    return at.frame->results.items;
}

// An expression that draws a number, or that may fill another query's cache, shows the order of its
// evaluations. And the ordered walk can skip claimed agents in bulk.
static bool can_count_unordered(const cw_worker *worker, uint32_t index) {
    const cw_query *query = &worker->brain->queries[index];
    const cw_query_link *link = &worker->table->queries[index];
    uint32_t reads =
        (query->where ? query->where->reads : 0) | (query->order_by ? query->order_by->reads : 0);
    bool shows_order = reads & (CW_READS_RANDOM | CW_READS_QUERY);
    return query->kind == CW_QUERY_AGENTS && !link->cache && !link->unclaimed && !shows_order;
}

typedef struct {
    cw_worker *worker;
    cursor at;
} counting;

static bool is_counted(void *context, const cw_neighbour *other) {
    counting *count = context;
    count->at.tested++;
    return other->payload != count->worker->scope.self &&
           in_view(count->worker, &count->at, other) &&
           admits(count->worker, &count->at, cw_agent_value(other->payload));
}

static uint32_t count_unordered(cw_worker *worker, uint32_t index, uint32_t most) {
    const cw_query *query = &worker->brain->queries[index];
    const cw_grid *grid = grid_of(worker, index);
    double radius = radius_of(worker, query);
    counting count = {worker, {.query = query, .centre = own_vector(worker, CW_POSITION)}};
    if (radius < 0 || (query->around && !find_centre(worker, query->around, &count.at.centre))) {
        return 0;
    }
    most = most < query->limit ? most : query->limit;
    if (!query->where && query->fov_cosine <= -1 &&
        cw_grid_is_within(grid, count.at.centre, radius)) {
        const cw_membership *own =
            cw_membership_of(worker->block, worker->table->queries[index].index);
        uint32_t others =
            (uint32_t)cw_grid_count(grid) - (own && cw_worker_in(worker, own->members));
        return others < most ? others : most;
    }
    uint32_t found = cw_grid_count_within(grid, count.at.centre, radius, most, is_counted, &count);
    charge(worker, index, count.at.tested);
    return found;
}

uint32_t cw_query_count(cw_worker *worker, uint32_t query, uint32_t most) {
    if (can_count_unordered(worker, query)) {
        return is_over_budget(worker) ? 0 : count_unordered(worker, query, most);
    }
    uint32_t count = 0;
    cw_query_begin(worker, query, most, &count);
    cw_query_end(worker);
    return count;
}

static bool find_first(cw_worker *worker, cursor *at, cw_query_test test, const void *context,
                       cw_value *found) {
    bool passed = false;
    while (!passed && next_result(worker, at, found)) {
        passed = !test || test(worker, found, context);
    }
    report_work(worker, at);
    cw_query_end(worker);
    return passed;
}

bool cw_query_first(cw_worker *worker, uint32_t query, const cw_target_filter *filter,
                    cw_query_test test, const void *context, cw_value *found) {
    cursor at = open_query(worker, query, filter);
    bool passed = find_first(worker, &at, test, context, found);
    // A cache holds only what came within the limit, and the filter may have refused all of that.
    if (filter && at.cached && !at.yielded && at.refused >= at.query->limit) {
        at = open_source(worker, query, filter);
        passed = find_first(worker, &at, test, context, found);
    }
    return passed;
}

bool cw_query_is_nearest_first(const cw_worker *worker, uint32_t query) {
    const cw_query *asked = &worker->brain->queries[query];
    bool by_distance =
        asked->kind == CW_QUERY_POINTS || (asked->kind == CW_QUERY_AGENTS && !asked->around);
    return by_distance && !asked->order_by && !worker->table->queries[query].cache;
}

static bool is_listed(cw_worker *worker, const cw_query *query, cw_value result) {
    cursor at = {.query = query, .frame = push_frame(worker)};
    list_items(worker, &at);
    bool listed = false;
    for (size_t index = 0; !listed && index < at.frame->results.count; index++) {
        listed = cw_values_equal(query->type.kind, at.frame->results.items[index], result);
    }
    cw_query_end(worker);
    return listed;
}

bool cw_query_still_admits(cw_worker *worker, uint32_t index, cw_value result) {
    const cw_query *query = &worker->brain->queries[index];
    if (worker->table->queries[index].cache) {
        return true; // its results are not tested when they are read, either
    }
    cw_handle agent = query->type.kind == CW_AGENT ? cw_value_agent(result) : 0;
    cw_neighbour known;
    if (agent && query->tag != CW_NONE &&
        !worker->scope.host->has_tag(&worker->scope, agent, query->tag)) {
        return false;
    }
    if (query->kind == CW_QUERY_PERCEIVED && !cw_last_known(worker, agent, query->senses, &known)) {
        return false;
    }
    if (query->kind == CW_QUERY_LIST && !is_listed(worker, query, result)) {
        return false;
    }
    bool draws = query->where && (query->where->reads & CW_READS_RANDOM);
    return draws || admits(worker, &(cursor){.query = query}, result);
}

cw_lanes cw_query_any(cw_worker *worker, uint32_t query, cw_lanes lanes) {
    const cw_expr *within = worker->brain->queries[query].within;
    const cw_query_link *link = &worker->table->queries[query];
    if (link->index != CW_NONE && !link->cache && !worker->brain->queries[query].around && within &&
        within->op == CW_OP_CONSTANT && within->constant.number >= 0) {
        const cw_vec3 *centres =
            cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION]);
        lanes = cw_grid_maybe_near(worker->world->spatial.indexes.items[link->index].grid, centres,
                                   lanes, within->constant.number);
    }
    CW_EACH_LANE (lane, lanes) {
        cw_worker_focus(worker, lane);
        cw_set_lane(&lanes, lane, cw_query_count(worker, query, 1) > 0);
    }
    return lanes;
}

double cw_nearest_squared(cw_worker *worker, const cw_grid *grid, cw_vec3 centre, double radius) {
    cw_grid_walk *walk = push_frame(worker)->walk;
    cw_grid_walk_begin(walk, grid, centre, radius);
    cw_neighbour nearest;
    bool found = cw_grid_walk_next(walk, &nearest);
    cw_query_end(worker);
    return found ? nearest.distance_squared : DBL_MAX;
}
