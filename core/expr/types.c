// Which types go together, and the conversions between quoted texts, enums and the brain's texts.
#include "expr/parser.h"

#include <string.h>

typedef struct {
    cw_expr node;
    const char *text;
} quoted_text;

static cw_type text_type(const cw_parser *parser) {
    return (cw_type){CW_ENUM, parser->compilation->compiler->texts};
}

static bool is_text(const cw_parser *parser, cw_type type) {
    return type.kind == CW_ENUM && type.labels == text_type(parser).labels;
}

static bool is_unsettled(cw_type type) {
    return type.kind == CW_ENUM && !type.labels;
}

const char *cw_describe(const cw_parser *parser, cw_type type) {
    return is_unsettled(type) || is_text(parser, type) ? "a text" : cw_kind_phrase(type.kind);
}

const cw_expr *cw_unsettled_text(const cw_parser *parser, const char *text) {
    quoted_text *quoted = CW_NEW(cw_parser_arena(parser), quoted_text, 1);
    quoted->node = (cw_expr){.op = CW_OP_CONSTANT, .type.kind = CW_ENUM, .height = 1, .size = 1};
    quoted->text = cw_arena_text(cw_parser_arena(parser), text, strlen(text));
    return &quoted->node;
}

static bool fail_label(const cw_parser *parser, const char *at, const cw_labels *labels,
                       const char *label) {
    cw_nearest nearest = {.wanted = label};
    for (uint32_t i = 0; i < labels->count; i++) {
        cw_nearest_offer(&nearest, labels->names[i]);
    }
    cw_fail_unknown(parser->compilation->error, CW_INVALID, "value", label, nearest.best);
    return cw_parser_locate(parser, at);
}

static const cw_expr *settle_as(const cw_parser *parser, const char *at, const cw_expr *expr,
                                cw_type type) {
    if (expr->op == CW_OP_CHOOSE) {
        const cw_expr *yes = cw_convert(parser, at, expr->operands[1], type);
        const cw_expr *no = yes ? cw_convert(parser, at, expr->operands[2], type) : NULL;
        return cw_choice(parser, at, expr->operands[0], yes, no);
    }
    const char *text = ((const quoted_text *)expr)->text;
    cw_symbol symbol = {0};
    if (is_text(parser, type)) {
        if (!cw_parser_require(parser, at, CW_NAME_TEXT, text, &symbol)) {
            return NULL;
        }
    } else {
        symbol.index = cw_labels_find(type.labels, text);
        if (symbol.index == CW_NONE) {
            fail_label(parser, at, type.labels, text);
            return NULL;
        }
    }
    return cw_expr_constant(cw_parser_arena(parser), type, (cw_value){.number = symbol.index});
}

static bool add_texts(const cw_parser *parser, const char *at, const cw_labels *labels) {
    for (uint32_t i = 0; i < labels->count; i++) {
        cw_symbol symbol;
        if (!cw_parser_require(parser, at, CW_NAME_TEXT, labels->names[i], &symbol)) {
            return false;
        }
    }
    return true;
}

// The first of `labels` that `others` holds, or that it lacks; NULL when there is none.
static const char *first_label(const cw_labels *labels, const cw_labels *others, bool held) {
    cw_names names = {0};
    for (uint32_t i = 0; i < others->count; i++) {
        cw_names_add(&names, others->names[i]);
    }
    uint32_t i = 0;
    while (i < labels->count && (cw_names_find(&names, labels->names[i]) != CW_NONE) != held) {
        i++;
    }
    cw_names_free(&names);
    return i < labels->count ? labels->names[i] : NULL;
}

static bool check_relabel(const cw_parser *parser, const char *at, cw_type from, cw_type to) {
    if (is_text(parser, from)) {
        return true;
    }
    if (is_text(parser, to)) {
        return cw_parser_spend(parser, at, from.labels->count, true) &&
               add_texts(parser, at, from.labels);
    }
    if (!cw_parser_spend(parser, at, (size_t)from.labels->count + to.labels->count, true)) {
        return false;
    }
    const char *missing = first_label(from.labels, to.labels, false);
    return !missing ||
           cw_parser_fail(parser, at, "this may be '%s', which the enum that it goes into lacks",
                          missing);
}

// The brain's texts still grow, so nothing else is the same as they are.
static bool same_labels(const cw_parser *parser, cw_type left, cw_type right) {
    return is_text(parser, left) == is_text(parser, right) && cw_type_equal(left, right);
}

const cw_expr *cw_convert(const cw_parser *parser, const char *at, const cw_expr *expr,
                          cw_type type) {
    if (!expr || (cw_is_numeric(expr) && (type.kind == CW_INT || type.kind == CW_NUMBER))) {
        return expr;
    }
    if (expr->type.kind != type.kind) {
        cw_parser_fail(parser, at, "expected %s, found %s", cw_describe(parser, type),
                       cw_describe(parser, expr->type));
        return NULL;
    }
    if (type.kind != CW_ENUM || same_labels(parser, expr->type, type)) {
        return expr;
    }
    if (is_unsettled(expr->type)) {
        return settle_as(parser, at, expr, type);
    }
    if (!check_relabel(parser, at, expr->type, type)) {
        return NULL;
    }
    return cw_parser_build(parser, at,
                           (cw_expr){.op = CW_OP_RELABEL, .type = type, .operands = {expr}});
}

const cw_expr *cw_settle(const cw_parser *parser, const char *at, const cw_expr *expr) {
    return expr && is_unsettled(expr->type) ? settle_as(parser, at, expr, text_type(parser)) : expr;
}

