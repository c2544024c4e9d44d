// Statements on lists and maps, written out as assignments to their entries. Effects can be nothing
// but assignments, so there each entry is assigned, and those that are not meant keep their values.
#include "expr/parser.h"

// One statement that is being written out. After a failure its functions pass NULL along.
typedef struct {
    const cw_parser *parser;
    const char *at;
    cw_statement_list *out;
    bool failed;
} lowering;

// What one entry's assignment counts as, in bytes of text, towards the limits on a brain's size.
enum { BYTES_PER_ENTRY = 8 };

static lowering begin(const cw_parser *parser, const char *at, uint32_t entries,
                      cw_statement_list *out) {
    return (lowering){parser, at, out,
                      !cw_parser_spend(parser, at, (size_t)entries * BYTES_PER_ENTRY, true)};
}

static bool in_effects(const lowering *low) {
    return low->parser->compilation->compiler->flags & CW_ONLY_ASSIGNMENTS;
}

static const cw_expr *checked(lowering *low, const cw_expr *expr) {
    low->failed |= !expr;
    return expr;
}

static const cw_expr *constant(const lowering *low, cw_kind kind, double number) {
    cw_value value = {.vector = {0}};
    if (kind != CW_VEC3) {
        value.number = number;
    }
    return cw_expr_constant(cw_parser_arena(low->parser), (cw_type){.kind = kind}, value);
}

static const cw_expr *node(lowering *low, cw_op op, cw_type type, const cw_expr *first,
                           const cw_expr *second, const cw_expr *third) {
    cw_expr shape = {.op = op, .type = type, .operands = {first, second, third}};
    return low->failed ? NULL : checked(low, cw_parser_build(low->parser, low->at, shape));
}

static const cw_expr *test(lowering *low, cw_op op, const cw_expr *left, const cw_expr *right) {
    return node(low, op, (cw_type){.kind = CW_BOOL}, left, right, NULL);
}

static const cw_expr *choose(lowering *low, const cw_expr *condition, const cw_expr *yes,
                             const cw_expr *no) {
    return low->failed ? NULL
                       : node(low, CW_OP_CHOOSE, yes->type.kind == CW_NUMBER ? yes->type : no->type,
                              condition, yes, no);
}

static const cw_expr *rounded_down(lowering *low, const cw_expr *index) {
    return index->type.kind == CW_NUMBER
               ? node(low, CW_OP_FLOOR, (cw_type){.kind = CW_INT}, index, NULL, NULL)
               : index;
}

static cw_statement assign(lowering *low, const cw_expr *place, cw_assignment how,
                           const cw_expr *value, cw_fraction_rule fraction) {
    static const cw_op ops[] = {
        [CW_INCREASE] = CW_OP_ADD, [CW_DECREASE] = CW_OP_SUBTRACT, [CW_SCALE] = CW_OP_MULTIPLY};
    cw_statement made = {.verb = CW_DO_ASSIGN,
                         .assignment = how,
                         .fraction = fraction,
                         .place = place,
                         .value = value,
                         .result = value,
                         .index = CW_NONE};
    if (!low->failed && how != CW_SET) {
        made.result = checked(low, cw_binary(low->parser, low->at, ops[how], place, value));
    }
    if (!low->failed) {
        low->failed = !cw_parser_admit(low->parser, low->at, &made);
        low->out->reads |= place->reads | made.result->reads;
    }
    return made;
}

static bool add(lowering *low, cw_statement statement) {
    if (!low->failed) {
        CW_PUSH(low->out->statements, statement);
        low->out->reads |= (statement.value ? statement.value->reads : 0) |
                           (statement.result ? statement.result->reads : 0);
    }
    return !low->failed;
}

static cw_statement *new_statements(const lowering *low, uint32_t count) {
    return CW_NEW(cw_parser_arena(low->parser), cw_statement, count);
}

static cw_statement compound(const lowering *low, cw_verb verb, const cw_expr *value,
                             const cw_statement *items, uint32_t count) {
    return (cw_statement){
        .verb = verb, .value = value, .index = CW_NONE, .body = {items, count, low->out->reads}};
}

// Whether it reads one of the `count` facts from `first`'s on, of whichever agent.
static bool reads_entries(const cw_expr *expr, const cw_expr *first, uint32_t count) {
    if (!expr) {
        return false;
    }
    if (expr->op == CW_OP_SUM || expr->op == CW_OP_BEST) {
        return reads_entries(expr->body, first, count);
    }
    return (expr->op == first->op && expr->index - first->index < count) ||
           reads_entries(expr->operands[0], first, count) ||
           reads_entries(expr->operands[1], first, count) ||
           reads_entries(expr->operands[2], first, count);
}

