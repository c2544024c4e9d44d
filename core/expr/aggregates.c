// `sum` and `best`, which work out an expression for each result of a query.
#include "expr/parser.h"

static const cw_expr *it_node(const cw_parser *parser, const char *at, cw_type type) {
    return cw_parser_build(parser, at,
                           (cw_expr){.op = CW_OP_LOCAL, .index = CW_LOCAL_IT, .type = type});
}

static const cw_expr *parse_body(cw_parser *parser, const cw_expr *it) {
    const cw_expr *outer = parser->compilation->it;
    parser->compilation->it = it;
    const cw_expr *body = cw_parse_as(parser, (cw_type){.kind = CW_NUMBER});
    parser->compilation->it = outer;
    return body;
}

// A sum over values that never change is written out, so that the planner can follow its terms.
// Each term is read afresh from `start`.
static const cw_expr *parse_terms(cw_parser *parser, cw_token start, cw_type type,
                                  const cw_value *values, uint32_t count) {
    if (count == 1) {
        parser->token = start;
        const cw_expr *term =
            parse_body(parser, cw_expr_constant(cw_parser_arena(parser), type, *values));
        size_t length = (size_t)(parser->token.start - start.start);
        return term && cw_parser_spend(parser, start.start, length, true) ? term : NULL;
    }
    uint32_t half = count / 2;
    const cw_expr *left = parse_terms(parser, start, type, values, half);
    const cw_expr *right =
        left ? parse_terms(parser, start, type, values + half, count - half) : NULL;
    return cw_binary(parser, start.start, CW_OP_ADD, left, right);
}

static const cw_expr *aggregate(const cw_parser *parser, const char *at, cw_op op,
                                const cw_symbol *query, const cw_expr *body) {
    if (!body) {
        return NULL;
    }
    return cw_parser_build(parser, at,
                           (cw_expr){.op = op,
                                     .index = query->index,
                                     .type = op == CW_OP_SUM ? body->type : query->type,
                                     .reads = query->reads | body->reads,
                                     .body = body});
}

const cw_expr *cw_parse_aggregate(cw_parser *parser, const char *at, cw_op op) {
    cw_symbol query;
    if (!cw_parser_symbol(parser, CW_NAME_QUERY, &query) ||
        !cw_parser_expect(parser, CW_TOKEN_COMMA, "',' and an expression that reads 'it'")) {
        return NULL;
    }
    if (op == CW_OP_SUM && query.value_count && query.value_count <= CW_MOST_ENTRIES) {
        return parse_terms(parser, parser->token, query.type, query.values, query.value_count);
    }
    return aggregate(parser, at, op, &query, parse_body(parser, it_node(parser, at, query.type)));
}

const cw_expr *cw_nearest_result(const cw_parser *parser, const char *at, const cw_symbol *query) {
    cw_symbol position; // so that the resolver learns that it is read
    if (query->type.kind == CW_AGENT &&
        !cw_parser_require(parser, at, CW_NAME_OTHER, "position", &position)) {
        return NULL;
    }
    cw_expr shape = {
        .op = CW_OP_DISTANCE,
        .type.kind = CW_NUMBER,
        .operands = {cw_own_fact(parser, at, "position"), it_node(parser, at, query->type)}};
    const cw_expr *distance = shape.operands[0] ? cw_parser_build(parser, at, shape) : NULL;
    shape = (cw_expr){.op = CW_OP_NEGATE, .type.kind = CW_NUMBER, .operands = {distance}};
    return distance ? aggregate(parser, at, CW_OP_BEST, query, cw_parser_build(parser, at, shape))
                    : NULL;
}
