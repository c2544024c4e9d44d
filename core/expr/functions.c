// The built-in functions.
#include "expr/parser.h"

#include <string.h>

typedef struct function function;

// A call whose opening bracket has been taken.
typedef struct {
    cw_parser *parser;
    const function *callee;
    const char *at;
} open_call;

struct function {
    const char *name;
    cw_op op;
    const cw_expr *(*parse)(const open_call *call); // up to the closing bracket
    const char *usage;
    // Of a plain function. Its result is an int only when its arguments all are.
    uint32_t count;
    cw_kind takes, yields;
};

static bool fail_usage(const open_call *call) {
    return cw_parser_fail(call->parser, call->parser->token.start,
                          "wrong number of arguments for %s(%s)", call->callee->name,
                          call->callee->usage);
}

static bool begin_argument(const open_call *call, uint32_t index) {
    if (call->parser->token.kind == CW_TOKEN_CLOSE) {
        return fail_usage(call);
    }
    return index == 0 || cw_parser_expect(call->parser, CW_TOKEN_COMMA, "','");
}

static const cw_expr *argument(const open_call *call, uint32_t index, cw_kind kind) {
    return begin_argument(call, index) ? cw_parse_as(call->parser, (cw_type){.kind = kind}) : NULL;
}

static const cw_expr *build(const open_call *call, cw_expr shape) {
    shape.op = call->callee->op;
    return cw_parser_build(call->parser, call->at, shape);
}

static const cw_expr *parse_plain(const open_call *call) {
    cw_expr shape = {.type.kind = call->callee->yields};
    for (uint32_t i = 0; i < call->callee->count; i++) {
        shape.operands[i] = argument(call, i, call->callee->takes);
        if (!shape.operands[i]) {
            return NULL;
        }
        if (shape.type.kind == CW_INT && call->callee->op != CW_OP_FLOOR &&
            call->callee->op != CW_OP_ROUND) {
            shape.type.kind = shape.operands[i]->type.kind;
        }
    }
    return build(call, shape);
}

static const cw_expr *parse_extreme(const open_call *call) {
    const cw_expr *best = parse_plain(call);
    while (best && call->parser->token.kind == CW_TOKEN_COMMA) {
        const cw_expr *next = argument(call, 1, CW_NUMBER);
        if (!next) {
            return NULL;
        }
        cw_type type = best->type.kind == CW_INT ? next->type : best->type;
        best = build(call, (cw_expr){.type = type, .operands = {best, next}});
    }
    return best;
}

static const cw_expr *parse_lerp(const open_call *call) {
    const char *at = call->parser->token.start;
    const cw_expr *from = begin_argument(call, 0) ? cw_parse_expression(call->parser) : NULL;
    cw_type type = {.kind = from && from->type.kind == CW_VEC3 ? CW_VEC3 : CW_NUMBER};
    from = cw_convert(call->parser, at, from, type);
    const cw_expr *to = from ? argument(call, 1, type.kind) : NULL;
    const cw_expr *part = to ? argument(call, 2, CW_NUMBER) : NULL;
    return part ? build(call, (cw_expr){.type = type, .operands = {from, to, part}}) : NULL;
}

static const cw_expr *as_place(const open_call *call, const char *at, const cw_expr *place) {
    if (!place || place->type.kind == CW_VEC3) {
        return place;
    }
    if (place->type.kind != CW_AGENT) {
        cw_parser_fail(call->parser, at, "expected an agent or a vec3, found %s",
                       cw_describe(call->parser, place->type));
        return NULL;
    }
    if (place->op == CW_OP_SELF) {
        return cw_own_fact(call->parser, at, "position");
    }
    cw_symbol symbol; // so that the resolver learns that it is read
    return cw_parser_require(call->parser, at, CW_NAME_OTHER, "position", &symbol) ? place : NULL;
}

static const cw_expr *place_argument(const open_call *call, uint32_t index) {
    if (!begin_argument(call, index)) {
        return NULL;
    }
    const char *at = call->parser->token.start;
    return as_place(call, at, cw_parse_expression(call->parser));
}

