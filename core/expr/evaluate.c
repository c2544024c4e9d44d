// Everything that yields or takes a vec3, and values of any kind.
#include "expr/evaluate.h"

#include "expr/nodes.h"

#include <stdlib.h>
#include <string.h>

// A vec3 in doubles, in which arithmetic on floats cannot overflow.
typedef struct {
    double x, y, z;
} wide_vector;

// A tiny negative number narrows to a negative zero, which the sum removes.
static cw_vec3 narrow(double x, double y, double z) {
    return (cw_vec3){cw_narrow(x) + 0.0F, cw_narrow(y) + 0.0F, cw_narrow(z) + 0.0F};
}

// A number stands for itself on every axis.
static wide_vector widen(cw_kind kind, cw_value value) {
    if (kind == CW_VEC3) {
        return (wide_vector){value.vector.x, value.vector.y, value.vector.z};
    }
    return (wide_vector){value.number, value.number, value.number};
}

static wide_vector wide_operand(const cw_expr *expr, int which, cw_scope *scope) {
    return widen(expr->operands[which]->type.kind, cw_evaluate(expr->operands[which], scope));
}

static double dot(wide_vector a, wide_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static cw_vec3 combine(cw_op op, wide_vector a, wide_vector b) {
    switch (op) {
    case CW_OP_ADD:
        return narrow(a.x + b.x, a.y + b.y, a.z + b.z);
    case CW_OP_SUBTRACT:
        return narrow(a.x - b.x, a.y - b.y, a.z - b.z);
    case CW_OP_MULTIPLY:
        return narrow(a.x * b.x, a.y * b.y, a.z * b.z);
    case CW_OP_DIVIDE:
        return narrow(cw_divide(a.x, b.x), cw_divide(a.y, b.y), cw_divide(a.z, b.z));
    default:
        CW_UNREACHABLE();
    }
}

static cw_vec3 calculate(const cw_expr *expr, cw_scope *scope) {
    wide_vector a = wide_operand(expr, 0, scope);
    if (expr->op == CW_OP_NEGATE) {
        return narrow(-a.x, -a.y, -a.z);
    }
    if (expr->op == CW_OP_NORMALIZE) {
        double length = sqrt(dot(a, a));
        return combine(CW_OP_DIVIDE, a, (wide_vector){length, length, length});
    }
    wide_vector b = wide_operand(expr, 1, scope);
    if (!expr->operands[2]) {
        return combine(expr->op, a, b);
    }
    double last = cw_evaluate_number(expr->operands[2], scope);
    if (expr->op == CW_OP_VEC3) {
        return narrow(a.x, b.x, last);
    }
    return narrow(cw_lerp(a.x, b.x, last), cw_lerp(a.y, b.y, last), cw_lerp(a.z, b.z, last));
}

// All of its bytes are set, so values can be compared and hashed as memory.
static cw_value number_value(double number) {
    cw_value value;
    memset(&value, 0, sizeof value);
    value.number = number;
    return value;
}

static cw_value vector_value(cw_vec3 vector) {
    cw_value value;
    memset(&value, 0, sizeof value);
    value.vector = vector;
    return value;
}

static cw_value pick_result(const cw_expr *expr, cw_scope *scope) {
    bool nearest = expr->op == CW_OP_NEAREST;
    uint32_t count = 0;
    const cw_value *results =
        scope->host->query(scope, expr->index, nearest ? 1 : UINT32_MAX, &count);
    cw_value result = number_value(0);
    if (count) {
        result = results[nearest ? 0 : (uint32_t)(scope->host->random(scope) * count)];
    }
    scope->host->query_done(scope);
    return result;
}

cw_value cw_ask_host(const cw_expr *expr, cw_scope *scope) {
    if (expr->op == CW_OP_WORLD) {
        return scope->host->world_fact(scope, expr->index);
    }
    if (expr->op != CW_OP_OTHER && expr->op != CW_OP_PERCEIVED) {
        return pick_result(expr, scope);
    }
    cw_handle agent = (cw_handle)cw_evaluate_number(expr->operands[0], scope);
    if (expr->op == CW_OP_PERCEIVED) {
        return agent ? scope->host->perceived(scope, agent, expr->index)
                     : cw_unperceived(cw_percept_member(expr->index));
    }
    return agent ? scope->host->other_fact(scope, agent, expr->index) : number_value(0);
}

cw_vec3 cw_evaluate_vector(const cw_expr *expr, cw_scope *scope) {
    switch (expr->op) {
    case CW_OP_CONSTANT:
        return expr->constant.vector;
    case CW_OP_FACT:
        return cw_column_load(scope->columns + expr->offset, CW_VEC3, scope->lane).vector;
    case CW_OP_LOCAL:
        return scope->locals[expr->index].vector;
    case CW_OP_WORLD:
    case CW_OP_OTHER:
    case CW_OP_PERCEIVED:
    case CW_OP_NEAREST:
    case CW_OP_RANDOM_OF:
        return cw_ask_host(expr, scope).vector;
    case CW_OP_RANDOM_POINT:
        return cw_ask_level(expr, scope).vector;
    case CW_OP_PICK:
        return cw_pick_entry(expr, scope).vector;
    case CW_OP_RESULT:
        return cw_result_at(expr, scope).vector;
    case CW_OP_BEST:
        return cw_best_result(expr, scope).vector;
    case CW_OP_CHOOSE:
        return cw_evaluate_vector(expr->operands[cw_holds(expr->operands[0], scope) ? 1 : 2],
                                  scope);
    case CW_OP_NEGATE:
    case CW_OP_ADD:
    case CW_OP_SUBTRACT:
    case CW_OP_MULTIPLY:
    case CW_OP_DIVIDE:
    case CW_OP_LERP:
    case CW_OP_VEC3:
    case CW_OP_NORMALIZE:
        return calculate(expr, scope);
    default:
        abort(); // an operator that yields a vec3 is missing above
    }
}

cw_value cw_evaluate(const cw_expr *expr, cw_scope *scope) {
    return expr->type.kind == CW_VEC3 ? vector_value(cw_evaluate_vector(expr, scope))
                                      : number_value(cw_evaluate_number(expr, scope));
}

cw_value cw_assign(cw_assignment assignment, cw_kind kind, cw_value current, cw_value operand) {
    if (assignment == CW_SET) {
        return operand;
    }
    if (kind == CW_VEC3) {
        static const cw_op ops[] = {
            [CW_INCREASE] = CW_OP_ADD, [CW_DECREASE] = CW_OP_SUBTRACT, [CW_SCALE] = CW_OP_MULTIPLY};
        wide_vector by = widen(assignment == CW_SCALE ? CW_NUMBER : CW_VEC3, operand);
        return vector_value(combine(ops[assignment], widen(CW_VEC3, current), by));
    }
    if (assignment == CW_INCREASE) {
        return number_value(cw_saturate(current.number + operand.number));
    }
    if (assignment == CW_DECREASE) {
        return number_value(cw_saturate(current.number - operand.number));
    }
    assert(assignment == CW_SCALE);
    return number_value(cw_saturate(current.number * operand.number));
}

bool cw_locate(const cw_expr *expr, cw_scope *scope, cw_vec3 *position) {
    if (expr->type.kind == CW_VEC3) {
        *position = cw_evaluate_vector(expr, scope);
        return true;
    }
    cw_handle agent = (cw_handle)cw_evaluate_number(expr, scope);
    if (agent) {
        *position = scope->host->other_fact(scope, agent, CW_POSITION).vector;
    }
    return agent != 0;
}

static double distance(const cw_expr *expr, cw_scope *scope) {
    cw_vec3 from = {0};
    cw_vec3 to = {0};
    bool has_from = cw_locate(expr->operands[0], scope, &from);
    if (!cw_locate(expr->operands[1], scope, &to) || !has_from) {
        return DBL_MAX;
    }
    if (expr->op == CW_OP_DISTANCE_2D) {
        to.y = from.y;
    }
    return cw_distance(from, to);
}

static double component(const cw_expr *expr, cw_scope *scope) {
    cw_vec3 vector = cw_evaluate_vector(expr->operands[0], scope);
    const float axes[] = {vector.x, vector.y, vector.z};
    return axes[expr->index] + 0.0;
}

static double length(const cw_expr *expr, cw_scope *scope) {
    wide_vector vector = wide_operand(expr, 0, scope);
    return sqrt(dot(vector, vector));
}

static double dot_product(const cw_expr *expr, cw_scope *scope) {
    wide_vector a = wide_operand(expr, 0, scope);
    return dot(a, wide_operand(expr, 1, scope)) + 0.0;
}

static double compare(const cw_expr *expr, cw_scope *scope) {
    wide_vector a = wide_operand(expr, 0, scope);
    wide_vector b = wide_operand(expr, 1, scope);
    return (a.x == b.x && a.y == b.y && a.z == b.z) == (expr->op == CW_OP_EQUAL);
}

cw_node_function cw_vector_function_for(const cw_expr *expr) {
    switch (expr->op) {
    case CW_OP_DISTANCE:
    case CW_OP_DISTANCE_2D:
        return distance;
    case CW_OP_COMPONENT:
        return component;
    case CW_OP_LENGTH:
        return length;
    case CW_OP_DOT:
        return dot_product;
    case CW_OP_EQUAL:
    case CW_OP_NOT_EQUAL:
        return compare;
    default:
        return NULL;
    }
}
