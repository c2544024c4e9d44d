// The best way between two spots: straight if possible, else by the labels, else by A*.
#include "nav/index/index.h"

// A way between near spots is first looked for among those at most this many times as long as the
// straight line. Near is a part of the level's size.
#define NEAR_DETOUR 1.5
#define NEAR_PART (1.0 / 8)
#define OPEN_DETOUR 1.2

enum { MANY_SIGHTINGS = 24 };

typedef struct {
    const cw_nav_walker *walker;
    cw_spot goal;
    uint32_t current;
} search;

static double estimate(const search *s, uint32_t node) {
    const cw_nav_index *index = s->walker->index;
    if (index->labels.halves) {
        return cw_nav_cost_to_mark(s->walker, node);
    }
    return index->least_ratio * xz_distance(index->nodes.items[node].at, s->goal.at);
}

static void open_node(void *context, cw_nav_edge edge) {
    const search *s = context;
    cw_nav_scratch *scratch = s->walker->body.scratch;
    cw_search_node *node = &scratch->searched.items[edge.to];
    double cost =
        edge.cost + (s->current == CW_NONE ? 0 : scratch->searched.items[s->current].cost);
    if (set_add(&scratch->opened, edge.to)) {
        *node = (cw_search_node){.cost = INFINITY, .estimate = estimate(s, edge.to)};
    }
    if (cost < node->cost && node->estimate < INFINITY) {
        uint32_t link =
            edge.condition < link_nodes(s->walker->index) ? edge.condition / 2 : CW_NONE;
        *node = (cw_search_node){cost, node->estimate, s->current, link};
        heap_push(&scratch->open, cost + node->estimate, edge.to);
    }
}

static void start_search(search *s, cw_spot from) {
    const cw_nav_walker *walker = s->walker;
    cw_nav_scratch *scratch = walker->body.scratch;
    size_t count = walker->index->nodes.count;
    CW_RESERVE(scratch->searched, count);
    set_clear(&scratch->opened, count);
    set_clear(&scratch->finishing, count);
    scratch->open.count = 0;
    for (size_t i = 0; i < scratch->from_goal.count; i++) {
        if (cw_nav_confirm(walker, s->goal, &scratch->from_goal.items[i])) {
            set_add(&scratch->finishing, scratch->from_goal.items[i].node);
        }
    }
    if (walker->index->labels.halves) {
        cw_nav_mark_hubs(walker, &scratch->from_goal);
    }
    for (size_t i = 0; i < scratch->from_start.count; i++) {
        cw_sighting *seen = &scratch->from_start.items[i];
        if (cw_nav_confirm(walker, from, seen)) {
            open_node(s, (cw_nav_edge){seen->node, CW_NONE, xz_length(seen->offset)});
        }
    }
}

static void trace_back(cw_nav_scratch *scratch, uint32_t last) {
    const cw_search_node *nodes = scratch->searched.items;
    size_t count = 0;
    for (uint32_t node = last; node != CW_NONE; node = nodes[node].parent) {
        count++;
    }
    CW_RESERVE(scratch->route, count);
    scratch->route.count = count;
    for (uint32_t node = last; node != CW_NONE; node = nodes[node].parent) {
        scratch->route.items[--count] = (cw_route_step){node, nodes[node].link};
    }
}

// Looks for a way that costs less than `best`.
static double search_edges(const cw_nav_walker *walker, cw_spot from, cw_spot to, double best) {
    cw_nav_scratch *scratch = walker->body.scratch;
    search s = {walker, to, CW_NONE};
    start_search(&s, from);
    uint32_t last = CW_NONE;
    while (scratch->open.count && scratch->open.items[0].key < best) {
        cw_heap_entry next = heap_pop(&scratch->open);
        const cw_search_node *node = &scratch->searched.items[next.item];
        if (next.key > node->cost + node->estimate) {
            continue;
        }
        s.current = next.item;
        if (set_has(&scratch->finishing, s.current)) {
            double cost = node->cost + xz_distance(walker->index->nodes.items[s.current].at, to.at);
            last = cost < best ? s.current : last;
            best = cw_min(cost, best);
        }
        cw_nav_each_edge(walker, s.current, open_node, &s);
    }
    if (walker->index->labels.halves) {
        cw_nav_unmark_hubs(walker, &scratch->from_goal);
    }
    trace_back(scratch, last);
    return best;
}

// Whether the labels' route uses only what is allowed. It notes the links.
static bool check_route(const cw_nav_walker *walker) {
    const cw_nav_index *index = walker->index;
    cw_nav_scratch *scratch = walker->body.scratch;
    if (!walker->body.closed && !link_nodes(index)) {
        return true;
    }
    for (size_t i = 1; i < scratch->route.count; i++) {
        cw_route_step *step = &scratch->route.items[i];
        const cw_nav_edge *edge = &index->edges[index->first_edges[step[-1].node]];
        const cw_nav_edge *end = &index->edges[index->first_edges[step[-1].node + 1]];
        while (edge->to != step->node) {
            edge++;
        }
        // A link's ends may be joined by a walk as well.
        edge += edge + 1 < end && edge[1].to == step->node && edge[1].cost <= edge->cost;
        if (!cw_nav_allows(walker, edge->condition)) {
            return false;
        }
        step->link = edge->condition < link_nodes(index) ? edge->condition / 2 : CW_NONE;
    }
    return true;
}

// Testing that a body fits along a line is dear, so only the two that the best way uses are.
static double join_confirmed(const cw_nav_walker *walker, cw_spot from, cw_spot to) {
    for (;;) {
        cw_sighting *ends[2];
        double cost = cw_nav_join_labels(walker, ends);
        if (cost == INFINITY) {
            return cost;
        }
        bool leaves = cw_nav_confirm(walker, from, ends[0]);
        bool arrives = cw_nav_confirm(walker, to, ends[1]);
        if (leaves && arrives) {
            return cost;
        }
    }
}

static void look_from_both(const cw_nav_walker *walker, cw_spot from, cw_spot to,
                           const cw_bvh_box *within) {
    cw_nav_look(walker, from, within, &walker->body.scratch->from_start);
    cw_nav_look(walker, to, within, &walker->body.scratch->from_goal);
}

// Puts first the sightings through which a way could cost at most the limit, and counts them.
static size_t put_near_first(cw_sightings *sightings, cw_xz to_other, double limit) {
    cw_sighting *items = sightings->items;
    size_t kept = 0;
    for (size_t i = 0; i < sightings->count; i++) {
        // |offset| + |offset - to_other| <= limit, squared twice.
        cw_xzf offset = xzf_of(items[i].offset);
        double bound = (limit * limit - (double)xz_dot(to_other, to_other)) / 2 +
                       xzf_dot(offset, xzf_of(to_other));
        bool near = limit * limit * xzf_dot(offset, offset) <= bound * fabs(bound);
        cw_sighting moved = items[i];
        items[i] = items[kept];
        items[kept] = moved;
        kept += near;
    }
    return kept;
}

// The result is the best there is if it is within the limit.
static double join_within(const cw_nav_walker *walker, cw_spot from, cw_spot to, double limit) {
    cw_nav_scratch *scratch = walker->body.scratch;
    size_t from_start = scratch->from_start.count;
    size_t from_goal = scratch->from_goal.count;
    if (limit < INFINITY) {
        scratch->from_start.count =
            put_near_first(&scratch->from_start, xz_minus(to.at, from.at), limit);
        scratch->from_goal.count =
            put_near_first(&scratch->from_goal, xz_minus(from.at, to.at), limit);
    }
    double cost = join_confirmed(walker, from, to);
    scratch->from_start.count = from_start;
    scratch->from_goal.count = from_goal;
    return cost;
}

// On open ground many nodes are in sight, but the way is seldom far from straight.
static double join_all(const cw_nav_walker *walker, cw_spot from, cw_spot to) {
    const cw_nav_scratch *scratch = walker->body.scratch;
    if (walker->index->least_ratio < 1 ||
        scratch->from_start.count + scratch->from_goal.count < MANY_SIGHTINGS) {
        return join_confirmed(walker, from, to);
    }
    double limit = OPEN_DETOUR * xz_distance(from.at, to.at);
    double cost = join_within(walker, from, to, limit);
    return cost <= limit ? cost : join_within(walker, from, to, cost * (1 + 1e-5));
}

// No way of at most the limit leaves the square of that side round the spots' middle.
static bool route_nearby(const cw_nav_walker *walker, cw_spot from, cw_spot to) {
    cw_bvh_box level = walker->body.mesh->tree.nodes.items[0].box;
    double straight = xz_distance(from.at, to.at);
    if (walker->index->least_ratio < 1 ||
        straight > NEAR_PART * xz_distance(level.low, level.high)) {
        return false;
    }
    double limit = NEAR_DETOUR * straight;
    cw_xzf middle = xzf_times(xzf_along(xzf_of(from.at), xzf_of(to.at), 1), 0.5);
    cw_bvh_box within = {.low = xz_round(xzf_along(middle, (cw_xzf){1, 1}, -limit / 2)),
                         .high = xz_round(xzf_along(middle, (cw_xzf){1, 1}, limit / 2))};
    look_from_both(walker, from, to, &within);
    return join_within(walker, from, to, limit) <= limit && check_route(walker);
}

bool cw_nav_route(const cw_nav_walker *walker, cw_spot from, cw_spot to) {
    const cw_nav_index *index = walker->index;
    cw_nav_scratch *scratch = walker->body.scratch;
    scratch->route.count = 0;
    if (index->islands[from.triangle] != index->islands[to.triangle]) {
        return false;
    }
    bool direct = cw_nav_is_direct(&walker->body, from, to);
    if (direct && index->least_ratio >= 1) {
        return true;
    }
    if (index->labels.halves && route_nearby(walker, from, to)) {
        return true;
    }
    double straight = direct ? xz_distance(from.at, to.at) : INFINITY;
    look_from_both(walker, from, to, NULL);
    if (index->labels.halves) {
        if (join_all(walker, from, to) >= straight) {
            scratch->route.count = 0;
            return direct;
        }
        if (check_route(walker)) {
            return true;
        }
    }
    if (!direct && index->regions && !cw_nav_regions_join(walker, from, to)) {
        return false;
    }
    return search_edges(walker, from, to, straight) < INFINITY;
}