static const cw_expr *parse_distance(const open_call *call) {
    const cw_expr *first = place_argument(call, 0);
    if (!first) {
        return NULL;
    }
    bool both = call->parser->token.kind == CW_TOKEN_COMMA;
    const cw_expr *from = both ? first : cw_own_fact(call->parser, call->at, "position");
    const cw_expr *to = both ? place_argument(call, 1) : first;
    cw_expr shape = {.type.kind = call->callee->yields, .operands = {from, to}};
    return from && to ? build(call, shape) : NULL;
}

static const cw_expr *as_zone(const open_call *call, const char *at, const cw_expr *zone) {
    if (zone && zone->type.kind != CW_ENUM) {
        cw_parser_fail(call->parser, at, "expected a zone's name in quotes, or an enum, found %s",
                       cw_describe(call->parser, zone->type));
        return NULL;
    }
    return cw_settle_alone(call->parser, at, zone);
}

// A place, which is the agent's own if it is left out, and one more argument.
static const cw_expr *parse_about_place(const open_call *call) {
    cw_parser *parser = call->parser;
    const char *at = parser->token.start;
    const cw_expr *last = begin_argument(call, 0) ? cw_parse_expression(parser) : NULL;
    if (!last) {
        return NULL;
    }
    bool both = parser->token.kind == CW_TOKEN_COMMA;
    const cw_expr *place =
        both ? as_place(call, at, last) : cw_own_fact(parser, call->at, "position");
    if (place && both) {
        cw_parser_advance(parser);
        at = parser->token.start;
        last = cw_parse_expression(parser);
    }
    if (!place || !last) {
        return NULL;
    }
    last = call->callee->op == CW_OP_IN_ZONE
               ? as_zone(call, at, last)
               : cw_convert(parser, at, last, (cw_type){.kind = CW_NUMBER});
    cw_expr shape = {.type.kind = call->callee->yields, .operands = {place, last}};
    return last ? build(call, shape) : NULL;
}

static const cw_expr *parse_has_tag(const open_call *call) {
    cw_parser *parser = call->parser;
    const cw_expr *agent = NULL;
    if (parser->token.kind == CW_TOKEN_TEXT ||
        cw_token_scan(parser->token.end).kind == CW_TOKEN_CLOSE) {
        agent =
            cw_parser_build(parser, call->at, (cw_expr){.op = CW_OP_SELF, .type.kind = CW_AGENT});
    } else {
        agent = argument(call, 0, CW_AGENT);
        agent = agent && begin_argument(call, 1) ? agent : NULL;
    }
    cw_symbol tag;
    if (!agent || !cw_parser_symbol(parser, CW_NAME_TAG, &tag)) {
        return NULL;
    }
    return build(call, (cw_expr){.index = tag.index, .type.kind = CW_BOOL, .operands = {agent}});
}

static const cw_expr *parse_claimed(const open_call *call) {
    cw_expr shape = {
        .index = CW_TAG_CLAIMED, .type.kind = CW_BOOL, .operands = {argument(call, 0, CW_AGENT)}};
    return shape.operands[0] ? build(call, shape) : NULL;
}

static const cw_expr *parse_query(const open_call *call) {
    cw_symbol query;
    if (!cw_parser_symbol(call->parser, CW_NAME_QUERY, &query)) {
        return NULL;
    }
    cw_op op = call->callee->op;
    bool placed = query.type.kind == CW_AGENT || query.type.kind == CW_VEC3;
    if (op == CW_OP_NEAREST && query.in_list_order && placed) {
        return cw_nearest_result(call->parser, call->at, &query);
    }
    cw_type type = query.type;
    if (op == CW_OP_COUNT) {
        type = (cw_type){.kind = CW_INT};
    } else if (op == CW_OP_EXISTS) {
        type = (cw_type){.kind = CW_BOOL};
    }
    return build(call, (cw_expr){.index = query.index, .type = type, .reads = query.reads});
}

// Whether the argument that comes next is, or leads to, a list or a map rather than a query.
static bool at_collection(const cw_parser *parser) {
    if (parser->token.kind != CW_TOKEN_NAME) {
        return parser->token.kind == CW_TOKEN_OPEN;
    }
    cw_token_kind next = cw_token_scan(parser->token.end).kind;
    if (next != CW_TOKEN_CLOSE) {
        return next == CW_TOKEN_DOT || next == CW_TOKEN_OPEN || next == CW_TOKEN_OPEN_INDEX;
    }
    cw_word name;
    cw_token_word(&parser->token, &name);
    const cw_compiler *compiler = parser->compilation->compiler;
    cw_symbol query = {0};
    cw_error ignored = {0};
    return compiler->resolver->find(compiler->context, CW_NAME_QUERY, name.text, &query,
                                    &ignored) == CW_FOUND &&
           query.collection;
}

