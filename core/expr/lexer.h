// Splits text into tokens, which point into it. Private to this layer.
#pragma once

#include "expr/compile.h"

typedef enum {
    CW_TOKEN_END,
    CW_TOKEN_INVALID,
    CW_TOKEN_NAME,
    CW_TOKEN_INT,
    CW_TOKEN_NUMBER,
    CW_TOKEN_TEXT,
    CW_TOKEN_OPERATOR,
    CW_TOKEN_ASSIGNMENT,
    CW_TOKEN_OPEN,
    CW_TOKEN_CLOSE,
    CW_TOKEN_OPEN_INDEX,
    CW_TOKEN_CLOSE_INDEX,
    CW_TOKEN_COMMA,
    CW_TOKEN_DOT,
    CW_TOKEN_QUESTION,
    CW_TOKEN_COLON,
} cw_token_kind;

typedef struct {
    cw_token_kind kind;
    const char *start, *end;
    union {
        double number;
        cw_op op; // `-` is CW_OP_SUBTRACT
        cw_assignment assignment;
        const char *problem; // of an invalid token
    };
} cw_token;

typedef struct {
    char text[CW_LONGEST_NAME + 1];
} cw_word;

// The first token at or after `at`.
cw_token cw_token_scan(const char *at);
// A name, or a text without its quotes and escapes.
void cw_token_word(const cw_token *token, cw_word *word);
bool cw_token_is_name(const cw_token *token, const char *name);
// How an operator is written; NULL for any other op.
const char *cw_operator_spelling(cw_op op);
