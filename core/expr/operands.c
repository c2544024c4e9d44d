// Literals, names and members.
#include "expr/parser.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    cw_op op;
    cw_kind kind;
    double constant;
} built_in_value;

static const built_in_value built_in_values[] = {
    {"true", CW_OP_CONSTANT, CW_BOOL, 1},
    {"false", CW_OP_CONSTANT, CW_BOOL, 0},
    {"null", CW_OP_CONSTANT, CW_AGENT, 0},
    {"self", CW_OP_SELF, CW_AGENT, 0},
    {"time", CW_OP_TIME, CW_NUMBER, 0},
    {"dt", CW_OP_DT, CW_NUMBER, 0},
    {"state_time", CW_OP_STATE_TIME, CW_NUMBER, 0},
    {"action_time", CW_OP_ACTION_TIME, CW_NUMBER, 0},
};

// Names that mean something only with a `.NAME`.
static const char *const prefixes[] = {"world", "event", "params", "transition"};

// A list or a map is no value, so this stands for one only until what follows it is read.
typedef struct {
    cw_expr node; // CW_OP_ENTRIES, which no other operand is
    cw_collection_ref ref;
} named_collection;

static const cw_collection_ref *as_collection(const cw_expr *expr) {
    return expr && expr->op == CW_OP_ENTRIES ? &((const named_collection *)expr)->ref : NULL;
}

static const cw_expr *collection_node(const cw_parser *parser, const char *at,
                                      cw_collection_ref ref) {
    // The count and the entries would each be read from another agent.
    if (ref.owner && (ref.owner->reads & CW_READS_RANDOM)) {
        cw_parser_fail(parser, at,
                       "keep an agent that is drawn at random in a fact before using its '%s'",
                       ref.collection->name);
        return NULL;
    }
    named_collection *named = CW_NEW(cw_parser_arena(parser), named_collection, 1);
    *named = (named_collection){.node.op = CW_OP_ENTRIES, .ref = ref};
    return &named->node;
}

static const cw_expr *symbol_node(const cw_parser *parser, const char *at, cw_op op,
                                  const cw_symbol *symbol, const cw_expr *agent) {
    if (symbol->kind == CW_SYMBOL_COLLECTION) {
        return collection_node(parser, at, (cw_collection_ref){symbol->collection, agent});
    }
    cw_expr shape = {.op = op, .index = symbol->index, .type = symbol->type, .operands = {agent}};
    shape.offset = op == CW_OP_FACT ? symbol->offset : 0;
    return cw_parser_build(parser, at, shape);
}

static const cw_expr *fact_node(const cw_parser *parser, const char *at, cw_op op, const char *name,
                                const cw_expr *agent) {
    static const cw_namespace spaces[] = {
        [CW_OP_FACT] = CW_NAME_OWN, [CW_OP_WORLD] = CW_NAME_WORLD, [CW_OP_OTHER] = CW_NAME_OTHER};
    assert(op == CW_OP_FACT || op == CW_OP_WORLD || op == CW_OP_OTHER);
    cw_namespace space = spaces[op];
    cw_symbol symbol;
    if (!cw_parser_require(parser, at, space, name, &symbol)) {
        return NULL;
    }
    return symbol_node(parser, at, op, &symbol, agent);
}

const cw_expr *cw_own_fact(const cw_parser *parser, const char *at, const char *name) {
    return fact_node(parser, at, CW_OP_FACT, name, NULL);
}

static const cw_expr *value_node(const cw_parser *parser, const char *at, const char *name,
                                 const cw_symbol *symbol) {
    if (symbol->kind == CW_SYMBOL_EXPRESSION) {
        return symbol->expression;
    }
    if (symbol->kind != CW_SYMBOL_DEFINE) {
        cw_op op = symbol->kind == CW_SYMBOL_FACT ? CW_OP_FACT : CW_OP_LOCAL;
        return symbol_node(parser, at, op, symbol, NULL);
    }
    cw_parser inner = {.outer = parser,
                       .outer_at = at,
                       .space = CW_NAME_VALUE,
                       .index = symbol->index,
                       .name = name};
    if (!cw_parser_open_inlined(&inner, symbol->text)) {
        return NULL;
    }
    const cw_expr *expr = cw_parse_expression(&inner);
    return expr && cw_parser_finish(&inner) ? expr : NULL;
}

