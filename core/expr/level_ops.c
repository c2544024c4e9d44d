#include "expr/level_ops.h"

#include "base/maths.h"
#include "expr/evaluate.h"

cw_value cw_ask_level(const cw_expr *expr, cw_scope *scope) {
    cw_level_question question = {.op = expr->op};
    const cw_expr *second = expr->operands[1];
    bool placed = cw_locate(expr->operands[0], scope, &question.from);
    if (expr->op == CW_OP_IN_ZONE) {
        question.zone = second->type.labels->names[(uint32_t)cw_evaluate_number(second, scope)];
    } else if (expr->op == CW_OP_RANDOM_POINT) {
        question.within = cw_min(cw_max(cw_evaluate_number(second, scope), 0), FLT_MAX);
        question.key = cw_mix((uint64_t)(scope->host->random(scope) * 0x1p53));
    } else {
        placed &= cw_locate(second, scope, &question.to);
    }
    if (!placed) {
        cw_value nothing = {.vector = {0}};
        nothing.number = cw_measure_of_null(expr);
        return nothing;
    }
    return scope->host->level ? scope->host->level(scope, &question)
                              : cw_answer_on_open_ground(&question);
}

static cw_vec3 point_in_circle(cw_vec3 centre, double radius, uint64_t key) {
    for (uint64_t draw = 0;; draw += 2) {
        double x = 2 * cw_random(key, draw) - 1;
        double z = 2 * cw_random(key, draw + 1) - 1;
        if (x * x + z * z <= 1) {
            return cw_vec3_of(centre.x + x * radius, centre.y, centre.z + z * radius);
        }
    }
}

cw_value cw_answer_on_open_ground(const cw_level_question *question) {
    cw_vec3 from = question->from;
    if (question->op == CW_OP_RANDOM_POINT) {
        return (cw_value){.vector = point_in_circle(from, question->within, question->key)};
    }
    if (question->op == CW_OP_PATH_LENGTH) {
        from.y = question->to.y;
        return (cw_value){.number = cw_distance(from, question->to)};
    }
    return (cw_value){.number = question->op != CW_OP_IN_ZONE};
}
