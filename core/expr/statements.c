// The grammar of statements.
#include "expr/parser.h"

#include <string.h>

// A statement in the making, with the reads of its expressions.
typedef struct {
    cw_statement statement;
    uint32_t reads;
} draft;

static uint32_t flags_of(const cw_parser *parser) {
    return parser->compilation->compiler->flags;
}

static const char *keep_word(const cw_parser *parser, const cw_word *word) {
    return cw_arena_text(cw_parser_arena(parser), word->text, strlen(word->text));
}

static const cw_expr *parse_place(cw_parser *parser) {
    const char *at = parser->token.start;
    if (parser->token.kind != CW_TOKEN_NAME && parser->token.kind != CW_TOKEN_OPEN) {
        cw_parser_expected(parser, "a statement");
        return NULL;
    }
    const cw_expr *place = cw_parse_operand(parser);
    if (!place) {
        return NULL;
    }
    if (parser->token.kind != CW_TOKEN_ASSIGNMENT) {
        cw_parser_expected(parser, "'=', '+=', '-=' or '*='");
        return NULL;
    }
    if (place->op != CW_OP_FACT && place->op != CW_OP_WORLD && place->op != CW_OP_OTHER &&
        place->op != CW_OP_PICK) {
        cw_parser_fail(parser, at, "only a %sfact can be assigned",
                       place->op == CW_OP_COMPONENT ? "whole " : "");
        return NULL;
    }
    return place;
}

// Constants are not compared: places that differ only in those count as one.
static bool is_same(const cw_expr *left, const cw_expr *right) {
    if (!left || !right) {
        return left == right;
    }
    return left->op == right->op && left->index == right->index &&
           is_same(left->operands[0], right->operands[0]) &&
           is_same(left->operands[1], right->operands[1]) &&
           is_same(left->operands[2], right->operands[2]);
}

static bool contains(const cw_expr *expr, const cw_expr *part) {
    return expr && (is_same(expr, part) || contains(expr->operands[0], part) ||
                    contains(expr->operands[1], part) || contains(expr->operands[2], part));
}

static bool reads_dt(const cw_expr *expr) {
    if (expr && expr->op == CW_OP_SUM) {
        return reads_dt(expr->body);
    }
    return expr && (expr->reads & CW_READS_CLOCK) &&
           (expr->op == CW_OP_DT || reads_dt(expr->operands[0]) || reads_dt(expr->operands[1]) ||
            reads_dt(expr->operands[2]));
}

// Whether it is `place + …` or `place - …`, perhaps within bounds.
static bool adds_to(const cw_expr *expr, const cw_expr *place) {
    if (is_same(expr, place)) {
        return true;
    }
    if (expr->op == CW_OP_ADD || expr->op == CW_OP_MIN || expr->op == CW_OP_MAX) {
        return adds_to(expr->operands[0], place) || adds_to(expr->operands[1], place);
    }
    return (expr->op == CW_OP_SUBTRACT || expr->op == CW_OP_CLAMP) &&
           adds_to(expr->operands[0], place);
}

// A number has one too, since its owner may declare it an int.
static cw_fraction_rule fraction_rule(const cw_statement *assignment) {
    const cw_expr *result = assignment->result;
    bool sets = assignment->assignment == CW_SET;
    if (!cw_is_numeric(assignment->place) || (sets && !contains(result, assignment->place))) {
        return CW_FRACTION_DROPPED;
    }
    if (result->type.kind == CW_INT) {
        return CW_FRACTION_KEPT;
    }
    if (reads_dt(assignment->value)) {
        return CW_FRACTION_RATE;
    }
    return !sets || adds_to(result, assignment->place) ? CW_FRACTION_SUMMED : CW_FRACTION_KEPT;
}

