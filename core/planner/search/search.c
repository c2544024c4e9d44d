// A search begins without a heuristic, which suits the small tasks that games mostly have. When it
// has run for about as long as heuristics would take to build, it has a round of building them and
// of counting operators, and starts over; and again with larger tables. So the effort follows the
// task's difficulty, whatever its size. When the nodes run out, greedier searches find what they
// can.
#include "planner/search/blockers.h"
#include "planner/search/search_state.h"

enum {
    BLIND_WORK = 400,
    BLIND_WORK_PER_PART = 6, // of the domain's size
    OPENING_TOUR_LIMIT = 1 << 6,
    FIRST_LIMIT = 1 << 8,
    LAST_LIMIT = 1 << 16,
    LIMIT_GROWTH = 16,
    SEARCH_PER_BUILD = 8, // how many times a round's own work A* gets before the next
    COUNTING_PER_LIMIT = 512,
    COUNTING_PER_NODE = 20,
    READS_PER_WORK = 8,
};

// A known plan's cost may have been summed in another order.
static const double rounding_margin = 1 + 1e-12;

cw_search *cw_search_create(void) {
    return cw_allocate(1, sizeof(cw_search));
}

void cw_search_destroy(cw_search *search) {
    if (!search) {
        return;
    }
    cw_astar_free(&search->astar);
    cw_heuristic_free(&search->patterns);
    cw_counting_free(&search->counting);
    cw_legs_free(&search->legs);
    cw_greedy_free(&search->greedy);
    CW_FREE_VECTOR(search->tour.costs);
    CW_FREE_VECTOR(search->levels.uses);
    CW_FREE_VECTOR(search->locals);
    CW_FREE_VECTOR(search->best.steps);
    cw_arena_free(&search->arena);
    free(search);
}

static double least_cost(const cw_problem *problem) {
    const cw_domain *domain = problem->domain;
    double least = domain->least_cost;
    for (uint32_t i = 0; i < domain->priced.count; i++) {
        uint32_t index = domain->priced.items[i];
        double cost = cw_operand_value(domain->operators[index].cost, problem->input);
        if (cost < least && cw_problem_enables(problem, index)) {
            least = cost;
        }
    }
    return least;
}

// The least that a plan could cost with a target that the input lacks.
static double horizon_of(const cw_problem *problem) {
    uint32_t word = problem->domain->input.bounds;
    return word ? cw_bits_number(problem->input[word]) : INFINITY;
}

// Whatever is taken from the arena is taken after this.
static const cw_levels *levels_of(cw_search *search) {
    if (!search->has_levels) {
        search->has_levels = true;
        cw_arena_reset(&search->arena);
        cw_levels_find(&search->levels, &search->astar.problem, &search->arena,
                       &search->astar.work);
    }
    return &search->levels;
}

static void explain_failure(cw_search *search, bool proved) {
    cw_astar *astar = &search->astar;
    cw_problem *problem = &astar->problem;
    if (!search->has_levels) {
        cw_arena_reset(&search->arena);
    }
    if (!proved || horizon_of(problem) != INFINITY) {
        proved = cw_fails_at_any_target(problem, &search->arena, &astar->work);
    }
    search->outcome = (cw_outcome){.status = proved ? CW_PLAN_IMPOSSIBLE : CW_PLAN_BUDGET};
    const cw_levels *levels = proved && problem->domain->has_quantities ? levels_of(search) : NULL;
    search->outcome.blocked_by = cw_find_blockers(problem, levels, &search->arena,
                                                  &search->outcome.blocked_count, &astar->work);
}

// `proved` says that the input allows no better plan than the best, or none if there is no best.
static void finish(cw_search *search, bool proved) {
    cw_astar *astar = &search->astar;
    const cw_best_plan *best = &search->best;
    if (best->cost == INFINITY) {
        explain_failure(search, proved);
    } else {
        search->outcome = (cw_outcome){
            .status = CW_PLAN_FOUND,
            .optimal = proved && best->cost <= horizon_of(&astar->problem) * rounding_margin,
            .cost = best->cost,
            .steps = best->steps.items,
            .step_count = (uint32_t)best->steps.count,
        };
    }
    search->outcome.expanded = astar->expanded;
    search->outcome.expanded += search->has_counting ? search->counting.sequencer.expanded : 0;
    search->outcome.expanded += search->greedy_runs ? search->greedy.expanded : 0;
    search->outcome.work = astar->work + 1; // so that a grant of as much is enough to get here
    search->phase = CW_PHASE_ENDED;
}

