#include "sandbox.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static cw_value *fact_of(const sandbox *box, cw_handle agent, uint32_t fact) {
    return &box->facts[(agent ? agent - 1 : box->agents) * box->brain->all_fact_count + fact];
}

static bool host_exists(cw_scope *scope, cw_handle agent) {
    return agent && agent != ((sandbox *)scope)->gone;
}

static cw_value host_world_fact(cw_scope *scope, uint32_t fact) {
    return *fact_of((sandbox *)scope, 0, fact);
}

static cw_value host_other_fact(cw_scope *scope, cw_handle agent, uint32_t fact) {
    return agent ? *fact_of((sandbox *)scope, agent, fact) : (cw_value){.vector = {0, 0, 0}};
}

static bool host_has_tag(cw_scope *scope, cw_handle agent, uint32_t tag) {
    (void)scope;
    return agent == 2 + tag;
}

static const cw_value *host_query(cw_scope *scope, uint32_t query, uint32_t most, uint32_t *count) {
    sandbox *box = (sandbox *)scope;
    *count = 0;
    for (cw_handle agent = SELF; agent <= box->agents && *count < most; agent++) {
        if (((box->results[query] >> agent) & 1) && agent != box->gone) {
            box->found[(*count)++] = (cw_value){.number = (double)agent};
        }
    }
    return box->found;
}

static void host_query_done(cw_scope *scope) {
    (void)scope;
}

static const cw_host host = {.exists = host_exists,
                             .world_fact = host_world_fact,
                             .other_fact = host_other_fact,
                             .has_tag = host_has_tag,
                             .query = host_query,
                             .query_done = host_query_done};

static void publish(sandbox *box) {
    for (uint32_t i = 0; i < box->brain->fact_count; i++) {
        const cw_fact *fact = &box->brain->facts[i];
        cw_column_store((unsigned char *)box->scope.columns + fact->offset, fact->type.kind,
                        box->scope.lane, *fact_of(box, SELF, i));
    }
}

// Unused bytes are zeroed, so that whole worlds can be compared.
static void put(cw_value *place, cw_kind kind, cw_value value) {
    memset(place, 0, sizeof *place);
    memcpy(place, &value, kind == CW_VEC3 ? sizeof value.vector : sizeof value.number);
}

static cw_availability availability_of(cw_scope *scope, uint32_t action) {
    const sandbox *box = (sandbox *)scope;
    if (box->disabled[action]) {
        return CW_UNAVAILABLE;
    }
    return box->waived[action] ? CW_WAIVED : CW_AVAILABLE;
}

static bool locate(cw_scope *scope, uint32_t action, cw_value target, cw_vec3 *position) {
    if (((sandbox *)scope)->brain->actions[action].target_type.kind != CW_AGENT) {
        *position = target.vector;
        return true;
    }
    *position = host_other_fact(scope, (cw_handle)target.number, CW_POSITION).vector;
    return host_exists(scope, (cw_handle)target.number);
}

uint32_t sandbox_targets(sandbox *box, uint32_t index, cw_value *targets) {
    const cw_action *action = &box->brain->actions[index];
    uint32_t count = 1;
    cw_vec3 position;
    memset(targets, 0, sizeof *targets);
    if (action->target) {
        *targets = cw_evaluate(action->target, &box->scope);
        count = locate(&box->scope, index, *targets, &position);
    } else if (action->has_target) {
        const cw_value *found = host_query(&box->scope, action->target_query, UINT32_MAX, &count);
        memcpy(targets, found, count * sizeof *found);
    }
    return count;
}

static void list_targets(cw_scope *scope, uint32_t action, cw_candidates *candidates) {
    cw_value targets[32];
    uint32_t count = sandbox_targets((sandbox *)scope, action, targets);
    for (uint32_t i = 0; i < count; i++) {
        cw_vec3 position;
        locate(scope, action, targets[i], &position);
        cw_candidates_add(candidates, targets[i], position);
    }
}

