#include "methods/planning/solver.h"

#include "methods/common/lookup.h"
#include "methods/planning/assumed_facts.h"
#include "methods/planning/options.h"
#include "planner/api/standalone.h"
#include "wire/values.h"
#include "world/api/agents.h"

#include <inttypes.h>
#include <stdio.h>

// The work between two checks of `cancelled`: a few milliseconds.
enum { SLICE = 1 << 16 };

// In the order in which goals are tried.
typedef enum { WANTED, REACHED, BARRED } standing;

typedef struct {
    uint32_t goal;
    standing standing;
    double priority;
} candidate;

struct cw_solver {
    const cw_brain *brain;
    cw_search *search;
    const cw_outcome *outcome;
    uint32_t goal;
    cw_what_if *what_if;
    cw_memory_budget *budget;
    uint64_t reserved;
    cw_error *refusal; // of the budget, or NULL

    // Without a world.
    cw_standalone *agent;
    cw_situation situation;
    uint32_t planner; // or CW_NONE
    candidate *candidates;
    uint32_t candidate_count;
    cw_ranked_options options; // if a utility chooses
    cw_arena scratch, kept;
};

static cw_solver *new_solver(const cw_brain *brain) {
    cw_solver *solver = cw_allocate(1, sizeof *solver);
    solver->brain = cw_brain_retain(brain);
    solver->search = cw_search_create();
    return solver;
}

static cw_handle stand_in(cw_standalone *agent, cw_external_value id) {
    if (id.kind == CW_EXTERNAL_NUMBER) {
        char digits[24];
        (void)snprintf(digits, sizeof digits, "%" PRId64, (int64_t)id.number);
        return cw_standalone_agent(agent, digits);
    }
    return id.kind == CW_EXTERNAL_TEXT ? cw_standalone_agent(agent, id.text) : 0;
}

static bool assume_fact(cw_solver *solver, const cJSON *member, cw_error *error) {
    cw_assumptions assumed;
    cw_value value;
    if (!cw_read_assumptions(solver->brain, member, &assumed, error) ||
        !cw_external_convert(assumed.value, assumed.fact, &value, error)) {
        return cw_fail_within(error, "facts.%s", member->string);
    }
    if (assumed.fact->type.kind == CW_AGENT) {
        value.number = (double)stand_in(solver->agent, assumed.value);
    }
    if (assumed.owner == CW_OWN_FACT) {
        cw_standalone_set(solver->agent, assumed.index, value);
    } else if (assumed.owner == CW_WORLD_FACT) {
        cw_standalone_set_world(solver->agent, assumed.index, value);
    } else {
        cw_standalone_set_other(solver->agent, assumed.index, value);
    }
    return true;
}

static bool assume_facts(cw_solver *solver, const cJSON *facts, cw_error *error) {
    if (!cw_flatten_assumptions(&solver->scratch, solver->brain, &facts, error)) {
        return false;
    }
    const cJSON *member = facts->child;
    while (member && assume_fact(solver, member, error)) {
        member = member->next;
    }
    return !member;
}

// The planner that is the brain's only root task, if there is one and it has that goal (or
// CW_NONE).
static const cw_planner *root_planner(const cw_brain *brain, uint32_t goal) {
    if (brain->roots.count != 1 || brain->tasks[brain->roots.items[0]].kind != CW_TASK_PLANNER) {
        return NULL;
    }
    const cw_planner *planner = &brain->planners[brain->tasks[brain->roots.items[0]].index];
    for (uint32_t index = 0; index < planner->goals.count; index++) {
        if (goal == CW_NONE || planner->goals.items[index] == goal) {
            return planner;
        }
    }
    return NULL;
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *first = left;
    const candidate *second = right;
    if (first->standing != second->standing) {
        return first->standing < second->standing ? -1 : 1;
    }
    if (first->priority != second->priority) {
        return first->priority > second->priority ? -1 : 1;
    }
    return first->goal < second->goal ? -1 : 1;
}

static candidate weigh(const cw_brain *brain, uint32_t index, cw_scope *scope) {
    const cw_goal *goal = &brain->goals[index];
    candidate weighed = {.goal = index, .priority = cw_evaluate_number(goal->priority, scope)};
    if (!cw_holds(goal->when, scope) || !cw_holds(goal->keeps, scope)) {
        weighed.standing = BARRED;
    } else if (cw_holds(goal->wants, scope)) {
        weighed.standing = REACHED;
    }
    return weighed;
}

