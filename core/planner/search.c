// A* over packed states. Goals are recognised as they are generated: the cheapest so far bounds
// the search, which ends when nothing in the queue could beat it.
//
// A search begins without a heuristic, which suits the small tasks that games mostly have. When it
// has run for about as long as a heuristic would take to build, it builds one and starts over; and
// again with larger ones. So the effort follows the task's difficulty, whatever its size.
#include "planner/search.h"

#include "planner/heuristic.h"

enum {
    NIBBLES_PER_WORK = 12,
    REINDEXED_PER_WORK = 2,
    CACHED_NODES = 1 << 15, // beyond this many, finding a state misses the processor's cache

    BLIND_WORK = 400,
    BLIND_WORK_PER_PART = 6, // of the domain's size
    FIRST_PATTERN_LIMIT = 1 << 8,
    LAST_PATTERN_LIMIT = 1 << 16,
    PATTERN_GROWTH = 16,
    PATIENCE = 8, // how many times a heuristic's own work a search spends before the next
};

// Sums of the same costs in another order differ in their last bits. Costs within this factor count
// as equal, or a search would try every order of some independent steps for the sake of rounding.
static const double nearly = 1 - 1e-13;

struct cw_search {
    cw_problem problem;
    cw_nodes nodes;
    cw_queue open;
    uint32_t max_nodes;
    uint32_t best;     // the cheapest goal so far, or CW_NONE
    double bound;      // what a plan must cost less than to beat it
    double layer;      // the priority of the node being expanded
    double least_cost; // of any step
    double distance_cost;
    bool full, building, ended;
    uint32_t pattern_limit; // of the heuristic in use or being built; 0 without one
    uint64_t build_began;   // this and the next are amounts of work
    uint64_t next_build;
    cw_heuristic heuristic;
    cw_outcome outcome;
    CW_VECTOR(cw_value) locals;
    CW_VECTOR(cw_step) steps;
    cw_arena arena;
};

cw_search *cw_search_create(void) {
    return cw_allocate(1, sizeof(cw_search));
}

void cw_search_destroy(cw_search *search) {
    if (!search) {
        return;
    }
    CW_FREE_VECTOR(search->nodes.memory);
    CW_FREE_VECTOR(search->nodes.buckets);
    CW_FREE_VECTOR(search->open);
    CW_FREE_VECTOR(search->locals);
    CW_FREE_VECTOR(search->steps);
    cw_heuristic_free(&search->heuristic);
    cw_arena_free(&search->arena);
    free(search);
}

CW_INLINE double saturated(double cost) {
    return cost < DBL_MAX ? cost : DBL_MAX;
}

CW_INLINE bool slow_checks_hold(cw_problem *problem, const cw_operator *op, const uint64_t *state) {
    for (uint32_t i = 0; i < op->slow_checks; i++) {
        if (!cw_check_holds(problem, &op->checks[i], state)) {
            return false;
        }
    }
    return true;
}

CW_INLINE bool is_goal(cw_search *search, const uint64_t *state) {
    const cw_domain *domain = search->problem.domain;
    const cw_operator *goal = &domain->operators[domain->operator_count];
    for (uint32_t i = 0; i < goal->need_count; i++) {
        if ((state[goal->needs[i].word] & goal->needs[i].mask) != goal->needs[i].bits) {
            return false;
        }
    }
    search->outcome.work += goal->work;
    return slow_checks_hold(&search->problem, goal, state);
}

// 0 only for a goal or where steps may be free; infinite for a dead end.
CW_INLINE double estimate_of(cw_search *search, const uint64_t *state) {
    if (!search->pattern_limit) {
        return search->least_cost;
    }
    search->outcome.work += search->heuristic.work;
    double estimate = cw_heuristic_estimate(&search->heuristic, state);
    return estimate > search->least_cost ? estimate : search->least_cost;
}

// Among equals, the node nearest the goal goes first, then the newest.
CW_INLINE void enqueue(cw_search *search, uint32_t index, double total, double estimate) {
    uint64_t tie = (cw_number_bits(estimate) & ~(uint64_t)UINT32_MAX) | (uint32_t)~index;
    double priority = total * nearly <= search->layer ? search->layer : total;
    cw_queue_push(&search->open, (cw_entry){cw_number_bits(priority), tie});
}

