// What the parts of the compiler share. It makes one pass, by recursive descent, checking types and
// building nodes as it goes. Whatever fails has set the error and returns false or NULL; `at`
// points into the parser's text, at the cause. Private to this layer.
#pragma once

#include "expr/lexer.h"

// One call of the compiler.
typedef struct {
    const cw_compiler *compiler;
    cw_error *error;
    size_t expanded;
    uint32_t nesting;
} cw_compilation;

// Reads one text: the caller's, a define's or a line of a routine.
typedef struct cw_parser {
    cw_compilation *compilation;
    const char *text;
    cw_token token; // the next one
    // Of an inlined text:
    const struct cw_parser *outer;
    const char *outer_at;
    cw_namespace space;
    uint32_t index;
    const char *name;
} cw_parser;

// parser.c: tokens, errors, limits and the resolver.

__attribute__((format(printf, 3, 4))) bool cw_parser_fail(const cw_parser *parser, const char *at,
                                                          const char *format, ...);
// Adds the place to an error that is already set.
bool cw_parser_locate(const cw_parser *parser, const char *at);
// "expected WHAT, found ...", at the next token.
bool cw_parser_expected(const cw_parser *parser, const char *what);
// `nearest` may hold a built-in already; the resolver's names are offered too.
bool cw_parser_unknown(const cw_parser *parser, const char *at, cw_namespace space,
                       cw_nearest nearest);
void cw_parser_advance(cw_parser *parser);
bool cw_parser_accept(cw_parser *parser, cw_token_kind kind);
bool cw_parser_expect(cw_parser *parser, cw_token_kind kind, const char *what);
// Takes a name or a text, whichever `kind` says.
bool cw_parser_word(cw_parser *parser, cw_token_kind kind, const char *what, cw_word *word);
bool cw_parser_finish(cw_parser *parser);
// Counts work towards CW_MOST_EXPANDED, and towards CW_MOST_INLINED if it is `repeated` work.
bool cw_parser_spend(const cw_parser *parser, const char *at, size_t bytes, bool repeated);
// One level deeper; the caller leaves it again unless it fails.
bool cw_parser_enter(const cw_parser *parser);
void cw_parser_leave(const cw_parser *parser);
bool cw_parser_open(cw_parser *parser, cw_compilation *compilation, const char *text);
// Opens a text of the define or routine that `inner`'s outer, outer_at, space, index and name give.
bool cw_parser_open_inlined(cw_parser *inner, const char *text);
cw_lookup cw_parser_find(const cw_parser *parser, const char *at, cw_namespace space,
                         const char *name, cw_symbol *symbol);
// The same, where a missing name is an error.
bool cw_parser_require(const cw_parser *parser, const char *at, cw_namespace space,
                       const char *name, cw_symbol *symbol);
// Takes the name of a query, a tag, a task, a state or a sense. Only a tag has to be quoted.
bool cw_parser_symbol(cw_parser *parser, cw_namespace space, cw_symbol *symbol);
// Fails when `reads` holds something that is not allowed here.
bool cw_parser_allows(const cw_parser *parser, const char *at, uint32_t reads);
// cw_expr_build, within the limits.
const cw_expr *cw_parser_build(const cw_parser *parser, const char *at, cw_expr shape);

static inline cw_arena *cw_parser_arena(const cw_parser *parser) {
    return parser->compilation->compiler->arena;
}

// types.c. A quoted text is unsettled, an enum without labels, until its use shows whose label it
// is. These pass a NULL operand on as a failure.

static inline bool cw_is_numeric(const cw_expr *expr) {
    return cw_kind_is_numeric(expr->type.kind);
}

// "a bool", "an int".
const char *cw_describe(const cw_parser *parser, cw_type type);
const cw_expr *cw_unsettled_text(const cw_parser *parser, const char *text);
const cw_expr *cw_convert(const cw_parser *parser, const char *at, const cw_expr *expr,
                          cw_type type);
// Leaves any type as it is, but for an unsettled text.
const cw_expr *cw_settle(const cw_parser *parser, const char *at, const cw_expr *expr);
// A comparison or an arithmetic operator.
const cw_expr *cw_binary(const cw_parser *parser, const char *at, cw_op op, const cw_expr *left,
                         const cw_expr *right);
const cw_expr *cw_choice(const cw_parser *parser, const char *at, const cw_expr *condition,
                         const cw_expr *yes, const cw_expr *no);

// operators.c, operands.c and functions.c: the grammar of expressions.

const cw_expr *cw_parse_expression(cw_parser *parser);
const cw_expr *cw_parse_as(cw_parser *parser, cw_type type);
// A literal, a name, a call or a bracket, and any `.NAME` after it.
const cw_expr *cw_parse_operand(cw_parser *parser);
// From the function's name on.
const cw_expr *cw_parse_call(cw_parser *parser);
bool cw_is_function(const char *name);
// The agent's own fact.
const cw_expr *cw_own_fact(const cw_parser *parser, const char *at, const char *name);
