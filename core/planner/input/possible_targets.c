// Lists what a target expression such as `foe` could yield once effects have run. Expressions are
// evaluated over sets: a fact that varies stands for its present value and all that effects could
// give it. The list may hold too much, since a guard compares each with the expression in a search.
#include "planner/input/candidates.h"

enum { MOST_VALUES = 256, MOST_COMBINATIONS = 4096, MOST_ROUNDS = 16, OPERANDS = 3 };

typedef struct {
    cw_value *items;
    uint32_t count, capacity;
} value_set;

typedef struct {
    const cw_domain *domain;
    const cw_situation *situation;
    cw_candidates *lists;
    value_set *assigned; // by key
    bool *needed;        // by key: a target depends on what effects give it
    value_set *offered;  // by source
    bool grew, overflowed;
} enumeration;

// Returns whether the value is new.
static bool add_value(enumeration *state, value_set *set, cw_kind kind, cw_value value) {
    for (uint32_t i = 0; i < set->count; i++) {
        if (cw_values_equal(kind, set->items[i], value)) {
            return false;
        }
    }
    if (set->count == MOST_VALUES) {
        state->overflowed = true;
        return false;
    }
    if (set->count == set->capacity) {
        const cw_value *old = set->items;
        set->capacity = set->capacity ? set->capacity * 4 : 4;
        set->items = cw_arena_take(state->situation->scratch, set->capacity * sizeof value);
        for (uint32_t i = 0; i < set->count; i++) {
            set->items[i] = old[i];
        }
    }
    set->items[set->count++] = value;
    return true;
}

static value_set values_of(enumeration *state, const cw_expr *expr);

// Applies the node to every combination of its operands' values, which it reads from spare locals.
static void combine_operands(enumeration *state, const cw_expr *expr, value_set *out) {
    cw_arena *scratch = state->situation->scratch;
    cw_scope *scope = state->situation->scope;
    uint32_t first_spare = state->domain->brain->local_count;
    value_set operands[OPERANDS];
    cw_expr shape = *expr;
    uint32_t arity = 0;
    uint32_t combinations = 1;
    for (; arity < OPERANDS && expr->operands[arity]; arity++) {
        operands[arity] = values_of(state, expr->operands[arity]);
        shape.operands[arity] =
            cw_term_local(scratch, expr->operands[arity]->type, first_spare + arity);
        combinations *= operands[arity].count;
    }
    const cw_expr *node = cw_expr_build(scratch, shape);
    state->overflowed |= combinations > MOST_COMBINATIONS;
    for (uint32_t at = 0; at < combinations && at < MOST_COMBINATIONS; at++) {
        for (uint32_t i = 0, rest = at; i < arity; rest /= operands[i++].count) {
            scope->locals[first_spare + i] = operands[i].items[rest % operands[i].count];
        }
        add_value(state, out, expr->type.kind, cw_evaluate(node, scope));
    }
}

// Any entry that an index could pick, and what it reads as when it is out of range.
static void pick_entries(enumeration *state, const cw_expr *pick, value_set *out) {
    const cw_expr *entries = pick->operands[1];
    value_set indexes = values_of(state, pick->operands[0]);
    value_set counts = pick->operands[2] ? values_of(state, pick->operands[2]) : (value_set){0};
    for (uint32_t at = 0; at < indexes.count; at++) {
        double index = indexes.items[at].number;
        bool within = index >= 0 && index < cw_entry_count(entries);
        bool beyond = !within;
        for (uint32_t i = 0; i < counts.count; i++) {
            beyond |= index >= counts.items[i].number;
        }
        value_set held =
            within ? values_of(state, cw_entry_at(entries, (uint32_t)index)) : (value_set){0};
        for (uint32_t i = 0; i < held.count; i++) {
            add_value(state, out, pick->type.kind, held.items[i]);
        }
        if (beyond) {
            add_value(state, out, pick->type.kind, pick->constant);
        }
    }
}