static bool parse_assignment(cw_parser *parser, draft *out) {
    static const cw_op ops[] = {
        [CW_INCREASE] = CW_OP_ADD, [CW_DECREASE] = CW_OP_SUBTRACT, [CW_SCALE] = CW_OP_MULTIPLY};
    const cw_expr *place = parse_place(parser);
    if (!place) {
        return false;
    }
    cw_token sign = parser->token;
    cw_parser_advance(parser);
    if (sign.assignment != CW_SET && !cw_is_numeric(place) && place->type.kind != CW_VEC3) {
        return cw_parser_fail(parser, sign.start, "'%.2s' does not apply to %s", sign.start,
                              cw_describe(parser, place->type));
    }
    const cw_expr *value = cw_parse_as(
        parser, sign.assignment == CW_SCALE ? (cw_type){.kind = CW_NUMBER} : place->type);
    const cw_expr *result = sign.assignment == CW_SET
                                ? value
                                : cw_binary(parser, sign.start, ops[sign.assignment], place, value);
    if (!result) {
        return false;
    }
    out->statement.assignment = sign.assignment;
    out->statement.place = place;
    out->statement.value = value;
    out->statement.result = result;
    out->statement.fraction = fraction_rule(&out->statement);
    out->reads = place->reads | result->reads;
    return true;
}

static bool parse_tag(cw_parser *parser, draft *out) {
    cw_symbol tag = {0};
    bool parsed = cw_parser_symbol(parser, CW_NAME_TAG, &tag);
    out->statement.index = tag.index;
    return parsed;
}

static bool parse_state(cw_parser *parser, draft *out) {
    cw_symbol state = {0};
    bool parsed = cw_parser_symbol(parser, CW_NAME_STATE, &state);
    out->statement.index = state.index;
    return parsed;
}

// Takes `NAME =`, where the name is none of the `count` before it.
static const char *parse_argument_name(cw_parser *parser, const cw_argument *earlier,
                                       uint32_t count) {
    const char *at = parser->token.start;
    cw_word name;
    if (!cw_parser_word(parser, CW_TOKEN_NAME, "NAME = VALUE", &name)) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(earlier[i].name, name.text) == 0) {
            cw_parser_fail(parser, at, "'%s' is given twice", name.text);
            return NULL;
        }
    }
    if (parser->token.kind != CW_TOKEN_ASSIGNMENT || parser->token.assignment != CW_SET) {
        cw_parser_expected(parser, "'=' and a value");
        return NULL;
    }
    cw_parser_advance(parser);
    return keep_word(parser, &name);
}

static const cw_expr *parse_field(cw_parser *parser, const char *name_at, cw_argument *field) {
    (void)name_at;
    (void)field;
    const char *at = parser->token.start;
    return cw_settle(parser, at, cw_parse_expression(parser));
}

// Where the expression reads that member of a perception, or NULL.
static const cw_expr *find_percept(const cw_expr *expr, uint32_t member) {
    if (expr->op == CW_OP_PERCEIVED && cw_percept_member(expr->index) == member) {
        return expr;
    }
    const cw_expr *found = NULL;
    for (uint32_t i = 0; !found && i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        found = find_percept(expr->operands[i], member);
    }
    return found;
}

static const cw_expr *parse_percept(cw_parser *parser, const char *name_at, cw_argument *percept) {
    cw_symbol member;
    if (!cw_parser_require(parser, name_at, CW_NAME_PERCEPT, percept->name, &member)) {
        return NULL;
    }
    if (member.index < CW_PERCEPT_POSITION) {
        cw_parser_fail(parser, name_at, "only 'position' and pair facts can be given");
        return NULL;
    }
    percept->member = member.index;
    const cw_expr *value = cw_parse_as(parser, member.type);
    const cw_expr *place = value ? find_percept(value, member.index) : NULL;
    if (place) {
        percept->fraction = fraction_rule(
            &(cw_statement){.assignment = CW_SET, .place = place, .value = value, .result = value});
    }
    return value;
}

