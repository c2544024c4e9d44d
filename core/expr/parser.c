#include "expr/parser.h"

#include "base/c_locale.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// How many bytes of a text an error quotes on either side of the cause.
enum { EXCERPT_REACH = 48 };

static const char *const space_names[] = {
    [CW_NAME_VALUE] = "name", [CW_NAME_OWN] = "fact",    [CW_NAME_WORLD] = "world fact",
    [CW_NAME_OTHER] = "fact", [CW_NAME_QUERY] = "query", [CW_NAME_TAG] = "tag",
    [CW_NAME_TASK] = "task",  [CW_NAME_STATE] = "state", [CW_NAME_ROUTINE] = "routine",
    [CW_NAME_TEXT] = "text",  [CW_NAME_SENSE] = "sense", [CW_NAME_PERCEPT] = "pair fact",
};

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static uint32_t column_of(const char *text, const char *at) {
    uint32_t column = 1;
    for (; text < at; text++) {
        column += !continues_character(*text);
    }
    return column;
}

static const char *inlined_kind(const cw_parser *parser) {
    return parser->space == CW_NAME_ROUTINE ? "routine" : "define";
}

bool cw_parser_locate(const cw_parser *parser, const char *at) {
    cw_error *error = parser->compilation->error;
    if (error->column || error->line || error->path[0]) {
        return false; // it comes from something else that the resolver compiled
    }
    const char *start = at - parser->text > EXCERPT_REACH ? at - EXCERPT_REACH : parser->text;
    const char *end = at + strnlen(at, EXCERPT_REACH);
    while (start < at && continues_character(*start)) {
        start++;
    }
    while (end > at && continues_character(*end)) {
        end--;
    }
    char within[CW_LONGEST_NAME + 32] = "";
    if (parser->outer) {
        (void)snprintf(within, sizeof within, ", in %s '%s'", inlined_kind(parser), parser->name);
    }
    cw_fail(error, error->code, "%s (column %u of \"%s%.*s%s\"%s)", error->message,
            column_of(parser->text, at), start > parser->text ? "..." : "", (int)(end - start),
            start, *end ? "..." : "", within);
    for (; parser->outer; parser = parser->outer) {
        at = parser->outer_at;
    }
    error->column = column_of(parser->text, at);
    return false;
}

bool cw_parser_fail(const cw_parser *parser, const char *at, const char *format, ...) {
    char cause[2 * sizeof parser->compilation->error->message]; // cw_fail cuts it properly
    va_list arguments;
    va_start(arguments, format);
    (void)cw_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cw_fail(parser->compilation->error, CW_INVALID, "%s", cause);
    return cw_parser_locate(parser, at);
}

bool cw_parser_expected(const cw_parser *parser, const char *what) {
    const cw_token *token = &parser->token;
    if (token->kind == CW_TOKEN_INVALID) {
        return cw_parser_fail(parser, token->start, "%s", token->problem);
    }
    if (token->kind == CW_TOKEN_END) {
        return cw_parser_fail(parser, token->start, "expected %s, found the end", what);
    }
    const char *quote = token->kind == CW_TOKEN_TEXT ? "" : "'";
    bool equals = token->kind == CW_TOKEN_ASSIGNMENT && token->assignment == CW_SET;
    return cw_parser_fail(parser, token->start, "expected %s, found %s%.*s%s%s", what, quote,
                          (int)(token->end - token->start), token->start, quote,
                          equals ? "; '==' compares" : "");
}

bool cw_parser_unknown(const cw_parser *parser, const char *at, cw_namespace space,
                       cw_nearest nearest) {
    const cw_compiler *compiler = parser->compilation->compiler;
    compiler->resolver->offer(compiler->context, space, &nearest);
    cw_fail_unknown(parser->compilation->error, CW_INVALID, space_names[space], nearest.wanted,
                    nearest.best);
    return cw_parser_locate(parser, at);
}

void cw_parser_advance(cw_parser *parser) {
    parser->token = cw_token_scan(parser->token.end);
}

bool cw_parser_accept(cw_parser *parser, cw_token_kind kind) {
    if (parser->token.kind != kind) {
        return false;
    }
    cw_parser_advance(parser);
    return true;
}

bool cw_parser_expect(cw_parser *parser, cw_token_kind kind, const char *what) {
    return cw_parser_accept(parser, kind) || cw_parser_expected(parser, what);
}

bool cw_parser_word(cw_parser *parser, cw_token_kind kind, const char *what, cw_word *word) {
    word->text[0] = '\0';
    if (parser->token.kind == kind) {
        cw_token_word(&parser->token, word);
    }
    return cw_parser_expect(parser, kind, what);
}

bool cw_parser_finish(cw_parser *parser) {
    return cw_parser_expect(parser, CW_TOKEN_END, "an operator or the end");
}

bool cw_parser_spend(const cw_parser *parser, const char *at, size_t bytes, bool repeated) {
    size_t *inlined = repeated ? parser->compilation->compiler->inlined : NULL;
    parser->compilation->expanded += bytes;
    if (parser->compilation->expanded > CW_MOST_EXPANDED) {
        return cw_parser_fail(parser, at,
                              "too large: over %d bytes with its defines and routines written out",
                              CW_MOST_EXPANDED);
    }
    if (!inlined) {
        return true;
    }
    *inlined += bytes;
    return *inlined <= CW_MOST_INLINED ||
           cw_parser_fail(
               parser, at,
               "the brain is too large: its defines and routines expand to over %d bytes",
               CW_MOST_INLINED);
}

