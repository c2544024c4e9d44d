// The hot loop is written once and compiled for a few shapes of task, whose fields are constants.
#include "planner/search/astar.h"

enum {
    NIBBLES_PER_WORK = 12,
    REINDEXED_PER_WORK = 2,
    CACHED_NODES = 1 << 15, // beyond this many, finding a state misses the processor's cache
    WORDS_IN_REGISTERS = 2,
};

typedef struct {
    uint32_t words; // of a state
    bool plain;     // the domain is, and there is no heuristic
} shape;

// A way to a state.
typedef struct {
    uint32_t parent, operator_index;
    double cost;
    double layer; // the parent's priority
} arrival;

CW_INLINE void copy_state(uint64_t *to, const uint64_t *from, shape task) {
    to[0] = from[0];
    for (uint32_t i = 1; i < task.words; i++) {
        to[i] = from[i];
    }
}

CW_INLINE bool is_goal(cw_astar *astar, const uint64_t *state, shape task) {
    const cw_operator *goal = astar->problem.domain->goal;
    if ((state[0] & goal->first_need.mask) != goal->first_need.bits) {
        return false;
    }
    for (uint32_t i = 0; task.words > 1 && i < goal->need_count; i++) {
        if ((state[goal->needs[i].word] & goal->needs[i].mask) != goal->needs[i].bits) {
            return false;
        }
    }
    if (task.plain) {
        return true;
    }
    astar->work += goal->work;
    return cw_slow_checks_hold(&astar->problem, astar->problem.domain->operator_count, goal, state);
}

// For a state that is no goal; infinite for a dead end.
CW_INLINE double estimate_of(cw_astar *astar, const uint64_t *state, shape task) {
    if (task.plain || !astar->heuristic) {
        return astar->least_cost;
    }
    astar->work += astar->heuristic->work;
    double estimate = cw_estimate(astar->heuristic, state);
    return estimate > astar->least_cost ? estimate : astar->least_cost;
}

// Among equals, a blind run takes the oldest node. An informed one dives: it takes the node nearest
// the goal, and then the newest.
CW_INLINE void enqueue(cw_astar *astar, uint32_t index, double total, double estimate, double layer,
                       shape task) {
    double priority = total * CW_NEARLY <= layer ? layer : total;
    uint64_t tie = index;
    if (!task.plain && astar->heuristic) {
        tie = (cw_number_bits(estimate) & ~(uint64_t)UINT32_MAX) | (uint32_t)~index;
    }
    cw_open_push(&astar->open, (cw_entry){cw_number_bits(priority), tie});
}

CW_INLINE uint32_t node_of(const cw_astar *astar, cw_entry entry, shape task) {
    return (uint32_t)(!task.plain && astar->heuristic ? ~entry.tie : entry.tie);
}

CW_INLINE void reach(cw_astar *astar, const uint64_t *state, arrival way, shape task) {
    cw_nodes *nodes = &astar->nodes;
    uint32_t *bucket = cw_nodes_find(nodes, state, task.words);
    bool known = *bucket;
    uint32_t index = known ? *bucket - 1 : nodes->count;
    cw_node *node = cw_node_at(nodes, index, task.words);
    if (known && way.cost >= node->cost * CW_NEARLY) {
        return;
    }
    bool goal = is_goal(astar, state, task);
    double estimate = 0;
    if (!goal) {
        estimate = known ? node->estimate : estimate_of(astar, state, task);
    }
    double total = cw_saturated_cost(way.cost + estimate);
    if (total >= astar->bound || (!task.plain && estimate == INFINITY)) {
        return;
    }
    if (index >= astar->problem.max_nodes) {
        astar->full = true;
        return;
    }
    *node = (cw_node){way.cost, estimate, way.parent, way.operator_index};
    if (goal) {
        astar->best = index;
        astar->bound = way.cost <= astar->enough ? 0 : way.cost * CW_NEARLY;
    } else {
        enqueue(astar, index, total, estimate, way.layer, task);
    }
    if (!known) {
        copy_state(node->state, state, task);
        *bucket = nodes->count = index + 1;
        if (nodes->count == nodes->room) {
            astar->work += cw_nodes_grow(nodes, task.words) / REINDEXED_PER_WORK;
        }
    }
}

// The cost of getting to `to` by the step. Negative when it cannot be taken or leads nowhere
// useful.
CW_INLINE double take_step(cw_astar *astar, uint32_t index, double cost, const uint64_t *from,
                           uint64_t *to, shape task) {
    cw_problem *problem = &astar->problem;
    const cw_operator *op = &problem->domain->operators[index];
    if (!cw_slow_checks_hold(problem, index, op, from)) {
        return -1;
    }
    if (problem->legs && op->stop) { // the straight line may spare finding the path
        uint64_t here = cw_field_get(problem->domain->last_stop, from);
        if (cost + cw_least_travel_cost(problem, here, op->stop) >= astar->bound) {
            return -1;
        }
    }
    cost = cw_saturated_cost(cost + cw_step_cost(problem, op, from));
    return cost < astar->bound && cw_apply_operator(problem, op, from, to, task.words) ? cost : -1;
}