static void keep_astars_plan(cw_search *search) {
    cw_astar *astar = &search->astar;
    cw_problem *problem = &astar->problem;
    search->plan_is_astars = astar->best != CW_NONE && !problem->lost;
    if (!search->plan_is_astars) {
        return;
    }
    uint32_t words = problem->state_words;
    const cw_node *node = cw_node_at(&astar->nodes, astar->best, words);
    uint32_t count = 0;
    for (uint32_t at = node->parent; at != CW_NONE; count++) {
        at = cw_node_at(&astar->nodes, at, words)->parent;
    }
    cw_step *steps = cw_best_plan_replace(&search->best, count);
    while (count) {
        uint32_t index = node->operator_index & ~CW_EXPANDED;
        const cw_operator *op = &problem->domain->operators[index];
        node = cw_node_at(&astar->nodes, node->parent, words);
        double cost =
            problem->domain->plain ? op->cost.factor : cw_step_cost(problem, op, node->state);
        steps[--count] = cw_step_of(problem->domain, index, cw_saturated_cost(cost));
    }
    cw_best_plan_add_up(&search->best);
}

static void assemble_estimator(cw_search *search) {
    cw_estimator *estimator = &search->estimator;
    estimator->tour = search->tour.visit_count ? &search->tour : NULL;
    estimator->counting =
        search->has_counting && search->counting.weights.count ? &search->counting : NULL;
    estimator->work = estimator->patterns ? estimator->patterns->work : 0;
    estimator->work += estimator->tour ? 1 + estimator->tour->work : 0;
    estimator->work += estimator->counting ? 1 + (uint32_t)search->counting.weights.count / 8 : 0;
}

static void restart_astar(cw_search *search) {
    cw_astar *astar = &search->astar;
    assemble_estimator(search);
    bool informed =
        search->estimator.patterns || search->estimator.counting || search->estimator.tour;
    astar->heuristic = informed ? &search->estimator : NULL;
    search->phase = CW_PHASE_SEARCHING;
    search->plan_is_astars = false;
    cw_astar_restart(astar, fmin(search->best.cost * CW_NEARLY, search->ceiling));
}

static void begin_greedy(cw_search *search) {
    cw_greedy *greedy = &search->greedy;
    if (!search->greedy_runs) {
        greedy->problem = &search->astar.problem;
        greedy->estimator = &search->estimator;
        greedy->best = &search->best;
        greedy->expanded = 0;
        cw_relaxed_plan_begin(&greedy->relaxed, levels_of(search), &search->arena,
                              &search->astar.work);
    }
    assemble_estimator(search);
    cw_greedy_begin(greedy, search->greedy_runs++, search->astar.work);
    search->phase = CW_PHASE_GREEDY;
    search->plan_is_astars = false;
}

// A* that has a plan to beat stores far fewer states, which matters most among many targets.
static void end_round(cw_search *search) {
    const cw_astar *astar = &search->astar;
    bool unbounded = search->best.cost == INFINITY && search->ceiling == INFINITY;
    if (unbounded && astar->problem.domain->width > 1 && !search->greedy_runs) {
        begin_greedy(search);
        return;
    }
    search->next_round = astar->work + (astar->work - search->round_began) * SEARCH_PER_BUILD;
    restart_astar(search);
}

static bool patterns_could_improve(const cw_search *search) {
    return !search->estimator.patterns || search->patterns.cut_short;
}

static void after_counting(cw_search *search) {
    if (search->last_resort) {
        begin_greedy(search);
    } else if (patterns_could_improve(search)) {
        search->phase = CW_PHASE_PATTERNS;
        search->estimator.patterns = &search->patterns;
        cw_heuristic_begin(&search->patterns, &search->astar.problem, search->limit,
                           &search->astar.work);
    } else {
        end_round(search);
    }
}