static const cw_expr *parse_count(const open_call *call) {
    if (!at_collection(call->parser)) {
        return parse_query(call);
    }
    cw_collection_ref ref;
    if (!cw_parse_collection(call->parser, &ref)) {
        return NULL;
    }
    if (!ref.collection->keys) {
        return cw_count_node(call->parser, call->at, ref);
    }
    return cw_expr_constant(cw_parser_arena(call->parser), (cw_type){.kind = CW_INT},
                            (cw_value){.number = ref.collection->size});
}

static const cw_expr *parse_index_of(const open_call *call) {
    cw_collection_ref list;
    return begin_argument(call, 0) && cw_parse_list(call->parser, false, &list) &&
                   begin_argument(call, 1)
               ? cw_parse_sought(call->parser, list)
               : NULL;
}

static const cw_expr *parse_contains(const open_call *call) {
    const cw_expr *zero =
        cw_expr_constant(cw_parser_arena(call->parser), (cw_type){.kind = CW_INT}, (cw_value){0});
    return cw_binary(call->parser, call->at, CW_OP_GREATER_EQUAL, parse_index_of(call), zero);
}

static const cw_expr *parse_aggregate(const open_call *call) {
    return cw_parse_aggregate(call->parser, call->at, call->callee->op);
}

static const cw_expr *parse_time_since(const open_call *call) {
    cw_symbol task;
    if (!cw_parser_symbol(call->parser, CW_NAME_TASK, &task)) {
        return NULL;
    }
    return build(call, (cw_expr){.index = task.index, .type.kind = CW_NUMBER});
}

// Whether the agent is remembered. A `.NAME` after the call turns it into that member.
static const cw_expr *parse_perceived(const open_call *call) {
    const cw_expr *agent = argument(call, 0, CW_AGENT);
    bool one_sense = agent && cw_parser_accept(call->parser, CW_TOKEN_COMMA);
    cw_symbol sense = {0};
    if (!agent || (one_sense && !cw_parser_symbol(call->parser, CW_NAME_SENSE, &sense))) {
        return NULL;
    }
    cw_symbol age; // so that a brain without senses can refuse the call
    if (!cw_parser_require(call->parser, call->at, CW_NAME_PERCEPT, "age", &age)) {
        return NULL;
    }
    uint32_t senses = one_sense ? 1U << sense.index : CW_EVERY_SENSE;
    return build(call, (cw_expr){.index = cw_percept_index(senses, CW_PERCEPT_KNOWN),
                                 .type.kind = CW_BOOL,
                                 .operands = {agent}});
}