// Any number of `, NAME = VALUE`. `whose` is as in "an event".
static bool parse_arguments(cw_parser *parser, draft *out, const char *whose,
                            const cw_expr *(*parse_value)(cw_parser *, const char *,
                                                          cw_argument *)) {
    cw_argument arguments[CW_MOST_ARGUMENTS] = {0};
    uint32_t count = 0;
    for (; cw_parser_accept(parser, CW_TOKEN_COMMA); count++) {
        const char *at = parser->token.start;
        if (count == CW_MOST_ARGUMENTS) {
            return cw_parser_fail(parser, at, "%s has at most %d values", whose, CW_MOST_ARGUMENTS);
        }
        arguments[count].name = parse_argument_name(parser, arguments, count);
        arguments[count].value =
            arguments[count].name ? parse_value(parser, at, &arguments[count]) : NULL;
        if (!arguments[count].value) {
            return false;
        }
        out->reads |= arguments[count].value->reads;
    }
    out->statement.arguments =
        cw_arena_copy(cw_parser_arena(parser), arguments, count * sizeof *arguments);
    out->statement.argument_count = count;
    return true;
}

static bool parse_event(cw_parser *parser, draft *out) {
    const char *at = parser->token.start;
    cw_word name;
    if (!cw_parser_word(parser, CW_TOKEN_TEXT, "the event's name in quotes", &name)) {
        return false;
    }
    if (!name.text[0]) {
        return cw_parser_fail(parser, at, "the name of an event cannot be empty");
    }
    out->statement.name = keep_word(parser, &name);
    return parse_arguments(parser, out, "an event", parse_field);
}

// Takes the name of a query if that is what comes next.
static cw_lookup parse_audience(cw_parser *parser, draft *out) {
    const char *at = parser->token.start;
    cw_token_kind after = cw_token_scan(parser->token.end).kind;
    if (parser->token.kind != CW_TOKEN_NAME ||
        (after != CW_TOKEN_COMMA && after != CW_TOKEN_CLOSE)) {
        return CW_MISSING;
    }
    cw_word name;
    cw_token_word(&parser->token, &name);
    cw_symbol query;
    cw_lookup lookup = cw_parser_find(parser, at, CW_NAME_QUERY, name.text, &query);
    if (lookup != CW_FOUND) {
        return lookup;
    }
    if (query.type.kind != CW_AGENT) {
        cw_parser_fail(parser, at, "query '%s' does not find agents", name.text);
        return CW_REFUSED;
    }
    cw_parser_advance(parser);
    out->statement.index = query.index;
    out->reads = query.reads | CW_READS_QUERY;
    return cw_parser_allows(parser, at, query.reads) ? CW_FOUND : CW_REFUSED;
}

// A query of agents, or an agent.
static bool parse_whom(cw_parser *parser, draft *out) {
    cw_lookup audience = parse_audience(parser, out);
    if (audience == CW_MISSING) {
        out->statement.value = cw_parse_as(parser, (cw_type){.kind = CW_AGENT});
        if (!out->statement.value) {
            return false;
        }
        out->reads = out->statement.value->reads;
    }
    return audience != CW_REFUSED;
}

static bool parse_send(cw_parser *parser, draft *out) {
    return parse_whom(parser, out) && cw_parser_expect(parser, CW_TOKEN_COMMA, "','") &&
           parse_event(parser, out);
}

static bool parse_sense(cw_parser *parser, draft *out) {
    cw_symbol sense = {0};
    bool parsed = cw_parser_symbol(parser, CW_NAME_SENSE, &sense);
    out->statement.sense = sense.index;
    return parsed;
}

static bool parse_perceive(cw_parser *parser, draft *out) {
    return parse_whom(parser, out) && cw_parser_expect(parser, CW_TOKEN_COMMA, "',' and a sense") &&
           parse_sense(parser, out) && parse_arguments(parser, out, "a perception", parse_percept);
}

static bool parse_forget(cw_parser *parser, draft *out) {
    cw_symbol age; // so that a brain without senses can refuse the statement
    out->statement.sense = CW_NONE;
    return cw_parser_require(parser, parser->token.start, CW_NAME_PERCEPT, "age", &age) &&
           parse_whom(parser, out) &&
           (!cw_parser_accept(parser, CW_TOKEN_COMMA) || parse_sense(parser, out));
}