const cw_expr *cw_settle_alone(const cw_parser *parser, const char *at, const cw_expr *expr) {
    if (!expr || expr->op != CW_OP_CONSTANT || !is_unsettled(expr->type)) {
        return cw_settle(parser, at, expr);
    }
    cw_labels *labels = CW_NEW(cw_parser_arena(parser), cw_labels, 1);
    *labels = (cw_labels){&((const quoted_text *)expr)->text, 1};
    return cw_expr_constant(cw_parser_arena(parser), (cw_type){CW_ENUM, labels}, (cw_value){0});
}

// The type that both convert to. They are both numeric or of one kind.
static cw_type common_type(const cw_parser *parser, cw_type left, cw_type right) {
    if (left.kind != CW_ENUM) {
        return left.kind == right.kind ? left : (cw_type){.kind = CW_NUMBER};
    }
    if (is_unsettled(left) || is_unsettled(right)) {
        return is_unsettled(left) ? right : left;
    }
    return same_labels(parser, left, right) ? left : text_type(parser);
}

static bool alike(const cw_expr *left, const cw_expr *right) {
    return left->type.kind == right->type.kind || (cw_is_numeric(left) && cw_is_numeric(right));
}

// `event.result` is a text, but only ever one of a few, so a misspelling can be caught.
static bool check_result(const cw_parser *parser, const char *at, const cw_expr *local,
                         const cw_expr *other) {
    static const char *const names[] = {"done", "failed", "cancelled", "timeout"};
    static const cw_labels results = {names, CW_COUNT_OF(names)};
    if (local->op != CW_OP_LOCAL || local->index != CW_LOCAL_RESULT ||
        other->op != CW_OP_CONSTANT || !is_unsettled(other->type)) {
        return true;
    }
    const char *text = ((const quoted_text *)other)->text;
    return cw_labels_find(&results, text) != CW_NONE || fail_label(parser, at, &results, text);
}

bool cw_check_comparable(const cw_parser *parser, const char *at, cw_type left, cw_type right) {
    if (!left.labels || !right.labels || is_text(parser, left) || is_text(parser, right) ||
        cw_type_equal(left, right) || first_label(left.labels, right.labels, true)) {
        return true;
    }
    return cw_parser_fail(parser, at, "these enums have no value in common");
}

static const cw_expr *equality(const cw_parser *parser, const char *at, cw_op op,
                               const cw_expr *left, const cw_expr *right) {
    if (!cw_check_comparable(parser, at, left->type, right->type) ||
        !check_result(parser, at, left, right) || !check_result(parser, at, right, left)) {
        return NULL;
    }
    cw_type type = common_type(parser, left->type, right->type);
    type = is_unsettled(type) ? text_type(parser) : type;
    left = cw_convert(parser, at, left, type);
    right = left ? cw_convert(parser, at, right, type) : NULL;
    cw_expr shape = {.op = op, .type.kind = CW_BOOL, .operands = {left, right}};
    return right ? cw_parser_build(parser, at, shape) : NULL;
}

// False when the operator does not apply to these operands.
static bool result_kind(cw_op op, const cw_expr *left, const cw_expr *right, cw_kind *kind) {
    if (cw_is_numeric(left) && cw_is_numeric(right)) {
        bool whole = left->type.kind == CW_INT && right->type.kind == CW_INT && op != CW_OP_DIVIDE;
        cw_kind arithmetic = whole ? CW_INT : CW_NUMBER;
        *kind = cw_op_is_comparison(op) ? CW_BOOL : arithmetic;
        return true;
    }
    bool vectors = left->type.kind == CW_VEC3 && right->type.kind == CW_VEC3;
    bool scaled = left->type.kind == CW_VEC3 && cw_is_numeric(right);
    *kind = CW_VEC3;
    switch (op) {
    case CW_OP_ADD:
    case CW_OP_SUBTRACT:
        return vectors;
    case CW_OP_MULTIPLY:
        return vectors || scaled || (cw_is_numeric(left) && right->type.kind == CW_VEC3);
    case CW_OP_DIVIDE:
        return scaled;
    default:
        return false;
    }
}

const cw_expr *cw_binary(const cw_parser *parser, const char *at, cw_op op, const cw_expr *left,
                         const cw_expr *right) {
    if (!left || !right) {
        return NULL;
    }
    if ((op == CW_OP_EQUAL || op == CW_OP_NOT_EQUAL) && alike(left, right)) {
        return equality(parser, at, op, left, right);
    }
    cw_expr shape = {.op = op, .operands = {left, right}};
    if (!result_kind(op, left, right, &shape.type.kind)) {
        cw_parser_fail(parser, at, "'%s' does not apply to %s and %s", cw_operator_spelling(op),
                       cw_describe(parser, left->type), cw_describe(parser, right->type));
        return NULL;
    }
    return cw_parser_build(parser, at, shape);
}

const cw_expr *cw_choice(const cw_parser *parser, const char *at, const cw_expr *condition,
                         const cw_expr *yes, const cw_expr *no) {
    if (!yes || !no) {
        return NULL;
    }
    if (!alike(yes, no)) {
        cw_parser_fail(parser, at, "the choices must have one type, but are %s and %s",
                       cw_describe(parser, yes->type), cw_describe(parser, no->type));
        return NULL;
    }
    cw_type type = common_type(parser, yes->type, no->type);
    if (type.kind == CW_ENUM && !same_labels(parser, yes->type, no->type)) {
        type.labels = NULL; // each branch is checked against the enum that the choice goes into
    }
    cw_expr shape = {.op = CW_OP_CHOOSE, .type = type, .operands = {condition, yes, no}};
    return cw_parser_build(parser, at, shape);
}
