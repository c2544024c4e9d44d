#include "planner/compile/sums.h"

// Whole factors no larger than this keep a sum of ints exact, in whatever order it is added.
static const double largest_factor = 1e4;

typedef struct {
    cw_rewriter *rewriter;
    CW_VECTOR(cw_summand) summands;
    double offset;
} collector;

static bool is_small_and_whole(const cw_expr *expr, double factor) {
    return expr->op == CW_OP_CONSTANT && expr->constant.number == floor(expr->constant.number) &&
           fabs(expr->constant.number * factor) <= largest_factor;
}

// False unless it is linear in own and world facts that a plan changes.
static bool collect(collector *state, const cw_expr *expr, double factor) {
    const cw_expr *const *operands = expr->operands;
    if (expr->type.kind != CW_INT && expr->type.kind != CW_NUMBER) {
        return false;
    }
    if (is_small_and_whole(expr, factor)) {
        state->offset += factor * expr->constant.number;
        return true;
    }
    if (expr->op == CW_OP_FACT || expr->op == CW_OP_WORLD) {
        uint32_t variable = cw_rewrite_place(state->rewriter, expr, CW_NONE);
        CW_PUSH(state->summands, (cw_summand){variable, factor});
        return variable != CW_NONE && factor != 0;
    }
    if (expr->op == CW_OP_ADD || expr->op == CW_OP_SUBTRACT) {
        return collect(state, operands[0], factor) &&
               collect(state, operands[1], expr->op == CW_OP_ADD ? factor : -factor);
    }
    for (uint32_t side = 0; expr->op == CW_OP_MULTIPLY && side < 2; side++) {
        if (is_small_and_whole(operands[side], factor)) {
            return collect(state, operands[1 - side], factor * operands[side]->constant.number);
        }
    }
    return false;
}

static bool is_same(const cw_sum *sum, const collector *state) {
    bool same = sum->count == state->summands.count;
    for (uint32_t i = 0; same && i < sum->count; i++) {
        same = sum->items[i].variable == state->summands.items[i].variable &&
               sum->items[i].factor == state->summands.items[i].factor;
    }
    return same;
}

// NULL when the domain has no room for another.
static const cw_sum *keep_sum(const collector *state, cw_sum *sums) {
    cw_domain *domain = state->rewriter->domain;
    uint32_t index = 0;
    while (index < domain->sum_count && !is_same(&sums[index], state)) {
        index++;
    }
    if (index == CW_MOST_SUMS) {
        return NULL;
    }
    if (index == domain->sum_count) {
        sums[domain->sum_count++] =
            (cw_sum){CW_KEEP(&domain->arena, state->summands), (uint32_t)state->summands.count};
    }
    return &sums[index];
}

void cw_recognise_sum(cw_rewriter *rewriter, cw_sum *sums, cw_literal literal, uint32_t owner,
                      cw_check *check) {
    if (!cw_orders_of(literal, 0)) {
        return;
    }
    const cw_relevance *relevance = &rewriter->domain->relevance;
    uint32_t side = !cw_varies(relevance, literal.expr->operands[0]);
    const cw_expr *other = literal.expr->operands[1 - side];
    bool fixed = !cw_varies(relevance, other);
    collector state = {.rewriter = rewriter};
    if (collect(&state, literal.expr->operands[side], 1) && (fixed || collect(&state, other, -1))) {
        check->sum = keep_sum(&state, sums);
        check->orders = cw_orders_of(literal, side);
        check->bound = fixed ? cw_rewrite_operand(rewriter, other, owner) : (cw_operand){0};
        check->offset = state.offset;
    }
    CW_FREE_VECTOR(state.summands);
}

void cw_recognise_transfer(cw_rewriter *rewriter, cw_sum *sums, const cw_effect *effect) {
    const cw_variable *variables = rewriter->variables.items;
    if (effect->variable == CW_NONE || effect->variable == effect->addend ||
        effect->operand.factor != 1 || variables[effect->variable].role ||
        variables[effect->addend].role) {
        return;
    }
    collector state = {.rewriter = rewriter};
    CW_PUSH(state.summands, (cw_summand){effect->variable, 1});
    CW_PUSH(state.summands, (cw_summand){effect->addend, 1});
    keep_sum(&state, sums);
    CW_FREE_VECTOR(state.summands);
}
