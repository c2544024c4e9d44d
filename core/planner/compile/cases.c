// Turns each relevant action into cases, from which operators are made for each target.
#include "expr/compile.h"
#include "planner/compile/stages.h"

// A cost is split on this many conditions at most, since each doubles the operators.
enum { MOST_COST_SPLITS = 3 };
// The ways of meeting one `requires` that get a case each.
enum { MOST_ALTERNATIVES = 6 };

typedef struct {
    cw_domain *domain;
    bool counts; // a condition reads a quantity that effects add to
    CW_VECTOR(cw_case) cases;
} splitter;

static const cw_expr *joined(cw_arena *arena, cw_op op, const cw_expr *left, const cw_expr *right) {
    return left ? cw_term_logic(arena, op, left, right) : right;
}

static const cw_expr *arithmetic(cw_arena *arena, cw_op op, const cw_expr *left,
                                 const cw_expr *right) {
    if (!left || !right) {
        return NULL;
    }
    return cw_expr_build(arena,
                         (cw_expr){.op = op, .type.kind = CW_NUMBER, .operands = {left, right}});
}

static const cw_expr *bound_of(cw_domain *domain, const cw_expr *expr, bool upper);

static const cw_expr *bound_of_product(cw_domain *domain, const cw_expr *expr, bool upper) {
    uint32_t side = expr->op == CW_OP_MULTIPLY && expr->operands[0]->op == CW_OP_CONSTANT;
    const cw_expr *factor = expr->operands[1 - side];
    if (factor->op != CW_OP_CONSTANT) {
        return NULL;
    }
    bool flips = factor->constant.number < 0;
    return arithmetic(&domain->arena, expr->op,
                      bound_of(domain, expr->operands[side], upper != flips), factor);
}

static const cw_expr *bound_of_extreme(cw_domain *domain, const cw_expr *expr, bool upper) {
    const cw_expr *left = bound_of(domain, expr->operands[0], upper);
    const cw_expr *right = bound_of(domain, expr->operands[1], upper);
    bool either_will_do = (expr->op == CW_OP_MIN) == upper;
    if (either_will_do && (!left || !right)) {
        return left ? left : right;
    }
    return arithmetic(&domain->arena, expr->op, left, right);
}

// An expression that does not vary and that the number is never below (or above); or NULL.
static const cw_expr *bound_of(cw_domain *domain, const cw_expr *expr, bool upper) {
    cw_arena *arena = &domain->arena;
    const cw_expr *const *operands = expr->operands;
    cw_kind kind = expr->type.kind;
    if (!cw_varies(&domain->relevance, expr)) {
        return expr;
    }
    if (expr->op == CW_OP_FACT && (kind == CW_INT || kind == CW_NUMBER)) {
        const cw_fact *fact = cw_fact_of(domain->brain, expr);
        return cw_term_constant(arena, expr->type, upper ? fact->max : fact->min);
    }
    if (expr->op == CW_OP_ADD || expr->op == CW_OP_SUBTRACT) {
        return arithmetic(arena, expr->op, bound_of(domain, operands[0], upper),
                          bound_of(domain, operands[1], upper == (expr->op == CW_OP_ADD)));
    }
    if (expr->op == CW_OP_CHOOSE) {
        return arithmetic(arena, upper ? CW_OP_MAX : CW_OP_MIN,
                          bound_of(domain, operands[1], upper),
                          bound_of(domain, operands[2], upper));
    }
    if (expr->op == CW_OP_MULTIPLY || expr->op == CW_OP_DIVIDE) {
        return bound_of_product(domain, expr, upper);
    }
    if (expr->op == CW_OP_MIN || expr->op == CW_OP_MAX) {
        return bound_of_extreme(domain, expr, upper);
    }
    return NULL;
}

static const cw_expr *varying_choice(const cw_relevance *relevance, const cw_expr *expr) {
    if (expr->op == CW_OP_CHOOSE && cw_varies(relevance, expr->operands[0])) {
        return expr;
    }
    const cw_expr *found = NULL;
    for (uint32_t i = 0; !found && i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        found = varying_choice(relevance, expr->operands[i]);
    }
    return found;
}

static const cw_expr *take_branch(cw_arena *arena, const void *context, const cw_expr *expr) {
    const cw_literal *known = context;
    if (expr->op != CW_OP_CHOOSE || !cw_term_equal(expr->operands[0], known->expr)) {
        return NULL;
    }
    return cw_term_replace(arena, expr->operands[known->truth ? 1 : 2], take_branch, known);
}

