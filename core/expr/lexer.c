#include "expr/lexer.h"

#include "base/c_locale.h"

#include <string.h>

typedef struct {
    const char *spelling;
    cw_token_kind kind;
    int meaning;
} fixed_token;

// A spelling comes before those that begin it.
static const fixed_token fixed_tokens[] = {
    {"and", CW_TOKEN_OPERATOR, CW_OP_AND},
    {"or", CW_TOKEN_OPERATOR, CW_OP_OR},
    {"not", CW_TOKEN_OPERATOR, CW_OP_NOT},
    {"&&", CW_TOKEN_OPERATOR, CW_OP_AND},
    {"||", CW_TOKEN_OPERATOR, CW_OP_OR},
    {"==", CW_TOKEN_OPERATOR, CW_OP_EQUAL},
    {"!=", CW_TOKEN_OPERATOR, CW_OP_NOT_EQUAL},
    {"<=", CW_TOKEN_OPERATOR, CW_OP_LESS_EQUAL},
    {">=", CW_TOKEN_OPERATOR, CW_OP_GREATER_EQUAL},
    {"+=", CW_TOKEN_ASSIGNMENT, CW_INCREASE},
    {"-=", CW_TOKEN_ASSIGNMENT, CW_DECREASE},
    {"*=", CW_TOKEN_ASSIGNMENT, CW_SCALE},
    {"=", CW_TOKEN_ASSIGNMENT, CW_SET},
    {"!", CW_TOKEN_OPERATOR, CW_OP_NOT},
    {"<", CW_TOKEN_OPERATOR, CW_OP_LESS},
    {">", CW_TOKEN_OPERATOR, CW_OP_GREATER},
    {"+", CW_TOKEN_OPERATOR, CW_OP_ADD},
    {"-", CW_TOKEN_OPERATOR, CW_OP_SUBTRACT},
    {"*", CW_TOKEN_OPERATOR, CW_OP_MULTIPLY},
    {"/", CW_TOKEN_OPERATOR, CW_OP_DIVIDE},
    {"%", CW_TOKEN_OPERATOR, CW_OP_MODULO},
    {"(", CW_TOKEN_OPEN, 0},
    {")", CW_TOKEN_CLOSE, 0},
    {"[", CW_TOKEN_OPEN_INDEX, 0},
    {"]", CW_TOKEN_CLOSE_INDEX, 0},
    {",", CW_TOKEN_COMMA, 0},
    {".", CW_TOKEN_DOT, 0},
    {"?", CW_TOKEN_QUESTION, 0},
    {":", CW_TOKEN_COLON, 0},
};

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

// What is wrong with a character that a word processor puts in place of a plain one, or NULL.
static const char *typographic_slip(const char *at) {
    static const char quote[] = "a curly quote; use a straight one (')";
    static const char space[] = "a no-break or other special space; use a plain space";
    static const char dash[] = "a typographic dash; use a plain minus sign (-)";
    // UTF-8 keeps the order of code points, so these are ranges of them.
    static const struct {
        const char *first, *last, *problem;
    } slips[] = {
        {"\u00AB", "\u00AB", quote}, {"\u00BB", "\u00BB", quote}, {"\u2018", "\u201F", quote},
        {"\u00A0", "\u00A0", space}, {"\u2000", "\u200B", space}, {"\u202F", "\u202F", space},
        {"\u3000", "\u3000", space}, {"\u2010", "\u2015", dash},  {"\u2212", "\u2212", dash},
    };
    for (size_t i = 0; i < CW_COUNT_OF(slips); i++) {
        size_t length = strlen(slips[i].first);
        if (strncmp(at, slips[i].first, length) >= 0 && strncmp(at, slips[i].last, length) <= 0) {
            return slips[i].problem;
        }
    }
    return NULL;
}

static bool is_letter(const char *at) {
    return (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || *at == '_' ||
           ((unsigned char)*at >= 0x80 && !typographic_slip(at));
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at)) {
        at++;
    }
    return at;
}

static const char *skip_word(const char *at) {
    while (is_letter(at) || is_digit(*at)) {
        at++;
    }
    return at;
}

