// A small fixed vocabulary to compile against, and one block of agents to evaluate on.
#pragma once

#include "expr/batch.h"
#include "expr/compile.h"

#include <criterion/criterion.h>

// Own facts, after the built-in ones.
enum { X = CW_BUILT_IN_FACTS, Y, AMMO, ARMED, HURT, MOOD, TEMPER, PLACE, FOE, FACTS };
// Agents 1 to 64 are the block's lanes; any other has gone.
enum { GONE = 99 };

typedef struct {
    cw_scope scope;
    cw_batch batch;
    cw_compiler compiler;
    cw_error error;
    cw_arena arena;
    size_t inlined;
    cw_names text_names;
    cw_labels texts;
    cw_fact facts[FACTS];
    _Alignas(8) unsigned char columns[FACTS * CW_LANES * sizeof(cw_vec3)];
    cw_value locals[CW_BUILT_IN_LOCALS + 2];
    cw_numbers elapsed[2];
    uint32_t draws[CW_LANES];
    int open_queries, statements_seen;
    const char *hidden; // one more name for the fact `x`
} test_fixture;

// Each test runs in a process of its own.
extern test_fixture fixture;

void set_up(void);
void tear_down(void);
void set_fact(uint32_t fact, uint32_t lane, cw_value value);
cw_scope *scope_of(uint32_t lane);
// These fail the test on an error, and evaluate in lane 0.
const cw_expr *compiled(const char *text);
cw_statements statement(const char *text);
double value_of(const char *text);

static inline bool same_bits(double left, double right) {
    return left == right && signbit(left) == signbit(right);
}
