#include "expr/batch.h"

#include "expr/batch_lanes.h"

void cw_batch_evaluate(const cw_expr *expr, cw_batch *batch, cw_lanes lanes, cw_numbers *out) {
    assert(expr->type.kind != CW_VEC3);
    if (cw_use_avx2(batch->portable)) {
        cw_batch_evaluate_avx2(expr, batch, lanes, out);
    } else {
        evaluate_into(expr, batch, lanes, out);
    }
}

cw_lanes cw_batch_holds(const cw_expr *condition, cw_batch *batch, cw_lanes lanes) {
    if (!condition || !lanes) {
        return lanes;
    }
    return cw_use_avx2(batch->portable) ? cw_batch_holds_avx2(condition, batch, lanes)
                                        : test(condition, batch, lanes);
}

void cw_batch_assign(const cw_statement *statement, const cw_fact *fact, cw_batch *batch,
                     cw_lanes lanes, unsigned char *columns) {
    assert(statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT);
    assert(fact->type.kind != CW_VEC3);
    if (!lanes) {
        return;
    }
    if (cw_use_avx2(batch->portable)) {
        cw_batch_assign_avx2(statement->result, fact, batch, lanes, columns);
    } else {
        assign(statement->result, fact, batch, lanes, columns);
    }
}
