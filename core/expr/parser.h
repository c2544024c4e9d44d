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
    const cw_expr *it; // inside `sum` and `best`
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
// The same, but a quoted text becomes the only label of its type, and none of the brain's texts.
const cw_expr *cw_settle_alone(const cw_parser *parser, const char *at, const cw_expr *expr);
// Refuses two enums that have no value in common.
bool cw_check_comparable(const cw_parser *parser, const char *at, cw_type left, cw_type right);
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
// An operand that names a list or a map.
bool cw_parse_collection(cw_parser *parser, cw_collection_ref *ref);

// collections.c: expressions on lists and maps.

// The fact of one entry, whatever a list's count is.
const cw_expr *cw_entry_node(const cw_parser *parser, const char *at, cw_collection_ref ref,
                             uint32_t entry);
const cw_expr *cw_count_node(const cw_parser *parser, const char *at, cw_collection_ref list);
// `[INDEX]`, or a map's `.KEY`. Yields a fact or a CW_OP_PICK.
const cw_expr *cw_parse_entry(cw_parser *parser, const char *at, cw_collection_ref ref);
// An index of the list. A constant one that is out of range is refused.
const cw_expr *cw_parse_index(cw_parser *parser, cw_collection_ref list);
// The first argument of a function that takes a list, and the comma after it if `more` follow.
bool cw_parse_list(cw_parser *parser, bool more, cw_collection_ref *list);
// The value that `contains` looks for. Yields its index, or -1.
const cw_expr *cw_parse_sought(cw_parser *parser, cw_collection_ref list);

// aggregates.c: the arguments of `sum` and `best`.
const cw_expr *cw_parse_aggregate(cw_parser *parser, const char *at, cw_op op);
// The result that is nearest to the agent, of a query that does not yield that first.
const cw_expr *cw_nearest_result(const cw_parser *parser, const char *at, const cw_symbol *query);

// Statements in the making.
typedef struct {
    CW_VECTOR(cw_statement) statements;
    uint32_t reads;
} cw_statement_list;

// statements.c. Shows the statement to the resolver.
bool cw_parser_admit(const cw_parser *parser, const char *at, const cw_statement *statement);

// collection_statements.c: statements on lists and maps, which add to `out`.

// For an assignment whose place is a CW_OP_PICK.
bool cw_assign_entry(const cw_parser *parser, const char *at, const cw_statement *assignment,
                     cw_statement_list *out);
// Each takes what is between the brackets.
bool cw_parse_append(cw_parser *parser, cw_statement_list *out);
bool cw_parse_remove_at(cw_parser *parser, cw_statement_list *out);
bool cw_parse_clear(cw_parser *parser, cw_statement_list *out);
