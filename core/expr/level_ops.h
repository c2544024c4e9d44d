// The operators that ask about a level. The host knows the level; without one, the ground is open.
#pragma once

#include "expr/tree.h"

// The operands of such a node, with each agent replaced by its position.
typedef struct {
    cw_op op;
    cw_vec3 from, to; // `in_zone` and `random_point` have only the first
    const char *zone;
    double within;
    uint64_t key; // a stream for cw_random
} cw_level_question;

cw_value cw_ask_level(const cw_expr *expr, cw_scope *scope);
// Paths are straight, everything is in sight, and there are no zones.
cw_value cw_answer_on_open_ground(const cw_level_question *question);

// What a distance, or a question about the level, yields for an agent that is null.
static inline double cw_measure_of_null(const cw_expr *expr) {
    return expr->type.kind == CW_NUMBER ? DBL_MAX : 0;
}
