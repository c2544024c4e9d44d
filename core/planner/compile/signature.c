// What can be said of a live agent without simulating a plan: its signature, and which targets are
// worth planning for.
#include "planner/compile/stages.h"

struct cw_signature {
    const cw_term *conditions, *costs;
    uint32_t condition_count, cost_count;
};

static void add_condition(cw_terms *terms, const cw_expr *condition) {
    cw_literals atoms = {0};
    cw_split_atoms((cw_literal){condition, true}, &atoms);
    for (size_t i = 0; i < atoms.count; i++) {
        if (!(atoms.items[i].expr->reads & CW_READS_TARGET)) {
            cw_terms_add(terms, atoms.items[i].expr, CW_NONE);
        }
    }
    CW_FREE_VECTOR(atoms);
}

// The condition that an int has room for a constant increment; NULL for any other effect.
static const cw_expr *room_for(cw_domain *domain, const cw_statement *effect) {
    const cw_fact *fact = cw_fact_of(domain->brain, effect->place);
    double amount = 0;
    if (fact->type.kind != CW_INT || !cw_as_constant_increment(effect, &amount)) {
        return NULL;
    }
    double limit = (amount > 0 ? fact->max : fact->min) - floor(amount);
    const cw_expr *bound = cw_term_constant(&domain->arena, (cw_type){CW_NUMBER, NULL}, limit);
    cw_op op = amount > 0 ? CW_OP_LESS_EQUAL : CW_OP_GREATER_EQUAL;
    return cw_term_logic(&domain->arena, op, effect->place, bound);
}

static void add_range(cw_domain *domain, cw_terms *terms, const cw_statement *effect) {
    const cw_expr *room = effect->place->reads & CW_READS_TARGET ? NULL : room_for(domain, effect);
    if (room) {
        cw_terms_add(terms, room, CW_NONE);
    }
}

// Adds the largest parts of a cost that neither a target nor mere movement decides.
static void add_cost(cw_terms *terms, const cw_expr *cost) {
    if (!cost || cost->op == CW_OP_CONSTANT) {
        return;
    }
    bool counts = cost->op == CW_OP_COUNT || cost->op == CW_OP_EXISTS;
    uint32_t ignored = CW_READS_TARGET | (counts ? 0 : CW_READS_POSITION);
    if (!(cost->reads & ignored) && cost->type.kind != CW_VEC3 && cost->op != CW_OP_ENTRIES) {
        cw_terms_add(terms, cost, CW_NONE);
        return;
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(cost->operands); i++) {
        add_cost(terms, cost->operands[i]);
    }
}

static bool could_become_true(const void *context, cw_literal atom) {
    const cw_relevance *relevance = context;
    cw_comparison comparison;
    if (!cw_as_constant_comparison(atom, &comparison)) {
        return cw_varies(relevance, atom.expr);
    }
    const cw_expr *agent = comparison.place->operands[0];
    const cw_usage *usage = &relevance->usage[cw_key_of(relevance->brain, comparison.place)];
    return (usage->supplied & cw_changes_wanted(&comparison)) ||
           (agent && cw_varies(relevance, agent));
}

// Conjuncts that ignore the target cannot tell targets apart. Leaving them out keeps the action
// available, so that `blocked_by` goes on to name them.
static const cw_expr *compile_target_filter(cw_domain *domain, const cw_action *action) {
    cw_literals conjuncts = {0};
    cw_split_conjuncts((cw_literal){action->requires, true}, &conjuncts);
    for (uint32_t i = 0; i < action->effects.count; i++) {
        const cw_statement *effect = &action->effects.items[i];
        bool on_target =
            effect->place->op == CW_OP_OTHER && cw_is_target(effect->place->operands[0]);
        const cw_expr *room = on_target ? room_for(domain, effect) : NULL;
        if (room) {
            CW_PUSH(conjuncts, (cw_literal){room, true});
        }
    }
    const cw_expr *filter = NULL;
    for (size_t i = 0; i < conjuncts.count; i++) {
        const cw_expr *part = NULL;
        if (conjuncts.items[i].expr->reads & CW_READS_TARGET) {
            part = cw_relax_condition(&domain->arena, conjuncts.items[i], could_become_true,
                                      &domain->relevance);
        }
        if (part) {
            filter = filter ? cw_term_logic(&domain->arena, CW_OP_AND, filter, part) : part;
        }
    }
    CW_FREE_VECTOR(conjuncts);
    return filter;
}

void cw_signature_compile(cw_domain *domain) {
    cw_signature *signature = CW_NEW(&domain->arena, cw_signature, 1);
    cw_terms conditions = {0};
    cw_terms costs = {0};
    add_condition(&conditions, domain->wants);
    for (uint32_t i = 0; i < domain->relevance.actions.count; i++) {
        const cw_action *action = &domain->brain->actions[domain->sources[i].action];
        add_condition(&conditions, action->requires);
        add_cost(&costs, action->cost);
        for (uint32_t effect = 0; effect < action->effects.count; effect++) {
            add_range(domain, &conditions, &action->effects.items[effect]);
        }
        domain->sources[i].target_filter = compile_target_filter(domain, action);
    }
    signature->conditions = CW_KEEP(&domain->arena, conditions);
    signature->condition_count = (uint32_t)conditions.count;
    signature->costs = CW_KEEP(&domain->arena, costs);
    signature->cost_count = (uint32_t)costs.count;
    cw_terms_free(&conditions);
    cw_terms_free(&costs);
    domain->signature = signature;
}

uint64_t cw_domain_signature(const cw_domain *domain, cw_scope *scope) {
    const cw_signature *signature = domain->signature;
    uint64_t hash = 0;
    uint64_t truths = 0;
    for (uint32_t i = 0; i < signature->condition_count; i++) {
        truths = truths << 1 | (cw_evaluate_number(signature->conditions[i].expr, scope) != 0);
        if (i % 64 == 63) {
            hash = cw_hash_combine(hash, truths);
        }
    }
    for (uint32_t i = 0; i < signature->cost_count; i++) {
        hash = cw_hash_combine(hash,
                               cw_number_bits(cw_evaluate_number(signature->costs[i].expr, scope)));
    }
    return cw_hash_combine(hash, truths);
}