typedef struct {
    const char *name;
    cw_verb verb;
    bool (*parse)(cw_parser *parser, draft *out); // what is between the brackets
} command;

static const command commands[] = {
    {"add_tag", CW_DO_ADD_TAG, parse_tag},
    {"remove_tag", CW_DO_REMOVE_TAG, parse_tag},
    {"emit", CW_DO_EMIT, parse_event},
    {"send", CW_DO_SEND, parse_send},
    {"goto", CW_DO_GOTO, parse_state},
    {"next", CW_DO_NEXT, NULL},
    {"perceive", CW_DO_PERCEIVE, parse_perceive},
    {"forget", CW_DO_FORGET, parse_forget},
};

// These may stand for many statements, and are allowed among effects.
typedef struct {
    const char *name;
    bool (*parse)(cw_parser *parser, cw_statement_list *out);
} list_command;

static const list_command list_commands[] = {
    {"append", cw_parse_append},
    {"remove_at", cw_parse_remove_at},
    {"clear", cw_parse_clear},
};

static bool check_not_effect(const cw_parser *parser, const char *name) {
    return !(flags_of(parser) & CW_ONLY_ASSIGNMENTS) ||
           cw_parser_fail(parser, parser->token.start,
                          "only assignments are allowed here, not '%s'", name);
}

// Takes a name and its opening bracket.
static void skip_call_head(cw_parser *parser) {
    cw_parser_advance(parser);
    cw_parser_advance(parser);
}

static bool parse_command(cw_parser *parser, const char *name, draft *out) {
    const char *at = parser->token.start;
    cw_nearest nearest = {.wanted = name};
    for (const command *known = commands; known < commands + CW_COUNT_OF(commands); known++) {
        if (strcmp(known->name, name) != 0) {
            cw_nearest_offer(&nearest, known->name);
            continue;
        }
        if (!check_not_effect(parser, name)) {
            return false;
        }
        if ((known->verb == CW_DO_GOTO || known->verb == CW_DO_NEXT) &&
            !(flags_of(parser) & CW_ALLOW_GOTO)) {
            return cw_parser_fail(parser, at, "'%s' belongs in a machine's statements", name);
        }
        skip_call_head(parser);
        out->statement.verb = known->verb;
        return (!known->parse || known->parse(parser, out)) &&
               cw_parser_expect(parser, CW_TOKEN_CLOSE, "')'");
    }
    for (size_t i = 0; i < CW_COUNT_OF(list_commands); i++) {
        cw_nearest_offer(&nearest, list_commands[i].name);
    }
    return cw_parser_unknown(parser, at, CW_NAME_ROUTINE, nearest);
}

static bool parse_statement(cw_parser *parser, cw_statement_list *list);

// Parses one statement, which may stand for many, into the arena.
static bool parse_block(cw_parser *parser, cw_statements *out) {
    cw_statement_list list = {0};
    bool parsed = parse_statement(parser, &list);
    if (parsed) {
        out->items = cw_arena_copy(cw_parser_arena(parser), list.statements.items,
                                   list.statements.count * sizeof(cw_statement));
        out->count = (uint32_t)list.statements.count;
        out->reads = list.reads;
    }
    CW_FREE_VECTOR(list.statements);
    return parsed;
}

static bool parse_if(cw_parser *parser, draft *out) {
    if (!check_not_effect(parser, "if")) {
        return false;
    }
    cw_parser_advance(parser);
    const cw_expr *condition = cw_parse_as(parser, (cw_type){.kind = CW_BOOL});
    if (!condition || !cw_parser_expect(parser, CW_TOKEN_COLON, "':'") ||
        !parse_block(parser, &out->statement.body)) {
        return false;
    }
    out->statement.verb = CW_DO_IF;
    out->statement.value = condition;
    out->reads = condition->reads | out->statement.body.reads;
    return true;
}

