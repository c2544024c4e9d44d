// Reads everything that a search needs from a live agent into an input.
#include "planner/input/candidates.h"

// Asking for a way takes as long as reading so many targets.
enum { TARGETS_PER_PATH = 40 };

typedef struct {
    const cw_domain *domain;
    const cw_situation *situation;
    cw_scope *scope;
    uint64_t *input;
    cw_value *targets; // by operator
} freezer;

typedef struct {
    uint64_t key[2];
    uint32_t first; // plus one; 0 in a free entry
} first_seen;

// Remembers which of a run of items was the first with each key.
typedef struct {
    first_seen *entries;
    size_t mask;
} first_index;

static first_index index_for(const freezer *frozen, size_t items) {
    size_t size = (size_t)1 << (64 - __builtin_clzll(items + items / 2 + 1));
    return (first_index){CW_NEW(frozen->situation->scratch, first_seen, size), size - 1};
}

static uint32_t first_with(first_index index, uint64_t high, uint64_t low, uint32_t item) {
    for (uint64_t at = cw_mix(high ^ low * 0x9E3779B97F4A7C15U);; at++) {
        first_seen *entry = &index.entries[at & index.mask];
        if (!entry->first) {
            *entry = (first_seen){{high, low}, item + 1};
        }
        if (entry->key[0] == high && entry->key[1] == low) {
            return entry->first - 1;
        }
    }
}

static void put_stop(const freezer *frozen, uint32_t stop, cw_vec3 position) {
    cw_words_store(frozen->input + frozen->domain->input.travel + 1 + (size_t)2 * stop, CW_VEC3,
                   (cw_value){.vector = position});
}

static bool is_available(const cw_operator *op, const cw_candidates *list) {
    if (op->form->open) {
        return list->open;
    }
    return list->availability != CW_UNAVAILABLE && (!op->stop || op->rank < list->count);
}

static void bind_operator(const freezer *frozen, const cw_candidates *lists, uint32_t index) {
    const cw_domain *domain = frozen->domain;
    const cw_operator *op = &domain->operators[index];
    const cw_candidates *list = &lists[op->form->source];
    if (!is_available(op, list)) {
        cw_clear_bit(frozen->input + domain->input.available, index);
        cw_clear_bit(frozen->input + domain->input.enabled, index);
        return;
    }
    if (list->availability == CW_WAIVED) {
        cw_set_bit(frozen->input + domain->input.waived, index);
    }
    if (op->stop) {
        assert(frozen->targets);
        frozen->targets[index] = list->items[op->rank].target;
        put_stop(frozen, op->stop, list->items[op->rank].position);
    }
    if (op->stop && domain->input.ranges) {
        frozen->input[domain->input.ranges + op->stop - 1] =
            cw_number_bits(list->items[op->rank].range);
    }
}

static void bind_operators(const freezer *frozen, const cw_candidates *lists) {
    const cw_domain *domain = frozen->domain;
    for (uint32_t i = 0; i < domain->group_count; i++) {
        frozen->input[domain->input.available + i] = domain->groups[i].members;
        frozen->input[domain->input.enabled + i] = domain->groups[i].members;
    }
    cw_set_bit(frozen->input + domain->input.enabled, domain->operator_count);
    bool all = frozen->situation->restricted;
    for (uint32_t i = 0; lists && i < (all ? domain->operator_count : domain->offered.count); i++) {
        bind_operator(frozen, lists, all ? i : domain->offered.items[i]);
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
    if (domain->operators[owner].stop) {
        assert(frozen->targets);
        frozen->scope->locals[CW_LOCAL_TARGET] = frozen->targets[owner];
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
            double cost = cw_evaluate_number(op->form->least_cost, frozen->scope);
            frozen->input[op->cost.word] = cw_number_bits(cost > 0 ? cost : 0);
        }
    }
}

// Each variable is stored in the first that holds the same fact of the same agent, and in the
// agent's own if there is one.
static void find_routes(const freezer *frozen) {
    const cw_domain *domain = frozen->domain;
    uint64_t *routes = frozen->input + domain->input.routes;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        routes[i] = i;
    }
    if (!domain->self_word) {
        return;
    }
    first_index holders = index_for(frozen, domain->variable_count);
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        if (!domain->variables[i].role) {
            first_with(holders, frozen->input[domain->self_word], domain->variables[i].key, i);
        }
    }
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        const cw_variable *variable = &domain->variables[i];
        if (variable->role) {
            uint64_t agent = frozen->input[variable->role];
            routes[i] = agent ? first_with(holders, agent, variable->key, i) : CW_NONE;
        }
    }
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
    if (domain->input.routes) {
        find_routes(frozen);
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
    if (!words->count) {
        return;
    }
    first_index agents = index_for(frozen, words->count);
    for (uint32_t i = 0; i < words->count; i++) {
        uint64_t *agent = &frozen->input[words->items[i]];
        *agent = *agent ? cw_number_bits(first_with(agents, *agent, 0, i) + 1) : 0;
    }
}

static void forget_route(const freezer *frozen) {
    const cw_input_layout *layout = &frozen->domain->input;
    memset(frozen->input + layout->travel, 0, (layout->words - layout->travel) * sizeof(uint64_t));
}

// Returns the first stop at the same position.
static uint32_t number_stop(const freezer *frozen, first_index places, uint32_t index) {
    uint64_t *words = frozen->input + frozen->domain->input.travel + 1 + (size_t)2 * index;
    cw_stop stop;
    memcpy(&stop, words, sizeof stop);
    stop.first = first_with(places, words[0], words[1], index);
    memcpy(words, &stop, sizeof stop);
    return stop.first;
}

