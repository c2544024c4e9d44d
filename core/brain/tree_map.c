#include "brain/tree_map.h"

#include <string.h>

typedef struct {
    const cw_name_map *map;
    const cw_tree *from, *to;
    uint32_t *matches;
} matcher;

typedef struct {
    uint64_t identity;
    uint32_t node;
} sibling;

bool cw_params_match(const cw_name_map *map, const cw_params *old, const cw_params *params) {
    bool same = old->count == params->count;
    for (uint32_t index = 0; same && index < old->count; index++) {
        same = map->locals[old->items[index].local] == params->items[index].local;
    }
    return same;
}

static bool can_take_over(const cw_name_map *map, const cw_tree_node *old,
                          const cw_tree_node *node) {
    return old->kind == node->kind && cw_runs_the_same(map, old->run, node->run) &&
           cw_params_match(map, &old->params, &node->params);
}

static int compare_siblings(const void *left, const void *right) {
    uint64_t first = ((const sibling *)left)->identity;
    uint64_t second = ((const sibling *)right)->identity;
    return (first > second) - (first < second);
}

static void match(const matcher *both, uint32_t old, uint32_t node) {
    if (!can_take_over(both->map, &both->from->nodes[old], &both->to->nodes[node])) {
        return;
    }
    both->matches[old] = node;
    CW_VECTOR(sibling) children = {0};
    CW_EACH_CHILD (child, both->to, node) {
        CW_PUSH(children, (sibling){both->to->nodes[child].identity, child});
    }
    if (!children.count) {
        return;
    }
    qsort(children.items, children.count, sizeof(sibling), compare_siblings);
    CW_EACH_CHILD (child, both->from, old) {
        sibling wanted = {.identity = both->from->nodes[child].identity};
        const sibling *found =
            bsearch(&wanted, children.items, children.count, sizeof wanted, compare_siblings);
        if (found) {
            match(both, child, found->node);
        }
    }
    CW_FREE_VECTOR(children);
}

void cw_map_nodes(cw_name_map *map) {
    map->nodes = CW_NEW(&map->arena, uint32_t *, map->from->tree_count);
    for (uint32_t index = 0; index < map->from->tree_count; index++) {
        const cw_tree *old = &map->from->trees[index];
        uint32_t mapped = cw_map_task(map, CW_TASK_TREE, index);
        map->nodes[index] = CW_NEW(&map->arena, uint32_t, old->node_count);
        for (uint32_t node = 0; node < old->node_count; node++) {
            map->nodes[index][node] = CW_NONE;
        }
        if (mapped != CW_NONE) {
            match(&(matcher){map, old, &map->to->trees[mapped], map->nodes[index]}, 0, 0);
        }
    }
}