static const cw_expr *parse_prefixed(cw_parser *parser, const char *at, const char *prefix) {
    cw_word member;
    if (!cw_parser_expect(parser, CW_TOKEN_DOT, "'.' and a name") ||
        !cw_parser_word(parser, CW_TOKEN_NAME, "a name", &member)) {
        return NULL;
    }
    if (strcmp(prefix, "world") == 0) {
        return fact_node(parser, at, CW_OP_WORLD, member.text, NULL);
    }
    char name[sizeof member.text + sizeof "transition."];
    (void)snprintf(name, sizeof name, "%s.%s", prefix, member.text);
    cw_symbol symbol;
    if (!cw_parser_require(parser, at, CW_NAME_VALUE, name, &symbol)) {
        return NULL;
    }
    return value_node(parser, at, name, &symbol);
}

static bool fail_name(const cw_parser *parser, const char *at, const char *name) {
    if (cw_is_function(name)) {
        return cw_parser_fail(parser, at, "'%s' is a function, so it needs brackets", name);
    }
    cw_symbol symbol;
    if (cw_parser_find(parser, at, CW_NAME_QUERY, name, &symbol) == CW_FOUND) {
        return cw_parser_fail(parser, at,
                              "'%s' is a query: use count, exists, nearest or random_of", name);
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < CW_COUNT_OF(built_in_values); i++) {
        cw_nearest_offer(&nearest, built_in_values[i].name);
    }
    for (size_t i = 0; i < CW_COUNT_OF(prefixes); i++) {
        cw_nearest_offer(&nearest, prefixes[i]);
    }
    return cw_parser_unknown(parser, at, CW_NAME_VALUE, nearest);
}

