// The clauses of a condition: the terms that its `and`s join, through defines too. Each keeps its
// text, so that an explanation can say which of them failed.
#pragma once

#include "expr/evaluate.h"

typedef struct {
    const cw_expr *clause;
    cw_value sides[2]; // of a comparison
} cw_false_clause;

typedef struct {
    const cw_false_clause *items;
    uint32_t count;
} cw_false_clauses;

enum { CW_MOST_FALSE_CLAUSES = 8 };

// The condition as a clause with that text; or as it is, if it is made of clauses.
const cw_expr *cw_as_clause(cw_arena *arena, const cw_expr *condition, const char *start,
                            const char *end);
// Its clauses' texts, joined again. NULL for NULL.
const char *cw_condition_text(cw_arena *arena, const cw_expr *condition);
// The first of those that do not hold. The condition may be NULL.
cw_false_clauses cw_find_false_clauses(const cw_expr *condition, cw_scope *scope, cw_arena *arena);
