#define CW_WIDE_PACKS
#include "expr/batch_lanes.h"

CW_AVX2 void cw_batch_evaluate_avx2(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                    cw_numbers *out) {
    evaluate_into(expr, batch, lanes, out);
}

CW_AVX2 cw_lanes cw_batch_holds_avx2(const cw_expr *condition, cw_batch *batch, cw_lanes lanes) {
    return test(condition, batch, lanes);
}

CW_AVX2 void cw_batch_assign_avx2(const cw_expr *result, const cw_fact *fact, cw_batch *batch,
                                  cw_lanes lanes, unsigned char *columns) {
    assign(result, fact, batch, lanes, columns);
}
