#include "world/eval/queries.h"

#include "world/eval/expr_callbacks.h"
#include "world/eval/percept_ops.h"
#include "world/store/claims.h"
#include "world/store/sparse_state.h"

// Yields a query's results one by one, from its source or from the agent's cache.
typedef struct {
    const cw_query *query;
    cw_query_frame *frame;
    bool listed; // the candidates are in the frame, not in the grid
    bool cached; // and have been tested already
    bool unclaimed;
    uint32_t next, yielded;
    cw_vec3 centre;
} cursor;

static cw_query_frame *push_frame(cw_mind *mind) {
    if (mind->depth == mind->frames.count) {
        cw_query_frame *frame = cw_allocate(1, sizeof *frame);
        frame->walk = cw_grid_walk_create();
        CW_PUSH(mind->frames, frame);
    }
    cw_query_frame *frame = mind->frames.items[mind->depth++];
    frame->results.count = 0;
    return frame;
}

void cw_query_end(cw_mind *mind) {
    mind->depth--;
}

static cw_vec3 own_vector(const cw_mind *mind, uint32_t fact) {
    return cw_block_vectors(mind->block, &mind->brain->facts[fact])[mind->lane];
}

static bool find_centre(cw_mind *mind, const cw_expr *around, cw_vec3 *centre) {
    cw_value value = cw_evaluate(around, &mind->scope);
    if (around->type.kind == CW_VEC3) {
        *centre = value.vector;
        return true;
    }
    const cw_slot *slot = cw_slot_of(mind->world, cw_value_agent(value));
    if (slot) {
        *centre = cw_host_see(mind, slot, CW_POSITION).vector;
    }
    return slot != NULL;
}

// Lists the points nearest first; equally near ones keep their order.
static void list_points(cw_mind *mind, cursor *at) {
    const cw_query *query = at->query;
    cw_vec3 centre = at->centre;
    if (query->around && !find_centre(mind, query->around, &centre)) {
        return;
    }
    CW_RESERVE(at->frame->results, query->value_count);
    cw_value *points = at->frame->results.items;
    for (uint32_t index = 0; index < query->value_count; index++) {
        cw_vec3 offset = query->values[index].vector;
        cw_vec3 point = cw_vec3_of((double)centre.x + offset.x, (double)centre.y + offset.y,
                                   (double)centre.z + offset.z);
        double distance = cw_distance_squared(at->centre, point);
        uint32_t place = index;
        for (; place && cw_distance_squared(at->centre, points[place - 1].vector) > distance;
             place--) {
            points[place] = points[place - 1];
        }
        points[place] = (cw_value){.vector = point};
    }
    at->frame->results.count = query->value_count;
}

static bool in_view(const cw_mind *mind, const cursor *at, const cw_neighbour *other) {
    if (at->query->fov_cosine <= -1 || other->distance_squared == 0) {
        return true;
    }
    cw_vec3 facing = own_vector(mind, CW_FACING);
    double ahead = facing.x * ((double)other->position.x - at->centre.x) +
                   facing.y * ((double)other->position.y - at->centre.y) +
                   facing.z * ((double)other->position.z - at->centre.z);
    double lengths = sqrt(cw_distance_squared(facing, (cw_vec3){0}) * other->distance_squared);
    return ahead >= at->query->fov_cosine * lengths;
}

static double radius_of(cw_mind *mind, const cw_query *query) {
    return query->within ? cw_evaluate_number(query->within, &mind->scope) : DBL_MAX;
}

static void list_perceived(cw_mind *mind, cursor *at) {
    cw_neighbour found[CW_LARGEST_MEMORY];
    uint32_t count = cw_list_perceived(mind, at->query, radius_of(mind, at->query), found);
    for (uint32_t index = 0; index < count; index++) {
        if (in_view(mind, at, &found[index])) {
            CW_PUSH(at->frame->results, cw_agent_value(found[index].payload));
        }
    }
}

static cursor open_source(cw_mind *mind, uint32_t index) {
    const cw_query *query = &mind->brain->queries[index];
    cursor at = {.query = query,
                 .frame = push_frame(mind),
                 .listed = query->kind != CW_QUERY_AGENTS,
                 .centre = own_vector(mind, CW_POSITION)};
    if (query->kind == CW_QUERY_AGENTS) {
        double radius = radius_of(mind, query);
        const cw_grid *grid = mind->world->indexes.items[mind->table->queries[index].index].grid;
        at.listed = radius < 0;
        cw_grid_walk_begin(at.frame->walk, grid, at.centre, radius < 0 ? 0 : radius);
    } else if (query->kind == CW_QUERY_POINTS) {
        list_points(mind, &at);
    } else if (query->kind == CW_QUERY_PERCEIVED) {
        list_perceived(mind, &at);
    } else {
        for (uint32_t value = 0; value < query->value_count; value++) {
            CW_PUSH(at.frame->results, query->values[value]);
        }
    }
    return at;
}

static bool next_candidate(cw_mind *mind, cursor *at, cw_value *candidate) {
    if (at->listed) {
        bool more = at->next < at->frame->results.count;
        if (more) {
            *candidate = at->frame->results.items[at->next++];
        }
        return more;
    }
    cw_neighbour other;
    while (cw_grid_walk_next(at->frame->walk, &other)) {
        if (other.payload != mind->scope.self && in_view(mind, at, &other)) {
            *candidate = cw_agent_value(other.payload);
            return true;
        }
    }
    return false;
}

