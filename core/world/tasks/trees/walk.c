#include "world/tasks/trees/walk.h"

#include "world/eval/queries.h"

uint32_t cw_next_shuffled(const cw_tree *tree, uint32_t node, uint32_t child, int64_t seed) {
    uint64_t after =
        child == CW_NONE ? 0 : cw_hash_combine((uint64_t)seed, tree->nodes[child].identity);
    uint32_t next = CW_NONE;
    uint64_t least = UINT64_MAX;
    CW_EACH_CHILD (other, tree, node) {
        uint64_t rank = cw_hash_combine((uint64_t)seed, tree->nodes[other].identity);
        if ((child == CW_NONE || rank > after) && rank <= least) {
            least = rank;
            next = other;
        }
    }
    return next;
}

int64_t cw_draw_seed(cw_worker *worker) {
    return (int64_t)(worker->scope.host->random(&worker->scope) * 0x1p53);
}

const cw_value *cw_items_begin(cw_worker *worker, const cw_tree_node *node, uint32_t *count) {
    return cw_query_begin(worker, node->query, UINT32_MAX, count);
}

void cw_items_end(cw_worker *worker) {
    cw_query_end(worker);
}