static bool is_waived(cw_scope *scope, uint32_t action) {
    return ((sandbox *)scope)->waived[action];
}

sandbox *sandbox_create(const char *json) {
    return sandbox_create_with(json, AGENTS);
}

sandbox *sandbox_create_with(const char *json, uint32_t agents) {
    static const cw_surroundings surroundings = {availability_of, list_targets, locate};
    sandbox *box = cw_allocate(1, sizeof *box);
    const cw_brain *brain = box->brain = test_brain(json);
    box->domain = cw_domain_of(brain, CW_NONE, 0);
    box->agents = agents;
    box->search = cw_search_create();
    box->scope = (cw_scope){.host = &host, .lane = 5, .self = SELF};
    box->scope.columns = CW_NEW(&box->arena, unsigned char, brain->column_bytes);
    box->scope.locals = CW_NEW(&box->arena, cw_value, brain->local_count);
    box->situation = (cw_situation){.scope = &box->scope,
                                    .surroundings = &surroundings,
                                    .scratch = &box->scratch,
                                    .distance_cost = 1,
                                    .max_nodes = CW_DEFAULT_MAX_NODES};
    box->fact_count = agents * brain->all_fact_count + brain->world_fact_count;
    box->facts = CW_NEW(&box->arena, cw_value, box->fact_count);
    box->disabled = CW_NEW(&box->arena, bool, brain->action_count);
    box->waived = CW_NEW(&box->arena, bool, brain->action_count);
    box->results = CW_NEW(&box->arena, uint32_t, brain->query_count);
    for (uint32_t i = 0; i < brain->query_count; i++) {
        box->results[i] = 1U << (2 + i % 2);
    }
    for (cw_handle agent = 0; agent <= agents; agent++) {
        const cw_fact *facts = agent ? brain->facts : brain->world_facts;
        for (uint32_t i = 0; i < (agent ? brain->all_fact_count : brain->world_fact_count); i++) {
            put(fact_of(box, agent, i), facts[i].type.kind, facts[i].initial);
        }
    }
    publish(box);
    return box;
}

void sandbox_destroy(sandbox *box) {
    cw_search_destroy(box->search);
    cw_arena_free(&box->scratch);
    cw_brain_release(box->brain);
    cw_arena_free(&box->arena);
    free(box);
}

void sandbox_set(sandbox *box, cw_handle agent, const char *fact, double number) {
    uint32_t index =
        cw_names_find(agent ? &box->brain->fact_names : &box->brain->world_fact_names, fact);
    if (index == CW_NONE) {
        cr_assert_fail("no fact %s", fact);
    }
    fact_of(box, agent, index)->number = number;
    publish(box);
}

void sandbox_move(sandbox *box, cw_handle agent, float x, float z) {
    put(fact_of(box, agent, CW_POSITION), CW_VEC3, (cw_value){.vector = {x, 0, z}});
    publish(box);
}

uint32_t sandbox_action(const sandbox *box, const char *name) {
    return box->brain->tasks[cw_names_find(&box->brain->task_names, name)].index;
}

void sandbox_find(sandbox *box, const char *query, cw_handle first, cw_handle last) {
    for (uint32_t i = 0; i < box->brain->query_count; i++) {
        if (strcmp(box->brain->queries[i].name, query) == 0) {
            box->results[i] = (uint32_t)((2ULL << last) - (1ULL << first));
        }
    }
}

void sandbox_begin(sandbox *box) {
    cw_arena_reset(&box->scratch);
    box->frozen =
        cw_domain_freeze(box->domain, &box->situation, (cw_target_limits){UINT32_MAX, INFINITY});
    cw_search_begin(box->search, box->frozen.domain, box->frozen.input);
}