// The operators of a group that no mask or gate bars, and that could change the state.
CW_INLINE uint64_t candidates(const cw_problem *problem, uint32_t index, const uint64_t *state,
                              shape task) {
    const cw_domain *domain = problem->domain;
    const cw_operator_group *group = &domain->groups[index];
    cw_operator_sets sets = {group->members, group->masked};
    const cw_nibble *nibble = group->nibbles;
    for (uint32_t left = group->nibble_count; left; left--, nibble++) {
        sets &= nibble->by_value[(state[task.words == 1 ? 0 : nibble->word] >> nibble->shift) & 15];
    }
    const uint64_t *input = problem->input + index;
    return (sets[CW_ALLOWED] | input[domain->input.waived]) & input[domain->input.enabled] &
           ~sets[CW_IDLE];
}

CW_INLINE void expand(cw_astar *astar, uint32_t parent, double layer, shape task) {
    const cw_domain *domain = astar->problem.domain;
    uint64_t near[2][WORDS_IN_REGISTERS] = {{0}};
    uint64_t *from = task.words <= WORDS_IN_REGISTERS ? near[0] : astar->scratch.items;
    uint64_t *to = task.words <= WORDS_IN_REGISTERS ? near[1] : from + task.words;
    const cw_node *node = cw_node_at(&astar->nodes, parent, task.words);
    double cost = node->cost;
    copy_state(from, node->state, task);
    uint32_t misses = !task.plain && astar->nodes.count > CACHED_NODES;
    uint64_t work = 1 + 4 * misses + domain->nibble_count / NIBBLES_PER_WORK;
    for (uint32_t group = 0; group < (task.plain ? 1 : domain->group_count); group++) {
        uint64_t tried = candidates(&astar->problem, group, from, task);
        for (; tried && astar->bound > layer; tried &= tried - 1) {
            uint32_t index = group * 64 + (uint32_t)__builtin_ctzll(tried);
            const cw_operator *op = &domain->operators[index];
            if (!task.plain && index >= astar->operator_count) {
                break;
            }
            work += task.plain ? 1 : op->work + misses;
            arrival way = {parent, index, 0, layer};
            if (task.plain) {
                cw_apply_masks(op, from, to, 1);
                way.cost = cw_saturated_cost(cost + op->cost.factor);
            } else {
                way.cost = take_step(astar, index, cost, from, to, task);
            }
            if (task.plain || way.cost >= 0) {
                reach(astar, to, way, task);
            }
        }
    }
    astar->work += work;
    astar->expanded++;
}

CW_INLINE bool run_shaped(cw_astar *astar, uint64_t work, shape task) {
    while (!astar->full && (task.plain || !astar->problem.lost)) {
        const cw_entry *next = cw_open_peek(&astar->open);
        if (!next || cw_bits_number(next->priority) >= astar->bound) {
            break;
        }
        if (astar->work >= work) {
            return true;
        }
        cw_entry entry = cw_open_pop(&astar->open, next);
        uint32_t index = node_of(astar, entry, task);
        cw_node *node = cw_node_at(&astar->nodes, index, task.words);
        if (!(node->operator_index & CW_EXPANDED)) {
            node->operator_index |= CW_EXPANDED;
            expand(astar, index, cw_bits_number(entry.priority), task);
        }
    }
    return false;
}

// Kept apart so that the smallest tasks do not pay for the others' registers and stack.
__attribute__((noinline)) static bool run_general(cw_astar *astar, uint64_t work) {
    uint32_t words = astar->problem.state_words;
    if (words == 1) {
        return run_shaped(astar, work, (shape){1, false});
    }
    if (words == 2) {
        return run_shaped(astar, work, (shape){2, false});
    }
    CW_RESERVE(astar->scratch, (size_t)2 * words);
    return run_shaped(astar, work, (shape){words, false});
}

static bool is_plain(const cw_astar *astar) {
    return astar->problem.domain->plain && !astar->heuristic;
}

bool cw_astar_run(cw_astar *astar, uint64_t work) {
    return is_plain(astar) ? run_shaped(astar, work, (shape){1, true}) : run_general(astar, work);
}

void cw_astar_restart(cw_astar *astar, double bound) {
    const cw_domain *domain = astar->problem.domain;
    cw_nodes_clear(&astar->nodes, astar->problem.state_words);
    cw_open_clear(&astar->open);
    astar->best = CW_NONE;
    astar->bound = bound;
    astar->full = false;
    if (!cw_problem_enables(&astar->problem, domain->operator_count)) {
        return;
    }
    const uint64_t *root = astar->problem.input + domain->input.state;
    if (is_plain(astar)) {
        reach(astar, root, (arrival){.parent = CW_NONE}, (shape){1, true});
    } else {
        reach(astar, root, (arrival){.parent = CW_NONE},
              (shape){astar->problem.state_words, false});
    }
}

void cw_astar_free(cw_astar *astar) {
    CW_FREE_VECTOR(astar->nodes.memory);
    CW_FREE_VECTOR(astar->nodes.buckets);
    CW_FREE_VECTOR(astar->open.heap);
    CW_FREE_VECTOR(astar->open.line);
    CW_FREE_VECTOR(astar->scratch);
}
