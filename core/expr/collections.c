// Expressions on lists and maps. Every entry that one could read is an operand of it, so whatever
// walks a tree, such as the planner, sees plain facts.
#include "expr/parser.h"

static const cw_type int_type = {.kind = CW_INT};

static const cw_expr *fact_node(const cw_parser *parser, const char *at, cw_collection_ref ref,
                                const cw_fact *fact) {
    const cw_collection *collection = ref.collection;
    cw_op own = ref.owner ? CW_OP_OTHER : CW_OP_FACT;
    cw_expr shape = {.op = collection->shared ? CW_OP_WORLD : own,
                     .index = collection->first + (uint32_t)(fact - collection->entries),
                     .type = fact->type,
                     .operands = {ref.owner}};
    shape.offset = shape.op == CW_OP_FACT ? fact->offset : 0;
    return cw_parser_build(parser, at, shape);
}

const cw_expr *cw_entry_node(const cw_parser *parser, const char *at, cw_collection_ref ref,
                             uint32_t entry) {
    return fact_node(parser, at, ref, &ref.collection->entries[entry]);
}

const cw_expr *cw_count_node(const cw_parser *parser, const char *at, cw_collection_ref list) {
    return fact_node(parser, at, list, cw_count_fact(list.collection));
}

static const cw_expr *entries_node(const cw_parser *parser, const char *at, cw_collection_ref ref,
                                   uint32_t first, uint32_t count) {
    if (count == 1) {
        return cw_entry_node(parser, at, ref, first);
    }
    uint32_t half = count / 2;
    const cw_expr *low = entries_node(parser, at, ref, first, half);
    const cw_expr *high = low ? entries_node(parser, at, ref, first + half, count - half) : NULL;
    cw_expr shape = {.op = CW_OP_ENTRIES,
                     .index = count,
                     .type = ref.collection->entries->type,
                     .operands = {low, high}};
    return high ? cw_parser_build(parser, at, shape) : NULL;
}

// A PICK or a FIND over all of the entries.
static const cw_expr *over_entries(const cw_parser *parser, const char *at, cw_collection_ref ref,
                                   cw_expr shape) {
    const cw_collection *collection = ref.collection;
    if (!cw_parser_spend(parser, at, 2 * (size_t)collection->size, true)) {
        return NULL;
    }
    shape.operands[1] = entries_node(parser, at, ref, 0, collection->size);
    shape.operands[2] =
        collection->keys || !shape.operands[1] ? NULL : cw_count_node(parser, at, ref);
    return shape.operands[1] ? cw_parser_build(parser, at, shape) : NULL;
}

static const cw_expr *int_constant(const cw_parser *parser, double number) {
    return cw_expr_constant(cw_parser_arena(parser), int_type, (cw_value){.number = number});
}

static const cw_expr *pick(const cw_parser *parser, const char *at, cw_collection_ref ref,
                           const cw_expr *index) {
    const cw_collection *collection = ref.collection;
    cw_expr shape = {.op = CW_OP_PICK,
                     .type = collection->entries->type,
                     .constant = collection->fallback,
                     .operands = {index}};
    if (index->op != CW_OP_CONSTANT || index->constant.number < 0) {
        return over_entries(parser, at, ref, shape);
    }
    const cw_expr *entry = cw_entry_node(parser, at, ref, (uint32_t)index->constant.number);
    if (!entry || collection->keys) {
        return entry;
    }
    // The first item of the list that begins with that entry.
    shape.operands[0] = int_constant(parser, 0);
    shape.operands[1] = entry;
    shape.operands[2] =
        cw_binary(parser, at, CW_OP_SUBTRACT, cw_count_node(parser, at, ref), index);
    return shape.operands[2] ? cw_parser_build(parser, at, shape) : NULL;
}

const cw_expr *cw_parse_index(cw_parser *parser, cw_collection_ref list) {
    const char *at = parser->token.start;
    const cw_expr *index = cw_parse_as(parser, int_type);
    if (!index || index->op != CW_OP_CONSTANT) {
        return index;
    }
    double number = index->constant.number;
    if (number < 0 || number >= list.collection->size || number != floor(number)) {
        cw_parser_fail(parser, at, "'%s' has no index %.10g: its indexes go from 0 to %u",
                       list.collection->name, number, list.collection->size - 1);
        return NULL;
    }
    return index;
}

