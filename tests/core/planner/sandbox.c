#include "sandbox.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static cw_value *fact_of(const sandbox *box, cw_handle agent, uint32_t fact) {
    return &box->facts[(agent ? agent - 1 : AGENTS) * box->brain->all_fact_count + fact];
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
    box->found.number = 2 + query % 2;
    *count = most && box->gone != 2 + query % 2;
    return &box->found;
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

static cw_offer make_offer(cw_scope *scope, const cw_domain *domain, uint32_t index) {
    (void)domain;
    sandbox *box = (sandbox *)scope;
    const cw_action *action = &box->brain->actions[index];
    cw_offer offer = {.available = !box->disabled[index], .waived = box->waived[index]};
    if (action->has_target) {
        offer.target = action->target ? cw_evaluate(action->target, scope)
                                      : (cw_value){.number = 2 + action->target_query % 2};
        offer.position = offer.target.vector;
        if (action->target_type.kind == CW_AGENT) {
            cw_handle agent = (cw_handle)offer.target.number;
            offer.available &= host_exists(scope, agent);
            offer.position = host_other_fact(scope, agent, CW_POSITION).vector;
        }
    }
    return offer;
}

static bool is_waived(cw_scope *scope, uint32_t action) {
    return ((sandbox *)scope)->waived[action];
}

