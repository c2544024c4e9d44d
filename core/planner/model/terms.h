// Internal: recognises the shapes of expression that planning treats specially.
#pragma once

#include "brain/brain.h"

// A condition, or its negation.
typedef struct {
    const cw_expr *expr;
    bool truth;
} cw_literal;

typedef CW_VECTOR(cw_literal) cw_literals;

// Appends the literals that must all hold for `literal` to. An absent condition has none.
void cw_split_conjuncts(cw_literal literal, cw_literals *out);
// Appends the literals beneath every `and`, `or` and `not`.
void cw_split_atoms(cw_literal literal, cw_literals *out);
// Appends the literals of which one must hold.
void cw_split_alternatives(cw_literal literal, cw_literals *out);
// The condition with the atoms that `lenient` picks counted as met.
const cw_expr *cw_relax_condition(cw_arena *arena, cw_literal literal,
                                  bool (*lenient)(const void *context, cw_literal atom),
                                  const void *context);
// The same for the atoms that read the target.
const cw_expr *cw_relax_target(cw_arena *arena, const cw_expr *condition);

// A set of the ways in which a value can stand to a bound.
enum { CW_BELOW = 1, CW_LEVEL = 2, CW_ABOVE = 4, CW_ANY_ORDER = 7 };

static inline bool cw_accepts(uint32_t orders, double value, double bound) {
    return (orders >> ((value >= bound) + (value > bound))) & 1;
}

typedef struct {
    const cw_expr *place; // a scalar fact of someone's
    const cw_expr *bound;
    uint32_t orders;
} cw_comparison;

// Those in which the literal accepts its operand `side` against the other; 0 if it compares
// nothing.
uint32_t cw_orders_of(cw_literal literal, uint32_t side);
// Reads the literal as a comparison whose place is its operand `side`. A bare bool is on side 0.
bool cw_as_comparison(cw_literal literal, uint32_t side, cw_comparison *out);
// The same on either side, when the bound is a constant.
bool cw_as_constant_comparison(cw_literal literal, cw_comparison *out);
// What the effect adds to its place, once multiplied by `sign`; NULL when it is no such sum.
const cw_expr *cw_as_increment(const cw_statement *effect, double *sign);
bool cw_as_constant_increment(const cw_statement *effect, double *amount);

static inline bool cw_is_place(const cw_expr *expr) {
    return expr->op == CW_OP_FACT || expr->op == CW_OP_WORLD || expr->op == CW_OP_OTHER;
}

// Whether it reads the position of any operand that is an agent.
static inline bool cw_locates_operands(const cw_expr *expr) {
    return cw_op_is_positional(expr->op) || cw_op_asks_level(expr->op);
}

static inline bool cw_reads_doors(const cw_expr *expr) {
    return cw_op_asks_level(expr->op) && expr->op != CW_OP_IN_ZONE;
}

static inline bool cw_is_target(const cw_expr *expr) {
    return expr->op == CW_OP_LOCAL && expr->index == CW_LOCAL_TARGET;
}

// Whether a search can work out the action's target expression for itself.
static inline bool cw_target_is_plannable(const cw_action *action) {
    return action->target && !(action->target->reads & CW_READS_RANDOM);
}

const cw_expr *cw_term_constant(cw_arena *arena, cw_type type, double number);
const cw_expr *cw_term_local(cw_arena *arena, cw_type type, uint32_t local);
// An operation that yields a bool. `right` may be NULL.
const cw_expr *cw_term_logic(cw_arena *arena, cw_op op, const cw_expr *left, const cw_expr *right);
const cw_expr *cw_term_choose(cw_arena *arena, const cw_expr *condition, const cw_expr *yes,
                              const cw_expr *no);
const cw_expr *cw_term_other(cw_arena *arena, const cw_brain *brain, const cw_expr *agent,
                             uint32_t fact);
// What to put in a node's place, or NULL to keep it and look at its operands.
typedef const cw_expr *cw_replacer(cw_arena *arena, const void *context, const cw_expr *expr);
const cw_expr *cw_term_replace(cw_arena *arena, const cw_expr *expr, cw_replacer *replace,
                               const void *context);
bool cw_term_equal(const cw_expr *left, const cw_expr *right);

// An expression, and the operator whose target it reads (or CW_NONE).
typedef struct {
    const cw_expr *expr;
    uint32_t owner;
} cw_term;

// Distinct terms, numbered in the order added. Empty when zeroed.
typedef struct {
    cw_term *items;
    size_t count, capacity;
    uint32_t *buckets; // an index plus one, or 0
    size_t bucket_count;
} cw_terms;

// The term's index, after adding it if it is new. An owner whose target it ignores is dropped.
uint32_t cw_terms_add(cw_terms *terms, const cw_expr *expr, uint32_t owner);
void cw_terms_free(cw_terms *terms);
