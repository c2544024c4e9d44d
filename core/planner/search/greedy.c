#include "planner/search/greedy.h"

enum { LEAST_WORK = 1 << 15, WORK_PER_NODE = 10, LEAST_EDGES = 1 << 16, EDGES_PER_NODE = 8 };

// Of the estimate against the cost so far, by run. The first looks at the estimate alone.
static const double weights[CW_GREEDY_RUNS] = {0, 2, 1.2};

static cw_node *node_at(const cw_greedy *greedy, uint32_t index) {
    return cw_node_at(&greedy->nodes, index, greedy->problem->state_words);
}

static void store(cw_greedy *greedy, uint32_t *bucket, const uint64_t *state, const cw_node *node) {
    uint32_t words = greedy->problem->state_words;
    greedy->node = greedy->nodes.count;
    greedy->next_operator = 0;
    for (uint32_t i = 0; greedy->hasty && i < greedy->problem->domain->case_count; i++) {
        greedy->sizes.items[i] = -1;
    }
    greedy->expanded++;
    cw_node *stored = node_at(greedy, greedy->node);
    *stored = *node;
    memcpy(stored->state, state, words * sizeof *state);
    *bucket = ++greedy->nodes.count;
    if (greedy->nodes.count == greedy->nodes.room) {
        cw_nodes_grow(&greedy->nodes, words);
    }
}

void cw_greedy_begin(cw_greedy *greedy, uint32_t run, uint64_t work) {
    const cw_problem *problem = greedy->problem;
    greedy->hasty = run == CW_GREEDY_RUNS - 1 && greedy->best->cost == INFINITY;
    greedy->run = greedy->hasty ? 0 : run;
    CW_RESERVE(greedy->sizes, problem->domain->case_count);
    greedy->work_limit = work + LEAST_WORK + (uint64_t)WORK_PER_NODE * problem->input[0];
    greedy->queue.count = greedy->edges.count = 0;
    CW_RESERVE(greedy->scratch, problem->state_words);
    cw_nodes_clear(&greedy->nodes, problem->state_words);
    const uint64_t *root = cw_initial_state(problem);
    store(greedy, cw_nodes_find(&greedy->nodes, root, problem->state_words), root,
          &(cw_node){.parent = CW_NONE});
}

void cw_greedy_free(cw_greedy *greedy) {
    CW_FREE_VECTOR(greedy->nodes.memory);
    CW_FREE_VECTOR(greedy->nodes.buckets);
    CW_FREE_VECTOR(greedy->queue);
    CW_FREE_VECTOR(greedy->edges);
    CW_FREE_VECTOR(greedy->scratch);
    CW_FREE_VECTOR(greedy->sizes);
}

// The formulas of the goal, which the relaxed plan takes as met.
static uint32_t unmet_formulas(cw_problem *problem, const uint64_t *state) {
    const cw_operator *goal = problem->domain->goal;
    bool was_lost = problem->lost;
    uint32_t unmet = 0;
    for (const cw_check *check = goal->checks; check < CW_END_OF(goal->checks, goal->slow_checks);
         check++) {
        unmet += check->kind == CW_CHECK_FORMULA && !cw_check_holds(problem, check, state);
    }
    problem->lost = was_lost;
    return unmet;
}

// Of the relaxed plan after that step.
static double size_after(cw_greedy *greedy, uint32_t index, uint64_t *work) {
    const cw_domain *domain = greedy->problem->domain;
    double *size = &greedy->sizes.items[domain->operators[index].form - domain->cases];
    if (!greedy->hasty || *size < 0) {
        cw_relaxed_plan_make(&greedy->relaxed, greedy->scratch.items, work);
        *size = greedy->relaxed.cost + greedy->relaxed.steps;
    }
    return *size;
}

