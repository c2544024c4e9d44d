// Compiled expressions and statements: typed, immutable trees in their brain's arena. Names are
// resolved, `define`s and routines are inlined and constants are folded.
#pragma once

#include "base/arena.h"
#include "expr/ops.h"
#include "expr/percept.h"
#include "expr/value.h"

// What an expression depends on, its operands and its queries' conditions included.
enum {
    CW_READS_OWN = 1 << 0, // own facts or tags
    CW_READS_WORLD = 1 << 1,
    CW_READS_OTHERS = 1 << 2, // whether an agent still exists does not count
    CW_READS_QUERY = 1 << 3,
    CW_READS_CLOCK = 1 << 4,
    CW_READS_RANDOM = 1 << 5,
    CW_READS_POSITION = 1 << 6, // anyone's position or facing
    CW_READS_TARGET = 1 << 7,
    CW_READS_LOCAL = 1 << 8, // any local, the target included
    CW_READS_LEVEL = 1 << 9, // which comes with CW_READS_WORLD, as doors follow world facts
};

// Locals are values that the caller supplies. A brain's event fields and bindings follow these.
enum {
    CW_LOCAL_TARGET,
    CW_LOCAL_IT,
    CW_LOCAL_RESULT, // `event.result`; this and the next three are texts
    CW_LOCAL_FROM,   // `transition.from`
    CW_LOCAL_TO,
    CW_LOCAL_TRANSITION, // `transition.name`
    CW_BUILT_IN_LOCALS,
};

typedef struct cw_expr cw_expr;
typedef struct cw_scope cw_scope;

struct cw_expr {
    double (*number)(const cw_expr *expr, cw_scope *scope); // chosen for the node's shape
    cw_op op;
    uint32_t index;
    uint32_t offset; // of an own fact's column
    uint32_t reads;
    uint32_t height, size; // of the tree, in nodes; one that is shared counts each time
    cw_type type;
    union {
        cw_value constant;
        const cw_expr *body; // reads `it`. Like a query's `where`, it is opaque to the planner
    };
    const cw_expr *operands[3]; // unused ones are NULL
    const char *text;           // of a clause, as clauses.h explains; otherwise NULL
};

// A node made from `shape`'s op, index, offset, type, constant and operands. Its `reads` are those
// of `shape`, of its op and of its operands. Folds when every operand is constant, and when a
// constant decides an `and`, an `or` or a choice.
const cw_expr *cw_expr_build(cw_arena *arena, cw_expr shape);

// A list or a map, and whose it is.
typedef struct {
    const cw_collection *collection;
    const cw_expr *owner; // NULL for the agent's own, and for the world's
} cw_collection_ref;

// What reading all of it depends on.
uint32_t cw_collection_reads(cw_collection_ref ref);

// These two take a CW_OP_ENTRIES node, or a single entry.
static inline uint32_t cw_entry_count(const cw_expr *entries) {
    return entries->op == CW_OP_ENTRIES ? entries->index : 1;
}

static inline const cw_expr *cw_entry_at(const cw_expr *entries, uint32_t index) {
    while (entries->op == CW_OP_ENTRIES) {
        uint32_t half = entries->index / 2;
        entries = entries->operands[index >= half];
        index -= index >= half ? half : 0;
    }
    return entries;
}

typedef enum {
    CW_DO_ASSIGN,
    CW_DO_ADD_TAG,
    CW_DO_REMOVE_TAG,
    CW_DO_EMIT,
    CW_DO_SEND,
    CW_DO_PERCEIVE,
    CW_DO_FORGET,
    CW_DO_GOTO,
    CW_DO_NEXT,
    CW_DO_IF,
    CW_DO_PICK, // runs statement `value` of `body`, if that is below `result`, which may be NULL
    // For a list of the world or of another agent, whose count is `place`. `value` is the item, or
    // the index. For an own list, and in effects, these compile to assignments.
    CW_DO_APPEND,
    CW_DO_REMOVE_AT,
} cw_verb;

typedef enum { CW_SET, CW_INCREASE, CW_DECREASE, CW_SCALE } cw_assignment;

// What an assignment to an int does with the fraction that is kept beside the whole number.
typedef enum {
    CW_FRACTION_DROPPED, // the value is replaced
    CW_FRACTION_KEPT,    // the whole number is worked out from itself
    CW_FRACTION_SUMMED,  // fractions add up, and the whole number is their sum rounded down
    CW_FRACTION_RATE, // the same with `dt`, rounded to the nearest, so that both directions agree
} cw_fraction_rule;

enum { CW_MOST_ARGUMENTS = 64 };

typedef struct {
    const char *name;
    const cw_expr *value;
    uint32_t member;           // perceive: of the perception
    cw_fraction_rule fraction; // perceive
} cw_argument;

typedef struct cw_statement cw_statement;

typedef struct {
    const cw_statement *items;
    uint32_t count;
    uint32_t reads; // of every expression in it
} cw_statements;

struct cw_statement {
    cw_verb verb;
    cw_assignment assignment;
    cw_fraction_rule fraction;
    const cw_expr *place;  // assign: a FACT, WORLD or OTHER node
    const cw_expr *value;  // assign: the right side; if: the condition; send: the agent, or NULL
    const cw_expr *result; // assign: the new value before fitting, so `x + 1` for `x += 1`
    uint32_t index;        // the tag; goto: the machine's state; send: the query, or CW_NONE
    const char *name;      // of the event
    // perceive, forget: the sense, or CW_NONE for all. Whom they concern is given as for send.
    uint32_t sense;
    const cw_argument *arguments;
    uint32_t argument_count;
    cw_statements body; // if, pick
};

// Whether it is `perceived(AGENT).position`.
static inline bool cw_is_last_known_position(const cw_expr *expr) {
    return expr->op == CW_OP_PERCEIVED && cw_percept_member(expr->index) == CW_PERCEPT_POSITION;
}

// Of a CW_OP_HAS_TAG node.
static inline bool cw_reads_own_tag(const cw_expr *expr) {
    const cw_expr *agent = expr->operands[0];
    return agent && agent->op == CW_OP_SELF && expr->index != CW_TAG_CLAIMED;
}
