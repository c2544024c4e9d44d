#include "expr/batch.h"

#include "expr/batch_lanes.h"

void cw_batch_evaluate(const cw_expr *expr, cw_batch *batch, cw_lanes lanes, cw_numbers *out) {
    assert(expr->type.kind != CW_VEC3);
    cw_batch_kernels_for(batch->portable)->evaluate(expr, batch, lanes, out);
}

cw_lanes cw_batch_holds(const cw_expr *condition, cw_batch *batch, cw_lanes lanes) {
    if (!condition || !lanes) {
        return lanes;
    }
    return cw_batch_kernels_for(batch->portable)->test(condition, batch, lanes);
}

void cw_batch_assign(const cw_statement *statement, const cw_fact *fact, cw_batch *batch,
                     cw_lanes lanes, unsigned char *columns) {
    assert(statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT);
    assert(fact->type.kind != CW_VEC3);
    if (!lanes) {
        return;
    }
    cw_batch_kernels_for(batch->portable)->assign(statement->result, fact, batch, lanes, columns);
}