sandbox *sandbox_create(const char *json) {
    sandbox *box = cw_allocate(1, sizeof *box);
    const cw_brain *brain = box->brain = test_brain(json);
    box->domain = cw_domain_create(brain, 0, NULL);
    box->search = cw_search_create();
    box->scope = (cw_scope){.host = &host, .lane = 5, .self = SELF};
    box->scope.columns = CW_NEW(&box->arena, unsigned char, brain->column_bytes);
    box->scope.locals = CW_NEW(&box->arena, cw_value, brain->local_count);
    box->situation = (cw_situation){&box->scope, make_offer, false, 1, CW_DEFAULT_MAX_NODES};
    box->fact_count = AGENTS * brain->all_fact_count + brain->world_fact_count;
    box->facts = CW_NEW(&box->arena, cw_value, box->fact_count);
    box->disabled = CW_NEW(&box->arena, bool, brain->action_count);
    box->waived = CW_NEW(&box->arena, bool, brain->action_count);
    box->input = CW_NEW(&box->arena, uint64_t, cw_domain_input_words(box->domain));
    box->targets = CW_NEW(&box->arena, cw_value, brain->action_count);
    for (cw_handle agent = 0; agent <= AGENTS; agent++) {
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
    cw_domain_destroy(box->domain);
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

void sandbox_begin(sandbox *box) {
    cw_domain_freeze(box->domain, &box->situation, box->input, box->targets);
    cw_search_begin(box->search, box->domain, box->input);
}

const cw_outcome *sandbox_plan(sandbox *box) {
    sandbox_begin(box);
    const cw_outcome *outcome = cw_search_run(box->search, UINT64_MAX);
    if (outcome->status == CW_PLAN_FOUND) {
        uint32_t *actions = CW_NEW(&box->arena, uint32_t, outcome->step_count);
        double sum = 0;
        for (uint32_t i = 0; i < outcome->step_count; i++) {
            actions[i] = outcome->steps[i].action;
            sum += outcome->steps[i].cost;
        }
        double cost = sandbox_replay(box, actions, outcome->step_count);
        if (fabs(cost - outcome->cost) > 1e-9 || fabs(cost - sum) > 1e-9 ||
            !sandbox_holds(box, actions, outcome->step_count, false)) {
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

typedef struct {
    cw_offer offer;
    double cost;
} quote;

// Targets and costs are read once, at the start.
static quote *take_quotes(sandbox *box) {
    quote *quotes = cw_allocate(box->brain->action_count + 1, sizeof *quotes);
    for (uint32_t i = 0; i < box->brain->action_count; i++) {
        quotes[i].offer = make_offer(&box->scope, box->domain, i);
        box->scope.locals[CW_LOCAL_TARGET] = quotes[i].offer.target;
        quotes[i].cost = fmax(0, cw_evaluate_number(box->brain->actions[i].cost, &box->scope));
    }
    return quotes;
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

// The step's cost, or a negative number when it cannot be taken.
static double take_step(sandbox *box, const quote *quotes, uint32_t index, cw_vec3 *here) {
    const cw_action *action = &box->brain->actions[index];
    const cw_offer *offer = &quotes[index].offer;
    box->scope.locals[CW_LOCAL_TARGET] = offer->target;
    if (!offer->available || !(offer->waived || cw_holds(action->requires, &box->scope))) {
        return -1;
    }
    for (uint32_t i = 0; i < action->effects.count; i++) {
        if (!apply_effect(box, &action->effects.items[i])) {
            return -1;
        }
    }
    cw_vec3 from = *here;
    *here = action->has_target ? offer->position : from;
    return quotes[index].cost + box->situation.distance_cost * cw_distance(from, *here);
}

static void restore(sandbox *box, const cw_value *facts) {
    memcpy(box->facts, facts, box->fact_count * sizeof *facts);
    publish(box);
}

double sandbox_replay(sandbox *box, const uint32_t *actions, uint32_t count) {
    cw_value *start = cw_arena_copy(&box->arena, box->facts, box->fact_count * sizeof *start);
    quote *quotes = take_quotes(box);
    cw_vec3 here = fact_of(box, SELF, CW_POSITION)->vector;
    double total = 0;
    for (uint32_t i = 0; i < count && total >= 0; i++) {
        double cost = take_step(box, quotes, actions[i], &here);
        total = cost < 0 ? -1 : total + cost;
    }
    total = cw_holds(box->brain->goals[0].wants, &box->scope) ? total : -1;
    restore(box, start);
    free(quotes);
    return total;
}

bool sandbox_holds(sandbox *box, const uint32_t *actions, uint32_t count, bool first_running) {
    cw_handle *targets = CW_NEW(&box->arena, cw_handle, count);
    for (uint32_t i = 0; i < count; i++) {
        const cw_action *action = &box->brain->actions[actions[i]];
        if (action->has_target && action->target_type.kind == CW_AGENT) {
            targets[i] = (cw_handle)box->targets[actions[i]].number;
        }
    }
    cw_remainder steps = {actions, targets, count, first_running, is_waived};
    return cw_domain_plan_holds(box->domain, &box->scope, &steps);
}

typedef struct {
    cw_value *facts;
    cw_vec3 here;
    uint64_t hash;
    double cost;
    bool closed;
} visit;

typedef struct {
    CW_VECTOR(visit) visits;
    cw_arena arena;
} atlas;

static void record(sandbox *box, atlas *seen, cw_vec3 here, double cost) {
    size_t bytes = box->fact_count * sizeof *box->facts;
    uint64_t hash = 0;
    for (size_t i = 0; i < box->fact_count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &box->facts[i], sizeof bits);
        hash = (hash ^ bits >> 32 ^ bits) * 0x100000001B3U;
    }
    for (size_t i = 0; i < seen->visits.count; i++) {
        visit *known = &seen->visits.items[i];
        if (known->hash == hash && cw_distance(known->here, here) == 0 &&
            memcmp((const char *)known->facts, (const char *)box->facts, bytes) == 0) {
            known->cost = fmin(known->cost, cost);
            return;
        }
    }
    CW_PUSH(seen->visits,
            (visit){cw_arena_copy(&seen->arena, box->facts, bytes), here, hash, cost, 0});
}

static visit *cheapest_open(atlas *seen) {
    visit *best = NULL;
    for (size_t i = 0; i < seen->visits.count; i++) {
        visit *each = &seen->visits.items[i];
        best = !each->closed && (!best || each->cost < best->cost) ? each : best;
    }
    return best;
}

double sandbox_dijkstra(sandbox *box, size_t most) {
    atlas seen = {0};
    quote *quotes = take_quotes(box);
    record(box, &seen, fact_of(box, SELF, CW_POSITION)->vector, 0);
    double answer = -1;
    for (visit *next = cheapest_open(&seen); next; next = cheapest_open(&seen)) {
        next->closed = true;
        visit from = *next;
        restore(box, from.facts);
        if (seen.visits.count > most || cw_holds(box->brain->goals[0].wants, &box->scope)) {
            answer = seen.visits.count > most ? NAN : from.cost;
            break;
        }
        for (uint32_t i = 0; i < box->brain->action_count; i++) {
            cw_vec3 here = from.here;
            double cost = take_step(box, quotes, i, &here);
            if (cost >= 0) {
                record(box, &seen, here, from.cost + cost);
            }
            restore(box, from.facts);
        }
    }
    restore(box, seen.visits.items[0].facts);
    CW_FREE_VECTOR(seen.visits);
    cw_arena_free(&seen.arena);
    free(quotes);
    return answer;
}
