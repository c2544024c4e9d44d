// Leaving out an action that makes no wanted change keeps every plan valid and no dearer: whatever
// it would have overwritten is at least as good for each condition that follows.
#include "planner/model/relevance.h"

#include "brain/variants.h"

typedef struct {
    uint32_t action, next; // `next` is the same key's next writer, plus one
    const cw_statement *effect;
    bool followed;
} writer;

typedef struct {
    cw_relevance result;
    const cw_terrain *terrain;
    cw_changes wanted_of_doors;
    CW_VECTOR(writer) writers;   // in the order of actions
    uint32_t *first_of_key;      // a writer plus one
    uint32_t *first_of_action;   // a writer
    bool *relevant;              // by action
    CW_VECTOR(uint32_t) widened; // keys whose writers are due another look
} analysis;

static uint32_t discrete_values(cw_type type) {
    if (type.kind == CW_ENUM && type.labels->count <= 64) {
        return type.labels->count;
    }
    return type.kind == CW_BOOL ? 2 : 0;
}

cw_changes cw_changes_wanted(const cw_comparison *comparison) {
    uint32_t values = discrete_values(comparison->place->type);
    if (!values) {
        uint32_t sides = comparison->orders & (CW_BELOW | CW_ABOVE);
        if (sides == CW_BELOW) {
            return CW_FALL;
        }
        return sides == CW_ABOVE ? CW_RISE : CW_ANY_CHANGE;
    }
    cw_changes wanted = 0;
    for (uint32_t value = 0; value < values; value++) {
        bool accepted = cw_accepts(comparison->orders, value, comparison->bound->constant.number);
        wanted |= (cw_changes)accepted << value;
    }
    return wanted;
}

static cw_changes changes_supplied(const cw_statement *effect) {
    double amount = 0;
    if (cw_as_constant_increment(effect, &amount)) {
        return amount > 0 ? CW_RISE : CW_FALL;
    }
    if (effect->result->op == CW_OP_CONSTANT && discrete_values(effect->place->type)) {
        return (cw_changes)1 << (uint32_t)effect->result->constant.number;
    }
    return CW_ANY_CHANGE;
}

static bool can_fail(const cw_brain *brain, const cw_statement *effect) {
    const cw_fact *fact = cw_fact_of(brain, effect->place);
    cw_value value = effect->result->constant;
    return fact->type.kind == CW_INT &&
           (effect->result->op != CW_OP_CONSTANT || !cw_fact_fit(fact, &value));
}

bool cw_effect_matters(const cw_relevance *relevance, const cw_statement *effect) {
    return relevance->usage[cw_key_of(relevance->brain, effect->place)].wanted ||
           can_fail(relevance->brain, effect);
}

static bool measures_to_agent(const cw_expr *expr) {
    return cw_locates_operands(expr) &&
           (expr->operands[0]->type.kind == CW_AGENT || expr->operands[1]->type.kind == CW_AGENT);
}

bool cw_varies(const cw_relevance *relevance, const cw_expr *expr) {
    if ((cw_is_place(expr) && relevance->usage[cw_key_of(relevance->brain, expr)].assigned) ||
        (measures_to_agent(expr) && relevance->usage[CW_POSITION].assigned) ||
        (cw_reads_doors(expr) && relevance->doors_vary)) {
        return true;
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        if (cw_varies(relevance, expr->operands[i])) {
            return true;
        }
    }
    return false;
}

static void want(analysis *state, uint32_t key, cw_changes changes, bool read) {
    cw_usage *usage = &state->result.usage[key];
    usage->read |= read;
    if (changes & ~usage->wanted) {
        usage->wanted |= changes;
        CW_PUSH(state->widened, key);
    }
}

// Notes that the level matters, and those changes to its doors.
static void want_doors(analysis *state, cw_changes changes) {
    const cw_brain *brain = state->result.brain;
    state->result.terrain = state->terrain;
    if (!state->terrain || !(changes & ~state->wanted_of_doors)) {
        return;
    }
    state->wanted_of_doors |= changes;
    for (uint32_t fact = 0; fact < brain->world_fact_count; fact++) {
        if (state->terrain->opens_door[fact]) {
            want(state, brain->all_fact_count + fact, changes, true);
        }
    }
}

static void want_any_value(analysis *state, const cw_expr *expr) {
    if (!expr) {
        return;
    }
    if (cw_is_place(expr)) {
        want(state, cw_key_of(state->result.brain, expr), CW_ANY_CHANGE, true);
    } else if (measures_to_agent(expr)) {
        want(state, CW_POSITION, CW_ANY_CHANGE, true);
    }
    if (cw_op_asks_level(expr->op)) {
        want_doors(state, cw_reads_doors(expr) ? CW_ANY_CHANGE : 0);
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands); i++) {
        want_any_value(state, expr->operands[i]);
    }
}