static const function functions[] = {
    {"min", CW_OP_MIN, parse_extreme, "a, b, ...", 2, CW_NUMBER, CW_INT},
    {"max", CW_OP_MAX, parse_extreme, "a, b, ...", 2, CW_NUMBER, CW_INT},
    {"abs", CW_OP_ABS, parse_plain, "x", 1, CW_NUMBER, CW_INT},
    {"clamp", CW_OP_CLAMP, parse_plain, "x, low, high", 3, CW_NUMBER, CW_INT},
    {"floor", CW_OP_FLOOR, parse_plain, "x", 1, CW_NUMBER, CW_INT},
    {"sqrt", CW_OP_SQRT, parse_plain, "x", 1, CW_NUMBER, CW_NUMBER},
    {"round", CW_OP_ROUND, parse_plain, "x", 1, CW_NUMBER, CW_INT},
    {"pow", CW_OP_POW, parse_plain, "base, exponent", 2, CW_NUMBER, CW_NUMBER},
    {"sin", CW_OP_SIN, parse_plain, "radians", 1, CW_NUMBER, CW_NUMBER},
    {"cos", CW_OP_COS, parse_plain, "radians", 1, CW_NUMBER, CW_NUMBER},
    {"atan2", CW_OP_ATAN2, parse_plain, "y, x", 2, CW_NUMBER, CW_NUMBER},
    {"vec3", CW_OP_VEC3, parse_plain, "x, y, z", 3, CW_NUMBER, CW_VEC3},
    {"length", CW_OP_LENGTH, parse_plain, "v", 1, CW_VEC3, CW_NUMBER},
    {"normalize", CW_OP_NORMALIZE, parse_plain, "v", 1, CW_VEC3, CW_VEC3},
    {"dot", CW_OP_DOT, parse_plain, "a, b", 2, CW_VEC3, CW_NUMBER},
    {"random", CW_OP_RANDOM, parse_plain, "", 0, CW_NUMBER, CW_NUMBER},
    {"lerp", CW_OP_LERP, parse_lerp, .usage = "a, b, t"},
    {"distance", CW_OP_DISTANCE, parse_distance, "[from,] to", .yields = CW_NUMBER},
    {"distance_2d", CW_OP_DISTANCE_2D, parse_distance, "[from,] to", .yields = CW_NUMBER},
    {"path_length", CW_OP_PATH_LENGTH, parse_distance, "[from,] to", .yields = CW_NUMBER},
    {"reachable", CW_OP_REACHABLE, parse_distance, "[from,] to", .yields = CW_BOOL},
    {"visible", CW_OP_VISIBLE, parse_distance, "[from,] to", .yields = CW_BOOL},
    {"in_zone", CW_OP_IN_ZONE, parse_about_place, "[place,] 'zone'", .yields = CW_BOOL},
    {"random_point", CW_OP_RANDOM_POINT, parse_about_place, "[around,] within", .yields = CW_VEC3},
    {"has_tag", CW_OP_HAS_TAG, parse_has_tag, .usage = "[agent,] 'tag'"},
    {"claimed", CW_OP_HAS_TAG, parse_claimed, .usage = "agent"},
    {"perceived", CW_OP_PERCEIVED, parse_perceived, .usage = "agent [, 'sense']"},
    {"count", CW_OP_COUNT, parse_count, .usage = "query"},
    {"contains", CW_OP_FIND, parse_contains, .usage = "list, value"},
    {"index_of", CW_OP_FIND, parse_index_of, .usage = "list, value"},
    {"sum", CW_OP_SUM, parse_aggregate, .usage = "query, expression"},
    {"best", CW_OP_BEST, parse_aggregate, .usage = "query, expression"},
    {"exists", CW_OP_EXISTS, parse_query, .usage = "query"},
    {"nearest", CW_OP_NEAREST, parse_query, .usage = "query"},
    {"random_of", CW_OP_RANDOM_OF, parse_query, .usage = "query"},
    {"time_since", CW_OP_TIME_SINCE, parse_time_since, .usage = "task"},
};

static const function *find_function(const char *name) {
    for (size_t i = 0; i < CW_COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, name) == 0) {
            return &functions[i];
        }
    }
    return NULL;
}

bool cw_is_function(const char *name) {
    return find_function(name) != NULL;
}

static const function *take_function(cw_parser *parser) {
    cw_word name;
    cw_token_word(&parser->token, &name);
    const function *callee = find_function(name.text);
    if (callee) {
        cw_parser_advance(parser);
        return callee;
    }
    cw_nearest nearest = {.wanted = name.text};
    for (size_t i = 0; i < CW_COUNT_OF(functions); i++) {
        cw_nearest_offer(&nearest, functions[i].name);
    }
    cw_fail_unknown(parser->compilation->error, CW_INVALID, "function", name.text, nearest.best);
    cw_parser_locate(parser, parser->token.start);
    return NULL;
}

const cw_expr *cw_parse_call(cw_parser *parser) {
    open_call current = {.parser = parser, .at = parser->token.start};
    current.callee = take_function(parser);
    if (!current.callee || !cw_parser_expect(parser, CW_TOKEN_OPEN, "'('")) {
        return NULL;
    }
    const cw_expr *result = current.callee->parse(&current);
    if (!result || cw_parser_accept(parser, CW_TOKEN_CLOSE)) {
        return result;
    }
    cw_token_kind next = parser->token.kind;
    if (next == CW_TOKEN_COMMA || (current.callee->op == CW_OP_RANDOM && next != CW_TOKEN_END)) {
        fail_usage(&current);
    } else {
        cw_parser_expected(parser, "')'");
    }
    return NULL;
}
