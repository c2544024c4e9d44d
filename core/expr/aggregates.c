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

static const cw_expr *add_entries(const cw_parser *parser, const char *at, cw_collection_ref map,
                                  uint32_t first, uint32_t count) {
    if (count == 1) {
        return cw_entry_node(parser, at, map, first);
    }
    uint32_t half = count / 2;
    const cw_expr *left = add_entries(parser, at, map, first, half);
    const cw_expr *right = left ? add_entries(parser, at, map, first + half, count - half) : NULL;
    return cw_binary(parser, at, CW_OP_ADD, left, right);
}

// `sum(MAP)` binds no `it`, so a query's `where` can say `sum(it.stock)`.
static const cw_expr *parse_total(cw_parser *parser, const char *at) {
    cw_collection_ref map;
    if (!cw_parse_collection(parser, &map)) {
        return NULL;
    }
    if (!map.collection->keys || !cw_kind_is_numeric(map.collection->entries->type.kind)) {
        cw_parser_fail(parser, at,
                       "'%s' is not a map of numbers, so 'sum' needs an expression that reads 'it'",
                       map.collection->name);
        return NULL;
    }
    uint32_t size = map.collection->size;
    return cw_parser_spend(parser, at, 2 * (size_t)size, true)
               ? add_entries(parser, at, map, 0, size)
               : NULL;
}

static bool has_one_argument(cw_parser ahead) {
    for (uint32_t depth = 0;; cw_parser_advance(&ahead)) {
        cw_token_kind kind = ahead.token.kind;
        if (!depth && (kind == CW_TOKEN_CLOSE || kind == CW_TOKEN_COMMA)) {
            return kind == CW_TOKEN_CLOSE;
        }
        if (kind == CW_TOKEN_END || kind == CW_TOKEN_INVALID) {
            return false;
        }
        depth += kind == CW_TOKEN_OPEN;
        depth -= kind == CW_TOKEN_CLOSE;
    }
}

static bool is_at_plain_query(const cw_parser *parser) {
    cw_parser ahead = *parser;
    cw_word name;
    cw_symbol query;
    return parser->token.kind == CW_TOKEN_NAME &&
           cw_parser_word(&ahead, CW_TOKEN_NAME, "a name", &name) &&
           ahead.token.kind == CW_TOKEN_CLOSE &&
           cw_parser_find(parser, parser->token.start, CW_NAME_QUERY, name.text, &query) ==
               CW_FOUND &&
           !query.collection;
}

const cw_expr *cw_parse_aggregate(cw_parser *parser, const char *at, cw_op op) {
    if (op == CW_OP_SUM && has_one_argument(*parser) && !is_at_plain_query(parser)) {
        return parse_total(parser, at);
    }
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