static bool counting_could_improve(const cw_search *search) {
    return search->astar.problem.domain->has_quantities &&
           !(search->has_counting && search->counting.ended);
}

static void begin_counting(cw_search *search) {
    cw_astar *astar = &search->astar;
    if (!counting_could_improve(search)) {
        after_counting(search);
        return;
    }
    if (!search->has_counting) {
        search->has_counting = true;
        cw_counting_begin(&search->counting, &astar->problem, levels_of(search), &search->tour,
                          &search->best, &search->arena, &astar->work);
    }
    uint64_t most = (uint64_t)COUNTING_PER_LIMIT * FIRST_LIMIT +
                    (uint64_t)COUNTING_PER_NODE * astar->problem.max_nodes;
    uint64_t share = (uint64_t)COUNTING_PER_LIMIT * search->limit;
    search->counting_until = astar->work + (search->last_resort || share > most ? most : share);
    search->phase = CW_PHASE_COUNTING;
    search->plan_is_astars = false;
}

static void begin_tour(cw_search *search, uint32_t limit) {
    cw_tour_begin(&search->tour, levels_of(search), limit, &search->arena, &search->astar.work);
    search->phase = CW_PHASE_TOUR;
}

// False when no better heuristic is to be had. Tables count as stored states.
static bool begin_round(cw_search *search) {
    cw_astar *astar = &search->astar;
    uint32_t next = search->limit ? search->limit * LIMIT_GROWTH : FIRST_LIMIT;
    bool new_tour = astar->problem.distance_cost != 0 && search->tour.cut_short;
    search->next_round = UINT64_MAX;
    if (search->last_resort || next > LAST_LIMIT || next > astar->problem.max_nodes ||
        !(new_tour || patterns_could_improve(search) || counting_could_improve(search))) {
        return false;
    }
    keep_astars_plan(search);
    search->limit = next;
    search->round_began = astar->work;
    if (new_tour) {
        begin_tour(search, next);
    } else {
        begin_counting(search);
    }
    return true;
}

void cw_search_begin(cw_search *search, const cw_domain *domain, const uint64_t *input) {
    cw_astar *astar = &search->astar;
    CW_RESERVE(search->locals, domain->local_count);
    cw_problem_begin(&astar->problem, domain, input, search->locals.items);
    if (domain->relevance.terrain) {
        cw_legs_begin(&search->legs, &astar->problem, &astar->work);
    }
    astar->heuristic = NULL;
    astar->least_cost = least_cost(&astar->problem);
    astar->enough = -1;
    astar->operator_count = domain->operator_count;
    astar->work = 2 + (domain->input.words + domain->variable_count) / READS_PER_WORK;
    astar->expanded = 0;
    search->phase = CW_PHASE_SEARCHING;
    search->limit = search->greedy_runs = search->tour.visit_count = search->tour.work = 0;
    search->tour.cut_short = true;
    search->estimator.patterns = NULL;
    search->last_resort = search->has_levels = search->has_counting = false;
    search->best.cost = search->ceiling = INFINITY;
    search->next_round = BLIND_WORK + (uint64_t)BLIND_WORK_PER_PART * domain->narrowest->size;
    if (domain->input.bounds) {
        double known = cw_bits_number(input[domain->input.bounds + 1]);
        search->ceiling = known * rounding_margin + DBL_MIN;
    }
    cw_astar_restart(astar, search->ceiling);
    // A choice among targets is mostly one of routes, which a small tour settles at once.
    if (domain->width > 1 && astar->problem.distance_cost != 0 && astar->best == CW_NONE) {
        search->next_round += (uint64_t)BLIND_WORK_PER_PART * domain->size;
        begin_tour(search, OPENING_TOUR_LIMIT);
    }
}

// More targets mean more states, so the nearest ones alone may give a plan where all of them
// cannot.
static void begin_last_resort(cw_search *search) {
    const cw_domain *domain = search->astar.problem.domain;
    search->last_resort = true;
    search->next_round = UINT64_MAX;
    if (domain->width > 1 && search->best.cost == INFINITY && !search->astar.problem.lost) {
        search->astar.operator_count = domain->narrowest->operator_count;
        restart_astar(search);
    } else {
        begin_counting(search);
    }
}

