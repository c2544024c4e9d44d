// Compiles the text of an expression or a statement to a typed tree. The compiler knows the
// grammar, the types and the built-ins; the caller knows the names, through a resolver. Results
// live in the caller's arena and do not point into the text.
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "expr/tree.h"

enum {
    CW_DEFAULT_NESTING = 64,       // of brackets, prefixes, `if`s, defines and routines
    CW_MOST_HEIGHT = 256,          // of a tree; chains of `and` and of `or` are balanced
    CW_MOST_EXPANDED = 256 * 1024, // bytes of one text with its defines and routines written out
    CW_MOST_INLINED = 2048 * 1024, // bytes of defines and routines inlined in a whole brain
    CW_LONGEST_NAME = 255,         // bytes, of a name or a quoted text
};

// Where a name is looked up, and the fields of cw_symbol that an answer sets.
typedef enum {
    // A bare name, or "event.X", "params.X" or "transition.X": `kind`, and that kind's fields.
    // `target` and `it` are locals like any other. Asked before the built-ins, to hide them.
    CW_NAME_VALUE,
    CW_NAME_OWN,     // `self.X`, and the position that `distance` implies: index, offset, type
    CW_NAME_WORLD,   // `world.X`: index, type
    CW_NAME_OTHER,   // `AGENT.X`, and "position" for a distance to an agent: index, type
    CW_NAME_QUERY,   // index, the type of a result, and the `reads` of its expressions
    CW_NAME_TAG,     // index
    CW_NAME_TASK,    // `time_since(X)`: index
    CW_NAME_STATE,   // `goto('X')`: index
    CW_NAME_ROUTINE, // `X()` as a statement: index, lines, line_count. Asked before the built-ins
    CW_NAME_SENSE,   // index
    CW_NAME_PERCEPT, // `perceived(AGENT).X`: the member's index, type
    CW_NAME_TEXT,    // index among `texts`, after adding the name if it is new
} cw_namespace;

typedef enum {
    CW_SYMBOL_FACT,       // the agent's own: index, offset, type
    CW_SYMBOL_LOCAL,      // index, type
    CW_SYMBOL_DEFINE,     // index, text. It is compiled afresh wherever it is used
    CW_SYMBOL_COLLECTION, // collection. The spaces of facts may answer with one too
    CW_SYMBOL_EXPRESSION, // expression
} cw_symbol_kind;

typedef struct {
    cw_symbol_kind kind;
    uint32_t index, offset, reads;
    cw_type type;
    const char *text;
    const char *const *lines;
    uint32_t line_count;
    const cw_collection *collection; // also of the query that every list and map is
    const cw_expr *expression;
    // Of a query:
    bool in_list_order;
    const cw_value *values; // its results if they never change, or NULL
    uint32_t value_count;
} cw_symbol;

typedef enum {
    CW_FOUND,
    CW_MISSING, // the compiler tries its built-ins, then reports it with the nearest name
    CW_REFUSED, // the resolver has filled in the error: "'target' is not available here"
} cw_lookup;

typedef struct {
    // `symbol` arrives zeroed. A name that is found is used, so this is the place to mark it used,
    // remote or timed. It may call the compiler again, say to compile a query on first use.
    cw_lookup (*find)(void *context, cw_namespace space, const char *name, cw_symbol *symbol,
                      cw_error *error);
    // Offers every name that `find` would find there.
    void (*offer)(void *context, cw_namespace space, cw_nearest *nearest);
    // Sees each statement once it is compiled, those in routines and under `if` too, to mark what
    // it writes or to refuse it. May be NULL.
    bool (*accept)(void *context, const cw_statement *statement, cw_error *error);
} cw_resolver;

enum {
    CW_ALLOW_RANDOM = 1 << 0,     // `random`, `random_of`, and queries that read them
    CW_ALLOW_GOTO = 1 << 1,       // `goto` and `next`
    CW_ONLY_ASSIGNMENTS = 1 << 2, // directly or through routines; no `if`
};

// Cheap to copy, so each place can have its own context and flags.
typedef struct {
    cw_arena *arena;
    const cw_resolver *resolver;
    void *context;
    const cw_labels *texts; // the brain's; it keeps its address and stays current as it grows
    uint32_t flags;
    uint32_t depth;  // the most nesting; 0 for CW_DEFAULT_NESTING
    size_t *inlined; // the brain's running total towards CW_MOST_INLINED; may be NULL
} cw_compiler;

// On failure, the message ends with the place (`column 5 of "hp <"`, and the define or routine
// that holds it) and `column` counts characters of the outermost text; `line` and `path` are empty.

// Any type will do when `expected` is NULL, and a quoted text is then one of `texts`. Ints and
// numbers stand for each other, unrounded; a bool is not a number.
const cw_expr *cw_compile_expression(const cw_compiler *compiler, const char *text,
                                     const cw_type *expected, cw_error *error);
// A text that names a list or a map, such as `route` or `leader.route`.
bool cw_compile_collection(const cw_compiler *compiler, const char *text, cw_collection_ref *ref,
                           cw_error *error);
// A routine's call yields any number of statements.
bool cw_compile_statement(const cw_compiler *compiler, const char *text, cw_statements *out,
                          cw_error *error);
// The parts, one after another.
cw_statements cw_statements_join(cw_arena *arena, const cw_statements *parts, size_t count);
const cw_expr *cw_expr_constant(cw_arena *arena, cw_type type, cw_value value);
// Whether an expression could spell the name: letters, digits and `_`, not led by a digit, and
// not `and`, `or` or `not`. Every character beyond ASCII counts as a letter.
bool cw_is_identifier(const char *name);
