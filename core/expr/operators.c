// The grammar of operators, from the tightest binding to the loosest.
#include "expr/clauses.h"
#include "expr/parser.h"

static const cw_type bool_type = {.kind = CW_BOOL};

static bool at_operator(const cw_parser *parser, cw_op first, cw_op last) {
    return parser->token.kind == CW_TOKEN_OPERATOR && parser->token.op >= first &&
           parser->token.op <= last;
}

static cw_token take(cw_parser *parser) {
    cw_token token = parser->token;
    cw_parser_advance(parser);
    return token;
}

static const cw_expr *nested(cw_parser *parser, const cw_expr *(*parse)(cw_parser *)) {
    if (!cw_parser_enter(parser)) {
        return NULL;
    }
    const cw_expr *expr = parse(parser);
    cw_parser_leave(parser);
    return expr;
}

static const cw_expr *parse_negation(cw_parser *parser);

static const cw_expr *parse_signed(cw_parser *parser) {
    if (at_operator(parser, CW_OP_NOT, CW_OP_NOT)) {
        return parse_negation(parser); // as in `a == !b`
    }
    if (!at_operator(parser, CW_OP_ADD, CW_OP_SUBTRACT)) {
        return cw_parse_operand(parser);
    }
    cw_token sign = take(parser);
    const cw_expr *operand = nested(parser, parse_signed);
    if (operand && !cw_is_numeric(operand) && operand->type.kind != CW_VEC3) {
        cw_parser_fail(parser, sign.start, "'%c' does not apply to %s", *sign.start,
                       cw_describe(parser, operand->type));
        return NULL;
    }
    if (!operand || sign.op == CW_OP_ADD) {
        return operand;
    }
    cw_expr shape = {.op = CW_OP_NEGATE, .type = operand->type, .operands = {operand}};
    return cw_parser_build(parser, sign.start, shape);
}

static const cw_expr *parse_product(cw_parser *parser) {
    const cw_expr *left = parse_signed(parser);
    while (left && at_operator(parser, CW_OP_MULTIPLY, CW_OP_MODULO)) {
        cw_token sign = take(parser);
        left = cw_binary(parser, sign.start, sign.op, left, parse_signed(parser));
    }
    return left;
}

static const cw_expr *parse_sum(cw_parser *parser) {
    const cw_expr *left = parse_product(parser);
    while (left && at_operator(parser, CW_OP_ADD, CW_OP_SUBTRACT)) {
        cw_token sign = take(parser);
        left = cw_binary(parser, sign.start, sign.op, left, parse_product(parser));
    }
    return left;
}

static const cw_expr *connect(const cw_parser *parser, const char *at, cw_op op,
                              const cw_expr *left, const cw_expr *right) {
    cw_expr shape = {.op = op, .type = bool_type, .operands = {left, right}};
    return left && right ? cw_parser_build(parser, at, shape) : NULL;
}

// `a < b < c` is `a < b and b < c`, as in Python.
static const cw_expr *parse_comparison(cw_parser *parser) {
    const cw_expr *left = parse_sum(parser);
    const cw_expr *chain = NULL;
    while (left && at_operator(parser, CW_OP_EQUAL, CW_OP_GREATER_EQUAL)) {
        cw_token sign = take(parser);
        if (chain && (left->reads & CW_READS_RANDOM)) {
            cw_parser_fail(parser, sign.start,
                           "a random draw cannot stand between two comparisons");
            return NULL;
        }
        const cw_expr *right = parse_sum(parser);
        const cw_expr *link = cw_binary(parser, sign.start, sign.op, left, right);
        chain = chain ? connect(parser, sign.start, CW_OP_AND, chain, link) : link;
        left = chain ? right : NULL;
    }
    return chain ? chain : left;
}

