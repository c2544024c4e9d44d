#include "planner/model/terms.h"

#include "base/random.h"

#include <string.h>

static bool is_connective(const cw_expr *expr) {
    return expr->op == CW_OP_AND || expr->op == CW_OP_OR;
}

static cw_literal without_nots(cw_literal literal) {
    while (literal.expr->op == CW_OP_NOT) {
        literal = (cw_literal){literal.expr->operands[0], !literal.truth};
    }
    return literal;
}

static bool is_conjunction(cw_literal literal) {
    return literal.expr->op == (literal.truth ? CW_OP_AND : CW_OP_OR);
}

static cw_literal operand_of(cw_literal literal, uint32_t side) {
    return (cw_literal){literal.expr->operands[side], literal.truth};
}

static void split(cw_literal literal, bool alternatives_too, cw_literals *out) {
    if (!literal.expr) {
        return;
    }
    literal = without_nots(literal);
    if (alternatives_too ? is_connective(literal.expr) : is_conjunction(literal)) {
        split(operand_of(literal, 0), alternatives_too, out);
        split(operand_of(literal, 1), alternatives_too, out);
    } else if (literal.expr->op != CW_OP_CONSTANT ||
               (literal.expr->constant.number != 0) != literal.truth) {
        CW_PUSH(*out, literal);
    }
}

void cw_split_conjuncts(cw_literal literal, cw_literals *out) {
    split(literal, false, out);
}

void cw_split_atoms(cw_literal literal, cw_literals *out) {
    split(literal, true, out);
}

void cw_split_alternatives(cw_literal literal, cw_literals *out) {
    size_t first = out->count;
    split((cw_literal){literal.expr, !literal.truth}, false, out);
    for (size_t i = first; i < out->count; i++) {
        out->items[i].truth = !out->items[i].truth;
    }
}

const cw_expr *cw_relax_condition(cw_arena *arena, cw_literal literal,
                                  bool (*lenient)(const void *context, cw_literal atom),
                                  const void *context) {
    if (!literal.expr) {
        return NULL;
    }
    literal = without_nots(literal);
    if (!is_connective(literal.expr)) {
        if (lenient(context, literal)) {
            return NULL;
        }
        return literal.truth ? literal.expr : cw_term_logic(arena, CW_OP_NOT, literal.expr, NULL);
    }
    const cw_expr *left = cw_relax_condition(arena, operand_of(literal, 0), lenient, context);
    const cw_expr *right = cw_relax_condition(arena, operand_of(literal, 1), lenient, context);
    if (left && right) {
        return cw_term_logic(arena, is_conjunction(literal) ? CW_OP_AND : CW_OP_OR, left, right);
    }
    if (!is_conjunction(literal)) {
        return NULL;
    }
    return left ? left : right;
}

static bool reads_target(const void *context, cw_literal atom) {
    (void)context;
    return atom.expr->reads & CW_READS_TARGET;
}

const cw_expr *cw_relax_target(cw_arena *arena, const cw_expr *condition) {
    return cw_relax_condition(arena, (cw_literal){condition, true}, reads_target, NULL);
}

static uint32_t orders_of(cw_op op) {
    switch (op) {
    case CW_OP_EQUAL:
        return CW_LEVEL;
    case CW_OP_NOT_EQUAL:
        return CW_BELOW | CW_ABOVE;
    case CW_OP_LESS:
        return CW_BELOW;
    case CW_OP_LESS_EQUAL:
        return CW_BELOW | CW_LEVEL;
    case CW_OP_GREATER:
        return CW_ABOVE;
    case CW_OP_GREATER_EQUAL:
        return CW_ABOVE | CW_LEVEL;
    default:
        return 0;
    }
}

uint32_t cw_orders_of(cw_literal literal, uint32_t side) {
    uint32_t orders = orders_of(literal.expr->op);
    uint32_t mirrored = (orders & CW_LEVEL) | (orders & CW_BELOW) << 2 | (orders & CW_ABOVE) >> 2;
    return (side ? mirrored : orders) ^ (orders && !literal.truth ? CW_ANY_ORDER : 0);
}

bool cw_as_comparison(cw_literal literal, uint32_t side, cw_comparison *out) {
    static const cw_expr zero = {.op = CW_OP_CONSTANT};
    const cw_expr *expr = literal.expr;
    uint32_t orders = cw_orders_of(literal, side);
    if (cw_is_place(expr) && side == 0) {
        *out = (cw_comparison){expr, &zero, literal.truth ? CW_BELOW | CW_ABOVE : CW_LEVEL};
    } else if (orders && cw_is_place(expr->operands[side])) {
        *out = (cw_comparison){expr->operands[side], expr->operands[1 - side], orders};
    } else {
        return false;
    }
    return out->place->type.kind != CW_VEC3;
}

bool cw_as_constant_comparison(cw_literal literal, cw_comparison *out) {
    for (uint32_t side = 0; side < 2; side++) {
        if (cw_as_comparison(literal, side, out) && out->bound->op == CW_OP_CONSTANT) {
            return true;
        }
    }
    return false;
}