static cw_token invalid(const char *start, const char *problem) {
    return (cw_token){.kind = CW_TOKEN_INVALID, .start = start, .end = start, .problem = problem};
}

static cw_token scan_number(const char *start) {
    const char *whole_end = skip_digits(start);
    const char *end = *whole_end == '.' ? skip_digits(whole_end + 1) : whole_end;
    if (*end == 'e' || *end == 'E') {
        const char *digits = end + (end[1] == '+' || end[1] == '-' ? 2 : 1);
        end = is_digit(*digits) ? skip_digits(digits) : end;
    }
    if (is_letter(end) || *end == '.') {
        return invalid(start, "malformed number");
    }
    double number = cw_strtod(start, NULL);
    if (number > DBL_MAX) {
        return invalid(start, "the number is too large");
    }
    cw_token_kind kind = end == whole_end && number <= INT32_MAX ? CW_TOKEN_INT : CW_TOKEN_NUMBER;
    return (cw_token){.kind = kind, .start = start, .end = end, .number = number};
}

static cw_token scan_text(const char *start) {
    const char *at = start + 1;
    for (size_t length = 0; *at != *start; at++, length++) {
        if (!*at) {
            return invalid(start, "the quote is never closed");
        }
        if (length == CW_LONGEST_NAME) {
            return invalid(start, "the text is longer than 255 bytes");
        }
        if (*at == '\\') {
            if (at[1] != '\\' && at[1] != '\'' && at[1] != '"') {
                return invalid(at, "a backslash must be followed by a quote or a backslash");
            }
            at++;
        }
    }
    return (cw_token){.kind = CW_TOKEN_TEXT, .start = start, .end = at + 1};
}

// A keyword, a name or a sign.
static cw_token scan_other(const char *start) {
    const char *word_end = skip_word(start);
    for (size_t i = 0; i < CW_COUNT_OF(fixed_tokens); i++) {
        const fixed_token *fixed = &fixed_tokens[i];
        if (fixed->spelling[0] != *start) {
            continue;
        }
        size_t length = strlen(fixed->spelling);
        if (strncmp(start, fixed->spelling, length) == 0 && word_end <= start + length) {
            cw_token token = {.kind = fixed->kind, .start = start, .end = start + length};
            if (fixed->kind == CW_TOKEN_ASSIGNMENT) {
                token.assignment = (cw_assignment)fixed->meaning;
            } else {
                token.op = (cw_op)fixed->meaning;
            }
            return token;
        }
    }
    if (word_end == start) {
        const char *slip = typographic_slip(start);
        return invalid(start, slip ? slip : "unexpected character");
    }
    if (word_end - start > CW_LONGEST_NAME) {
        return invalid(start, "the name is longer than 255 bytes");
    }
    return (cw_token){.kind = CW_TOKEN_NAME, .start = start, .end = word_end};
}

cw_token cw_token_scan(const char *at) {
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') {
        at++;
    }
    if (!*at) {
        return (cw_token){.kind = CW_TOKEN_END, .start = at, .end = at};
    }
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        return scan_number(at);
    }
    return *at == '\'' || *at == '"' ? scan_text(at) : scan_other(at);
}

void cw_token_word(const cw_token *token, cw_word *word) {
    size_t quote = token->kind == CW_TOKEN_TEXT;
    char *out = word->text;
    for (const char *at = token->start + quote; at < token->end - quote; at++) {
        at += *at == '\\';
        *out++ = *at;
    }
    *out = '\0';
}

bool cw_token_is_name(const cw_token *token, const char *name) {
    size_t length = (size_t)(token->end - token->start);
    return token->kind == CW_TOKEN_NAME && strlen(name) == length &&
           memcmp(token->start, name, length) == 0;
}

const char *cw_operator_spelling(cw_op op) {
    for (size_t i = 0; i < CW_COUNT_OF(fixed_tokens); i++) {
        if (fixed_tokens[i].kind == CW_TOKEN_OPERATOR && fixed_tokens[i].meaning == (int)op) {
            return fixed_tokens[i].spelling;
        }
    }
    return NULL;
}

bool cw_is_identifier(const char *name) {
    cw_token token = cw_token_scan(name);
    return token.kind == CW_TOKEN_NAME && token.start == name && !*token.end;
}
