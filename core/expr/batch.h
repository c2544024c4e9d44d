// Evaluates an expression for many rows of one block at once, to the same bits as the scalar
// interpreter. Arithmetic on own facts is vectorised; any other subtree is handed to the scalar
// interpreter lane by lane, for just the lanes that reach it.
#pragma once

#include "expr/evaluate.h"

typedef struct {
    _Alignas(32) double lane[CW_LANES];
} cw_numbers;

typedef struct cw_batch cw_batch;

struct cw_batch {
    const unsigned char *columns;
    double time;
    double common_dt; // every lane's, or 0 to ask `elapsed`
    bool portable;    // keeps to the baseline instruction set even when the CPU has AVX2
    // Memory that the next batch will read; both may be NULL. A little past the end is read too.
    const unsigned char *ahead, *ahead_end;
    // The scalar scope of one lane, valid until the next call.
    cw_scope *(*focus)(cw_batch *batch, uint32_t lane);
    // DT or STATE_TIME, finite in every lane, and valid until the next call.
    const cw_numbers *(*elapsed)(cw_batch *batch, cw_op op);
    // The lanes that have the brain's tag.
    cw_lanes (*tagged)(cw_batch *batch, uint32_t tag);
    // Those of `lanes` for which the query has a result.
    cw_lanes (*any)(cw_batch *batch, uint32_t query, cw_lanes lanes);
    // Writes the next draw of each of `lanes`. May be NULL, to draw through `focus`.
    void (*random)(cw_batch *batch, cw_lanes lanes, double *numbers);
};

// Prefetches a little more of `ahead`. Spread between steps of arithmetic this costs nothing,
// whereas prefetching all of it at once would stall.
static inline void cw_batch_look_ahead(cw_batch *batch) {
    enum { LINE = 64, STRIDE = 6 * LINE };
    if (batch->ahead < batch->ahead_end) {
#pragma GCC unroll 6
        for (size_t offset = 0; offset < STRIDE; offset += LINE) {
            cw_prefetch(batch->ahead + offset);
        }
        batch->ahead += STRIDE;
    }
}

static inline void cw_batch_finish_looking_ahead(cw_batch *batch) {
    while (batch->ahead < batch->ahead_end) {
        cw_batch_look_ahead(batch);
    }
}

// For any kind but vec3. Lanes outside `lanes` get unspecified finite values.
void cw_batch_evaluate(const cw_expr *expr, cw_batch *batch, cw_lanes lanes, cw_numbers *out);
// Those of `lanes` for which the condition holds; all of them when it is NULL.
cw_lanes cw_batch_holds(const cw_expr *condition, cw_batch *batch, cw_lanes lanes);
// Runs an assignment to the own bool, int, enum or number `fact` for `lanes`, leaving the others.
void cw_batch_assign(const cw_statement *statement, const cw_fact *fact, cw_batch *batch,
                     cw_lanes lanes, unsigned char *columns);