static bool inline_routine(cw_parser *parser, const char *name, const cw_symbol *routine,
                           cw_statement_list *list) {
    cw_parser inner = {.outer = parser,
                       .outer_at = parser->token.start,
                       .space = CW_NAME_ROUTINE,
                       .index = routine->index,
                       .name = name};
    skip_call_head(parser);
    if (!cw_parser_expect(parser, CW_TOKEN_CLOSE, "')', as a routine takes no arguments")) {
        return false;
    }
    for (uint32_t i = 0; i < routine->line_count; i++) {
        if (!cw_parser_open_inlined(&inner, routine->lines[i]) || !parse_statement(&inner, list) ||
            !cw_parser_finish(&inner)) {
            return false;
        }
    }
    return true;
}

bool cw_parser_admit(const cw_parser *parser, const char *at, const cw_statement *statement) {
    const cw_compiler *compiler = parser->compilation->compiler;
    return !compiler->resolver->accept ||
           compiler->resolver->accept(compiler->context, statement, parser->compilation->error) ||
           cw_parser_locate(parser, at);
}

static bool append(const cw_parser *parser, const char *at, const draft *finished,
                   cw_statement_list *list) {
    if (finished->statement.place && finished->statement.place->op == CW_OP_PICK) {
        return cw_assign_entry(parser, at, &finished->statement, list);
    }
    if (!cw_parser_admit(parser, at, &finished->statement)) {
        return false;
    }
    CW_PUSH(list->statements, finished->statement);
    list->reads |= finished->reads;
    return true;
}

static bool parse_any(cw_parser *parser, cw_statement_list *list) {
    const char *at = parser->token.start;
    cw_token_kind second = cw_token_scan(parser->token.end).kind;
    draft out = {.statement = {.verb = CW_DO_ASSIGN, .index = CW_NONE}};
    if (cw_token_is_name(&parser->token, "if") && second != CW_TOKEN_ASSIGNMENT &&
        second != CW_TOKEN_DOT && second != CW_TOKEN_OPEN_INDEX) {
        return parse_if(parser, &out) && append(parser, at, &out, list);
    }
    if (parser->token.kind == CW_TOKEN_NAME && second == CW_TOKEN_OPEN) {
        cw_word name;
        cw_token_word(&parser->token, &name);
        cw_symbol routine;
        cw_lookup lookup = cw_parser_find(parser, at, CW_NAME_ROUTINE, name.text, &routine);
        if (lookup != CW_MISSING) {
            return lookup == CW_FOUND && inline_routine(parser, name.text, &routine, list);
        }
        for (size_t i = 0; i < CW_COUNT_OF(list_commands); i++) {
            if (strcmp(list_commands[i].name, name.text) == 0) {
                skip_call_head(parser);
                return list_commands[i].parse(parser, list) &&
                       cw_parser_expect(parser, CW_TOKEN_CLOSE, "')'");
            }
        }
        if (!cw_is_function(name.text)) { // which may begin a place: `nearest(foes).hp -= 1`
            return parse_command(parser, name.text, &out) && append(parser, at, &out, list);
        }
    }
    return parse_assignment(parser, &out) && append(parser, at, &out, list);
}

static bool parse_statement(cw_parser *parser, cw_statement_list *list) {
    if (!cw_parser_enter(parser)) {
        return false;
    }
    bool parsed = parse_any(parser, list);
    cw_parser_leave(parser);
    return parsed;
}

bool cw_compile_statement(const cw_compiler *compiler, const char *text, cw_statements *out,
                          cw_error *error) {
    cw_compilation compilation = {.compiler = compiler, .error = error};
    cw_parser parser;
    cw_statements compiled;
    if (!cw_parser_open(&parser, &compilation, text) || !parse_block(&parser, &compiled) ||
        !cw_parser_finish(&parser)) {
        return false;
    }
    *out = compiled;
    return true;
}
