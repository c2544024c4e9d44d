// Reads everything that a search needs from a live agent into an input.
#include "planner/model/model.h"

enum { WORDS_ON_STACK = 512, TARGETS_ON_STACK = 256 };

typedef struct {
    const cw_domain *domain;
    cw_scope *scope;
    uint64_t *input;
    cw_value *targets;
} freezer;

static void put_stop(const freezer *frozen, uint32_t stop, cw_vec3 position) {
    cw_words_store(frozen->input + frozen->domain->input.travel + 1 + (size_t)2 * stop, CW_VEC3,
                   (cw_value){.vector = position});
}

static cw_vec3 own_position(const freezer *frozen) {
    const cw_scope *scope = frozen->scope;
    const unsigned char *column = scope->columns + frozen->domain->brain->facts[CW_POSITION].offset;
    return cw_column_load(column, CW_VEC3, scope->lane).vector;
}

static void take_offer(const freezer *frozen, const cw_situation *situation, uint32_t index) {
    const cw_domain *domain = frozen->domain;
    const cw_operator *op = &domain->operators[index];
    cw_offer offer = situation->offer(frozen->scope, domain, op->action);
    if (!offer.available) {
        cw_clear_bit(frozen->input + domain->input.available, index);
        cw_clear_bit(frozen->input + domain->input.enabled, index);
        memset(&offer.target, 0, sizeof offer.target);
    } else if (offer.waived) {
        cw_set_bit(frozen->input + domain->input.waived, index);
    }
    if (domain->brain->actions[op->action].has_target) {
        frozen->targets[op->action] = offer.target;
    }
    if (op->stop) {
        put_stop(frozen, op->stop, offer.available ? offer.position : own_position(frozen));
    }
}

static void take_offers(const freezer *frozen, const cw_situation *situation) {
    const cw_domain *domain = frozen->domain;
    for (uint32_t i = 0; i < domain->group_count; i++) {
        frozen->input[domain->input.available + i] = domain->groups[i].members;
        frozen->input[domain->input.enabled + i] = domain->groups[i].members;
    }
    cw_set_bit(frozen->input + domain->input.enabled, domain->operator_count);
    if (situation->restricted) {
        for (uint32_t i = 0; i < domain->operator_count; i++) {
            take_offer(frozen, situation, i);
        }
    } else {
        for (uint32_t i = 0; i < domain->offered.count; i++) {
            take_offer(frozen, situation, domain->offered.items[i]);
        }
    }
}

// Points the scope at an operator's target. False when the operator is unavailable.
static bool aim(const freezer *frozen, uint32_t owner) {
    const cw_domain *domain = frozen->domain;
    if (owner >= domain->operator_count) {
        return true;
    }
    if (!cw_bit(frozen->input + domain->input.available, owner)) {
        return false;
    }
    uint32_t action = domain->operators[owner].action;
    if (domain->brain->actions[action].has_target) {
        frozen->scope->locals[CW_LOCAL_TARGET] = frozen->targets[action];
    }
    return true;
}

static void read_gates(const freezer *frozen) {
    const cw_domain *domain = frozen->domain;
    for (uint32_t i = 0; i < domain->gate_count; i++) {
        const cw_gate *gate = &domain->gates[i];
        if (!aim(frozen, gate->term.owner)) {
            continue;
        }
        bool truth = cw_holds(gate->term.expr, frozen->scope);
        frozen->input[domain->input.gates + i / 64] |= (uint64_t)truth << (i % 64);
        const cw_indexes *barred = &gate->needs[!truth];
        for (uint32_t at = 0; at < barred->count; at++) {
            if (!cw_bit(frozen->input + domain->input.waived, barred->items[at])) {
                cw_clear_bit(frozen->input + domain->input.enabled, barred->items[at]);
            }
        }
    }
}

static void read_slots(const freezer *frozen) {
    for (uint32_t i = 0; i < frozen->domain->slot_count; i++) {
        const cw_input_slot *slot = &frozen->domain->slots[i];
        if (aim(frozen, slot->term.owner)) {
            cw_words_store(frozen->input + slot->word, slot->term.expr->type.kind,
                           cw_evaluate(slot->term.expr, frozen->scope));
        }
    }
}