static void finish_route(const freezer *frozen) {
    const cw_domain *domain = frozen->domain;
    double distance_cost = frozen->situation->distance_cost;
    first_index places = index_for(frozen, domain->stop_count + 1);
    put_stop(frozen, 0, cw_own_position(domain, frozen->scope));
    number_stop(frozen, places, 0);
    bool moves = false;
    for (uint32_t i = 0; i < domain->offered.count; i++) {
        uint32_t index = domain->offered.items[i];
        uint32_t stop = domain->operators[index].stop;
        if (stop && cw_bit(frozen->input + domain->input.available, index)) {
            moves |= number_stop(frozen, places, stop) != 0;
        }
    }
    frozen->input[domain->input.travel] = cw_number_bits(distance_cost);
    if (!domain->relevance.terrain && (!moves || distance_cost <= 0)) {
        forget_route(frozen);
    }
}

static void read_doors(const freezer *frozen) {
    const cw_terrain *terrain = frozen->domain->relevance.terrain;
    cw_door_set closed;
    cw_terrain_read_doors(terrain, frozen->scope, frozen->situation->paths.closed, &closed);
    memcpy(frozen->input + frozen->domain->input.doors, closed.words,
           cw_words_for(terrain->level->door_count) * sizeof(uint64_t));
}

// All but costs and the route.
static freezer read_facts(const cw_domain *domain, const cw_situation *situation,
                          const cw_candidates *lists) {
    freezer frozen = {domain, situation, situation->scope, NULL, NULL};
    size_t bytes = domain->input.words * sizeof *frozen.input;
    frozen.input = memset(cw_arena_take(situation->scratch, bytes), 0, bytes);
    if (domain->stop_count) {
        frozen.targets = CW_NEW(situation->scratch, cw_value, domain->operator_count);
    }
    frozen.input[0] = situation->max_nodes;
    bind_operators(&frozen, lists);
    if (domain->relevance.terrain) {
        read_doors(&frozen);
    }
    read_gates(&frozen);
    read_slots(&frozen);
    read_state(&frozen, situation->max_nodes);
    anonymise_agents(&frozen);
    return frozen;
}

cw_frozen cw_domain_freeze(const cw_domain *domain, const cw_situation *situation,
                           cw_target_limits limits) {
    cw_candidate_lists lists = {.horizon = INFINITY};
    if (domain->asked.count || situation->restricted) {
        lists = cw_list_candidates(domain, situation, limits, false);
        domain = cw_domain_widen(domain, lists.longest);
    }
    freezer frozen = read_facts(domain, situation, lists.by_source);
    read_costs(&frozen);
    if (domain->stop_count) {
        finish_route(&frozen);
        frozen.input[domain->input.bounds] = cw_number_bits(lists.horizon);
        frozen.input[domain->input.bounds + 1] = cw_number_bits(limits.ceiling);
    }
    bool partial = lists.horizon != INFINITY && limits.most < domain->greatest_width;
    return (cw_frozen){domain, frozen.input, frozen.targets, partial};
}

// Where the agent stands matters after all, by which side of a door it is on.
static void digest_ways(const cw_domain *domain, const cw_candidates *lists,
                        cw_retry_digest *digest) {
    uint64_t hash = cw_hash_combine(digest->hash, domain->relevance.terrain->level->hash);
    for (uint32_t i = 0; i < domain->asked.count; i++) {
        const cw_candidates *list = &lists[domain->asked.items[i]];
        hash = cw_hash_combine(hash, list->stand_in);
        for (uint32_t rank = 0; domain->door_count && rank < list->count; rank++) {
            hash = cw_hash_combine(hash, cw_candidate_has_way(list, &list->items[rank],
                                                              list->situation->paths.closed));
        }
        digest->targets += TARGETS_PER_PATH * list->count;
    }
    digest->hash = hash;
}

cw_retry_digest cw_domain_retry_digest(const cw_domain *domain, const cw_situation *situation) {
    cw_candidate_lists lists =
        cw_list_candidates(domain, situation, (cw_target_limits){UINT32_MAX, INFINITY}, true);
    for (uint32_t i = 0; i < domain->asked.count; i++) {
        uint32_t source = domain->asked.items[i];
        if (domain->brain->actions[domain->sources[source].action].target_type.kind == CW_AGENT) {
            cw_candidates_sort_by_agent(&lists.by_source[source]);
        }
    }
    domain = cw_domain_widen(domain, lists.longest);
    freezer frozen = read_facts(domain, situation, lists.by_source);
    cw_retry_digest digest = {0};
    uint32_t words = domain->stop_count ? domain->input.bounds : domain->input.words;
    for (uint32_t i = 0; i < words; i++) {
        digest.hash = cw_hash_combine(digest.hash, frozen.input[i]);
    }
    for (uint32_t i = 0; i < domain->offered.count; i++) {
        uint32_t index = domain->offered.items[i];
        const cw_operator *op = &domain->operators[index];
        if (op->stop && domain->brain->actions[op->action].target_type.kind == CW_AGENT) {
            assert(frozen.targets);
            digest.hash =
                cw_hash_combine(digest.hash, cw_number_bits(frozen.targets[index].number));
        }
        digest.targets += op->rank && cw_bit(frozen.input + domain->input.available, index);
    }
    if (domain->relevance.terrain) {
        digest_ways(domain, lists.by_source, &digest);
    }
    return digest;
}