// Takes in the state that has been written to the first unused node.
CW_INLINE void reach(cw_search *search, uint32_t parent, uint32_t operator_index, double cost,
                     uint32_t words) {
    cw_nodes *nodes = &search->nodes;
    cw_node *node = cw_node_at(nodes, nodes->count, words);
    uint32_t *bucket = cw_nodes_find(nodes, node->state, words);
    bool goal = false;
    if (*bucket) {
        node = cw_node_at(nodes, *bucket - 1, words);
        if (cost >= node->cost * nearly) {
            return;
        }
        goal = node->estimate == 0 && is_goal(search, node->state);
    } else {
        goal = is_goal(search, node->state);
        node->estimate = goal ? 0 : estimate_of(search, node->state);
    }
    double total = saturated(cost + node->estimate);
    if (total >= search->bound || node->estimate == INFINITY) {
        return;
    }
    if (!*bucket) {
        if (nodes->count >= search->max_nodes) {
            search->full = true;
            return;
        }
        *bucket = ++nodes->count;
    }
    node->cost = cost;
    node->parent = parent;
    node->operator_index = operator_index;
    node->expanded = false;
    if (goal) {
        search->best = *bucket - 1;
        search->bound = cost * nearly;
    } else {
        enqueue(search, *bucket - 1, total, node->estimate);
    }
}

CW_INLINE cw_stop stop_at(const cw_search *search, uint64_t index) {
    cw_stop stop;
    memcpy(&stop, search->problem.input + search->problem.domain->input.travel + 1 + 2 * index,
           sizeof stop);
    return stop;
}

CW_INLINE bool travels(const cw_search *search, const cw_operator *op) {
    return op->stop && search->distance_cost != 0;
}

CW_INLINE double step_cost(const cw_search *search, const cw_operator *op, const uint64_t *from) {
    double cost = cw_operand_value(op->cost, search->problem.input);
    if (travels(search, op)) {
        cw_stop here = stop_at(search, cw_field_get(search->problem.domain->last_stop, from));
        cost +=
            search->distance_cost * cw_distance(here.position, stop_at(search, op->stop).position);
    }
    return cost;
}

// False when an effect fails, or when no fact changes: a detour never shortens a route.
CW_INLINE bool apply(cw_search *search, const cw_operator *op, const uint64_t *from, uint64_t *to,
                     uint32_t words) {
    for (uint32_t i = 0; i < words; i++) {
        to[i] = from[i];
    }
    for (uint32_t i = 0; i < op->set_count; i++) {
        uint64_t *word = &to[words == 1 ? 0 : op->sets[i].word];
        *word = (*word & ~op->sets[i].mask) | op->sets[i].bits;
    }
    if (op->slow_effects) {
        for (uint32_t i = 0; i < op->slow_effects; i++) {
            if (!cw_effect_apply(&search->problem, &op->effects[i], to)) {
                return false;
            }
        }
        if (cw_states_equal(from, to, words)) {
            return false;
        }
    }
    if (travels(search, op)) {
        cw_field_put(search->problem.domain->last_stop, to, stop_at(search, op->stop).first);
    }
    return true;
}

// The operators of a group that no mask or gate bars, and that could change the state.
CW_INLINE uint64_t candidates(const cw_search *search, uint32_t index, const uint64_t *state,
                              uint32_t words) {
    const cw_domain *domain = search->problem.domain;
    const cw_operator_group *group = &domain->groups[index];
    uint64_t allowed = group->members;
    uint64_t idle = group->masked;
    for (uint32_t i = 0; i < group->nibble_count; i++) {
        const cw_nibble *nibble = &group->nibbles[i];
        uint64_t value = (state[words == 1 ? 0 : nibble->word] >> nibble->shift) & 15;
        allowed &= nibble->by_value[value].allowed;
        idle &= nibble->by_value[value].idle;
    }
    const uint64_t *input = search->problem.input + index;
    return (allowed | input[domain->input.waived]) & input[domain->input.enabled] & ~idle;
}

