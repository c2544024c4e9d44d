#include "planner/frontier.h"

uint32_t cw_nodes_grow(cw_nodes *nodes, uint32_t more, uint32_t words) {
    size_t wanted = (size_t)nodes->count + more;
    CW_RESERVE(nodes->memory, wanted * (CW_NODE_WORDS + words));
    if (wanted * 2 <= (size_t)1 << nodes->bucket_bits) {
        return 0;
    }
    while (wanted * 6 > (size_t)1 << nodes->bucket_bits) {
        nodes->bucket_bits++;
    }
    size_t size = (size_t)1 << nodes->bucket_bits;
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