const cw_expr *cw_as_increment(const cw_statement *effect, double *sign) {
    const cw_expr *sum = effect->result;
    if (effect->place->type.kind == CW_VEC3 ||
        (sum->op != CW_OP_ADD && sum->op != CW_OP_SUBTRACT)) {
        return NULL;
    }
    *sign = sum->op == CW_OP_ADD ? 1 : -1;
    if (cw_term_equal(sum->operands[0], effect->place)) {
        return sum->operands[1];
    }
    bool reversed = sum->op == CW_OP_ADD && cw_term_equal(sum->operands[1], effect->place);
    return reversed ? sum->operands[0] : NULL;
}

bool cw_as_constant_increment(const cw_statement *effect, double *amount) {
    const cw_expr *increment = cw_as_increment(effect, amount);
    if (!increment || increment->op != CW_OP_CONSTANT) {
        return false;
    }
    *amount *= increment->constant.number;
    return true;
}

const cw_expr *cw_term_constant(cw_arena *arena, cw_type type, double number) {
    cw_expr shape = {.op = CW_OP_CONSTANT, .type = type};
    memset(&shape.constant, 0, sizeof shape.constant);
    shape.constant.number = number;
    return cw_expr_build(arena, shape);
}

const cw_expr *cw_term_local(cw_arena *arena, cw_type type, uint32_t local) {
    return cw_expr_build(arena, (cw_expr){.op = CW_OP_LOCAL, .type = type, .index = local});
}

const cw_expr *cw_term_logic(cw_arena *arena, cw_op op, const cw_expr *left, const cw_expr *right) {
    return cw_expr_build(arena,
                         (cw_expr){.op = op, .type.kind = CW_BOOL, .operands = {left, right}});
}

const cw_expr *cw_term_choose(cw_arena *arena, const cw_expr *condition, const cw_expr *yes,
                              const cw_expr *no) {
    cw_expr shape = {.op = CW_OP_CHOOSE, .type = yes->type, .operands = {condition, yes, no}};
    return cw_expr_build(arena, shape);
}

const cw_expr *cw_term_other(cw_arena *arena, const cw_brain *brain, const cw_expr *agent,
                             uint32_t fact) {
    cw_expr shape = {.op = CW_OP_OTHER, .index = fact, .type = brain->facts[fact].type};
    shape.operands[0] = agent;
    return cw_expr_build(arena, shape);
}

const cw_expr *cw_term_replace(cw_arena *arena, const cw_expr *expr, cw_replacer *replace,
                               const void *context) {
    const cw_expr *replacement = replace(arena, context, expr);
    if (replacement) {
        return replacement;
    }
    cw_expr shape = *expr;
    bool changed = false;
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        shape.operands[i] = cw_term_replace(arena, expr->operands[i], replace, context);
        changed |= shape.operands[i] != expr->operands[i];
    }
    shape.reads = 0;
    return changed ? cw_expr_build(arena, shape) : expr;
}

static bool constants_equal(const cw_expr *left, const cw_expr *right) {
    if (left->type.kind == CW_VEC3) {
        return cw_distance_squared(left->constant.vector, right->constant.vector) == 0;
    }
    return left->constant.number == right->constant.number;
}

bool cw_term_equal(const cw_expr *left, const cw_expr *right) {
    if (left == right || !left || !right) {
        return left == right;
    }
    if (left->op != right->op || left->index != right->index ||
        !cw_type_equal(left->type, right->type)) {
        return false;
    }
    if (left->op == CW_OP_CONSTANT) {
        return constants_equal(left, right);
    }
    if (left->op == CW_OP_SUM || left->op == CW_OP_BEST) {
        return cw_term_equal(left->body, right->body);
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(left->operands); i++) {
        if (!cw_term_equal(left->operands[i], right->operands[i])) {
            return false;
        }
    }
    return true;
}

static uint64_t hash_of(const cw_expr *expr) {
    uint64_t hash = cw_hash_combine(expr->op, expr->index);
    if (expr->op == CW_OP_CONSTANT) {
        uint64_t bits = 0;
        memcpy(&bits, &expr->constant, sizeof bits);
        return cw_hash_combine(hash, bits);
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        hash = cw_hash_combine(hash, hash_of(expr->operands[i]));
    }
    return hash;
}

static uint32_t *bucket_of(const cw_terms *terms, cw_term term) {
    for (uint64_t at = cw_hash_combine(hash_of(term.expr), term.owner);; at++) {
        uint32_t *bucket = &terms->buckets[at & (terms->bucket_count - 1)];
        if (!*bucket || (terms->items[*bucket - 1].owner == term.owner &&
                         cw_term_equal(terms->items[*bucket - 1].expr, term.expr))) {
            return bucket;
        }
    }
}

uint32_t cw_terms_add(cw_terms *terms, const cw_expr *expr, uint32_t owner) {
    if (terms->count * 2 >= terms->bucket_count) {
        free(terms->buckets);
        terms->bucket_count = terms->bucket_count ? terms->bucket_count * 4 : 32;
        terms->buckets = cw_allocate(terms->bucket_count, sizeof *terms->buckets);
        for (uint32_t i = 0; i < terms->count; i++) {
            *bucket_of(terms, terms->items[i]) = i + 1;
        }
    }
    cw_term term = {expr, expr->reads & CW_READS_TARGET ? owner : CW_NONE};
    uint32_t *bucket = bucket_of(terms, term);
    if (!*bucket) {
        CW_PUSH(*terms, term);
        *bucket = (uint32_t)terms->count;
    }
    return *bucket - 1;
}

void cw_terms_free(cw_terms *terms) {
    free(terms->items);
    free(terms->buckets);
    *terms = (cw_terms){0};
}