static const cw_expr *parse_negation(cw_parser *parser) {
    if (!at_operator(parser, CW_OP_NOT, CW_OP_NOT)) {
        return parse_comparison(parser);
    }
    cw_parser_advance(parser);
    const char *at = parser->token.start;
    const cw_expr *operand = cw_convert(parser, at, nested(parser, parse_negation), bool_type);
    cw_expr shape = {.op = CW_OP_NOT, .type = bool_type, .operands = {operand}};
    return operand ? cw_parser_build(parser, at, shape) : NULL;
}

// The terms keep their order, and a long chain does not make a deep tree.
static const cw_expr *balance(const cw_parser *parser, const char *at, cw_op op,
                              const cw_expr *const *terms, size_t count) {
    if (count == 1) {
        return terms[0];
    }
    size_t half = count / 2;
    const cw_expr *left = balance(parser, at, op, terms, half);
    const cw_expr *right = left ? balance(parser, at, op, terms + half, count - half) : NULL;
    return connect(parser, at, op, left, right);
}

// For a condition that has been read from `at` up to the next token.
static const cw_expr *as_clause(const cw_parser *parser, const char *at, const cw_expr *condition) {
    return condition ? cw_as_clause(cw_parser_arena(parser), condition, at, parser->token.start)
                     : NULL;
}

static const cw_expr *parse_chain(cw_parser *parser, cw_op op,
                                  const cw_expr *(*parse_term)(cw_parser *)) {
    const char *at = parser->token.start;
    const cw_expr *term = parse_term(parser);
    if (!term || !at_operator(parser, op, op)) {
        return term;
    }
    CW_VECTOR(const cw_expr *) terms = {0};
    for (;;) {
        term = cw_convert(parser, at, term, bool_type);
        CW_PUSH(terms, op == CW_OP_AND ? as_clause(parser, at, term) : term);
        if (!term || !at_operator(parser, op, op)) {
            break;
        }
        cw_parser_advance(parser);
        at = parser->token.start;
        term = parse_term(parser);
    }
    const cw_expr *chain = term ? balance(parser, at, op, terms.items, terms.count) : NULL;
    CW_FREE_VECTOR(terms);
    return chain;
}

static const cw_expr *parse_conjunction(cw_parser *parser) {
    return parse_chain(parser, CW_OP_AND, parse_negation);
}

static const cw_expr *parse_choice(cw_parser *parser) {
    const char *at = parser->token.start;
    const cw_expr *condition = parse_chain(parser, CW_OP_OR, parse_conjunction);
    if (!condition || parser->token.kind != CW_TOKEN_QUESTION) {
        return condition;
    }
    cw_token question = take(parser);
    if (!cw_convert(parser, at, condition, bool_type)) {
        return NULL;
    }
    const cw_expr *yes = cw_parse_expression(parser);
    if (!yes || !cw_parser_expect(parser, CW_TOKEN_COLON, "':'")) {
        return NULL;
    }
    return cw_choice(parser, question.start, condition, yes, cw_parse_expression(parser));
}

const cw_expr *cw_parse_expression(cw_parser *parser) {
    return nested(parser, parse_choice);
}

const cw_expr *cw_parse_as(cw_parser *parser, cw_type type) {
    const char *at = parser->token.start;
    return cw_convert(parser, at, cw_parse_expression(parser), type);
}

const cw_expr *cw_compile_expression(const cw_compiler *compiler, const char *text,
                                     const cw_type *expected, cw_error *error) {
    cw_compilation compilation = {.compiler = compiler, .error = error};
    cw_parser parser;
    if (!cw_parser_open(&parser, &compilation, text)) {
        return NULL;
    }
    const char *at = parser.token.start;
    const cw_expr *expr = cw_parse_expression(&parser);
    if (!expr || !cw_parser_finish(&parser)) {
        return NULL;
    }
    if (!expected) {
        return cw_settle(&parser, at, expr);
    }
    expr = cw_convert(&parser, at, expr, *expected);
    return expected->kind == CW_BOOL ? as_clause(&parser, at, expr) : expr;
}
