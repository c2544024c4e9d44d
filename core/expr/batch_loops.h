// The batch evaluator's loops over one block, which know nothing of trees. Private to
// batch_lanes.h. An output may be the very array that an input is.
#pragma once

#include "base/pack.h"
#include "expr/tree.h"

#include <assert.h>

// A node's values, wherever they already are: a column is not copied, nor a constant spread out.
typedef struct {
    const double *each; // NULL when every lane has `all`
    double all;
} lane_values;

// Where a loop is specialised for which of its inputs are uniform, this test is compiled away.
CW_PACKED cw_pack pack_at(lane_values values, size_t at) {
    return values.each ? cw_pack_load(values.each + at) : cw_pack_of(values.all);
}

CW_PACKED const double *spread(lane_values values, double *room) {
    if (values.each) {
        return values.each;
    }
    assert(room);
    CW_EACH_PACK (at) {
        cw_pack_store(room + at, cw_pack_of(values.all));
    }
    return room;
}

CW_PACKED lane_values copy(const double *values, double *room) {
    CW_EACH_PACK (at) {
        cw_pack_store(room + at, cw_pack_load(values + at));
    }
    return (lane_values){.each = room};
}

CW_PACKED cw_pack modulo_pack(cw_pack dividend, cw_pack divisor) {
    cw_bits exact;
    cw_pack rest = cw_pack_modulo(dividend, divisor, &exact);
    if (__builtin_expect(cw_pack_lanes(~exact) != 0, 0)) {
        for (int i = 0; i < CW_PACK; i++) {
            rest[i] = cw_modulo(dividend[i], divisor[i]);
        }
    }
    return rest;
}

// `op` is a constant in every caller.
CW_PACKED cw_pack apply(cw_op op, cw_pack a, cw_pack b) {
    switch (op) {
    case CW_OP_ADD:
        return cw_pack_saturate(a + b);
    case CW_OP_SUBTRACT:
        return cw_pack_saturate(a - b);
    case CW_OP_MULTIPLY:
        return cw_pack_saturate(a * b);
    case CW_OP_DIVIDE:
        return cw_pack_divide(a, b);
    case CW_OP_MODULO:
        return modulo_pack(a, b);
    case CW_OP_MIN:
        return cw_pack_min(a, b);
    case CW_OP_MAX:
        return cw_pack_max(a, b);
    case CW_OP_NEGATE:
        return 0.0 - a;
    case CW_OP_FLOOR:
        return cw_pack_floor(a);
    case CW_OP_SQRT:
        return cw_pack_sqrt(cw_pack_max(a, cw_pack_of(0)));
    default:
        CW_UNREACHABLE();
    }
}

CW_PACKED void apply_all(cw_op op, lane_values a, lane_values b, double *out) {
    CW_EACH_PACK (at) {
        cw_pack_store(out + at, apply(op, pack_at(a, at), pack_at(b, at)));
    }
}

// The branches differ in what the compiler knows, so each gets a loop without tests.
// NOLINTBEGIN(bugprone-branch-clone)
CW_PACKED lane_values map(cw_op op, lane_values a, lane_values b, double *out) {
    if (a.each && b.each) {
        apply_all(op, a, b, out);
    } else if (a.each) {
        apply_all(op, a, b, out);
    } else if (b.each) {
        apply_all(op, a, b, out);
    } else {
        return (lane_values){.all = apply(op, cw_pack_of(a.all), cw_pack_of(b.all))[0]};
    }
    return (lane_values){.each = out};
}
// NOLINTEND(bugprone-branch-clone)

// `scaled * factor + offset`. Most arithmetic in a brain has this form, as `hunger + 2 * dt` does,
// so it waits to be done in the same loop as whatever takes its result.
typedef struct {
    const double *scaled;
    double factor;
    lane_values offset;
} lane_sum;

// What a loop may leave out of a sum. Each loop is given one as a constant.
typedef enum {
    ANY_SUM,
    SUM_OF_TWO, // the factor is 1, and the offset is by lane
    SHIFT,      // the factor is 1, and the offset is uniform
    LINE,       // the offset is uniform, and too small to bring back a product that overflowed
} sum_form;

CW_PACKED sum_form form_of(lane_sum sum) {
    if (sum.factor == 1) {
        return sum.offset.each ? SUM_OF_TWO : SHIFT;
    }
    return !sum.offset.each && fabs(sum.offset.all) < 0x1p900 ? LINE : ANY_SUM;
}