static void enqueue(cw_greedy *greedy, uint32_t index, double cost, uint64_t *work) {
    const uint64_t *state = greedy->scratch.items;
    double least = cw_estimate(greedy->estimator, state);
    *work += 2 + greedy->estimator->work;
    if (least == INFINITY || cw_saturated_cost(cost + least) >= greedy->best->cost * CW_NEARLY) {
        return;
    }
    double travel = greedy->estimator->tour ? cw_tour_estimate(greedy->estimator->tour, state) : 0;
    double size = size_after(greedy, index, work);
    double priority = size + unmet_formulas(greedy->problem, state);
    double tie = cost + travel;
    if (greedy->run) {
        priority = cost + weights[greedy->run] * fmax(least, greedy->relaxed.cost + travel);
        tie = size;
    }
    uint64_t order = (cw_number_bits(tie) & ~(uint64_t)UINT32_MAX) | greedy->edges.count;
    cw_queue_push(&greedy->queue, (cw_entry){cw_number_bits(cw_saturated_cost(priority)), order});
    CW_PUSH(greedy->edges, (cw_greedy_edge){greedy->node, index});
}

// A node's `estimate` holds the cost of the step to it.
static void keep_plan(cw_greedy *greedy, cw_step last) {
    uint32_t count = 1;
    for (uint32_t at = greedy->node; at; at = node_at(greedy, at)->parent) {
        count++;
    }
    cw_step *steps = cw_best_plan_replace(greedy->best, count);
    steps[--count] = last;
    for (uint32_t at = greedy->node; at; at = node_at(greedy, at)->parent) {
        const cw_node *node = node_at(greedy, at);
        steps[--count] = cw_step_of(greedy->problem->domain, node->operator_index, node->estimate);
    }
    cw_best_plan_add_up(greedy->best);
    greedy->work_limit = 0; // the run ends with this node
}

static void try_operator(cw_greedy *greedy, uint32_t index, uint64_t *work) {
    cw_problem *problem = greedy->problem;
    const cw_node *node = node_at(greedy, greedy->node);
    uint64_t *state = greedy->scratch.items;
    double step = cw_try_step(problem, index, node->state, state);
    *work += step < 0 ? index % 4 == 0 : problem->domain->operators[index].work;
    if (step < 0 || *cw_nodes_find(&greedy->nodes, state, problem->state_words)) {
        return;
    }
    double cost = cw_saturated_cost(node->cost + step);
    if (!cw_is_goal(problem, state)) {
        enqueue(greedy, index, cost, work);
    } else if (cost < greedy->best->cost * CW_NEARLY) {
        keep_plan(greedy, cw_step_of(problem->domain, index, step));
    }
}

static void open_next(cw_greedy *greedy, uint64_t *work) {
    cw_problem *problem = greedy->problem;
    cw_greedy_edge edge = greedy->edges.items[(uint32_t)cw_queue_pop(&greedy->queue).tie];
    const cw_node *parent = node_at(greedy, edge.parent);
    uint64_t *state = greedy->scratch.items;
    double step = cw_try_step(problem, edge.operator_index, parent->state, state);
    uint32_t *bucket = cw_nodes_find(&greedy->nodes, state, problem->state_words);
    if (!*bucket) {
        store(greedy, bucket, state,
              &(cw_node){cw_saturated_cost(parent->cost + step), step, edge.parent,
                         edge.operator_index});
    }
    *work += 4 + problem->domain->operators[edge.operator_index].work;
}

// The goal counts as a stored state.
static bool has_room(const cw_greedy *greedy, uint64_t work) {
    uint64_t max_nodes = greedy->problem->max_nodes;
    uint64_t most_edges = LEAST_EDGES + EDGES_PER_NODE * max_nodes;
    return work < greedy->work_limit && greedy->nodes.count + 1 < max_nodes &&
           greedy->edges.count < most_edges && greedy->edges.count < INT32_MAX;
}

bool cw_greedy_run(cw_greedy *greedy, uint64_t *work, uint64_t until) {
    while (*work < until) {
        if (greedy->next_operator < greedy->problem->domain->operator_count) {
            try_operator(greedy, greedy->next_operator++, work);
        } else if (greedy->queue.count && has_room(greedy, *work)) {
            open_next(greedy, work);
        } else {
            return true;
        }
    }
    return false;
}