// Effects work out the index, and whose collection it is, again for each entry.
static bool check_steady(lowering *low, const cw_expr *index, const cw_expr *first,
                         uint32_t count) {
    if (!low->failed &&
        (reads_entries(index, first, count) || reads_entries(first->operands[0], first, count))) {
        low->failed = true;
        cw_parser_fail(low->parser, low->at,
                       "in effects, an index cannot depend on the entries that are changed; keep "
                       "it in a fact with an earlier effect");
    }
    return !low->failed;
}

static cw_statement assign_if(lowering *low, const cw_expr *condition, const cw_expr *entry,
                              cw_assignment how, const cw_expr *value) {
    const cw_expr *neutral = entry;
    if (how != CW_SET && !low->failed) {
        neutral = constant(low, value->type.kind, how == CW_SCALE);
    }
    return assign(low, entry, how, choose(low, condition, value, neutral), CW_FRACTION_KEPT);
}

static bool assign_entry_as_effects(lowering *low, const cw_statement *whole) {
    const cw_expr *const *pick = whole->place->operands;
    uint32_t count = cw_entry_count(pick[1]);
    if (!check_steady(low, pick[0], cw_entry_at(pick[1], 0), count)) {
        return false;
    }
    const cw_expr *index = rounded_down(low, pick[0]);
    for (uint32_t entry = 0; entry < count && !low->failed; entry++) {
        const cw_expr *number = constant(low, CW_INT, entry);
        const cw_expr *meant = test(low, CW_OP_EQUAL, index, number);
        if (pick[2]) {
            meant = test(low, CW_OP_AND, meant, test(low, CW_OP_GREATER, pick[2], number));
        }
        add(low,
            assign_if(low, meant, cw_entry_at(pick[1], entry), whole->assignment, whole->value));
    }
    return !low->failed;
}

bool cw_assign_entry(const cw_parser *parser, const char *at, const cw_statement *assignment,
                     cw_statement_list *out) {
    const cw_expr *const *pick = assignment->place->operands;
    uint32_t count = cw_entry_count(pick[1]);
    lowering low = begin(parser, at, count, out);
    if (in_effects(&low)) {
        return assign_entry_as_effects(&low, assignment);
    }
    cw_statement *each = new_statements(&low, count);
    for (uint32_t entry = 0; entry < count; entry++) {
        each[entry] = assign(&low, cw_entry_at(pick[1], entry), assignment->assignment,
                             assignment->value, assignment->fraction);
    }
    cw_statement whole = compound(&low, CW_DO_PICK, pick[0], each, count);
    whole.result = pick[2];
    return add(&low, whole);
}

static const cw_expr *entry_of(lowering *low, cw_collection_ref list, uint32_t entry) {
    return low->failed ? NULL : checked(low, cw_entry_node(low->parser, low->at, list, entry));
}

static bool is_own(cw_collection_ref list) {
    return !list.owner && !list.collection->shared;
}

// Others may change the list before this lands, so it cannot be settled which entries it assigns.
static bool add_deferred(lowering *low, cw_verb verb, const cw_expr *count, const cw_expr *value) {
    low->out->reads |= count->reads;
    return add(low, (cw_statement){.verb = verb, .place = count, .value = value, .index = CW_NONE});
}

// With a full list the count leaves its range, so the action fails.
static bool append_as_effects(lowering *low, cw_collection_ref list, const cw_expr *count,
                              const cw_expr *item) {
    for (uint32_t index = 0; index < list.collection->size && !low->failed; index++) {
        const cw_expr *next = test(low, CW_OP_EQUAL, count, constant(low, CW_INT, index));
        add(low, assign_if(low, next, entry_of(low, list, index), CW_SET, item));
    }
    return add(low, assign(low, count, CW_INCREASE, constant(low, CW_INT, 1), CW_FRACTION_KEPT));
}

static bool append_to_own(lowering *low, cw_collection_ref list, const cw_expr *count,
                          const cw_expr *item) {
    uint32_t size = list.collection->size;
    cw_statement *each = new_statements(low, size);
    for (uint32_t index = 0; index < size; index++) {
        each[index] = assign(low, entry_of(low, list, index), CW_SET, item, CW_FRACTION_DROPPED);
    }
    cw_statement pick = compound(low, CW_DO_PICK, count, each, size);
    // The count stops at its bound, so a full list stays as it is.
    return add(low, pick) &&
           add(low, assign(low, count, CW_INCREASE, constant(low, CW_INT, 1), CW_FRACTION_KEPT));
}