static const cw_expr *parse_name(cw_parser *parser) {
    const char *at = parser->token.start;
    cw_word name;
    cw_token_word(&parser->token, &name);
    cw_parser_advance(parser);
    if (parser->compilation->it && strcmp(name.text, "it") == 0) {
        return parser->compilation->it;
    }
    cw_symbol symbol;
    cw_lookup lookup = cw_parser_find(parser, at, CW_NAME_VALUE, name.text, &symbol);
    if (lookup != CW_MISSING) {
        return lookup == CW_FOUND ? value_node(parser, at, name.text, &symbol) : NULL;
    }
    for (size_t i = 0; i < CW_COUNT_OF(built_in_values); i++) {
        const built_in_value *value = &built_in_values[i];
        if (strcmp(name.text, value->name) == 0) {
            cw_expr shape = {.op = value->op, .type.kind = value->kind};
            shape.constant.number = value->constant;
            return cw_parser_build(parser, at, shape);
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(prefixes); i++) {
        if (strcmp(name.text, prefixes[i]) == 0) {
            return parse_prefixed(parser, at, prefixes[i]);
        }
    }
    fail_name(parser, at, name.text);
    return NULL;
}

static const cw_expr *parse_literal(cw_parser *parser) {
    cw_token token = parser->token;
    cw_parser_advance(parser);
    if (token.kind == CW_TOKEN_TEXT) {
        cw_word word;
        cw_token_word(&token, &word);
        return cw_unsettled_text(parser, word.text);
    }
    cw_type type = {.kind = token.kind == CW_TOKEN_INT ? CW_INT : CW_NUMBER};
    return cw_expr_constant(cw_parser_arena(parser), type, (cw_value){.number = token.number});
}

static const cw_expr *parse_primary(cw_parser *parser) {
    switch (parser->token.kind) {
    case CW_TOKEN_INT:
    case CW_TOKEN_NUMBER:
    case CW_TOKEN_TEXT:
        return parse_literal(parser);
    case CW_TOKEN_NAME:
        return cw_token_scan(parser->token.end).kind == CW_TOKEN_OPEN ? cw_parse_call(parser)
                                                                      : parse_name(parser);
    default:
        if (!cw_parser_expect(parser, CW_TOKEN_OPEN, "a value")) {
            return NULL;
        }
        const cw_expr *inner = cw_parse_expression(parser);
        return inner && cw_parser_expect(parser, CW_TOKEN_CLOSE, "')'") ? inner : NULL;
    }
}

static const cw_expr *percept_node(const cw_parser *parser, const char *at, const cw_expr *call,
                                   const char *name) {
    cw_symbol member;
    if (!cw_parser_require(parser, at, CW_NAME_PERCEPT, name, &member)) {
        return NULL;
    }
    member.index = cw_percept_index(cw_percept_senses(call->index), member.index);
    return symbol_node(parser, at, CW_OP_PERCEIVED, &member, call->operands[0]);
}

static const cw_expr *parse_member(cw_parser *parser, const cw_expr *owner) {
    const char *at = parser->token.start;
    cw_word member;
    if (!cw_parser_word(parser, CW_TOKEN_NAME, "a name", &member)) {
        return NULL;
    }
    if (owner->op == CW_OP_PERCEIVED && cw_percept_member(owner->index) == CW_PERCEPT_KNOWN) {
        return percept_node(parser, at, owner, member.text);
    }
    if (owner->op == CW_OP_SELF) {
        return cw_own_fact(parser, at, member.text);
    }
    if (owner->type.kind == CW_AGENT) {
        return fact_node(parser, at, CW_OP_OTHER, member.text, owner);
    }
    bool vector = owner->type.kind == CW_VEC3;
    if (!vector || member.text[1] || member.text[0] < 'x' || member.text[0] > 'z') {
        cw_parser_fail(parser, at, "%s has no '%s'%s", cw_describe(parser, owner->type),
                       member.text, vector ? ", only x, y and z" : "");
        return NULL;
    }
    cw_expr shape = {.op = CW_OP_COMPONENT, .type.kind = CW_NUMBER, .operands = {owner}};
    shape.index = (uint32_t)(member.text[0] - 'x');
    return cw_parser_build(parser, at, shape);
}

// May yield a named_collection.
static const cw_expr *parse_path(cw_parser *parser) {
    const char *at = parser->token.start;
    const cw_expr *expr = parse_primary(parser);
    while (expr &&
           (parser->token.kind == CW_TOKEN_DOT || parser->token.kind == CW_TOKEN_OPEN_INDEX)) {
        if (as_collection(expr)) {
            expr = cw_parse_entry(parser, at, *as_collection(expr));
        } else if (cw_parser_accept(parser, CW_TOKEN_DOT)) {
            expr = parse_member(parser, expr);
        } else {
            cw_parser_fail(parser, parser->token.start,
                           "only a list or a map has entries, and this is %s",
                           cw_describe(parser, expr->type));
            return NULL;
        }
    }
    return expr;
}

const cw_expr *cw_parse_operand(cw_parser *parser) {
    const char *at = parser->token.start;
    const cw_expr *expr = parse_path(parser);
    if (!as_collection(expr)) {
        return expr;
    }
    const cw_collection *whole = as_collection(expr)->collection;
    if (whole->keys) {
        cw_parser_fail(parser, at, "'%s' is a map: name one entry, as in %s['%s']", whole->name,
                       whole->name, whole->keys->names[0]);
    } else {
        cw_parser_fail(parser, at,
                       "'%s' is a list: name one item, as in %s[0], or use count, contains, "
                       "append, remove_at or clear",
                       whole->name, whole->name);
    }
    return NULL;
}

bool cw_parse_collection(cw_parser *parser, cw_collection_ref *ref) {
    const char *at = parser->token.start;
    if (!cw_parser_enter(parser)) {
        return false;
    }
    const cw_expr *expr = parse_path(parser);
    cw_parser_leave(parser);
    if (as_collection(expr)) {
        *ref = *as_collection(expr);
        return true;
    }
    if (expr) {
        cw_parser_fail(parser, at, "expected a list, found %s", cw_describe(parser, expr->type));
    }
    return false;
}
