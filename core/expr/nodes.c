// Operands are evaluated from left to right, each in a statement of its own: they may draw random
// numbers.
#include "expr/nodes.h"
#include "base/trigonometry.h"

CW_KERNEL double read_any(const cw_expr *expr, cw_scope *scope) {
    return cw_evaluate_number(expr, scope);
}

static double read_constant(const cw_expr *expr, cw_scope *scope) {
    (void)scope;
    return expr->constant.number;
}

static double read_bool(const cw_expr *expr, cw_scope *scope) {
    return cw_column_load(scope->columns + expr->offset, CW_BOOL, scope->lane).number;
}

static double read_int(const cw_expr *expr, cw_scope *scope) {
    return cw_column_load(scope->columns + expr->offset, CW_INT, scope->lane).number;
}

static double read_number(const cw_expr *expr, cw_scope *scope) {
    return cw_column_load(scope->columns + expr->offset, CW_NUMBER, scope->lane).number;
}

static double unless_gone(double agent, cw_scope *scope) {
    return agent != 0 && scope->host->exists(scope, (cw_handle)agent) ? agent : 0;
}

static double read_agent(const cw_expr *expr, cw_scope *scope) {
    return unless_gone(read_number(expr, scope), scope);
}

static double read_local(const cw_expr *expr, cw_scope *scope) {
    return scope->locals[expr->index].number;
}

static double read_local_agent(const cw_expr *expr, cw_scope *scope) {
    return unless_gone(read_local(expr, scope), scope);
}

static double read_self(const cw_expr *expr, cw_scope *scope) {
    (void)expr;
    return (double)scope->self;
}

static double read_time(const cw_expr *expr, cw_scope *scope) {
    (void)expr;
    return scope->time;
}

static double read_elapsed(const cw_expr *expr, cw_scope *scope) {
    return scope->host->elapsed(scope, expr->op, expr->index);
}

static double read_host(const cw_expr *expr, cw_scope *scope) {
    return cw_ask_host(expr, scope).number;
}

static double ask_level(const cw_expr *expr, cw_scope *scope) {
    return cw_ask_level(expr, scope).number;
}

static double draw(const cw_expr *expr, cw_scope *scope) {
    (void)expr;
    return scope->host->random(scope);
}

CW_KERNEL double operand(const cw_expr *expr, int which, cw_scope *scope) {
    return cw_evaluate_number(expr->operands[which], scope);
}

static double has_tag(const cw_expr *expr, cw_scope *scope) {
    cw_handle agent = (cw_handle)operand(expr, 0, scope);
    return agent && scope->host->has_tag(scope, agent, expr->index);
}

static double count_results(const cw_expr *expr, cw_scope *scope) {
    uint32_t most = expr->op == CW_OP_EXISTS ? 1 : UINT32_MAX;
    uint32_t count = 0;
    if (scope->host->count) {
        count = scope->host->count(scope, expr->index, most);
    } else {
        scope->host->query(scope, expr->index, most, &count);
        scope->host->query_done(scope);
    }
    return expr->op == CW_OP_EXISTS ? count > 0 : count;
}

static double logical_not(const cw_expr *expr, cw_scope *scope) {
    return operand(expr, 0, scope) == 0;
}

static double not_fact(const cw_expr *expr, cw_scope *scope) {
    return !scope->columns[expr->operands[0]->offset + scope->lane];
}

static double logical_and(const cw_expr *expr, cw_scope *scope) {
    return operand(expr, 0, scope) != 0 ? operand(expr, 1, scope) : 0;
}

static double logical_or(const cw_expr *expr, cw_scope *scope) {
    return operand(expr, 0, scope) != 0 ? 1 : operand(expr, 1, scope);
}

static double choose(const cw_expr *expr, cw_scope *scope) {
    return operand(expr, operand(expr, 0, scope) != 0 ? 1 : 2, scope);
}

static double negate(const cw_expr *expr, cw_scope *scope) {
    return 0.0 - operand(expr, 0, scope);
}

static double absolute(const cw_expr *expr, cw_scope *scope) {
    return fabs(operand(expr, 0, scope));
}

