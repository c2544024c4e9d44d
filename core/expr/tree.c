#include "expr/tree.h"

#include "expr/compile.h"
#include "expr/nodes.h"

#include <string.h>

static bool is_constant(const cw_expr *expr) {
    return expr && expr->op == CW_OP_CONSTANT;
}

static bool is_live_agent(const cw_expr *expr) {
    return expr && expr->type.kind == CW_AGENT && !is_constant(expr);
}

static uint32_t reads_of_percept(uint32_t member) {
    return CW_READS_OWN | CW_READS_OTHERS | (member == CW_PERCEPT_AGE ? CW_READS_CLOCK : 0) |
           (member == CW_PERCEPT_POSITION ? CW_READS_POSITION : 0);
}

static uint32_t reads_of_places(const cw_expr *expr) {
    return is_live_agent(expr->operands[0]) || is_live_agent(expr->operands[1])
               ? CW_READS_OTHERS | CW_READS_POSITION
               : 0;
}

static uint32_t reads_of_op(const cw_expr *expr) {
    uint32_t placement =
        expr->index == CW_POSITION || expr->index == CW_FACING ? CW_READS_POSITION : 0;
    switch (expr->op) {
    case CW_OP_FACT:
        return CW_READS_OWN | placement;
    case CW_OP_WORLD:
        return CW_READS_WORLD;
    case CW_OP_OTHER:
        return CW_READS_OTHERS | placement;
    case CW_OP_LOCAL:
        return CW_READS_LOCAL | (expr->index == CW_LOCAL_TARGET ? CW_READS_TARGET : 0);
    case CW_OP_SELF:
        return 0;
    case CW_OP_TIME:
    case CW_OP_DT:
    case CW_OP_STATE_TIME:
    case CW_OP_ACTION_TIME:
    case CW_OP_TIME_SINCE:
        return CW_READS_CLOCK;
    case CW_OP_RANDOM:
        return CW_READS_RANDOM;
    case CW_OP_HAS_TAG:
        return cw_reads_own_tag(expr) ? CW_READS_OWN : CW_READS_OTHERS;
    case CW_OP_PERCEIVED:
        return reads_of_percept(cw_percept_member(expr->index));
    case CW_OP_COUNT:
    case CW_OP_EXISTS:
    case CW_OP_SUM:
    case CW_OP_BEST:
    case CW_OP_RESULT:
    case CW_OP_NEAREST:
        return CW_READS_QUERY;
    case CW_OP_RANDOM_OF:
        return CW_READS_QUERY | CW_READS_RANDOM;
    case CW_OP_DISTANCE:
    case CW_OP_DISTANCE_2D:
        return reads_of_places(expr);
    case CW_OP_PATH_LENGTH:
    case CW_OP_REACHABLE:
    case CW_OP_VISIBLE:
    case CW_OP_IN_ZONE:
        return CW_READS_LEVEL | CW_READS_WORLD | reads_of_places(expr);
    case CW_OP_RANDOM_POINT:
        return CW_READS_LEVEL | CW_READS_WORLD | CW_READS_RANDOM | reads_of_places(expr);
        CW_PURE_OP_CASES
        return 0;
    }
    CW_UNREACHABLE();
}

// The operand that the node is bound to equal, or NULL.
static const cw_expr *decided(const cw_expr *expr) {
    const cw_expr *const *operands = expr->operands;
    if (expr->op == CW_OP_CHOOSE && is_constant(operands[0])) {
        const cw_expr *branch = operands[operands[0]->constant.number != 0 ? 1 : 2];
        return branch->type.kind == expr->type.kind ? branch : NULL;
    }
    if (expr->op != CW_OP_AND && expr->op != CW_OP_OR) {
        return NULL;
    }
    double neutral = expr->op == CW_OP_AND;
    if (is_constant(operands[0])) {
        return operands[operands[0]->constant.number == neutral ? 1 : 0];
    }
    return is_constant(operands[1]) && operands[1]->constant.number == neutral ? operands[0] : NULL;
}

static bool folds(const cw_expr *expr) {
    for (size_t i = 0; i < CW_COUNT_OF(expr->operands); i++) {
        const cw_expr *operand = expr->operands[i];
        // Only the host knows where an agent other than null is.
        if (operand && (!is_constant(operand) ||
                        (operand->type.kind == CW_AGENT && operand->constant.number != 0))) {
            return false;
        }
    }
    return expr->op != CW_OP_CONSTANT && expr->op != CW_OP_ENTRIES &&
           (cw_op_is_pure(expr->op) || cw_op_is_positional(expr->op));
}

const cw_expr *cw_expr_build(cw_arena *arena, cw_expr shape) {
    shape.reads |= reads_of_op(&shape);
    shape.height = shape.size = 1;
    for (size_t i = 0; i < CW_COUNT_OF(shape.operands); i++) {
        const cw_expr *operand = shape.operands[i];
        if (operand) {
            shape.reads |= operand->reads;
            shape.size += operand->size;
            shape.height = operand->height >= shape.height ? operand->height + 1 : shape.height;
        }
    }
    shape.number = cw_node_function_for(&shape);
    assert(shape.number || shape.type.kind == CW_VEC3 || shape.op == CW_OP_ENTRIES);
    // An enum has no labels yet while the parser still has both branches of a choice to check.
    if (shape.type.kind != CW_ENUM || shape.type.labels) {
        const cw_expr *same = decided(&shape);
        if (same) {
            return same;
        }
        if (folds(&shape)) {
            return cw_expr_constant(arena, shape.type, cw_evaluate(&shape, &(cw_scope){0}));
        }
    }
    return cw_arena_copy(arena, &shape, sizeof shape);
}

const cw_expr *cw_expr_constant(cw_arena *arena, cw_type type, cw_value value) {
    cw_expr shape = {.op = CW_OP_CONSTANT, .type = type};
    memset(&shape.constant, 0, sizeof shape.constant);
    if (type.kind == CW_VEC3) {
        cw_vec3 vector = value.vector;
        shape.constant.vector = (cw_vec3){vector.x + 0.0F, vector.y + 0.0F, vector.z + 0.0F};
    } else {
        shape.constant.number = value.number + 0.0;
    }
    return cw_expr_build(arena, shape);
}

cw_statements cw_statements_join(cw_arena *arena, const cw_statements *parts, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += parts[i].count;
    }
    cw_statement *items = CW_NEW(arena, cw_statement, total);
    cw_statements joined = {.items = items};
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < parts[i].count; j++) {
            items[joined.count++] = parts[i].items[j];
        }
        joined.reads |= parts[i].reads;
    }
    return joined;
}

uint32_t cw_collection_reads(cw_collection_ref ref) {
    if (ref.owner) {
        return CW_READS_OTHERS | ref.owner->reads;
    }
    return ref.collection->shared ? CW_READS_WORLD : CW_READS_OWN;
}
