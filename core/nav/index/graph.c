// The edges between nodes, and the regions that they connect whatever the doors do.
#include "nav/index/index.h"

// Open ground with scattered pillars has edges in proportion to the square of its nodes.
enum { BASE_EDGES = 1 << 20, EDGES_PER_NODE = 32 };

typedef struct {
    uint32_t from;
    cw_nav_edge edge;
} loose_edge;

typedef CW_VECTOR(loose_edge) loose_edges;

static int compare_edges(const void *left, const void *right) {
    const loose_edge *a = left;
    const loose_edge *b = right;
    if (a->from != b->from) {
        return a->from < b->from ? -1 : 1;
    }
    if (a->edge.to != b->edge.to) {
        return a->edge.to < b->edge.to ? -1 : 1;
    }
    return sign_of((int64_t)a->edge.condition - b->edge.condition);
}

// Sorts them, and drops repeats.
static void sort_edges(loose_edges *edges) {
    if (!edges->count) {
        return;
    }
    qsort(edges->items, edges->count, sizeof *edges->items, compare_edges);
    size_t kept = 1;
    for (size_t i = 1; i < edges->count; i++) {
        if (compare_edges(&edges->items[i], &edges->items[kept - 1])) {
            edges->items[kept++] = edges->items[i];
        }
    }
    edges->count = kept;
}

static cw_nav_edge link_edge(const cw_nav_index *index, uint32_t node) {
    const cw_level *level = index->level;
    return (cw_nav_edge){node ^ 1, node,
                         level->links[node / 2].cost * level->geometry->frame.scale};
}

// The lists of one door come first, so that edges through the same door have the same condition.
static uint32_t condition_of(cw_nav_index *index, const cw_nav_numbers *doors) {
    if (doors->count <= 1) {
        return doors->count ? link_nodes(index) + 2 * doors->items[0] : CW_NONE;
    }
    uint32_t condition = link_nodes(index) + (uint32_t)index->door_lists.count;
    CW_PUSH(index->door_lists, (uint32_t)doors->count);
    for (size_t i = 0; i < doors->count; i++) {
        CW_PUSH(index->door_lists, doors->items[i]);
    }
    return condition;
}

static void add_edges_from(cw_nav_index *index, const cw_nav_walker *walker, uint32_t node,
                           loose_edges *edges) {
    cw_nav_scratch *scratch = walker->body.scratch;
    cw_spot from = node_spot(&index->nodes.items[node]);
    if (node < link_nodes(index)) {
        CW_PUSH(*edges, (loose_edge){node, link_edge(index, node)});
    }
    cw_nav_look_from_node(walker, node);
    for (size_t i = 0; i < scratch->from_node.count; i++) {
        const cw_sighting *seen = &scratch->from_node.items[i];
        if (seen->node > node &&
            cw_nav_sweep(&walker->body, from, index->nodes.items[seen->node].at)) {
            uint32_t condition = condition_of(index, &scratch->doors);
            double cost = xz_length(seen->offset);
            CW_PUSH(*edges, (loose_edge){node, {seen->node, condition, cost}});
            CW_PUSH(*edges, (loose_edge){seen->node, {node, condition, cost}});
        }
    }
}

static void make_regions(cw_nav_index *index, loose_edges *edges) {
    uint32_t *regions = index->regions = new_roots(index->nodes.count);
    for (size_t i = 0; i < edges->count; i++) {
        if (edges->items[i].edge.condition == CW_NONE) {
            join_roots(regions, edges->items[i].from, edges->items[i].edge.to);
        }
    }
    for (uint32_t node = 0; node < index->nodes.count; node++) {
        regions[node] = find_root(regions, node);
    }
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++) {
        loose_edge exit = edges->items[i];
        exit.from = regions[exit.from];
        exit.edge.to = regions[exit.edge.to];
        edges->items[kept] = exit;
        kept += exit.from != exit.edge.to;
    }
    edges->count = kept;
    sort_edges(edges);
    cw_nav_pairs pairs = {0};
    for (size_t i = 0; i < edges->count; i++) {
        CW_PUSH(pairs, (cw_nav_pair){edges->items[i].from, edges->items[i].edge.to});
        CW_PUSH(pairs, (cw_nav_pair){edges->items[i].from, edges->items[i].edge.condition});
    }
    index->region_exits = lists_from_pairs(&pairs, index->nodes.count);
}