static double round_down(const cw_expr *expr, cw_scope *scope) {
    return floor(operand(expr, 0, scope));
}

static double square_root(const cw_expr *expr, cw_scope *scope) {
    return sqrt(cw_max(operand(expr, 0, scope), 0));
}

static double round_to_nearest(const cw_expr *expr, cw_scope *scope) {
    return round(operand(expr, 0, scope)) + 0.0;
}

static double sine(const cw_expr *expr, cw_scope *scope) {
    return cw_sin(operand(expr, 0, scope));
}

static double cosine(const cw_expr *expr, cw_scope *scope) {
    return cw_cos(operand(expr, 0, scope));
}

static double arc_tangent(const cw_expr *expr, cw_scope *scope) {
    double y = operand(expr, 0, scope);
    return cw_atan2(y, operand(expr, 1, scope));
}

static double power(const cw_expr *expr, cw_scope *scope) {
    double base = operand(expr, 0, scope);
    return cw_pow(base, operand(expr, 1, scope));
}

static double clamp(const cw_expr *expr, cw_scope *scope) {
    double value = operand(expr, 0, scope);
    double low = operand(expr, 1, scope);
    return cw_min(cw_max(value, low), operand(expr, 2, scope));
}

static double lerp(const cw_expr *expr, cw_scope *scope) {
    double from = operand(expr, 0, scope);
    double to = operand(expr, 1, scope);
    return cw_lerp(from, to, operand(expr, 2, scope));
}

// By name at each use, since the brain's texts still grow after the node is built.
static double relabel(const cw_expr *expr, cw_scope *scope) {
    const cw_labels *from = expr->operands[0]->type.labels;
    uint32_t label = (uint32_t)operand(expr, 0, scope);
    label = label < from->count ? cw_labels_find(expr->type.labels, from->names[label]) : CW_NONE;
    return label == CW_NONE ? 0 : label;
}

// A binary node reads a constant or an own fact in place, which saves a call.
typedef enum {
    ANY_ANY,
    ANY_CONSTANT,
    CONSTANT_ANY,
    NUMBER_ANY,
    NUMBER_CONSTANT,
    INT_CONSTANT,
    SHAPES,
} operand_shape;

#define BINARY_SHAPE(name, left, right, result)                                                    \
    static double name##_##left##_##right(const cw_expr *expr, cw_scope *scope) {                  \
        double a = read_##left(expr->operands[0], scope);                                          \
        double b = read_##right(expr->operands[1], scope);                                         \
        return (result);                                                                           \
    }

#define BINARY(name, result)                                                                       \
    BINARY_SHAPE(name, any, any, result)                                                           \
    BINARY_SHAPE(name, any, constant, result)                                                      \
    BINARY_SHAPE(name, constant, any, result)                                                      \
    BINARY_SHAPE(name, number, any, result)                                                        \
    BINARY_SHAPE(name, number, constant, result)                                                   \
    BINARY_SHAPE(name, int, constant, result)                                                      \
    static const cw_node_function name##_shapes[SHAPES] = {                                        \
        name##_any_any,    name##_any_constant,    name##_constant_any,                            \
        name##_number_any, name##_number_constant, name##_int_constant}

BINARY(equal, a == b);
BINARY(not_equal, a != b);
BINARY(less, a < b);
BINARY(less_equal, a <= b);
BINARY(greater, a > b);
BINARY(greater_equal, a >= b);
BINARY(add, cw_saturate(a + b));
BINARY(subtract, cw_saturate(a - b));
BINARY(multiply, cw_saturate((a) * (b)));
BINARY(divide, cw_divide(a, b));
BINARY(modulo, cw_modulo(a, b));
BINARY(min, cw_min(a, b));
BINARY(max, cw_max(a, b));

static const cw_node_function *const binary_functions[CW_OP_TOTAL] = {
    [CW_OP_EQUAL] = equal_shapes,       [CW_OP_NOT_EQUAL] = not_equal_shapes,
    [CW_OP_LESS] = less_shapes,         [CW_OP_LESS_EQUAL] = less_equal_shapes,
    [CW_OP_GREATER] = greater_shapes,   [CW_OP_GREATER_EQUAL] = greater_equal_shapes,
    [CW_OP_ADD] = add_shapes,           [CW_OP_SUBTRACT] = subtract_shapes,
    [CW_OP_MULTIPLY] = multiply_shapes, [CW_OP_DIVIDE] = divide_shapes,
    [CW_OP_MODULO] = modulo_shapes,     [CW_OP_MIN] = min_shapes,
    [CW_OP_MAX] = max_shapes,
};