CW_INLINE void expand(cw_search *search, uint32_t parent, uint32_t words) {
    const cw_domain *domain = search->problem.domain;
    cw_nodes *nodes = &search->nodes;
    uint32_t misses = nodes->count > CACHED_NODES;
    uint64_t work = 1 + 4 * misses;
    for (uint32_t group = 0; group < domain->group_count; group++) {
        uint64_t tried = candidates(search, group, cw_node_at(nodes, parent, words)->state, words);
        work += (domain->groups[group].nibble_count + NIBBLES_PER_WORK / 2) / NIBBLES_PER_WORK;
        for (; tried; tried &= tried - 1) {
            uint32_t index = group * 64 + (uint32_t)__builtin_ctzll(tried);
            const cw_operator *op = &domain->operators[index];
            work += op->work + misses + cw_nodes_reserve(nodes, 1, words) / REINDEXED_PER_WORK;
            const cw_node *from = cw_node_at(nodes, parent, words);
            if ((slow_checks_hold(&search->problem, op, from->state) ||
                 cw_problem_waives(&search->problem, index)) &&
                apply(search, op, from->state, cw_node_at(nodes, nodes->count, words)->state,
                      words)) {
                double cost = saturated(from->cost + step_cost(search, op, from->state));
                reach(search, parent, index, cost, words);
            }
        }
    }
    search->outcome.work += work;
    search->outcome.expanded++;
}

// Expands nodes until `work` is reached. Returns false when there is none left that matters.
CW_INLINE bool explore_sized(cw_search *search, uint64_t work, uint32_t words) {
    while (search->open.count && !search->full && !search->problem.lost &&
           search->open.items[0].priority < cw_number_bits(search->bound)) {
        if (search->outcome.work >= work) {
            return true;
        }
        cw_entry entry = cw_queue_pop(&search->open);
        uint32_t index = ~(uint32_t)entry.tie;
        search->layer = cw_bits_number(entry.priority);
        cw_node *node = cw_node_at(&search->nodes, index, words);
        if (!node->expanded) {
            node->expanded = true;
            expand(search, index, words);
        }
    }
    return false;
}

static bool explore(cw_search *search, uint64_t work) {
    uint32_t words = search->problem.domain->state_words;
    if (words == 1) {
        return explore_sized(search, work, 1);
    }
    return words == 2 ? explore_sized(search, work, 2) : explore_sized(search, work, words);
}

static void start_from_root(cw_search *search) {
    const cw_domain *domain = search->problem.domain;
    uint32_t words = domain->state_words;
    cw_nodes_clear(&search->nodes);
    cw_nodes_reserve(&search->nodes, 1, words);
    search->open.count = 0;
    search->best = CW_NONE;
    search->bound = INFINITY;
    search->layer = 0;
    search->full = false;
    if (cw_problem_enables(&search->problem, domain->operator_count) &&
        !(search->pattern_limit && search->heuristic.hopeless)) {
        uint64_t *root = cw_node_at(&search->nodes, 0, words)->state;
        for (uint32_t i = 0; i < words; i++) {
            root[i] = search->problem.input[domain->input.state + i];
        }
        reach(search, CW_NONE, 0, 0, words);
    }
}

void cw_search_begin(cw_search *search, const cw_domain *domain, const uint64_t *input) {
    CW_RESERVE(search->locals, domain->local_count);
    cw_problem_begin(&search->problem, domain, input, search->locals.items);
    search->outcome = (cw_outcome){.work = 2 + (domain->input.words + domain->variable_count) / 8};
    search->building = search->ended = false;
    search->pattern_limit = 0;
    search->next_build = BLIND_WORK + (uint64_t)BLIND_WORK_PER_PART * domain->size;
    search->max_nodes = input[0] < INT32_MAX ? (uint32_t)input[0] : INT32_MAX;
    search->distance_cost = domain->input.travel ? cw_bits_number(input[domain->input.travel]) : 0;
    search->least_cost = domain->least_cost;
    for (uint32_t i = 0; i < domain->priced.count; i++) {
        uint32_t index = domain->priced.items[i];
        double cost = cw_operand_value(domain->operators[index].cost, input);
        if (cost < search->least_cost && cw_problem_enables(&search->problem, index)) {
            search->least_cost = cost;
        }
    }
    start_from_root(search);
}

static const cw_node *node_at(const cw_search *search, uint32_t index) {
    return cw_node_at(&search->nodes, index, search->problem.domain->state_words);
}

static void write_plan(cw_search *search) {
    uint32_t count = 0;
    for (uint32_t at = search->best; at; at = node_at(search, at)->parent) {
        count++;
    }
    CW_RESERVE(search->steps, count);
    const cw_node *node = node_at(search, search->best);
    for (uint32_t i = count; i-- > 0;) {
        const cw_operator *op = &search->problem.domain->operators[node->operator_index];
        node = node_at(search, node->parent);
        search->steps.items[i] =
            (cw_step){op->action, saturated(step_cost(search, op, node->state))};
    }
    search->outcome.status = CW_PLAN_FOUND;
    search->outcome.cost = node_at(search, search->best)->cost;
    search->outcome.steps = search->steps.items;
    search->outcome.step_count = count;
}