static void store_edges(cw_nav_index *index, loose_edges *edges) {
    sort_edges(edges);
    index->first_edges = cw_allocate(index->nodes.count + 1, sizeof(uint32_t));
    index->edges = cw_allocate(edges->count, sizeof(cw_nav_edge));
    for (size_t i = 0; i < edges->count; i++) {
        index->edges[i] = edges->items[i].edge;
        index->first_edges[edges->items[i].from + 1]++;
    }
    for (size_t node = 0; node < index->nodes.count; node++) {
        index->first_edges[node + 1] += index->first_edges[node];
    }
}

bool cw_nav_make_edges(cw_nav_index *index, cw_nav_scratch *scratch) {
    cw_nav_walker walker = {
        cw_nav_body_of(index->level, scratch, &cw_nav_all_doors, index->clearance), index};
    for (uint32_t door = 0; door < index->level->door_count; door++) {
        CW_PUSH(index->door_lists, 1);
        CW_PUSH(index->door_lists, door);
    }
    size_t budget = BASE_EDGES + EDGES_PER_NODE * index->nodes.count;
    loose_edges edges = {0};
    bool fits = true;
    for (uint32_t node = 0; node < index->nodes.count && fits; node++) {
        if (index->nodes.items[node].triangle != CW_NONE) {
            add_edges_from(index, &walker, node, &edges);
        }
        fits = edges.count + index->door_lists.count / 4 <= budget;
    }
    if (fits) {
        store_edges(index, &edges);
        make_regions(index, &edges);
    } else {
        cw_nav_free_edges(index);
    }
    CW_FREE_VECTOR(edges);
    return fits;
}

void cw_nav_free_edges(cw_nav_index *index) {
    free(index->first_edges);
    free(index->edges);
    free(index->regions);
    index->first_edges = index->regions = NULL;
    index->edges = NULL;
    CW_FREE_VECTOR(index->door_lists);
    lists_free(&index->region_exits);
}

bool cw_nav_allows(const cw_nav_walker *walker, uint32_t condition) {
    const cw_nav_index *index = walker->index;
    if (condition < link_nodes(index)) {
        return condition % 2 == 0 || index->level->links[condition / 2].both_ways;
    }
    if (condition == CW_NONE || !walker->body.closed) {
        return true;
    }
    const uint32_t *list = &index->door_lists.items[condition - link_nodes(index)];
    for (uint32_t i = 1; i <= list[0]; i++) {
        if (cw_door_set_has(walker->body.closed, list[i])) {
            return false;
        }
    }
    return true;
}

void cw_nav_each_edge(const cw_nav_walker *walker, uint32_t node,
                      void (*visit)(void *context, cw_nav_edge edge), void *context) {
    const cw_nav_index *index = walker->index;
    if (index->first_edges) {
        for (uint32_t i = index->first_edges[node]; i < index->first_edges[node + 1]; i++) {
            if (cw_nav_allows(walker, index->edges[i].condition)) {
                visit(context, index->edges[i]);
            }
        }
        return;
    }
    if (node < link_nodes(index) && cw_nav_allows(walker, node)) {
        visit(context, link_edge(index, node));
    }
    cw_sightings *sightings = &walker->body.scratch->from_node;
    cw_nav_look_from_node(walker, node);
    for (size_t i = 0; i < sightings->count; i++) {
        cw_sighting *seen = &sightings->items[i];
        if (cw_nav_confirm(walker, node_spot(&index->nodes.items[node]), seen)) {
            visit(context, (cw_nav_edge){seen->node, CW_NONE, xz_length(seen->offset)});
        }
    }
}