static const cw_node_function other_functions[CW_OP_TOTAL] = {
    [CW_OP_CONSTANT] = read_constant,
    [CW_OP_WORLD] = read_host,
    [CW_OP_OTHER] = read_host,
    [CW_OP_LOCAL] = read_local,
    [CW_OP_SELF] = read_self,
    [CW_OP_TIME] = read_time,
    [CW_OP_DT] = read_elapsed,
    [CW_OP_STATE_TIME] = read_elapsed,
    [CW_OP_ACTION_TIME] = read_elapsed,
    [CW_OP_TIME_SINCE] = read_elapsed,
    [CW_OP_RANDOM] = draw,
    [CW_OP_HAS_TAG] = has_tag,
    [CW_OP_PERCEIVED] = read_host,
    [CW_OP_COUNT] = count_results,
    [CW_OP_EXISTS] = count_results,
    [CW_OP_NEAREST] = read_host,
    [CW_OP_RANDOM_OF] = read_host,
    [CW_OP_NOT] = logical_not,
    [CW_OP_AND] = logical_and,
    [CW_OP_OR] = logical_or,
    [CW_OP_CHOOSE] = choose,
    [CW_OP_NEGATE] = negate,
    [CW_OP_ABS] = absolute,
    [CW_OP_CLAMP] = clamp,
    [CW_OP_FLOOR] = round_down,
    [CW_OP_SQRT] = square_root,
    [CW_OP_LERP] = lerp,
    [CW_OP_RELABEL] = relabel,
    [CW_OP_ROUND] = round_to_nearest,
    [CW_OP_SIN] = sine,
    [CW_OP_COS] = cosine,
    [CW_OP_ATAN2] = arc_tangent,
    [CW_OP_POW] = power,
};

static operand_shape shape_of(const cw_expr *left, const cw_expr *right) {
    if (right->op == CW_OP_CONSTANT) {
        if (left->number == read_number) {
            return NUMBER_CONSTANT;
        }
        return left->number == read_int ? INT_CONSTANT : ANY_CONSTANT;
    }
    if (left->op == CW_OP_CONSTANT) {
        return CONSTANT_ANY;
    }
    return left->number == read_number ? NUMBER_ANY : ANY_ANY;
}

static cw_node_function fact_function(cw_kind kind) {
    switch (kind) {
    case CW_BOOL:
        return read_bool;
    case CW_INT:
    case CW_ENUM:
        return read_int;
    case CW_NUMBER:
        return read_number;
    case CW_AGENT:
        return read_agent;
    case CW_VEC3: // read by cw_evaluate_vector
        return NULL;
    }
    CW_UNREACHABLE();
}

cw_node_function cw_node_function_for(const cw_expr *expr) {
    const cw_expr *first = expr->operands[0];
    if (expr->type.kind == CW_VEC3 || expr->op == CW_OP_ENTRIES) {
        return NULL;
    }
    if (cw_collection_function_for(expr)) {
        return cw_collection_function_for(expr);
    }
    if (expr->op == CW_OP_FACT) {
        return fact_function(expr->type.kind);
    }
    if (expr->op == CW_OP_LOCAL && expr->type.kind == CW_AGENT) {
        return read_local_agent;
    }
    if (!first) {
        return other_functions[expr->op];
    }
    if (cw_op_asks_level(expr->op)) {
        return ask_level;
    }
    if (first->type.kind == CW_VEC3 || cw_op_is_positional(expr->op)) {
        return cw_vector_function_for(expr);
    }
    if (binary_functions[expr->op]) {
        return binary_functions[expr->op][shape_of(first, expr->operands[1])];
    }
    return expr->op == CW_OP_NOT && first->op == CW_OP_FACT ? not_fact : other_functions[expr->op];
}
