#include "expr/clauses.h"

#include <string.h>

// Clauses nest inside `or`s, so without this bound their texts could take many times the source.
enum { LONGEST_TEXT = 160 };

static bool joins_clauses(const cw_expr *expr) {
    return expr->op == CW_OP_AND && !expr->text &&
           (expr->operands[0]->text || joins_clauses(expr->operands[0]));
}

static const char *excerpt(cw_arena *arena, const char *start, const char *end) {
    while (end > start && strchr(" \t\r\n", end[-1])) {
        end--;
    }
    size_t length = (size_t)(end - start);
    if (length <= LONGEST_TEXT) {
        return cw_arena_text(arena, start, length);
    }
    length = LONGEST_TEXT;
    while (((unsigned char)start[length] & 0xC0) == 0x80) {
        length--;
    }
    char *text = cw_arena_take(arena, length + sizeof "...");
    memcpy(text, start, length);
    memcpy(text + length, "...", sizeof "...");
    return text;
}

const cw_expr *cw_as_clause(cw_arena *arena, const cw_expr *condition, const char *start,
                            const char *end) {
    if (joins_clauses(condition)) {
        return condition;
    }
    cw_expr *clause = cw_arena_copy(arena, condition, sizeof *condition);
    clause->text = excerpt(arena, start, end);
    return clause;
}

// Appends, unless `text` is NULL. Returns the new length.
static size_t join(const cw_expr *expr, char *text, size_t length) {
    static const char word[] = " and ";
    bool joins = joins_clauses(expr);
    length = joins ? join(expr->operands[0], text, length) : length;
    const char *part = joins ? word : expr->text;
    size_t size = part ? strlen(part) : 0;
    if (text && part) {
        memcpy(text + length, part, size + 1);
    }
    return joins ? join(expr->operands[1], text, length + size) : length + size;
}

const char *cw_condition_text(cw_arena *arena, const cw_expr *condition) {
    size_t length = condition ? join(condition, NULL, 0) : 0;
    char *text = length ? cw_arena_take(arena, length + 1) : NULL;
    if (text) {
        join(condition, text, 0);
    }
    return text;
}

static void collect(const cw_expr *expr, cw_scope *scope, cw_false_clause *found, uint32_t *count) {
    if (*count == CW_MOST_FALSE_CLAUSES) {
        return;
    }
    if (joins_clauses(expr)) {
        collect(expr->operands[0], scope, found, count);
        collect(expr->operands[1], scope, found, count);
    } else if (expr->text && !cw_holds(expr, scope)) {
        cw_false_clause *item = &found[(*count)++];
        *item = (cw_false_clause){.clause = expr};
        for (size_t side = 0; side < 2 && cw_op_is_comparison(expr->op); side++) {
            item->sides[side] = cw_evaluate(expr->operands[side], scope);
        }
    }
}

cw_false_clauses cw_find_false_clauses(const cw_expr *condition, cw_scope *scope, cw_arena *arena) {
    cw_false_clause found[CW_MOST_FALSE_CLAUSES];
    uint32_t count = 0;
    if (condition) {
        collect(condition, scope, found, &count);
    }
    return (cw_false_clauses){count ? cw_arena_copy(arena, found, count * sizeof *found) : NULL,
                              count};
}