// The place of an enum's or a text's value among the labels, or -1.
static const cw_expr *position_among(const cw_parser *parser, const char *at, const cw_expr *value,
                                     const cw_labels *labels, uint32_t identity) {
    cw_type type = {CW_ENUM, labels};
    if (!value || value->type.kind != CW_ENUM || !value->type.labels) {
        return cw_convert(parser, at, value, type);
    }
    bool is_text = value->type.labels == parser->compilation->compiler->texts;
    if (!is_text && cw_type_equal(value->type, type)) {
        return value;
    }
    if (!cw_check_comparable(parser, at, value->type, type)) {
        return NULL;
    }
    cw_expr shape = {
        .op = CW_OP_KEY, .index = identity, .type = {CW_INT, labels}, .operands = {value}};
    return cw_parser_build(parser, at, shape);
}

// Tells apart the KEY nodes of different collections, which have one type.
static uint32_t identity_of(const cw_collection *collection) {
    return 2 * collection->first + collection->shared;
}

static const cw_expr *key_index(const cw_parser *parser, const char *at, const cw_collection *map,
                                const cw_expr *key) {
    if (!key) {
        return NULL;
    }
    if (key->type.kind != CW_ENUM) {
        cw_parser_fail(parser, at, "a key of '%s' is a text or an enum, not %s", map->name,
                       cw_describe(parser, key->type));
        return NULL;
    }
    const cw_expr *index = position_among(parser, at, key, map->keys, identity_of(map));
    // A constant of an enum is one of all its labels, which a `for` goes through.
    if (index && index->op == CW_OP_CONSTANT && index->constant.number < 0 &&
        key->type.labels == parser->compilation->compiler->texts) {
        cw_parser_fail(parser, at, "'%s' has no key '%s'", map->name,
                       key->type.labels->names[(size_t)key->constant.number]);
        return NULL;
    }
    return index;
}

static const cw_expr *parse_dotted_key(cw_parser *parser, const cw_collection *collection) {
    const char *at = parser->token.start;
    cw_word key;
    if (!cw_parser_word(parser, CW_TOKEN_NAME, "a name", &key)) {
        return NULL;
    }
    if (!collection->keys) {
        cw_parser_fail(parser, at, "a list has no '%s': write count(%s) or %s[0]", key.text,
                       collection->name, collection->name);
        return NULL;
    }
    return key_index(parser, at, collection, cw_unsettled_text(parser, key.text));
}

const cw_expr *cw_parse_entry(cw_parser *parser, const char *at, cw_collection_ref ref) {
    const cw_expr *index = NULL;
    if (cw_parser_accept(parser, CW_TOKEN_DOT)) {
        index = parse_dotted_key(parser, ref.collection);
    } else {
        cw_parser_advance(parser);
        const char *key_at = parser->token.start;
        index = ref.collection->keys
                    ? key_index(parser, key_at, ref.collection, cw_parse_expression(parser))
                    : cw_parse_index(parser, ref);
        index = index && cw_parser_expect(parser, CW_TOKEN_CLOSE_INDEX, "']'") ? index : NULL;
    }
    return index ? pick(parser, at, ref, index) : NULL;
}

bool cw_parse_list(cw_parser *parser, bool more, cw_collection_ref *list) {
    const char *at = parser->token.start;
    if (!cw_parse_collection(parser, list)) {
        return false;
    }
    if (list->collection->keys) {
        return cw_parser_fail(parser, at,
                              "expected a list, but '%s' is a map, whose keys are fixed",
                              list->collection->name);
    }
    return !more || cw_parser_expect(parser, CW_TOKEN_COMMA, "','");
}

const cw_expr *cw_parse_sought(cw_parser *parser, cw_collection_ref list) {
    const char *at = parser->token.start;
    cw_type type = list.collection->entries->type;
    const cw_expr *value = cw_parse_expression(parser);
    value = type.kind == CW_ENUM
                ? position_among(parser, at, value, type.labels, identity_of(list.collection))
                : cw_convert(parser, at, value, type);
    cw_expr shape = {.op = CW_OP_FIND, .type = int_type, .operands = {value}};
    return value ? over_entries(parser, at, list, shape) : NULL;
}

bool cw_compile_collection(const cw_compiler *compiler, const char *text, cw_collection_ref *ref,
                           cw_error *error) {
    cw_compilation compilation = {.compiler = compiler, .error = error};
    cw_parser parser;
    return cw_parser_open(&parser, &compilation, text) && cw_parse_collection(&parser, ref) &&
           cw_parser_expect(&parser, CW_TOKEN_END, "the end");
}