const cw_outcome *sandbox_plan(sandbox *box) {
    enum { FIRST_SLICE = 2048 };
    cw_arena_reset(&box->scratch);
    cw_attempt attempt =
        cw_choose_targets(box->domain, &box->situation, box->search, NULL, FIRST_SLICE);
    box->frozen = attempt.frozen;
    const cw_outcome *outcome = cw_search_run(box->search, UINT64_MAX);
    if (outcome->status == CW_PLAN_FOUND) {
        box->steps = CW_NEW(&box->arena, cw_plan_step, outcome->step_count);
        double sum = 0;
        for (uint32_t i = 0; i < outcome->step_count; i++) {
            box->steps[i] = cw_bind_step(outcome->steps[i], box->frozen.targets);
            sum += outcome->steps[i].cost;
        }
        double cost = sandbox_replay(box, box->steps, outcome->step_count);
        if (fabs(cost - outcome->cost) > 1e-9 || fabs(cost - sum) > 1e-9 ||
            !sandbox_holds(box, box->steps, outcome->step_count, false)) {
            cr_assert_fail("a plan said to cost %g replays as %g in %s", outcome->cost, cost,
                           box->brain->source);
        }
    }
    return outcome;
}

const char *sandbox_describe(sandbox *box) {
    enum { SIZE = 1024 };
    const cw_outcome *outcome = sandbox_plan(box);
    char *text = CW_NEW(&box->arena, char, SIZE);
    static const char *const prefixes[] = {"", " impossible:", " budget:"};
    int length = snprintf(text, SIZE, "%s", prefixes[outcome->status]);
    for (uint32_t i = 0; i < outcome->step_count + outcome->blocked_count && length < SIZE; i++) {
        length += snprintf(text + length, SIZE - length, " %s",
                           outcome->step_count ? box->brain->actions[outcome->steps[i].action].name
                                               : outcome->blocked_by[i]);
    }
    return text + 1;
}

static bool apply_effect(sandbox *box, const cw_statement *effect) {
    const cw_expr *place = effect->place;
    bool world = place->op == CW_OP_WORLD;
    const cw_fact *fact = &(world ? box->brain->world_facts : box->brain->facts)[place->index];
    cw_handle agent = world ? 0 : SELF;
    if (place->op == CW_OP_OTHER) {
        agent = (cw_handle)cw_evaluate_number(place->operands[0], &box->scope);
        if (!agent) {
            return true;
        }
    }
    cw_value value = cw_evaluate(effect->result, &box->scope);
    bool fits = cw_fact_fit(fact, &value);
    put(fact_of(box, agent, place->index), fact->type.kind, value);
    publish(box);
    return fits;
}

// The step's cost, or a negative number when it cannot be taken. Agents are where `start` has them.
static double take_step(sandbox *box, const cw_value *start, uint32_t index, cw_value target,
                        cw_vec3 *here) {
    const cw_action *action = &box->brain->actions[index];
    box->scope.locals[CW_LOCAL_TARGET] = target;
    if (box->disabled[index] || !(box->waived[index] || cw_holds(action->requires, &box->scope))) {
        return -1;
    }
    double cost = fmax(0, cw_evaluate_number(action->cost, &box->scope));
    for (uint32_t i = 0; i < action->effects.count; i++) {
        if (!apply_effect(box, &action->effects.items[i])) {
            return -1;
        }
    }
    cw_vec3 from = *here;
    if (action->has_target && action->target_type.kind == CW_AGENT) {
        *here = start[fact_of(box, (cw_handle)target.number, CW_POSITION) - box->facts].vector;
    } else if (action->has_target) {
        *here = target.vector;
    }
    return cost + box->situation.distance_cost * cw_distance(from, *here);
}

static void restore(sandbox *box, const cw_value *facts) {
    memcpy(box->facts, facts, box->fact_count * sizeof *facts);
    publish(box);
}

static bool is_a_target(sandbox *box, const cw_plan_step *step) {
    const cw_action *action = &box->brain->actions[step->action];
    cw_value targets[32];
    bool found = !action->has_target;
    for (uint32_t i = sandbox_targets(box, step->action, targets); !found && i-- > 0;) {
        found = action->target_type.kind == CW_AGENT
                    ? targets[i].number == step->target.number
                    : cw_distance(targets[i].vector, step->target.vector) == 0;
    }
    return found;
}