static void want_condition(analysis *state, const cw_expr *condition) {
    cw_literals atoms = {0};
    cw_split_atoms((cw_literal){condition, true}, &atoms);
    for (size_t i = 0; i < atoms.count; i++) {
        cw_comparison comparison;
        if (cw_as_constant_comparison(atoms.items[i], &comparison)) {
            uint32_t key = cw_key_of(state->result.brain, comparison.place);
            want(state, key, cw_changes_wanted(&comparison), true);
            want_any_value(state, comparison.place->operands[0]);
        } else {
            want_any_value(state, atoms.items[i].expr);
        }
    }
    CW_FREE_VECTOR(atoms);
}

static void follow_effect(analysis *state, writer *entry) {
    const cw_statement *effect = entry->effect;
    if (entry->followed || !cw_effect_matters(&state->result, effect)) {
        return;
    }
    entry->followed = true;
    uint32_t key = cw_key_of(state->result.brain, effect->place);
    cw_usage *usage = &state->result.usage[key];
    usage->assigned = true;
    usage->supplied |= changes_supplied(effect);
    want_any_value(state, effect->place->operands[0]);
    double amount = 0;
    if (!cw_as_constant_increment(effect, &amount)) {
        usage->overwritten = true;
        want_any_value(state, effect->result);
    } else if (effect->place->type.kind == CW_INT) {
        // Whatever moves an int the other way makes room for this.
        want(state, key, amount > 0 ? CW_FALL : CW_RISE, false);
        *(amount > 0 ? &usage->rise : &usage->fall) += ceil(fabs(amount));
    }
}

static void include_action(analysis *state, uint32_t index) {
    const cw_action *action = &state->result.brain->actions[index];
    state->relevant[index] = true;
    want_condition(state, action->requires);
    want_any_value(state, action->cost);
    if (cw_action_walks(action)) {
        want_doors(state, (cw_changes)1 << true); // a closed door never shortens a walk
    }
    if (cw_target_is_plannable(action)) {
        want_any_value(state, action->target);
    }
    for (uint32_t i = 0; i < action->effects.count; i++) {
        follow_effect(state, &state->writers.items[state->first_of_action[index] + i]);
    }
}

static void review_writers(analysis *state, uint32_t key) {
    for (uint32_t at = state->first_of_key[key]; at; at = state->writers.items[at - 1].next) {
        writer *entry = &state->writers.items[at - 1];
        if (state->relevant[entry->action]) {
            follow_effect(state, entry);
        } else if (changes_supplied(entry->effect) & state->result.usage[key].wanted) {
            include_action(state, entry->action);
        }
    }
}

static void index_writers(analysis *state, uint32_t action) {
    const cw_statements *effects = &state->result.brain->actions[action].effects;
    state->first_of_action[action] = (uint32_t)state->writers.count;
    for (uint32_t i = 0; i < effects->count; i++) {
        uint32_t key = cw_key_of(state->result.brain, effects->items[i].place);
        CW_PUSH(state->writers, (writer){action, state->first_of_key[key], &effects->items[i], 0});
        state->first_of_key[key] = (uint32_t)state->writers.count;
    }
}

static bool assigns_a_door(const cw_relevance *relevance) {
    const cw_brain *brain = relevance->brain;
    for (uint32_t fact = 0; relevance->terrain && fact < brain->world_fact_count; fact++) {
        if (relevance->terrain->opens_door[fact] &&
            relevance->usage[brain->all_fact_count + fact].assigned) {
            return true;
        }
    }
    return false;
}

cw_relevance cw_relevance_find(cw_arena *arena, const cw_brain *brain, const cw_terrain *terrain,
                               const cw_expr *wants, const cw_indexes *actions) {
    uint32_t keys = brain->all_fact_count + brain->world_fact_count;
    cw_arena scratch = {0};
    analysis state = {
        .result = {.brain = brain, .usage = CW_NEW(arena, cw_usage, keys), .key_count = keys},
        .terrain = terrain,
        .first_of_key = CW_NEW(&scratch, uint32_t, keys),
        .first_of_action = CW_NEW(&scratch, uint32_t, brain->variant_count),
        .relevant = CW_NEW(&scratch, bool, brain->variant_count),
    };
    for (uint32_t i = 0; i < (actions ? actions->count : brain->action_count); i++) {
        CW_EACH_VARIANT (variant, &brain->actions[actions ? actions->items[i] : i]) {
            index_writers(&state, variant);
        }
    }
    want_condition(&state, wants);
    while (state.widened.count) {
        review_writers(&state, state.widened.items[--state.widened.count]);
    }
    uint32_t *relevant = CW_NEW(arena, uint32_t, brain->variant_count);
    for (uint32_t action = 0; action < brain->variant_count; action++) {
        if (state.relevant[action]) {
            relevant[state.result.actions.count++] = action;
        }
    }
    state.result.actions.items = relevant;
    state.result.doors_vary = assigns_a_door(&state.result);
    CW_FREE_VECTOR(state.writers);
    CW_FREE_VECTOR(state.widened);
    cw_arena_free(&scratch);
    return state.result;
}