static void choose_candidates(cw_solver *solver, const cw_planner *planner, uint32_t goal) {
    solver->candidates = cw_allocate(solver->brain->goal_count, sizeof(candidate));
    if (goal != CW_NONE) {
        solver->candidates[solver->candidate_count++].goal = goal;
        return;
    }
    uint32_t count = planner ? planner->goals.count : solver->brain->goal_count;
    for (uint32_t index = 0; index < count; index++) {
        solver->candidates[index] = weigh(
            solver->brain, planner ? planner->goals.items[index] : index, solver->situation.scope);
    }
    qsort(solver->candidates, count, sizeof(candidate), compare_candidates);
    do {
        solver->candidate_count++;
    } while (solver->candidate_count < count &&
             solver->candidates[solver->candidate_count].standing == WANTED);
}

// Leaves the candidates as they are if no option that could start runs a goal.
static void choose_by_utility(cw_solver *solver, uint32_t utility) {
    const cw_brain *brain = solver->brain;
    solver->options = cw_rank_options(brain, utility, solver->situation.scope, &solver->kept);
    bool *listed = CW_NEW(&solver->kept, bool, brain->goal_count);
    uint32_t count = 0;
    for (uint32_t index = 0; index < solver->options.count; index++) {
        const cw_task *task = &brain->tasks[solver->options.items[index].option->run];
        if (task->kind == CW_TASK_GOAL && !listed[task->index]) {
            listed[task->index] = true;
            solver->candidates[count++] = (candidate){.goal = task->index};
        }
    }
    solver->candidate_count = count ? count : solver->candidate_count;
}

static bool read_utility(const cw_brain *brain, const char *name, uint32_t *utility,
                         cw_error *error) {
    *utility = name ? cw_find_task(brain, CW_TASK_UTILITY, name, error) : CW_NONE;
    return !name || *utility != CW_NONE || cw_fail_within(error, "utility");
}

static void take_keys(cw_solver *solver, const cw_planner *planner, const cw_question *question) {
    cw_situation *situation = &solver->situation;
    *situation = cw_standalone_situation(solver->agent, &solver->scratch);
    solver->planner = planner ? (uint32_t)(planner - solver->brain->planners) : CW_NONE;
    if (planner) {
        situation->distance_cost = planner->distance_cost;
        situation->max_nodes = planner->max_nodes;
    }
    if (question->max_nodes) {
        situation->max_nodes = question->max_nodes;
    }
    if (question->node_limit && situation->max_nodes > question->node_limit) {
        situation->max_nodes = question->node_limit;
    }
}

cw_solver *cw_solver_create(const cw_brain *brain, const cw_question *question, cw_error *error) {
    uint32_t goal = CW_NONE;
    uint32_t utility = CW_NONE;
    if (!cw_read_goal(brain, question->goal, &goal, error) ||
        !read_utility(brain, question->utility, &utility, error)) {
        return NULL;
    }
    cw_solver *solver = new_solver(brain);
    solver->agent = cw_standalone_create(brain);
    if (!assume_facts(solver, question->facts, error)) {
        cw_solver_destroy(solver);
        return NULL;
    }
    const cw_planner *planner = root_planner(brain, goal);
    take_keys(solver, planner, question);
    choose_candidates(solver, planner, goal);
    if (utility != CW_NONE) {
        choose_by_utility(solver, utility);
    }
    return solver;
}

cw_solver *cw_solver_adopt(cw_what_if *what_if) {
    cw_solver *solver = new_solver(what_if->brain);
    solver->what_if = what_if;
    solver->goal = what_if->goal;
    return solver;
}

void cw_solver_destroy(cw_solver *solver) {
    cw_search_destroy(solver->search);
    if (solver->what_if) {
        cw_what_if_destroy(solver->what_if);
    } else {
        cw_standalone_destroy(solver->agent);
    }
    free(solver->candidates);
    free(solver->refusal);
    cw_arena_free(&solver->scratch);
    cw_arena_free(&solver->kept);
    cw_brain_release(solver->brain);
    free(solver);
}

