// Builds one database after another: explores the pattern's states from the initial one, measures
// their costs back from the goal, and charges the operators for them.
#include "planner/heuristic/pattern_database.h"

enum { MOST_EDGES = 1 << 21, EDGES_PER_WORK = 4, AXES_PER_WORK = 8, CLEARED_PER_WORK = 32 };

// Keeps the sum of any number of costs finite, since infinity means a dead end.
static const double highest_step_cost = 1e200;

void cw_heuristic_begin(cw_heuristic *heuristic, cw_problem *problem, uint32_t limit,
                        uint64_t *work) {
    const cw_domain *domain = problem->domain;
    cw_arena *arena = &heuristic->arena;
    cw_arena_reset(arena);
    heuristic->patterns.count = 0;
    heuristic->work = 0;
    heuristic->unsolvable = heuristic->cut_short = false;
    heuristic->phase = CW_BUILD_PROJECTING;
    heuristic->limit = limit;
    heuristic->next_seed = 0;
    cw_projections_begin(&heuristic->projections, problem, arena, limit, work);
    heuristic->spare = CW_NEW(arena, double, domain->operator_count);
    heuristic->charged = CW_NEW(arena, double, domain->operator_count);
    heuristic->covered = CW_NEW(arena, bool, domain->variable_count);
    heuristic->axis_of = CW_NEW(arena, uint32_t, domain->variable_count);
    heuristic->affinity = CW_NEW(arena, double, domain->variable_count);
    heuristic->movers = CW_NEW(arena, uint64_t, heuristic->projections.set_words);
    heuristic->joint = CW_NEW(arena, uint64_t, heuristic->projections.set_words);
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        double cost = cw_operand_value(domain->operators[i].cost, problem->input);
        heuristic->spare[i] = cost < highest_step_cost ? cost : highest_step_cost;
    }
}

void cw_heuristic_free(cw_heuristic *heuristic) {
    CW_FREE_VECTOR(heuristic->patterns);
    CW_FREE_VECTOR(heuristic->states);
    CW_FREE_VECTOR(heuristic->last_edge);
    CW_FREE_VECTOR(heuristic->edges);
    CW_FREE_VECTOR(heuristic->queue);
    cw_arena_free(&heuristic->arena);
}

static uint32_t goal_index(const cw_heuristic *heuristic) {
    return heuristic->projections.problem->domain->operator_count;
}

static cw_build_phase project(cw_heuristic *heuristic, uint64_t *work) {
    if (cw_projections_advance(&heuristic->projections, work)) {
        return CW_BUILD_PROJECTING;
    }
    heuristic->cut_short = heuristic->projections.cut_short;
    heuristic->unsolvable = !cw_bit(heuristic->projections.alive, goal_index(heuristic));
    return heuristic->unsolvable ? CW_BUILD_DONE : CW_BUILD_CHOOSING;
}

static void see_state(cw_heuristic *heuristic, uint32_t state) {
    if (heuristic->last_edge.items[state] == CW_NONE) {
        heuristic->last_edge.items[state] = 0;
        heuristic->draft.costs[state] = INFINITY;
        CW_PUSH(heuristic->states, state);
    }
}

static cw_build_phase choose(cw_heuristic *heuristic, uint64_t *work) {
    if (!cw_pattern_choose(heuristic, work)) {
        heuristic->work = (heuristic->work + AXES_PER_WORK - 1) / AXES_PER_WORK;
        return CW_BUILD_DONE;
    }
    uint32_t size = heuristic->draft.size;
    heuristic->draft.costs = CW_NEW(&heuristic->arena, double, size);
    CW_RESERVE(heuristic->last_edge, size);
    memset(heuristic->last_edge.items, 0xFF, size * sizeof(uint32_t));
    heuristic->states.count = heuristic->edges.count = heuristic->queue.count = 0;
    heuristic->cursor = 0;
    see_state(heuristic, 0);
    *work += size / CLEARED_PER_WORK;
    return CW_BUILD_EXPLORING;
}

// Those that read a value beyond count as met.
static bool joint_checks_hold(cw_heuristic *heuristic, const uint32_t *values, uint32_t index,
                              uint64_t *work) {
    if (!cw_bit(heuristic->joint, index)) {
        return true;
    }
    cw_projections *all = &heuristic->projections;
    const cw_operator *op = &all->problem->domain->operators[index];
    for (const cw_check *check = op->checks; check < CW_END_OF(op->checks, op->slow_checks);
         check++) {
        bool known = cw_pattern_covers(heuristic, check);
        for (uint32_t i = 0; known && i < check->formula.variables.count; i++) {
            uint64_t route = all->problem->routes[check->formula.variables.items[i]];
            if (route != CW_NONE) {
                const cw_projection *projection = &all->variables[route];
                uint32_t value = values[heuristic->axis_of[route] - 1];
                known = !value || value != projection->beyond;
                cw_field_put(projection->field, all->scratch,
                             projection->values[known ? value : 0]);
            }
        }
        *work += 1 + (known ? op->work / op->slow_checks : 0);
        if (known && !cw_check_holds(all->problem, check, all->scratch)) {
            return false;
        }
    }
    return true;
}

static void add_edge(cw_heuristic *heuristic, uint32_t from, const uint32_t *values,
                     uint32_t operator_index) {
    const cw_touches *touches = &heuristic->projections.touches[operator_index];
    uint32_t to = from;
    for (uint32_t i = 0; i < touches->count; i++) {
        uint32_t axis = heuristic->axis_of[touches->items[i].variable];
        if (axis--) {
            const cw_pattern_axis *along = &heuristic->draft.axes[axis];
            uint32_t next = along->projection->next[values[axis]][touches->items[i].column];
            to += (next - values[axis]) * along->stride;
        }
    }
    if (to != from) {
        see_state(heuristic, to);
        CW_PUSH(heuristic->edges, (cw_edge){from, operator_index, heuristic->last_edge.items[to]});
        heuristic->last_edge.items[to] = (uint32_t)heuristic->edges.count;
    }
}