static bool admits(cw_mind *mind, const cursor *at, cw_value candidate) {
    if (at->cached && at->query->kind == CW_QUERY_AGENTS &&
        !cw_slot_of(mind->world, cw_value_agent(candidate))) {
        return false;
    }
    if (at->unclaimed && cw_claimed_by_another(mind, cw_value_agent(candidate))) {
        return false;
    }
    if (at->cached || !at->query->where) {
        return true;
    }
    cw_value outer = mind->scope.locals[CW_LOCAL_IT];
    mind->scope.locals[CW_LOCAL_IT] = candidate;
    bool holds = cw_mind_holds(mind, at->query->where);
    mind->scope.locals[CW_LOCAL_IT] = outer;
    return holds;
}

static bool next_result(cw_mind *mind, cursor *at, cw_value *result) {
    while (at->yielded < at->query->limit && next_candidate(mind, at, result)) {
        if (admits(mind, at, *result)) {
            at->yielded++;
            return true;
        }
    }
    return false;
}

// Leaves the results in the frame. A listed source is read ahead of where they are written.
static void collect(cw_mind *mind, cursor *at, uint32_t most) {
    uint32_t count = 0;
    for (cw_value result; count < most && next_result(mind, at, &result); count++) {
        CW_RESERVE(at->frame->results, (size_t)count + 1);
        at->frame->results.items[count] = result;
    }
    at->frame->results.count = count;
}

static void remember(cw_mind *mind, uint32_t index, const cw_query_frame *frame) {
    if (mind->only_looking || !mind->block->thoughts) {
        mind->spoiled |= cw_lane_bit(mind->lane);
        return;
    }
    cw_notes_remove(mind, CW_NOTE_RESULT, index, CW_NONE);
    cw_note_put(mind, CW_NOTE_CACHE, index, 0)->tick =
        mind->world->tick + mind->table->queries[index].cache;
    for (size_t result = 0; result < frame->results.count; result++) {
        cw_note_add(mind->block, mind->lane, CW_NOTE_RESULT, index, 0)->value =
            frame->results.items[result];
    }
}

static cursor open_query(cw_mind *mind, uint32_t index) {
    if (!mind->table->queries[index].cache) {
        return open_source(mind, index);
    }
    cursor cached = {.query = &mind->brain->queries[index], .listed = true, .cached = true};
    const cw_note *fresh = cw_note_find(mind, CW_NOTE_CACHE, index, CW_NONE);
    if (!fresh || fresh->tick <= mind->world->tick) {
        cursor source = open_source(mind, index);
        collect(mind, &source, UINT32_MAX);
        remember(mind, index, source.frame);
        cached.frame = source.frame;
        return cached;
    }
    cached.frame = push_frame(mind);
    uint32_t count = 0;
    const cw_note *notes = cw_notes_of(mind, &count);
    for (uint32_t note = 0; note < count; note++) {
        if (notes[note].kind == CW_NOTE_RESULT && notes[note].subject == index) {
            CW_PUSH(cached.frame->results, notes[note].value);
        }
    }
    return cached;
}

const cw_value *cw_query_begin(cw_mind *mind, uint32_t query, uint32_t most, uint32_t *count) {
    cursor at = open_query(mind, query);
    collect(mind, &at, most);
    *count = (uint32_t)at.frame->results.count;
    return at.frame->results.items;
}

bool cw_query_first(cw_mind *mind, uint32_t query, bool unclaimed, cw_query_test test,
                    const void *context, cw_value *found) {
    cursor at = open_query(mind, query);
    at.unclaimed = unclaimed;
    bool passed = false;
    while (!passed && next_result(mind, &at, found)) {
        passed = !test || test(mind, found, context);
    }
    cw_query_end(mind);
    return passed;
}

cw_lanes cw_query_any(cw_mind *mind, uint32_t query, cw_lanes lanes) {
    const cw_expr *within = mind->brain->queries[query].within;
    const cw_query_link *link = &mind->table->queries[query];
    if (link->index != CW_NONE && !link->cache && within && within->op == CW_OP_CONSTANT &&
        within->constant.number >= 0) {
        const cw_vec3 *centres = cw_block_vectors(mind->block, &mind->brain->facts[CW_POSITION]);
        lanes = cw_grid_maybe_near(mind->world->indexes.items[link->index].grid, centres, lanes,
                                   within->constant.number);
    }
    CW_EACH_LANE (lane, lanes) {
        cw_value found;
        cw_mind_focus(mind, lane);
        cw_set_lane(&lanes, lane, cw_query_first(mind, query, false, NULL, NULL, &found));
    }
    return lanes;
}

double cw_nearest_squared(cw_mind *mind, const cw_grid *grid, cw_vec3 centre, double radius) {
    cw_grid_walk *walk = push_frame(mind)->walk;
    cw_grid_walk_begin(walk, grid, centre, radius);
    cw_neighbour nearest;
    bool found = cw_grid_walk_next(walk, &nearest);
    cw_query_end(mind);
    return found ? nearest.distance_squared : DBL_MAX;
}