static void read_costs(const freezer *frozen) {
    const cw_domain *domain = frozen->domain;
    for (uint32_t i = 0; i < domain->priced.count; i++) {
        uint32_t index = domain->priced.items[i];
        const cw_operator *op = &domain->operators[index];
        if (cw_bit(frozen->input + domain->input.enabled, index) && aim(frozen, index)) {
            double cost =
                cw_evaluate_number(domain->brain->actions[op->action].cost, frozen->scope);
            frozen->input[op->cost.word] = cw_number_bits(cost > 0 ? cost : 0);
        }
    }
}

// The first variable that holds the same fact of the same agent.
static uint32_t route_of(const freezer *frozen, uint32_t index) {
    const cw_domain *domain = frozen->domain;
    const cw_variable *variables = domain->variables;
    if (!variables[index].role) {
        return index;
    }
    uint64_t agent = frozen->input[variables[index].role];
    if (!agent) {
        return CW_NONE;
    }
    for (uint32_t at = variables[index].twin; at != CW_NONE; at = variables[at].twin) {
        if (frozen->input[variables[at].role ? variables[at].role : domain->self_word] == agent) {
            index = at;
        }
    }
    return index;
}

static void read_variable(const freezer *frozen, const cw_variable *variable) {
    cw_scope *scope = frozen->scope;
    uint64_t *state = frozen->input + frozen->domain->input.state;
    if (variable->role) {
        cw_handle agent = (cw_handle)cw_bits_number(frozen->input[variable->role]);
        cw_variable_store(variable, state, scope->host->other_fact(scope, agent, variable->key));
    } else {
        cw_variable_store(variable, state, cw_evaluate(variable->place, scope));
    }
}

static bool stays_in_range(const freezer *frozen, const cw_variable *counter, double steps) {
    const cw_usage *usage = &frozen->domain->relevance.usage[counter->key];
    double value = cw_variable_get(counter, frozen->input + frozen->domain->input.state);
    return value + usage->rise * steps <= counter->fact->max &&
           value - usage->fall * steps >= counter->fact->min;
}

// A plan visits no state twice, so a counter that cannot leave its range in that many steps need
// not be tracked. Its value then neither multiplies the states nor keeps agents from sharing.
static void drop_far_counters(const freezer *frozen, double max_nodes) {
    const cw_domain *domain = frozen->domain;
    uint64_t *routes = frozen->input + domain->input.routes;
    double steps = domain->state_bound < max_nodes ? domain->state_bound : max_nodes;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        const cw_variable *variable = &domain->variables[i];
        if (variable->counter && routes[i] == i && !stays_in_range(frozen, variable, steps)) {
            steps = max_nodes; // it is part of the state after all
        }
    }
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        const cw_variable *variable = &domain->variables[i];
        if (variable->counter && routes[i] == i && stays_in_range(frozen, variable, steps)) {
            cw_field_put(variable->field, frozen->input + domain->input.state, 0);
            routes[i] = CW_NONE;
        }
    }
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        routes[i] = routes[i] == CW_NONE ? CW_NONE : routes[routes[i]];
    }
}

static void read_flags(const freezer *frozen) {
    const cw_domain *domain = frozen->domain;
    const unsigned char *row = frozen->scope->columns + frozen->scope->lane;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < domain->flag_count; i++) {
        bits |= (uint64_t)row[domain->flags[i].offset] << domain->flags[i].shift;
    }
    frozen->input[domain->input.state] = bits;
}

static void read_state(const freezer *frozen, uint32_t max_nodes) {
    const cw_domain *domain = frozen->domain;
    uint64_t *routes = frozen->input + domain->input.routes;
    for (uint32_t i = 0; domain->input.routes && i < domain->variable_count; i++) {
        routes[i] = route_of(frozen, i);
    }
    read_flags(frozen);
    for (uint32_t i = 0; i < domain->unflagged.count; i++) {
        uint32_t index = domain->unflagged.items[i];
        if (!domain->input.routes || routes[index] == index) {
            read_variable(frozen, &domain->variables[index]);
        }
    }
    if (domain->input.routes) {
        drop_far_counters(frozen, max_nodes);
    }
}