// `spade ? 2 : 20` becomes two cases of fixed cost, which the heuristics can tell apart.
static void add_cases(splitter *state, cw_case whole, uint32_t splits) {
    cw_domain *domain = state->domain;
    cw_arena *arena = &domain->arena;
    const cw_expr *choice = splits ? varying_choice(&domain->relevance, whole.cost) : NULL;
    if (!choice) {
        const cw_expr *least = bound_of(domain, whole.cost, false);
        whole.least_cost = least ? least : cw_term_constant(arena, (cw_type){CW_NUMBER, NULL}, 0);
        CW_PUSH(state->cases, whole);
        return;
    }
    for (uint32_t side = 0; side < 2; side++) {
        cw_literal known = {choice->operands[0], side == 0};
        const cw_expr *guard =
            known.truth ? known.expr : cw_term_logic(arena, CW_OP_NOT, known.expr, NULL);
        cw_case part = whole;
        part.guard = joined(arena, CW_OP_AND, whole.guard, guard);
        part.cost = cw_term_replace(arena, whole.cost, take_branch, &known);
        add_cases(state, part, splits - 1);
    }
}

// `axe or saw` becomes a case for each, because counting and the tour see only what must hold.
// `conjuncts` are those of `requires` that are still to look at.
static void add_alternatives(splitter *state, cw_case whole, const cw_literal *conjuncts,
                             size_t count, size_t room) {
    cw_arena *arena = &state->domain->arena;
    cw_literals ways = {0};
    for (; count && (ways.count < 2 || ways.count > room); conjuncts++, count--) {
        ways.count = 0;
        if (cw_varies(&state->domain->relevance, conjuncts->expr)) {
            cw_split_alternatives(*conjuncts, &ways);
        }
    }
    if (ways.count < 2 || ways.count > room) {
        ways.count = 0;
        add_cases(state, whole, MOST_COST_SPLITS);
    }
    for (size_t i = 0; i < ways.count; i++) {
        cw_literal way = ways.items[i];
        cw_case part = whole;
        part.alternative =
            joined(arena, CW_OP_AND, whole.alternative,
                   way.truth ? way.expr : cw_term_logic(arena, CW_OP_NOT, way.expr, NULL));
        add_alternatives(state, part, conjuncts, count, room / ways.count);
    }
    CW_FREE_VECTOR(ways);
}

static void add_bound_cases(splitter *state, cw_case whole) {
    cw_literals conjuncts = {0};
    cw_split_conjuncts((cw_literal){state->counts ? whole.requires : NULL, true}, &conjuncts);
    add_alternatives(state, whole, conjuncts.items, conjuncts.count, MOST_ALTERNATIVES);
    CW_FREE_VECTOR(conjuncts);
}

static bool reads_prediction(const cw_relevance *relevance, const cw_expr *expr) {
    if (cw_is_place(expr) && cw_fact_of(relevance->brain, expr)->observed &&
        relevance->usage[cw_key_of(relevance->brain, expr)].assigned) {
        return true;
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        if (reads_prediction(relevance, expr->operands[i])) {
            return true;
        }
    }
    return false;
}

// The parts of `requires` that wait for a predicted observation, joined by `op`; or NULL.
static const cw_expr *awaited_observations(cw_domain *domain, const cw_expr *requires, cw_op op) {
    cw_literals atoms = {0};
    cw_split_atoms((cw_literal){requires, true}, &atoms);
    const cw_expr *all = NULL;
    for (size_t i = 0; i < atoms.count; i++) {
        const cw_expr *atom = atoms.items[i].expr;
        if (!(atom->reads & CW_READS_TARGET) && reads_prediction(&domain->relevance, atom)) {
            if (!atoms.items[i].truth) {
                atom = cw_term_logic(&domain->arena, CW_OP_NOT, atom, NULL);
            }
            all = joined(&domain->arena, op, all, atom);
        }
    }
    CW_FREE_VECTOR(atoms);
    return all;
}