static value_set values_of(enumeration *state, const cw_expr *expr) {
    const cw_relevance *relevance = &state->domain->relevance;
    cw_kind kind = expr->type.kind;
    value_set values = {0};
    if (!cw_varies(relevance, expr)) {
        add_value(state, &values, kind, cw_evaluate(expr, state->situation->scope));
        return values;
    }
    if (kind == CW_BOOL) {
        add_value(state, &values, kind, (cw_value){.number = 0});
        add_value(state, &values, kind, (cw_value){.number = 1});
        return values;
    }
    if (expr->op == CW_OP_PICK) {
        pick_entries(state, expr, &values);
        return values;
    }
    if (expr->op == CW_OP_FIND) {
        for (int index = -1; index < (int)cw_entry_count(expr->operands[1]); index++) {
            add_value(state, &values, kind, (cw_value){.number = index});
        }
        return values;
    }
    // Where effects put an agent is not followed into a distance.
    state->overflowed |= cw_reads_doors(expr) && relevance->doors_vary;
    state->overflowed |= cw_locates_operands(expr) && relevance->usage[CW_POSITION].assigned;
    combine_operands(state, expr, &values);
    if (cw_is_place(expr)) {
        uint32_t key = cw_key_of(relevance->brain, expr);
        state->grew |= !state->needed[key];
        state->needed[key] = true;
        for (uint32_t i = 0; i < state->assigned[key].count; i++) {
            add_value(state, &values, kind, state->assigned[key].items[i]);
        }
    }
    return values;
}

static void follow_effects(enumeration *state, cw_statements effects) {
    const cw_brain *brain = state->domain->brain;
    for (uint32_t i = 0; i < effects.count; i++) {
        const cw_statement *effect = &effects.items[i];
        const cw_fact *fact = cw_fact_of(brain, effect->place);
        uint32_t key = cw_key_of(brain, effect->place);
        value_set results = state->needed[key] ? values_of(state, effect->result) : (value_set){0};
        for (uint32_t at = 0; at < results.count; at++) {
            if (cw_fact_fit(fact, &results.items[at])) {
                state->grew |=
                    add_value(state, &state->assigned[key], fact->type.kind, results.items[at]);
            }
        }
    }
}

static void follow_action(enumeration *state, uint32_t index) {
    const cw_source *source = &state->domain->sources[index];
    const cw_action *action = &state->domain->brain->actions[source->action];
    if (!action->has_target) {
        follow_effects(state, action->effects);
        return;
    }
    if (source->open) {
        follow_effects(state, source->open->effects);
    }
    const cw_candidates *list = &state->lists[index];
    for (uint32_t i = 0; i < list->count; i++) {
        state->situation->scope->locals[CW_LOCAL_TARGET] = list->items[i].target;
        follow_effects(state, action->effects);
    }
}

static void offer_targets(enumeration *state, uint32_t index) {
    const cw_situation *situation = state->situation;
    uint32_t number = state->domain->sources[index].action;
    const cw_action *action = &state->domain->brain->actions[number];
    cw_kind kind = action->target_type.kind;
    value_set *offered = &state->offered[index];
    if (!offered->count) {
        // The surroundings have offered the present value already.
        add_value(state, offered, kind, cw_evaluate(action->target, situation->scope));
    }
    value_set targets = values_of(state, action->target);
    for (uint32_t i = 0; i < targets.count; i++) {
        cw_vec3 position;
        if (add_value(state, offered, kind, targets.items[i]) &&
            situation->surroundings->locate(situation->scope, number, targets.items[i],
                                            &position)) {
            cw_candidates_add(&state->lists[index], targets.items[i], position);
            state->grew = true;
        }
    }
}

static void run_round(enumeration *state) {
    const cw_domain *domain = state->domain;
    for (uint32_t i = 0; i < domain->relevance.actions.count; i++) {
        if (domain->sources[i].target_varies && state->lists[i].availability != CW_UNAVAILABLE) {
            offer_targets(state, i);
        }
    }
    for (uint32_t i = 0; i < domain->relevance.actions.count; i++) {
        follow_action(state, i);
    }
}

bool cw_add_possible_targets(const cw_domain *domain, const cw_situation *situation,
                             cw_candidates *by_source) {
    cw_arena *scratch = situation->scratch;
    enumeration state = {
        .domain = domain,
        .situation = situation,
        .lists = by_source,
        .assigned = CW_NEW(scratch, value_set, domain->relevance.key_count),
        .needed = CW_NEW(scratch, bool, domain->relevance.key_count),
        .offered = CW_NEW(scratch, value_set, domain->relevance.actions.count),
        .grew = true,
    };
    cw_value *locals = situation->scope->locals;
    size_t bytes = domain->brain->local_count * sizeof *locals;
    situation->scope->locals =
        memcpy(cw_arena_take(scratch, bytes + OPERANDS * sizeof *locals), locals, bytes);
    for (uint32_t round = 0; state.grew && round < MOST_ROUNDS; round++) {
        state.grew = false;
        run_round(&state);
    }
    situation->scope->locals = locals;
    return !state.grew && !state.overflowed;
}
