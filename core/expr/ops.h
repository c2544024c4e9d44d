// The operators: what a node of an expression can do.
#pragma once

#include <stdbool.h>

// `claimed(agent)` is a CW_OP_HAS_TAG with this index: the host keeps it, and no brain names it.
enum { CW_TAG_CLAIMED = 1 << 30 };

// What an operator's result depends on. Constant folding and the reuse of plans rely on this.
typedef enum {
    CW_OP_CLASS_IMPURE,     // state other than its operands, such as facts or the clock
    CW_OP_CLASS_POSITIONAL, // its operands, and the position of any that is an agent
    CW_OP_CLASS_LEVEL,      // the same, and the level with its doors
    CW_OP_CLASS_PURE,       // its operands alone
    CW_OP_CLASS_COMPARISON, // pure, and compares two operands
} cw_op_class;

// X(NAME, CLASS) defines CW_OP_NAME. `index` is the node's.
// clang-format off
#define CW_OPS(X) \
    X(CONSTANT, PURE) \
    X(FACT, IMPURE) /* the agent's own fact `index`; `self.NAME` compiles to this too */ \
    X(WORLD, IMPURE) /* world fact `index` */ \
    X(OTHER, IMPURE) /* fact `index` of the agent in operand 0 */ \
    X(LOCAL, IMPURE) /* local `index` */ \
    X(SELF, IMPURE) \
    X(TIME, IMPURE) \
    X(DT, IMPURE) \
    X(STATE_TIME, IMPURE) \
    X(ACTION_TIME, IMPURE) \
    X(TIME_SINCE, IMPURE) /* task `index` */ \
    X(RANDOM, IMPURE) \
    X(HAS_TAG, IMPURE) /* tag `index`, on the agent in operand 0 */ \
    X(PERCEIVED, IMPURE) /* what it remembers of the agent in operand 0; percept.h explains `index` */ \
    X(COUNT, IMPURE) /* this and the next three: of query `index` */ \
    X(EXISTS, IMPURE) \
    X(NEAREST, IMPURE) \
    X(RANDOM_OF, IMPURE) \
    X(SUM, IMPURE) /* this and the next: of the node's `body` over query `index` */ \
    X(BEST, IMPURE) \
    X(RESULT, IMPURE) /* of query `index`, at the place in operand 0; zero beyond the last */ \
    X(DISTANCE, POSITIONAL) /* operands are agents or vec3s; `self` compiles to the position fact */ \
    X(DISTANCE_2D, POSITIONAL) \
    X(PATH_LENGTH, LEVEL) /* this and the next two: operands as for a distance */ \
    X(REACHABLE, LEVEL) \
    X(VISIBLE, LEVEL) \
    X(IN_ZONE, LEVEL) /* an agent or a vec3, and an enum whose label names the zone */ \
    X(RANDOM_POINT, LEVEL) /* an agent or a vec3, and a distance. It also draws */ \
    X(NOT, PURE) \
    X(AND, PURE) \
    X(OR, PURE) \
    X(CHOOSE, PURE) \
    X(EQUAL, COMPARISON) \
    X(NOT_EQUAL, COMPARISON) \
    X(LESS, COMPARISON) \
    X(LESS_EQUAL, COMPARISON) \
    X(GREATER, COMPARISON) \
    X(GREATER_EQUAL, COMPARISON) \
    X(NEGATE, PURE) /* this and the next four also yield vec3s */ \
    X(ADD, PURE) \
    X(SUBTRACT, PURE) \
    X(MULTIPLY, PURE) \
    X(DIVIDE, PURE) \
    X(MODULO, PURE) \
    X(MIN, PURE) \
    X(MAX, PURE) \
    X(ABS, PURE) \
    X(CLAMP, PURE) \
    X(FLOOR, PURE) \
    X(SQRT, PURE) \
    X(LERP, PURE) \
    X(VEC3, PURE) \
    X(COMPONENT, PURE) /* axis `index` */ \
    X(LENGTH, PURE) \
    X(NORMALIZE, PURE) \
    X(DOT, PURE) \
    X(ROUND, PURE) \
    X(SIN, PURE) \
    X(COS, PURE) \
    X(ATAN2, PURE) \
    X(POW, PURE) \
    X(ENTRIES, PURE) /* `index` entries, half in each operand. It has no value of its own */ \
    X(PICK, PURE) /* entry operand 0 of operand 1, if below operand 2; or else `constant` */ \
    X(FIND, PURE) /* where operand 0 first is among the operand 2 first of operand 1; or -1 */ \
    X(KEY, PURE) /* where operand 0, an enum, is among the labels of this node's type; or -1 */ \
    X(RELABEL, PURE) /* operand 0, an enum, as the label of the same name in this node's type */
// clang-format on

#define CW_OP_ENUMERATOR(name, class) CW_OP_##name,
typedef enum { CW_OPS(CW_OP_ENUMERATOR) } cw_op;
#undef CW_OP_ENUMERATOR

#define CW_OP_CLASS_OF(name, class) CW_OP_CLASS_##class,
static const unsigned char cw_op_classes[] = {CW_OPS(CW_OP_CLASS_OF)};
#undef CW_OP_CLASS_OF

enum { CW_OP_TOTAL = sizeof cw_op_classes };

static inline bool cw_op_is_comparison(cw_op op) {
    return cw_op_classes[op] == CW_OP_CLASS_COMPARISON;
}

static inline bool cw_op_is_pure(cw_op op) {
    return cw_op_classes[op] == CW_OP_CLASS_PURE || cw_op_is_comparison(op);
}

static inline bool cw_op_is_positional(cw_op op) {
    return cw_op_classes[op] == CW_OP_CLASS_POSITIONAL;
}

static inline bool cw_op_asks_level(cw_op op) {
    return cw_op_classes[op] == CW_OP_CLASS_LEVEL;
}

// The labels of all pure operators, for a switch that must name each of the others.
#define CW_PURE_OP_CASES CW_OPS(CW_OP_CASE)
#define CW_OP_CASE(name, class) CW_OP_CASE_##class(CW_OP_##name)
#define CW_OP_CASE_IMPURE(op)
#define CW_OP_CASE_POSITIONAL(op)
#define CW_OP_CASE_LEVEL(op)
#define CW_OP_CASE_PURE(op) case op:
#define CW_OP_CASE_COMPARISON(op) case op:
