#include "planner/search/search_state.h"

static size_t node_bytes(const cw_nodes *nodes) {
    return nodes->memory.capacity * sizeof(uint64_t) + nodes->buckets.capacity * sizeof(uint32_t);
}

size_t cw_search_growing_bytes(const cw_search *search) {
    const cw_astar *astar = &search->astar;
    size_t entries =
        astar->open.heap.capacity + astar->open.line.capacity + search->greedy.queue.capacity;
    return node_bytes(&astar->nodes) + node_bytes(&search->greedy.nodes) +
           entries * sizeof(cw_entry);
}