static void run_astar(cw_search *search, uint64_t work) {
    cw_astar *astar = &search->astar;
    if (cw_astar_run(astar, work < search->next_round ? work : search->next_round)) {
        if (astar->work >= search->next_round) {
            begin_round(search);
        }
        return;
    }
    if (astar->full && !astar->problem.lost && begin_round(search)) {
        return;
    }
    keep_astars_plan(search);
    bool exhaustive = !astar->full && !astar->problem.lost;
    if (astar->operator_count < astar->problem.domain->operator_count) {
        astar->operator_count = astar->problem.domain->operator_count;
        astar->bound = INFINITY; // nothing has been searched with its plan to beat
        begin_counting(search);
    } else if (exhaustive && search->ceiling != INFINITY && search->best.cost > search->ceiling) {
        search->ceiling = INFINITY; // the caller's plan had a target that was drawn at random
        restart_astar(search);
    } else if (exhaustive || search->last_resort) {
        finish(search, exhaustive);
    } else {
        begin_last_resort(search);
    }
}

static void run_tour(cw_search *search, uint64_t work) {
    if (!cw_tour_build(&search->tour, &search->astar.work, work)) {
        return;
    }
    if (cw_tour_estimate(&search->tour, cw_initial_state(&search->astar.problem)) == INFINITY) {
        finish(search, true);
    } else if (search->limit) {
        begin_counting(search);
    } else {
        restart_astar(search);
    }
}

static void run_counting(cw_search *search, uint64_t work) {
    cw_astar *astar = &search->astar;
    cw_counting_run(&search->counting, search->last_resort, &astar->work,
                    work < search->counting_until ? work : search->counting_until);
    if (search->counting.ended) {
        astar->enough = cw_counting_proof(&search->counting);
    }
    bool gives_way = !search->last_resort && cw_counting_is_failing(&search->counting);
    if (search->best.cost <= astar->enough) {
        finish(search, true);
    } else if (search->counting.ended || gives_way || astar->work >= search->counting_until) {
        after_counting(search);
    }
}

static void run_patterns(cw_search *search, uint64_t work) {
    if (!cw_heuristic_build(&search->patterns, &search->astar.work, work)) {
        return;
    }
    if (search->patterns.unsolvable) {
        finish(search, !search->astar.problem.lost);
    } else {
        end_round(search);
    }
}

static void run_greedy(cw_search *search, uint64_t work) {
    cw_astar *astar = &search->astar;
    if (!cw_greedy_run(&search->greedy, &astar->work, work)) {
        return;
    }
    bool has_plan = search->best.cost != INFINITY;
    if (search->best.cost <= astar->enough) {
        finish(search, true);
    } else if (!search->last_resort) {
        end_round(search);
    } else if (search->greedy_runs < CW_GREEDY_RUNS &&
               (has_plan || search->greedy_runs == 1 || astar->problem.domain->width > 1)) {
        begin_greedy(search);
    } else if (search->best.cost < astar->bound * CW_NEARLY && !astar->problem.lost) {
        restart_astar(search); // with less to beat, its states may fit
    } else {
        finish(search, false);
    }
}

const cw_outcome *cw_search_run(cw_search *search, uint64_t work) {
    while (search->phase != CW_PHASE_ENDED && search->astar.work < work) {
        switch (search->phase) {
        case CW_PHASE_SEARCHING:
            run_astar(search, work);
            break;
        case CW_PHASE_TOUR:
            run_tour(search, work);
            break;
        case CW_PHASE_COUNTING:
            run_counting(search, work);
            break;
        case CW_PHASE_PATTERNS:
            run_patterns(search, work);
            break;
        case CW_PHASE_GREEDY:
            run_greedy(search, work);
            break;
        case CW_PHASE_ENDED:
            break;
        }
    }
    return search->phase == CW_PHASE_ENDED ? &search->outcome : NULL;
}