bool cw_parser_enter(const cw_parser *parser) {
    cw_compilation *compilation = parser->compilation;
    uint32_t most =
        compilation->compiler->depth ? compilation->compiler->depth : CW_DEFAULT_NESTING;
    if (++compilation->nesting <= most) {
        return true;
    }
    cw_parser_fail(parser, parser->token.start,
                   "nested more than %u deep (the limit 'expression_depth')", most);
    compilation->error->code = CW_OVER_LIMIT;
    return false;
}

void cw_parser_leave(const cw_parser *parser) {
    parser->compilation->nesting--;
}

bool cw_parser_open(cw_parser *parser, cw_compilation *compilation, const char *text) {
    *parser = (cw_parser){.compilation = compilation, .text = text, .token = cw_token_scan(text)};
    return cw_parser_spend(parser, text, strlen(text), false);
}

bool cw_parser_open_inlined(cw_parser *inner, const char *text) {
    const cw_parser *outer = inner->outer;
    for (const cw_parser *open = outer; open->outer; open = open->outer) {
        if (open->space == inner->space && open->index == inner->index) {
            return cw_parser_fail(outer, inner->outer_at, "%s '%s' uses itself, which is a cycle",
                                  inlined_kind(inner), inner->name);
        }
    }
    inner->compilation = outer->compilation;
    inner->text = text;
    inner->token = cw_token_scan(text);
    return cw_parser_spend(outer, inner->outer_at, strlen(text), true);
}

cw_lookup cw_parser_find(const cw_parser *parser, const char *at, cw_namespace space,
                         const char *name, cw_symbol *symbol) {
    const cw_compiler *compiler = parser->compilation->compiler;
    *symbol = (cw_symbol){0};
    cw_lookup lookup = compiler->resolver->find(compiler->context, space, name, symbol,
                                                parser->compilation->error);
    if (lookup == CW_REFUSED) {
        cw_parser_locate(parser, at);
    }
    return lookup;
}

bool cw_parser_require(const cw_parser *parser, const char *at, cw_namespace space,
                       const char *name, cw_symbol *symbol) {
    cw_lookup lookup = cw_parser_find(parser, at, space, name, symbol);
    if (lookup == CW_MISSING) {
        return cw_parser_unknown(parser, at, space, (cw_nearest){.wanted = name});
    }
    return lookup == CW_FOUND;
}

// A list or a map of the world is a query too, called `world.NAME`.
static bool take_world_list(cw_parser *parser, const char *at, const char *owner,
                            cw_symbol *symbol) {
    if (strcmp(owner, "world") != 0) {
        return cw_parser_fail(
            parser, at,
            "expected the name of a query; for another agent's list, declare a query with 'list'");
    }
    cw_word member;
    if (!cw_parser_word(parser, CW_TOKEN_NAME, "a name", &member)) {
        return false;
    }
    char name[sizeof member.text + sizeof "world."];
    (void)snprintf(name, sizeof name, "world.%s", member.text);
    return cw_parser_require(parser, at, CW_NAME_QUERY, name, symbol);
}

bool cw_parser_symbol(cw_parser *parser, cw_namespace space, cw_symbol *symbol) {
    const char *at = parser->token.start;
    bool tag = space == CW_NAME_TAG;
    cw_token_kind kind = tag || parser->token.kind == CW_TOKEN_TEXT ? CW_TOKEN_TEXT : CW_TOKEN_NAME;
    char what[32];
    (void)snprintf(what, sizeof what, tag ? "a %s in quotes" : "the name of a %s",
                   space_names[space]);
    cw_word word;
    if (!cw_parser_word(parser, kind, what, &word)) {
        return false;
    }
    if (!word.text[0]) {
        return cw_parser_fail(parser, at, "the name of a %s cannot be empty", space_names[space]);
    }
    if (space == CW_NAME_QUERY && cw_parser_accept(parser, CW_TOKEN_DOT)) {
        return take_world_list(parser, at, word.text, symbol);
    }
    return cw_parser_require(parser, at, space, word.text, symbol);
}

bool cw_parser_allows(const cw_parser *parser, const char *at, uint32_t reads) {
    return !(reads & CW_READS_RANDOM) || (parser->compilation->compiler->flags & CW_ALLOW_RANDOM) ||
           cw_parser_fail(parser, at, "random draws are not allowed here");
}

const cw_expr *cw_parser_build(const cw_parser *parser, const char *at, cw_expr shape) {
    const cw_expr *expr = cw_expr_build(cw_parser_arena(parser), shape);
    if (expr->height > CW_MOST_HEIGHT) {
        cw_parser_fail(parser, at, "more than %d operations deep", CW_MOST_HEIGHT);
        parser->compilation->error->code = CW_OVER_LIMIT;
        return NULL;
    }
    if (expr->size > CW_MOST_EXPANDED) {
        cw_parser_fail(parser, at, "too large: over %d operations", CW_MOST_EXPANDED);
        return NULL;
    }
    return cw_parser_allows(parser, at, expr->reads) ? expr : NULL;
}
