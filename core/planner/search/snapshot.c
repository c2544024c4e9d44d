// Lists a search's nodes, for explaining it.
#include "planner/search/search_state.h"

static const cw_node *node_at(const cw_astar *astar, uint32_t index) {
    return cw_node_at(&astar->nodes, index, astar->problem.state_words);
}

typedef struct {
    const cw_astar *astar;
    cw_search_node *nodes;
    uint32_t count, most;
    uint32_t *listed; // by stored node: its place in `nodes` plus one, or 0
    CW_VECTOR(uint32_t) path;
} snapshot;

// Lists the node after whichever of its ancestors are missing, as far as there is room.
static void list_node(snapshot *shot, uint32_t index, bool on_plan) {
    const cw_astar *astar = shot->astar;
    const cw_operator *operators = astar->problem.domain->operators;
    shot->path.count = 0;
    for (; index != CW_NONE && !shot->listed[index]; index = node_at(astar, index)->parent) {
        CW_PUSH(shot->path, index);
    }
    while (shot->path.count && shot->count < shot->most) {
        index = shot->path.items[--shot->path.count];
        const cw_node *node = node_at(astar, index);
        shot->nodes[shot->count++] = (cw_search_node){
            .parent = index ? shot->listed[node->parent] - 1 : CW_NONE,
            .action = index ? operators[node->operator_index & ~CW_EXPANDED].action : CW_NONE,
            .cost = node->cost,
            .estimate = node->estimate,
            .expanded = node->operator_index & CW_EXPANDED,
            .on_plan = on_plan,
        };
        shot->listed[index] = shot->count;
    }
}

// For a plan that A* did not find, or no longer has the nodes of.
static void list_steps(snapshot *shot, const cw_outcome *outcome) {
    cw_search_node node = {CW_NONE, CW_NONE, 0, outcome->cost, true, true};
    shot->listed[0] = 1;
    for (uint32_t i = 0; i <= outcome->step_count && shot->count < shot->most; i++) {
        shot->nodes[shot->count++] = node;
        if (i < outcome->step_count) {
            double cost = cw_saturated_cost(node.cost + outcome->steps[i].cost);
            node = (cw_search_node){i,
                                    outcome->steps[i].action,
                                    cost,
                                    fmax(outcome->cost - cost, 0),
                                    i + 1 < outcome->step_count,
                                    true};
        }
    }
}

uint32_t cw_search_snapshot(const cw_search *search, cw_search_node *nodes, uint32_t most) {
    const cw_astar *astar = &search->astar;
    snapshot shot = {.astar = astar, .nodes = nodes, .most = most};
    shot.listed = cw_allocate(astar->nodes.count + 1, sizeof *shot.listed);
    bool found = search->phase == CW_PHASE_ENDED && search->outcome.status == CW_PLAN_FOUND;
    if (found && search->plan_is_astars) {
        list_node(&shot, astar->best, true);
    } else if (found) {
        list_steps(&shot, &search->outcome);
    }
    for (uint32_t i = 0; i < astar->nodes.count && shot.count < most; i++) {
        list_node(&shot, i, false);
    }
    free(shot.listed);
    CW_FREE_VECTOR(shot.path);
    return shot.count;
}