// A search only compares agents, so each is numbered by where it first appears.
static void anonymise_agents(const freezer *frozen) {
    const cw_indexes *words = &frozen->domain->agent_words;
    for (uint32_t i = words->count; i-- > 0;) {
        uint64_t *agent = &frozen->input[words->items[i]];
        uint32_t first = 0;
        while (frozen->input[words->items[first]] != *agent) {
            first++;
        }
        *agent = *agent ? cw_number_bits(first + 1) : 0;
    }
}

static void forget_route(const freezer *frozen) {
    const cw_input_layout *layout = &frozen->domain->input;
    memset(frozen->input + layout->travel, 0, (layout->words - layout->travel) * sizeof(uint64_t));
}

static void finish_route(const freezer *frozen, double distance_cost) {
    uint64_t *travel = frozen->input + frozen->domain->input.travel;
    put_stop(frozen, 0, own_position(frozen));
    bool moves = false;
    for (size_t i = frozen->domain->stop_count; i > 0; i--) {
        uint64_t *words = travel + 1 + 2 * i;
        cw_stop stop;
        memcpy(&stop, words, sizeof stop);
        while (memcmp(travel + 1 + (size_t)2 * stop.first, words, sizeof stop) != 0) {
            stop.first++;
        }
        memcpy(words, &stop, sizeof stop);
        moves |= stop.first != 0;
    }
    *travel = cw_number_bits(distance_cost);
    if (!moves || distance_cost <= 0) {
        forget_route(frozen);
    }
}

// All but costs and the route.
static void read_facts(const freezer *frozen, const cw_situation *situation) {
    memset(frozen->input, 0, frozen->domain->input.words * sizeof *frozen->input);
    frozen->input[0] = situation->max_nodes;
    take_offers(frozen, situation);
    read_gates(frozen);
    read_slots(frozen);
    read_state(frozen, situation->max_nodes);
    anonymise_agents(frozen);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the freezer
void cw_domain_freeze(const cw_domain *domain, const cw_situation *situation, uint64_t *input,
                      cw_value *targets) {
    freezer frozen = {domain, situation->scope, input, targets};
    read_facts(&frozen, situation);
    read_costs(&frozen);
    if (domain->input.travel) {
        finish_route(&frozen, situation->distance_cost);
    }
}

static uint64_t hash_retry_digest(const freezer *frozen) {
    const cw_domain *domain = frozen->domain;
    uint32_t words = domain->input.travel ? domain->input.travel : domain->input.words;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < words; i++) {
        hash = cw_hash_combine(hash, frozen->input[i]);
    }
    for (uint32_t i = 0; i < domain->offered.count; i++) {
        uint32_t index = domain->operators[domain->offered.items[i]].action;
        const cw_action *action = &domain->brain->actions[index];
        if (action->has_target && action->target_type.kind != CW_VEC3) {
            hash = cw_hash_combine(hash, cw_number_bits(frozen->targets[index].number));
        }
    }
    return hash;
}

uint64_t cw_domain_retry_digest(const cw_domain *domain, const cw_situation *situation) {
    uint64_t words[WORDS_ON_STACK];
    cw_value targets[TARGETS_ON_STACK];
    freezer frozen = {domain, situation->scope, words, targets};
    if (domain->input.words > WORDS_ON_STACK) {
        frozen.input = cw_allocate(domain->input.words, sizeof *words);
    }
    if (domain->brain->action_count > TARGETS_ON_STACK) {
        frozen.targets = cw_allocate(domain->brain->action_count, sizeof *targets);
    }
    read_facts(&frozen, situation);
    uint64_t hash = hash_retry_digest(&frozen);
    if (frozen.input != words) {
        free(frozen.input);
    }
    if (frozen.targets != targets) {
        free(frozen.targets);
    }
    return hash;
}