// Begins the search of a what-if, or else for one of the candidates.
static void begin(cw_solver *solver, uint32_t index) {
    if (solver->what_if) {
        cw_search_begin(solver->search, solver->what_if->domain, solver->what_if->input);
        return;
    }
    solver->goal = solver->candidates[index].goal;
    cw_arena_reset(&solver->scratch);
    // Without a world there are few targets, and none is nearer than another.
    cw_frozen frozen =
        cw_domain_freeze(cw_domain_of(solver->brain, solver->planner, solver->goal),
                         &solver->situation, (cw_target_limits){UINT32_MAX, INFINITY});
    cw_search_begin(solver->search, frozen.domain, frozen.input);
}

void cw_solver_set_budget(cw_solver *solver, cw_memory_budget *budget) {
    solver->budget = budget;
}

bool cw_solver_had_memory(const cw_solver *solver, cw_error *error) {
    if (solver->refusal) {
        *error = *solver->refusal;
    }
    return !solver->refusal;
}

static void release_memory(cw_solver *solver) {
    cw_memory_release(solver->budget, solver->reserved);
    solver->reserved = 0;
}

// In the next slice its arrays may move to ones of twice the size.
static bool reserve_growth(cw_solver *solver) {
    uint64_t wanted = 2 * cw_search_growing_bytes(solver->search);
    if (wanted == solver->reserved) {
        return true;
    }
    cw_error error;
    release_memory(solver);
    if (!cw_memory_reserve(solver->budget, CW_MEMORY_LASTING, wanted, "this search", &error)) {
        solver->refusal = cw_allocate(1, sizeof error);
        *solver->refusal = error;
        return false;
    }
    solver->reserved = wanted;
    return true;
}

static const cw_outcome *search(cw_solver *solver, uint32_t index, const atomic_bool *cancelled) {
    begin(solver, index);
    solver->outcome = NULL;
    for (uint64_t work = SLICE; !solver->outcome && !(cancelled && *cancelled); work += SLICE) {
        if (work > SLICE && !reserve_growth(solver)) {
            break;
        }
        solver->outcome = cw_search_run(solver->search, work);
    }
    release_memory(solver);
    return solver->outcome;
}

const cw_outcome *cw_solver_run(cw_solver *solver, const atomic_bool *cancelled) {
    for (uint32_t index = 0; solver->candidate_count > 1 && index < solver->candidate_count;
         index++) {
        const cw_outcome *outcome = search(solver, index, cancelled);
        if (!outcome || outcome->status == CW_PLAN_FOUND) {
            return outcome;
        }
    }
    // The only goal; or, when none of several has a plan, the one whose failure matters most.
    return search(solver, 0, cancelled);
}

void cw_solver_glance(cw_solver *solver, uint64_t work) {
    begin(solver, 0);
    solver->outcome = cw_search_run(solver->search, work);
}

uint32_t cw_solver_goal(const cw_solver *solver) {
    return solver->goal;
}

static cw_fields standalone_params(const cw_solver *solver, const cw_action *variant,
                                   cw_arena *arena) {
    cw_field *fields = CW_NEW(arena, cw_field, variant->name_count);
    for (uint32_t index = 0; index < variant->name_count; index++) {
        const cw_expr *expr = variant->names[index].value;
        cw_value value = cw_evaluate(expr, solver->situation.scope);
        fields[index].name = variant->names[index].name;
        if (expr->type.kind == CW_AGENT) {
            const char *id = cw_standalone_name(solver->agent, (cw_handle)value.number);
            fields[index].value =
                (cw_external_value){id ? CW_EXTERNAL_TEXT : CW_EXTERNAL_NULL, .text = id};
        } else {
            fields[index].value = cw_world_export(NULL, expr->type, value);
        }
    }
    return (cw_fields){fields, variant->name_count};
}

const cw_fields *cw_solver_params(const cw_solver *solver, cw_arena *arena) {
    cw_fields *params = CW_NEW(arena, cw_fields, solver->outcome->step_count);
    for (uint32_t step = 0; step < solver->outcome->step_count; step++) {
        uint32_t variant = solver->outcome->steps[step].action;
        params[step] = solver->what_if
                           ? solver->what_if->params[variant]
                           : standalone_params(solver, &solver->brain->actions[variant], arena);
    }
    return params;
}

