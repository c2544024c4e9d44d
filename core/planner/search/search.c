// A search begins without a heuristic, which suits the small tasks that games mostly have. When it
// has run for about as long as a heuristic would take to build, it builds one and starts over; and
// again with larger ones. So the effort follows the task's difficulty, whatever its size.
#include "planner/api/search.h"

#include "planner/search/astar.h"

enum {
    BLIND_WORK = 400,
    BLIND_WORK_PER_PART = 6, // of the domain's size
    FIRST_PATTERN_LIMIT = 1 << 8,
    LAST_PATTERN_LIMIT = 1 << 16,
    PATTERN_GROWTH = 16,
    SEARCH_PER_BUILD = 8, // how many times a heuristic's own work a search spends before the next
    READS_PER_WORK = 8,
    MOST_NODES = 1 << 30,
};

struct cw_search {
    cw_astar astar;
    bool building, ended;
    uint32_t pattern_limit; // of the heuristic in use or being built; 0 without one
    uint64_t build_began;   // this and the next are amounts of work
    uint64_t next_build;
    cw_outcome outcome;
    CW_VECTOR(cw_value) locals;
    CW_VECTOR(cw_step) steps;
    cw_arena arena;
    cw_heuristic heuristic;
};

cw_search *cw_search_create(void) {
    return cw_allocate(1, sizeof(cw_search));
}

void cw_search_destroy(cw_search *search) {
    if (!search) {
        return;
    }
    cw_astar_free(&search->astar);
    cw_heuristic_free(&search->heuristic);
    CW_FREE_VECTOR(search->locals);
    CW_FREE_VECTOR(search->steps);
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

void cw_search_begin(cw_search *search, const cw_domain *domain, const uint64_t *input) {
    cw_astar *astar = &search->astar;
    CW_RESERVE(search->locals, domain->local_count);
    cw_problem_begin(&astar->problem, domain, input, search->locals.items);
    astar->heuristic = NULL;
    astar->max_nodes = input[0] < MOST_NODES ? (uint32_t)input[0] : MOST_NODES;
    astar->least_cost = least_cost(&astar->problem);
    astar->distance_cost = domain->input.travel ? cw_bits_number(input[domain->input.travel]) : 0;
    astar->work = 2 + (domain->input.words + domain->variable_count) / READS_PER_WORK;
    astar->expanded = 0;
    search->building = search->ended = false;
    search->pattern_limit = 0;
    search->next_build = BLIND_WORK + (uint64_t)BLIND_WORK_PER_PART * domain->size;
    cw_astar_restart(astar);
}

static const cw_node *node_at(const cw_astar *astar, uint32_t index) {
    return cw_node_at(&astar->nodes, index, astar->problem.domain->state_words);
}

static const cw_operator *step_to(const cw_astar *astar, const cw_node *node) {
    return &astar->problem.domain->operators[node->operator_index & ~CW_EXPANDED];
}

// Steps are found last first, so they fill their array from its end.
static void write_plan(cw_search *search) {
    const cw_astar *astar = &search->astar;
    const cw_node *node = node_at(astar, astar->best);
    search->outcome = (cw_outcome){.status = CW_PLAN_FOUND, .cost = node->cost};
    CW_RESERVE(search->steps, astar->nodes.count);
    cw_step *end = search->steps.items + astar->nodes.count;
    cw_step *step = end;
    while (node->parent != CW_NONE) {
        const cw_operator *op = step_to(astar, node);
        node = node_at(astar, node->parent);
        *--step = (cw_step){op->action, cw_saturated_cost(cw_step_cost(astar, op, node->state))};
    }
    search->outcome.steps = step;
    search->outcome.step_count = (uint32_t)(end - step);
}

static void finish(cw_search *search) {
    cw_astar *astar = &search->astar;
    cw_outcome *outcome = &search->outcome;
    bool proved = !astar->full && !astar->problem.lost;
    if (proved && astar->best != CW_NONE) {
        write_plan(search);
    } else {
        *outcome = (cw_outcome){.status = proved ? CW_PLAN_IMPOSSIBLE : CW_PLAN_BUDGET};
        cw_arena_reset(&search->arena);
        outcome->blocked_by = cw_find_blockers(&astar->problem, &search->arena,
                                               &outcome->blocked_count, &astar->work);
    }
    outcome->expanded = astar->expanded;
    outcome->work = astar->work + 1; // so that a grant of as much is enough to get here
    search->ended = true;
}

// False when no better heuristic is to be had. Its tables count as stored states.
static bool begin_heuristic(cw_search *search) {
    cw_astar *astar = &search->astar;
    uint32_t limit = search->pattern_limit;
    uint32_t next = limit ? limit * PATTERN_GROWTH : FIRST_PATTERN_LIMIT;
    search->next_build = UINT64_MAX;
    if (next > LAST_PATTERN_LIMIT || next > astar->max_nodes ||
        (limit && !search->heuristic.cut_short)) {
        return false;
    }
    search->pattern_limit = next;
    search->building = true;
    search->build_began = astar->work;
    cw_heuristic_begin(&search->heuristic, &astar->problem, next, &astar->work);
    return true;
}

static void build_heuristic(cw_search *search, uint64_t work) {
    cw_astar *astar = &search->astar;
    if (cw_heuristic_build(&search->heuristic, &astar->work, work)) {
        search->building = false;
        search->next_build = astar->work + (astar->work - search->build_began) * SEARCH_PER_BUILD;
        astar->heuristic = &search->heuristic;
        cw_astar_restart(astar);
    }
}

static void advance(cw_search *search, uint64_t work) {
    cw_astar *astar = &search->astar;
    if (search->building) {
        build_heuristic(search, work);
    } else if (cw_astar_run(astar, work < search->next_build ? work : search->next_build)) {
        if (astar->work >= search->next_build) {
            begin_heuristic(search);
        }
    } else if (!astar->full || !begin_heuristic(search)) {
        finish(search);
    }
}

const cw_outcome *cw_search_run(cw_search *search, uint64_t work) {
    while (!search->ended && search->astar.work < work) {
        advance(search, work);
    }
    return search->ended ? &search->outcome : NULL;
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
    shot->path.count = 0;
    for (; index != CW_NONE && !shot->listed[index]; index = node_at(astar, index)->parent) {
        CW_PUSH(shot->path, index);
    }
    while (shot->path.count && shot->count < shot->most) {
        index = shot->path.items[--shot->path.count];
        const cw_node *node = node_at(astar, index);
        shot->nodes[shot->count++] = (cw_search_node){
            .parent = index ? shot->listed[node->parent] - 1 : CW_NONE,
            .action = index ? step_to(astar, node)->action : CW_NONE,
            .cost = node->cost,
            .estimate = node->estimate,
            .expanded = node->operator_index & CW_EXPANDED,
            .on_plan = on_plan,
        };
        shot->listed[index] = shot->count;
    }
}

uint32_t cw_search_snapshot(const cw_search *search, cw_search_node *nodes, uint32_t most) {
    const cw_astar *astar = &search->astar;
    snapshot shot = {.astar = astar, .nodes = nodes, .most = most};
    shot.listed = cw_allocate(astar->nodes.count + 1, sizeof *shot.listed);
    if (search->ended && search->outcome.status == CW_PLAN_FOUND) {
        list_node(&shot, astar->best, true);
    }
    for (uint32_t i = 0; i < astar->nodes.count && shot.count < most; i++) {
        list_node(&shot, i, false);
    }
    free(shot.listed);
    CW_FREE_VECTOR(shot.path);
    return shot.count;
}