static void set_cost(cw_heuristic *heuristic, uint32_t state, double cost) {
    heuristic->draft.costs[state] = cost;
    cw_queue_push(&heuristic->queue, (cw_entry){cw_number_bits(cost), state});
}

static cw_build_phase explore(cw_heuristic *heuristic, uint64_t *work) {
    if (heuristic->edges.count > MOST_EDGES) {
        return CW_BUILD_CHOOSING;
    }
    if (heuristic->cursor == heuristic->states.count) {
        return CW_BUILD_MEASURING;
    }
    const cw_pattern *draft = &heuristic->draft;
    uint32_t state = heuristic->states.items[heuristic->cursor++];
    uint32_t values[CW_MOST_PATTERN_VARIABLES] = {0};
    const uint64_t *allowed[CW_MOST_PATTERN_VARIABLES];
    uint32_t axes = draft->axis_count;
    bool goal = true;
    for (uint32_t axis = 0, rest = state; axis < axes; axis++) {
        const cw_projection *projection = draft->axes[axis].projection;
        values[axis] = rest % projection->value_count;
        rest /= projection->value_count;
        allowed[axis] = projection->allowed[values[axis]];
        goal &= cw_bit(allowed[axis], goal_index(heuristic));
    }
    if (goal && joint_checks_hold(heuristic, values, goal_index(heuristic), work)) {
        set_cost(heuristic, state, 0);
    }
    for (uint32_t word = 0; word < heuristic->projections.set_words; word++) {
        uint64_t tried = heuristic->movers[word];
        for (uint32_t axis = 0; axis < axes; axis++) {
            tried &= allowed[axis][word];
        }
        for (; tried; tried &= tried - 1) {
            uint32_t index = word * 64 + (uint32_t)__builtin_ctzll(tried);
            if (joint_checks_hold(heuristic, values, index, work)) {
                add_edge(heuristic, state, values, index);
            }
            ++*work;
        }
    }
    *work += 1 + axes * (2 + heuristic->projections.set_words) / 16;
    return CW_BUILD_EXPLORING;
}

static cw_build_phase measure(cw_heuristic *heuristic, uint64_t *work) {
    if (!heuristic->queue.count) {
        heuristic->cursor = 0;
        return CW_BUILD_CHARGING;
    }
    const double *costs = heuristic->draft.costs;
    cw_entry entry = cw_queue_pop(&heuristic->queue);
    double cost = cw_bits_number(entry.priority);
    uint32_t edges = 0;
    uint32_t at = cost == costs[entry.tie] ? heuristic->last_edge.items[entry.tie] : 0;
    for (; at; at = heuristic->edges.items[at - 1].next, edges++) {
        const cw_edge *edge = &heuristic->edges.items[at - 1];
        if (cost + heuristic->spare[edge->operator_index] < costs[edge->from]) {
            set_cost(heuristic, edge->from, cost + heuristic->spare[edge->operator_index]);
        }
    }
    *work += 3 + edges / EDGES_PER_WORK;
    return CW_BUILD_MEASURING;
}

static cw_build_phase keep_pattern(cw_heuristic *heuristic, uint64_t *work) {
    for (uint32_t i = 0; i < goal_index(heuristic); i++) {
        double spare = heuristic->spare[i] - heuristic->charged[i];
        heuristic->spare[i] = spare > 0 ? spare : 0;
        heuristic->charged[i] = 0;
    }
    *work += 1 + goal_index(heuristic) / CLEARED_PER_WORK;
    CW_PUSH(heuristic->patterns, heuristic->draft);
    heuristic->work += 1 + heuristic->draft.axis_count;
    heuristic->unsolvable = heuristic->draft.costs[0] == INFINITY;
    return heuristic->unsolvable ? CW_BUILD_DONE : CW_BUILD_CHOOSING;
}

// An operator is charged the most by which it brings any state nearer the goal.
static cw_build_phase charge(cw_heuristic *heuristic, uint64_t *work) {
    if (heuristic->cursor == heuristic->states.count) {
        return keep_pattern(heuristic, work);
    }
    const double *costs = heuristic->draft.costs;
    uint32_t state = heuristic->states.items[heuristic->cursor++];
    uint32_t edges = 0;
    uint32_t at = costs[state] == INFINITY ? 0 : heuristic->last_edge.items[state];
    for (; at; at = heuristic->edges.items[at - 1].next, edges++) {
        const cw_edge *edge = &heuristic->edges.items[at - 1];
        double gain = costs[edge->from] - costs[state];
        double *charged = &heuristic->charged[edge->operator_index];
        *charged = gain > *charged ? gain : *charged;
    }
    *work += (EDGES_PER_WORK / 2 + edges) / EDGES_PER_WORK;
    return CW_BUILD_CHARGING;
}

bool cw_heuristic_build(cw_heuristic *heuristic, uint64_t *work, uint64_t until) {
    static cw_build_phase (*const steps[])(cw_heuristic *, uint64_t *) = {
        [CW_BUILD_PROJECTING] = project, [CW_BUILD_CHOOSING] = choose,
        [CW_BUILD_EXPLORING] = explore,  [CW_BUILD_MEASURING] = measure,
        [CW_BUILD_CHARGING] = charge,
    };
    while (heuristic->phase != CW_BUILD_DONE && *work < until) {
        heuristic->phase = steps[heuristic->phase](heuristic, work);
    }
    return heuristic->phase == CW_BUILD_DONE;
}