void cw_put_no_plan(cw_writer *writer, const char *status, const char *goal) {
    cw_put_text(writer, "status", status);
    cw_put_text(writer, "goal", goal);
    cw_write_key(writer, "cost");
    cw_write_null(writer);
    cw_put_array(writer, "steps");
    cw_write_end_array(writer);
}

static void put_steps(cw_writer *writer, const cw_brain *brain, const cw_outcome *outcome,
                      const cw_external_value *targets, const cw_fields *params) {
    cw_put_array(writer, "steps");
    for (uint32_t index = 0; index < outcome->step_count; index++) {
        cw_write_begin_object(writer);
        cw_put_text(writer, "action", brain->actions[outcome->steps[index].action].name);
        cw_put_number(writer, "cost", outcome->steps[index].cost);
        if (targets && targets[index].kind != CW_EXTERNAL_NULL) {
            cw_write_key(writer, "target");
            cw_write_external(writer, targets[index]);
        }
        if (params && params[index].count) {
            cw_write_key(writer, "params");
            cw_write_fields(writer, params[index]);
        }
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

void cw_put_blocked_by(cw_writer *writer, const char *const *facts, uint32_t count) {
    cw_put_array(writer, "blocked_by");
    for (uint32_t index = 0; index < count; index++) {
        cw_write_text(writer, facts[index]);
    }
    cw_write_end_array(writer);
}

void cw_put_plan(cw_writer *writer, const cw_brain *brain, uint32_t goal, const cw_outcome *outcome,
                 const cw_external_value *targets, const cw_fields *params) {
    const char *status = cw_plan_status_text(outcome->status);
    if (outcome->status == CW_PLAN_FOUND) {
        cw_put_text(writer, "status", status);
        cw_put_text(writer, "goal", brain->goals[goal].name);
        cw_put_number(writer, "cost", outcome->cost);
        cw_put_bool(writer, "optimal", outcome->optimal);
        put_steps(writer, brain, outcome, targets, params);
    } else {
        cw_put_no_plan(writer, status, brain->goals[goal].name);
        cw_put_blocked_by(writer, outcome->blocked_by, outcome->blocked_count);
    }
    cw_put_integer(writer, "expanded", outcome->expanded);
}

void cw_solver_put_result(const cw_solver *solver, cw_writer *writer) {
    const cw_outcome *outcome = solver->outcome;
    if (!outcome) {
        cw_put_no_plan(writer, "searching", solver->brain->goals[solver->goal].name);
        return;
    }
    cw_external_value *targets = cw_allocate(outcome->step_count + 1, sizeof *targets);
    for (uint32_t index = 0; solver->what_if && index < outcome->step_count; index++) {
        if (outcome->steps[index].binding != CW_NONE) {
            targets[index] = solver->what_if->targets[outcome->steps[index].binding];
        }
    }
    cw_arena arena = {0};
    cw_put_plan(writer, solver->brain, solver->goal, outcome, targets,
                cw_solver_params(solver, &arena));
    cw_arena_free(&arena);
    free(targets);
    if (solver->options.items) {
        cw_put_ranked_options(writer, solver->brain, solver->options);
    }
}

void cw_solver_put_tree(const cw_solver *solver, uint32_t most, cw_writer *writer) {
    cw_search_node *nodes = cw_allocate((size_t)most + 1, sizeof *nodes);
    uint32_t count = cw_search_snapshot(solver->search, nodes, most);
    cw_put_array(writer, "tree");
    for (const cw_search_node *node = nodes; node < CW_END_OF(nodes, count); node++) {
        cw_write_begin_object(writer);
        if (node->parent != CW_NONE) {
            cw_put_integer(writer, "parent", node->parent);
            cw_put_text(writer, "action", solver->brain->actions[node->action].name);
        }
        cw_put_number(writer, "cost", node->cost);
        cw_put_number(writer, "estimate", node->estimate);
        cw_put_bool(writer, "expanded", node->expanded);
        cw_put_bool(writer, "on_plan", node->on_plan);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
    free(nodes);
}