// It may be infinite. Saturating it gives the bits that the product and then the sum would have.
CW_PACKED cw_pack sum_at(lane_sum sum, sum_form form, size_t at) {
    cw_pack scaled = cw_pack_load(sum.scaled + at);
    switch (form) {
    case SUM_OF_TWO:
        return scaled + cw_pack_load(sum.offset.each + at);
    case SHIFT:
        return scaled + sum.offset.all;
    case LINE:
        return scaled * sum.factor + (sum.offset.all + 0.0);
    case ANY_SUM:
        return (cw_pack_bound(scaled * sum.factor, -DBL_MAX, DBL_MAX) + pack_at(sum.offset, at)) +
               0.0;
    }
    CW_UNREACHABLE();
}

typedef enum { AS_IT_IS, MAGNITUDE, FRACTION } finish;

CW_PACKED void finish_all(lane_sum sum, sum_form form, finish how, double *out) {
    CW_EACH_PACK (at) {
        cw_pack value = sum_at(sum, form, at);
        if (how == FRACTION) { // an overflow makes a NaN here, and so the 0 that DBL_MAX would give
            value -= cw_pack_floor(value);
            value = cw_pack_keep((cw_bits)(value < 1.0), value);
        } else if (how == MAGNITUDE) {
            value = cw_pack_min(cw_pack_abs(value), cw_pack_of(DBL_MAX));
        } else {
            value = cw_pack_bound(value, -DBL_MAX, DBL_MAX);
        }
        cw_pack_store(out + at, value);
    }
}

CW_PACKED lane_values finish_sum(lane_sum sum, finish how, double *out) {
    switch (form_of(sum)) {
    case SUM_OF_TWO:
        finish_all(sum, SUM_OF_TWO, how, out);
        break;
    case SHIFT:
        finish_all(sum, SHIFT, how, out);
        break;
    case LINE:
        finish_all(sum, LINE, how, out);
        break;
    case ANY_SUM:
        finish_all(sum, ANY_SUM, how, out);
        break;
    }
    return (lane_values){.each = out};
}

CW_PACKED void store_pack(double *column, size_t at, cw_lanes lanes, cw_pack value) {
    if (lanes != UINT64_MAX) {
        value = cw_pack_choose(cw_pack_mask(lanes >> at), value, cw_pack_load(column + at));
    }
    cw_pack_store(column + at, value);
}

// These two clamp to the fact's range, which saturates too.
CW_PACKED void store_numbers(double *column, const double *values, cw_fact fact, cw_lanes lanes) {
    CW_EACH_PACK (at) {
        store_pack(column, at, lanes, cw_pack_bound(cw_pack_load(values + at), fact.min, fact.max));
    }
}

CW_PACKED void store_sum(double *column, lane_sum sum, sum_form form, cw_fact fact,
                         cw_lanes lanes) {
    CW_EACH_PACK (at) {
        store_pack(column, at, lanes, cw_pack_bound(sum_at(sum, form, at), fact.min, fact.max));
    }
}

// For EQUAL, LESS or GREATER, as a constant.
CW_PACKED cw_lanes compare_all(cw_op op, const double *left, lane_values right) {
    cw_lanes holding = 0;
#pragma GCC unroll 32
    for (size_t at = 0; at < CW_LANES; at += CW_PACK) {
        cw_pack a = cw_pack_load(left + at);
        cw_pack b = pack_at(right, at);
        cw_bits mask = (cw_bits)(op == CW_OP_EQUAL ? a == b : op == CW_OP_LESS ? a < b : a > b);
        holding |= cw_pack_lanes(mask) << at;
    }
    return holding;
}

CW_PACKED cw_lanes compare(cw_op op, const double *left, lane_values right) {
    return right.each ? compare_all(op, left, right)
                      : compare_all(op, left, (lane_values){.all = right.all});
}

// The product gathers the lowest bits of eight bytes in its top one.
CW_PACKED cw_lanes test_fact(const unsigned char *column) {
    cw_lanes holding = 0;
    for (size_t at = 0; at < CW_LANES; at += 8) {
        uint64_t bytes = 0;
        memcpy(&bytes, column + at, sizeof bytes);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        bytes = __builtin_bswap64(bytes);
#endif
        holding |= ((bytes * 0x0102040810204080U) >> 56) << at;
    }
    return holding;
}