double sandbox_replay(sandbox *box, const cw_plan_step *steps, uint32_t count) {
    cw_value *start = cw_arena_copy(&box->arena, box->facts, box->fact_count * sizeof *start);
    cw_vec3 here = fact_of(box, SELF, CW_POSITION)->vector;
    double total = 0;
    for (uint32_t i = 0; i < count && total >= 0; i++) {
        double cost = is_a_target(box, &steps[i])
                          ? take_step(box, start, steps[i].action, steps[i].target, &here)
                          : -1;
        total = cost < 0 ? -1 : total + cost;
    }
    total = cw_holds(box->brain->goals[0].wants, &box->scope) ? total : -1;
    restore(box, start);
    return total;
}

bool sandbox_holds(sandbox *box, const cw_plan_step *steps, uint32_t count, bool first_running) {
    cw_remainder rest = {
        .steps = steps, .count = count, .first_running = first_running, .waived = is_waived};
    return cw_domain_plan_holds(box->domain, &box->scope, &rest);
}

typedef struct visit visit;

struct visit {
    cw_value *facts;
    cw_vec3 here;
    double cost;
    visit *next; // in its bucket
};

typedef struct {
    visit **buckets;
    size_t bucket_count, count;
    CW_VECTOR(visit *) open;
    cw_arena arena;
} visited;

static void record(sandbox *box, visited *seen, cw_vec3 here, double cost) {
    size_t bytes = box->fact_count * sizeof *box->facts;
    uint64_t hash = 0;
    for (size_t i = 0; i < box->fact_count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &box->facts[i], sizeof bits);
        hash = (hash ^ bits >> 32 ^ bits) * 0x100000001B3U;
    }
    visit **link = &seen->buckets[cw_mix(hash) % seen->bucket_count];
    for (; *link; link = &(*link)->next) {
        if (cw_distance((*link)->here, here) == 0 &&
            memcmp((const char *)(*link)->facts, (const char *)box->facts, bytes) == 0) {
            (*link)->cost = fmin((*link)->cost, cost);
            return;
        }
    }
    *link = CW_NEW(&seen->arena, visit, 1);
    **link = (visit){
        .facts = cw_arena_copy(&seen->arena, box->facts, bytes), .here = here, .cost = cost};
    CW_PUSH(seen->open, *link);
    seen->count++;
}

static const visit *take_cheapest(visited *seen) {
    visit **open = seen->open.items;
    size_t best = 0;
    for (size_t i = 1; i < seen->open.count; i++) {
        best = open[i]->cost < open[best]->cost ? i : best;
    }
    const visit *taken = open[best];
    open[best] = open[--seen->open.count];
    return taken;
}

static void expand(sandbox *box, visited *seen, const cw_value *start, const visit *from) {
    for (uint32_t action = 0; action < box->brain->action_count; action++) {
        cw_value targets[32];
        for (uint32_t i = sandbox_targets(box, action, targets); i-- > 0;) {
            cw_vec3 here = from->here;
            double cost = take_step(box, start, action, targets[i], &here);
            if (cost >= 0) {
                record(box, seen, here, from->cost + cost);
            }
            restore(box, from->facts);
        }
    }
}

double sandbox_dijkstra(sandbox *box, size_t most) {
    visited seen = {.bucket_count = most};
    seen.buckets = CW_NEW(&seen.arena, visit *, most);
    record(box, &seen, fact_of(box, SELF, CW_POSITION)->vector, 0);
    const cw_value *start = seen.open.items[0]->facts;
    double answer = -1;
    while (seen.open.count) {
        const visit *from = take_cheapest(&seen);
        restore(box, from->facts);
        if (seen.count > most || cw_holds(box->brain->goals[0].wants, &box->scope)) {
            answer = seen.count > most ? NAN : from->cost;
            break;
        }
        expand(box, &seen, start, from);
    }
    restore(box, start);
    CW_FREE_VECTOR(seen.open);
    cw_arena_free(&seen.arena);
    return answer;
}