static void finish(cw_search *search) {
    cw_outcome *outcome = &search->outcome;
    bool proved = !search->full && !search->problem.lost;
    search->ended = true;
    outcome->work++; // so that any grant of at least the outcome's work is enough to get here
    if (proved && search->best != CW_NONE) {
        write_plan(search);
        return;
    }
    outcome->status = proved ? CW_PLAN_IMPOSSIBLE : CW_PLAN_BUDGET;
    cw_arena_reset(&search->arena);
    outcome->blocked_by =
        cw_find_blockers(&search->problem, &search->arena, &outcome->blocked_count, &outcome->work);
}

// False when no better heuristic is to be had. Its tables count as stored states.
static bool begin_heuristic(cw_search *search) {
    uint32_t limit = search->pattern_limit;
    uint32_t next = limit ? limit * PATTERN_GROWTH : FIRST_PATTERN_LIMIT;
    search->next_build = UINT64_MAX;
    if (next > LAST_PATTERN_LIMIT || next > search->max_nodes ||
        (limit && !search->heuristic.cut_short)) {
        return false;
    }
    search->pattern_limit = next;
    search->building = true;
    search->build_began = search->outcome.work;
    cw_heuristic_begin(&search->heuristic, &search->problem, next, &search->outcome.work);
    return true;
}

static void build_heuristic(cw_search *search, uint64_t work) {
    uint64_t *done = &search->outcome.work;
    if (cw_heuristic_build(&search->heuristic, done, work)) {
        search->building = false;
        search->next_build = *done + (*done - search->build_began) * PATIENCE;
        start_from_root(search);
    }
}

static void advance(cw_search *search, uint64_t work) {
    if (search->building) {
        build_heuristic(search, work);
    } else if (explore(search, work < search->next_build ? work : search->next_build)) {
        if (search->outcome.work >= search->next_build) {
            begin_heuristic(search);
        }
    } else if (!search->full || !begin_heuristic(search)) {
        finish(search);
    }
}

const cw_outcome *cw_search_run(cw_search *search, uint64_t work) {
    while (!search->ended && search->outcome.work < work) {
        advance(search, work);
    }
    return search->ended ? &search->outcome : NULL;
}

typedef struct {
    const cw_search *search;
    cw_search_node *nodes;
    uint32_t count, most;
    uint32_t *listed; // by stored node: its place in `nodes` plus one, or 0
    CW_VECTOR(uint32_t) path;
} snapshot;

// Lists the node after whichever of its ancestors are missing, as far as there is room.
static void list_node(snapshot *shot, uint32_t index, bool on_plan) {
    const cw_search *search = shot->search;
    shot->path.count = 0;
    for (; index != CW_NONE && !shot->listed[index]; index = node_at(search, index)->parent) {
        CW_PUSH(shot->path, index);
    }
    while (shot->path.count && shot->count < shot->most) {
        index = shot->path.items[--shot->path.count];
        const cw_node *node = node_at(search, index);
        shot->nodes[shot->count++] = (cw_search_node){
            .parent = index ? shot->listed[node->parent] - 1 : CW_NONE,
            .action =
                index ? search->problem.domain->operators[node->operator_index].action : CW_NONE,
            .cost = node->cost,
            .estimate = node->estimate,
            .expanded = node->expanded,
            .on_plan = on_plan,
        };
        shot->listed[index] = shot->count;
    }
}

uint32_t cw_search_snapshot(const cw_search *search, cw_search_node *nodes, uint32_t most) {
    snapshot shot = {.search = search, .nodes = nodes, .most = most};
    shot.listed = cw_allocate(search->nodes.count + 1, sizeof *shot.listed);
    if (search->ended && search->outcome.status == CW_PLAN_FOUND) {
        list_node(&shot, search->best, true);
    }
    for (uint32_t i = 0; i < search->nodes.count && shot.count < most; i++) {
        list_node(&shot, i, false);
    }
    free(shot.listed);
    CW_FREE_VECTOR(shot.path);
    return shot.count;
}
