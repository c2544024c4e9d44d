#include "planner/model/frontier.h"

uint32_t cw_nodes_grow(cw_nodes *nodes, uint32_t words) {
    // Indexing again is most of what a small table costs, and memory most of what a large one does.
    uint32_t doublings = nodes->count < 1 << 16 ? 2 : 1;
    nodes->room <<= doublings;
    nodes->hash_shift -= doublings;
    size_t size = (size_t)nodes->room * 2;
    CW_RESERVE(nodes->memory, (size_t)nodes->room * (CW_NODE_WORDS + words));
    CW_RESERVE(nodes->buckets, size);
    uint32_t *buckets = nodes->buckets.items;
    memset(buckets, 0, size * sizeof *buckets);
    for (uint32_t i = 0; i < nodes->count; i++) {
        size_t at = cw_home_bucket(nodes, cw_node_at(nodes, i, words)->state, words);
        while (buckets[at]) {
            at = (at + 1) & (size - 1);
        }
        buckets[at] = i + 1;
    }
    return nodes->count;
}