bool cw_parse_append(cw_parser *parser, cw_statement_list *out) {
    const char *at = parser->token.start;
    cw_collection_ref list;
    if (!cw_parse_list(parser, true, &list)) {
        return false;
    }
    const cw_expr *item = cw_parse_as(parser, list.collection->entries->type);
    const cw_expr *count = item ? cw_count_node(parser, at, list) : NULL;
    if (!count) {
        return false;
    }
    lowering low = begin(parser, at, list.collection->size, out);
    if (in_effects(&low)) {
        return append_as_effects(&low, list, count, item);
    }
    return is_own(list) ? append_to_own(&low, list, count, item)
                        : add_deferred(&low, CW_DO_APPEND, count, item);
}

static bool remove_as_effects(lowering *low, cw_collection_ref list, const cw_expr *count,
                              const cw_expr *index) {
    uint32_t size = list.collection->size;
    if (!check_steady(low, index, entry_of(low, list, 0), size)) {
        return false;
    }
    index = rounded_down(low, index);
    const cw_expr *zero = constant(low, CW_INT, 0);
    const cw_expr *not_negative = test(low, CW_OP_GREATER_EQUAL, index, zero);
    for (uint32_t entry = 0; entry + 1 < size && !low->failed; entry++) {
        const cw_expr *moves =
            test(low, CW_OP_AND, not_negative,
                 test(low, CW_OP_LESS_EQUAL, index, constant(low, CW_INT, entry)));
        const cw_expr *next = entry_of(low, list, entry + 1);
        add(low, assign_if(low, moves, entry_of(low, list, entry), CW_SET, next));
    }
    const cw_expr *valid = test(low, CW_OP_AND, not_negative, test(low, CW_OP_LESS, index, count));
    return add(low, assign_if(low, valid, count, CW_DECREASE, constant(low, CW_INT, 1)));
}

// Removing an entry runs the tail, from there on, of one list of statements that moves each up.
static bool remove_from_own(lowering *low, cw_collection_ref list, const cw_expr *count,
                            const cw_expr *index) {
    uint32_t size = list.collection->size;
    cw_statement *moves = new_statements(low, size);
    for (uint32_t entry = 0; entry + 1 < size; entry++) {
        const cw_expr *next = entry_of(low, list, entry + 1);
        moves[entry] = assign(low, entry_of(low, list, entry), CW_SET, next, CW_FRACTION_DROPPED);
    }
    moves[size - 1] = assign(low, count, CW_DECREASE, constant(low, CW_INT, 1), CW_FRACTION_KEPT);
    cw_statement *tails = new_statements(low, size);
    const cw_expr *always = constant(low, CW_BOOL, 1);
    for (uint32_t entry = 0; entry < size; entry++) {
        tails[entry] = compound(low, CW_DO_IF, always, moves + entry, size - entry);
    }
    cw_statement pick = compound(low, CW_DO_PICK, index, tails, size);
    pick.result = count;
    return add(low, pick);
}

bool cw_parse_remove_at(cw_parser *parser, cw_statement_list *out) {
    const char *at = parser->token.start;
    cw_collection_ref list;
    const cw_expr *index = cw_parse_list(parser, true, &list) ? cw_parse_index(parser, list) : NULL;
    const cw_expr *count = index ? cw_count_node(parser, at, list) : NULL;
    if (!count) {
        return false;
    }
    lowering low = begin(parser, at, list.collection->size, out);
    if (in_effects(&low)) {
        return remove_as_effects(&low, list, count, index);
    }
    return is_own(list) ? remove_from_own(&low, list, count, index)
                        : add_deferred(&low, CW_DO_REMOVE_AT, count, index);
}

bool cw_parse_clear(cw_parser *parser, cw_statement_list *out) {
    const char *at = parser->token.start;
    cw_collection_ref ref;
    if (!cw_parse_collection(parser, &ref)) {
        return false;
    }
    const cw_collection *collection = ref.collection;
    lowering low = begin(parser, at, collection->keys ? collection->size : 1, out);
    if (!collection->keys) {
        const cw_expr *count = low.failed ? NULL : checked(&low, cw_count_node(parser, at, ref));
        return add(&low,
                   assign(&low, count, CW_SET, constant(&low, CW_INT, 0), CW_FRACTION_DROPPED));
    }
    const cw_expr *fallback =
        cw_expr_constant(cw_parser_arena(parser), collection->entries->type, collection->fallback);
    for (uint32_t entry = 0; entry < collection->size; entry++) {
        add(&low, assign(&low, entry_of(&low, ref, entry), CW_SET, fallback, CW_FRACTION_DROPPED));
    }
    return !low.failed;
}