// A target that is not yet known has the default facts, at no distance.
static const cw_expr *assume_target(cw_arena *arena, const void *context, const cw_expr *expr) {
    const cw_brain *brain = context;
    const cw_fact *own = &brain->facts[CW_POSITION];
    cw_expr position = {
        .op = CW_OP_FACT, .index = CW_POSITION, .offset = own->offset, .type = own->type};
    if (cw_locates_operands(expr) &&
        (cw_is_target(expr->operands[0]) || cw_is_target(expr->operands[1]))) {
        return cw_term_constant(arena, expr->type, expr->type.kind == CW_BOOL);
    }
    if (expr->op == CW_OP_OTHER && cw_is_target(expr->operands[0])) {
        return expr->index == CW_POSITION
                   ? cw_expr_build(arena, position)
                   : cw_expr_constant(arena, expr->type, brain->facts[expr->index].initial);
    }
    if (cw_is_target(expr)) {
        return expr->type.kind == CW_VEC3 ? cw_expr_build(arena, position)
                                          : cw_term_constant(arena, expr->type, 0);
    }
    return NULL;
}

static const cw_case *open_case(cw_domain *domain, cw_case bound) {
    cw_arena *arena = &domain->arena;
    cw_statement *effects = CW_NEW(arena, cw_statement, bound.effects.count);
    cw_case open = {
        .source = bound.source,
        .open = true,
        .requires = cw_relax_target(arena, bound.requires),
        .guard = awaited_observations(domain, bound.requires, CW_OP_OR),
        .cost = cw_term_replace(arena, bound.cost, assume_target, domain->brain),
        .effects.items = effects,
    };
    for (uint32_t i = 0; i < bound.effects.count; i++) {
        cw_statement effect = bound.effects.items[i];
        if (!(effect.place->reads & CW_READS_TARGET)) {
            effect.result = cw_term_replace(arena, effect.result, assume_target, domain->brain);
            effects[open.effects.count++] = effect;
        }
    }
    return cw_arena_copy(arena, &open, sizeof open);
}

static uint32_t most_targets(const cw_brain *brain, const cw_action *action, bool varies) {
    if (!action->has_target || action->target) {
        return varies ? UINT32_MAX : 1;
    }
    const cw_query *query = &brain->queries[action->target_query];
    bool listed = query->kind != CW_QUERY_AGENTS && query->kind != CW_QUERY_PERCEIVED;
    uint32_t most = listed && query->value_count < query->limit ? query->value_count : query->limit;
    return most ? most : 1;
}

static bool target_affects_outcome(const cw_relevance *relevance, const cw_action *action) {
    uint32_t reads = action->requires ? action->requires->reads : 0;
    for (uint32_t i = 0; i < action->effects.count; i++) {
        const cw_statement *effect = &action->effects.items[i];
        if (cw_effect_matters(relevance, effect)) {
            reads |= effect->place->reads | effect->result->reads;
        }
    }
    return reads & CW_READS_TARGET;
}

static cw_source compile_source(splitter *state, uint32_t index) {
    cw_domain *domain = state->domain;
    cw_arena *arena = &domain->arena;
    uint32_t number = domain->relevance.actions.items[index];
    const cw_action *action = &domain->brain->actions[number];
    cw_source source = {.action = number};
    cw_case bound = {.source = index,
                     .requires = action->requires,
                     .cost = action->cost,
                     .effects = action->effects};
    source.target_varies = cw_domain_target_varies(domain, number);
    source.target_matters =
        source.target_varies || target_affects_outcome(&domain->relevance, action);
    source.most_targets = most_targets(domain->brain, action, source.target_varies);
    if (action->cost->op == CW_OP_CONSTANT) {
        source.least_cost = fmax(action->cost->constant.number, 0);
    }
    if (source.target_varies) {
        bound.guard = cw_term_logic(arena, CW_OP_EQUAL, action->target,
                                    cw_term_local(arena, action->target_type, CW_LOCAL_TARGET));
    }
    source.guard = bound.guard;
    add_bound_cases(state, bound);
    if (action->has_target) {
        source.observations = awaited_observations(domain, action->requires, CW_OP_AND);
    }
    if (source.observations) {
        source.open = open_case(domain, bound);
        add_cases(state, *source.open, MOST_COST_SPLITS);
    }
    return source;
}

void cw_compile_cases(cw_domain *domain) {
    splitter state = {.domain = domain};
    for (uint32_t key = 0; key < domain->relevance.key_count; key++) {
        const cw_usage *usage = &domain->relevance.usage[key];
        state.counts |= usage->read && usage->rise > 0;
    }
    cw_source *sources = CW_NEW(&domain->arena, cw_source, domain->relevance.actions.count);
    for (uint32_t i = 0; i < domain->relevance.actions.count; i++) {
        sources[i] = compile_source(&state, i);
    }
    domain->sources = sources;
    domain->cases = CW_KEEP(&domain->arena, state.cases);
    domain->case_count = (uint32_t)state.cases.count;
    CW_FREE_VECTOR(state.cases);
}
