// The batch evaluator itself, which batch.c and batch_avx2.c each compile for their own width of
// pack. Every node is one pass over the block. Private to those files.
#pragma once

#include "base/pack.h"
#include "expr/batch.h"

void cw_batch_evaluate_avx2(const cw_expr *expr, cw_batch *batch, cw_lanes lanes, cw_numbers *out);
cw_lanes cw_batch_holds_avx2(const cw_expr *condition, cw_batch *batch, cw_lanes lanes);
void cw_batch_assign_avx2(const cw_expr *result, const cw_fact *fact, cw_batch *batch,
                          cw_lanes lanes, unsigned char *columns);

// A node's values, wherever they already are: a column is not copied, nor a constant spread out.
typedef struct {
    const double *each; // NULL when every lane has `all`
    double all;
} lane_values;

// `lanes` is never empty in these two. The values may be put in `room`.
CW_PACK_TARGET static lane_values compute(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                          double *room);
CW_PACK_TARGET static cw_lanes test(const cw_expr *expr, cw_batch *batch, cw_lanes lanes);

CW_PACKED const double *number_column(const cw_expr *fact, const cw_batch *batch) {
    return (const double *)(batch->columns + fact->offset);
}

CW_PACKED lane_values values_of(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                double *room) {
    if (expr->op == CW_OP_CONSTANT) {
        return (lane_values){.all = expr->constant.number};
    }
    if (expr->op == CW_OP_FACT && expr->type.kind == CW_NUMBER) {
        return (lane_values){.each = number_column(expr, batch)};
    }
    return compute(expr, batch, lanes, room);
}

// Where a loop is specialised for which of its inputs are uniform, this test is compiled away.
CW_PACKED cw_pack pack_at(lane_values values, size_t at) {
    return values.each ? cw_pack_load(values.each + at) : cw_pack_of(values.all);
}

CW_PACKED const double *spread(lane_values values, double *room) {
    if (values.each) {
        return values.each;
    }
    CW_EACH_PACK (at) {
        cw_pack_store(room + at, cw_pack_of(values.all));
    }
    return room;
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
    case CW_OP_ABS:
        return cw_pack_abs(a);
    case CW_OP_FLOOR:
        return cw_pack_floor(a);
    default:
        return cw_pack_sqrt(cw_pack_max(a, cw_pack_of(0)));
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

// `x % 1`, the usual way to keep a phase, needs no division.
CW_PACKED lane_values fractions(const double *values, double *out) {
    CW_EACH_PACK (at) {
        cw_pack value = cw_pack_load(values + at);
        cw_pack rest = value - cw_pack_floor(value);
        cw_pack_store(out + at, cw_pack_keep((cw_bits)(rest < 1.0), rest));
    }
    return (lane_values){.each = out};
}

CW_PACK_TARGET static lane_values compute_unary(const cw_expr *expr, cw_batch *batch,
                                                cw_lanes lanes, double *room) {
    const lane_values none = {0};
    lane_values a = values_of(expr->operands[0], batch, lanes, room);
    switch (expr->op) {
    case CW_OP_NEGATE:
        return map(CW_OP_NEGATE, a, none, room);
    case CW_OP_ABS:
        return map(CW_OP_ABS, a, none, room);
    case CW_OP_FLOOR:
        return map(CW_OP_FLOOR, a, none, room);
    default:
        return map(CW_OP_SQRT, a, none, room);
    }
}

CW_PACK_TARGET static lane_values compute_binary(const cw_expr *expr, cw_batch *batch,
                                                 cw_lanes lanes, double *room) {
    cw_numbers second;
    lane_values a = values_of(expr->operands[0], batch, lanes, room);
    lane_values b = values_of(expr->operands[1], batch, lanes, second.lane);
    switch (expr->op) {
    case CW_OP_ADD:
        return map(CW_OP_ADD, a, b, room);
    case CW_OP_SUBTRACT:
        return map(CW_OP_SUBTRACT, a, b, room);
    case CW_OP_MULTIPLY:
        return map(CW_OP_MULTIPLY, a, b, room);
    case CW_OP_DIVIDE:
        return map(CW_OP_DIVIDE, a, b, room);
    case CW_OP_MODULO:
        return a.each && !b.each && b.all == 1 ? fractions(a.each, room)
                                               : map(CW_OP_MODULO, a, b, room);
    case CW_OP_MIN:
        return map(CW_OP_MIN, a, b, room);
    default:
        return map(CW_OP_MAX, a, b, room);
    }
}

CW_PACK_TARGET static lane_values compute_ternary(const cw_expr *expr, cw_batch *batch,
                                                  cw_lanes lanes, double *room) {
    cw_numbers second;
    cw_numbers third;
    lane_values a = values_of(expr->operands[0], batch, lanes, room);
    lane_values b = values_of(expr->operands[1], batch, lanes, second.lane);
    lane_values c = values_of(expr->operands[2], batch, lanes, third.lane);
    if (expr->op == CW_OP_CLAMP) {
        return map(CW_OP_MIN, map(CW_OP_MAX, a, b, room), c, room);
    }
    lane_values span = map(CW_OP_SUBTRACT, b, a, second.lane);
    return map(CW_OP_ADD, a, map(CW_OP_MULTIPLY, span, c, second.lane), room);
}

// Each branch is evaluated for its own lanes alone.
CW_PACK_TARGET static lane_values compute_choice(const cw_expr *expr, cw_batch *batch,
                                                 cw_lanes lanes, double *room) {
    cw_lanes chosen = test(expr->operands[0], batch, lanes);
    if (!chosen || chosen == lanes) {
        return values_of(expr->operands[chosen ? 1 : 2], batch, lanes, room);
    }
    cw_numbers second;
    lane_values yes = values_of(expr->operands[1], batch, chosen, room);
    lane_values no = values_of(expr->operands[2], batch, lanes & ~chosen, second.lane);
    CW_EACH_PACK (at) {
        cw_bits mask = cw_pack_mask(chosen >> at);
        cw_pack_store(room + at, cw_pack_choose(mask, pack_at(yes, at), pack_at(no, at)));
    }
    return (lane_values){.each = room};
}

CW_PACKED lane_values interpret(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                double *room) {
    spread((lane_values){0}, room);
    CW_EACH_LANE (lane, lanes) {
        room[lane] = cw_evaluate_number(expr, batch->focus(batch, lane));
    }
    return (lane_values){.each = room};
}

CW_PACKED lane_values read_fact(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                double *room) {
    if (expr->type.kind == CW_AGENT) { // it may have gone
        return interpret(expr, batch, lanes, room);
    }
    const int32_t *column = (const int32_t *)(batch->columns + expr->offset);
    CW_EACH_PACK (at) {
        cw_pack_store(room + at, cw_pack_load_ints(column + at));
    }
    return (lane_values){.each = room};
}

CW_PACKED lane_values read_component(const cw_expr *expr, const cw_batch *batch, double *room) {
    const float *axes = (const float *)(batch->columns + expr->operands[0]->offset);
    for (size_t lane = 0; lane < CW_LANES; lane++) {
        room[lane] = axes[3 * lane + expr->index] + 0.0;
    }
    return (lane_values){.each = room};
}

// All lanes see the same world, so one of them asks.
CW_PACKED double read_world(const cw_expr *expr, cw_batch *batch, cw_lanes lanes) {
    return cw_evaluate_number(expr, batch->focus(batch, (uint32_t)__builtin_ctzll(lanes)));
}

CW_PACK_TARGET static lane_values compute(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                          double *room) {
    if (expr->type.kind == CW_BOOL) {
        cw_lanes holding = test(expr, batch, lanes);
        CW_EACH_PACK (at) {
            cw_pack_store(room + at, cw_pack_keep(cw_pack_mask(holding >> at), cw_pack_of(1)));
        }
        return (lane_values){.each = room};
    }
    switch (expr->op) {
    case CW_OP_FACT:
        return read_fact(expr, batch, lanes, room);
    case CW_OP_WORLD:
        return (lane_values){.all = read_world(expr, batch, lanes)};
    case CW_OP_TIME:
        return (lane_values){.all = batch->time};
    case CW_OP_DT:
    case CW_OP_STATE_TIME:
        return (lane_values){.each = batch->elapsed(batch, expr->op)->lane};
    case CW_OP_CHOOSE:
        return compute_choice(expr, batch, lanes, room);
    case CW_OP_NEGATE:
    case CW_OP_ABS:
    case CW_OP_FLOOR:
    case CW_OP_SQRT:
        return compute_unary(expr, batch, lanes, room);
    case CW_OP_ADD:
    case CW_OP_SUBTRACT:
    case CW_OP_MULTIPLY:
    case CW_OP_DIVIDE:
    case CW_OP_MODULO:
    case CW_OP_MIN:
    case CW_OP_MAX:
        return compute_binary(expr, batch, lanes, room);
    case CW_OP_CLAMP:
    case CW_OP_LERP:
        return compute_ternary(expr, batch, lanes, room);
    default:
        return expr->op == CW_OP_COMPONENT && expr->operands[0]->op == CW_OP_FACT
                   ? read_component(expr, batch, room)
                   : interpret(expr, batch, lanes, room);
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

// Without NaNs, three of the comparisons are the complements of the others.
CW_PACK_TARGET static cw_lanes test_comparison(const cw_expr *expr, cw_batch *batch,
                                               cw_lanes lanes) {
    cw_numbers first;
    cw_numbers second;
    const double *a = spread(values_of(expr->operands[0], batch, lanes, first.lane), first.lane);
    lane_values b = values_of(expr->operands[1], batch, lanes, second.lane);
    cw_op op = expr->op;
    cw_lanes holding = op == CW_OP_EQUAL || op == CW_OP_NOT_EQUAL ? compare(CW_OP_EQUAL, a, b)
                       : op == CW_OP_LESS || op == CW_OP_GREATER_EQUAL
                           ? compare(CW_OP_LESS, a, b)
                           : compare(CW_OP_GREATER, a, b);
    bool direct = op == CW_OP_EQUAL || op == CW_OP_LESS || op == CW_OP_GREATER;
    return lanes & (direct ? holding : ~holding);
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

CW_PACKED cw_lanes test_each(const cw_expr *expr, cw_batch *batch, cw_lanes lanes) {
    cw_lanes holding = 0;
    CW_EACH_LANE (lane, lanes) {
        holding |= (cw_lanes)cw_holds(expr, batch->focus(batch, lane)) << lane;
    }
    return holding;
}

CW_PACKED cw_lanes test_any(const cw_expr *expr, cw_batch *batch, cw_lanes lanes) {
    return lanes ? test(expr, batch, lanes) : 0;
}

CW_PACK_TARGET static cw_lanes test(const cw_expr *expr, cw_batch *batch, cw_lanes lanes) {
    const cw_expr *const *operands = expr->operands;
    cw_lanes first = 0;
    switch (expr->op) {
    case CW_OP_CONSTANT:
        return expr->constant.number != 0 ? lanes : 0;
    case CW_OP_FACT:
        return lanes & test_fact(batch->columns + expr->offset);
    case CW_OP_WORLD:
        return read_world(expr, batch, lanes) != 0 ? lanes : 0;
    case CW_OP_HAS_TAG:
        return operands[0]->op == CW_OP_SELF ? lanes & batch->tagged(batch, expr->index)
                                             : test_each(expr, batch, lanes);
    case CW_OP_EXISTS:
        return batch->any(batch, expr->index, lanes);
    case CW_OP_NOT:
        return lanes & ~test(operands[0], batch, lanes);
    case CW_OP_AND:
        return test_any(operands[1], batch, test(operands[0], batch, lanes));
    case CW_OP_OR:
        first = test(operands[0], batch, lanes);
        return first | test_any(operands[1], batch, lanes & ~first);
    case CW_OP_CHOOSE:
        first = test(operands[0], batch, lanes);
        lanes = test_any(operands[2], batch, lanes & ~first);
        return lanes | test_any(operands[1], batch, first);
    default:
        return expr->op >= CW_OP_EQUAL && expr->op <= CW_OP_GREATER_EQUAL &&
                       operands[0]->type.kind != CW_VEC3
                   ? test_comparison(expr, batch, lanes)
                   : test_each(expr, batch, lanes);
    }
}

CW_PACKED void evaluate_into(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                             cw_numbers *out) {
    lane_values values = lanes ? values_of(expr, batch, lanes, out->lane) : (lane_values){0};
    const double *each = spread(values, out->lane);
    if (each != out->lane) {
        CW_EACH_PACK (at) {
            cw_pack_store(out->lane + at, cw_pack_load(each + at));
        }
    }
}

CW_PACKED void store_numbers(double *column, const double *values, const cw_fact *fact,
                             cw_lanes lanes) {
    const cw_pack low = cw_pack_of(fact->min);
    const cw_pack high = cw_pack_of(fact->max);
    CW_EACH_PACK (at) {
        cw_pack value = cw_pack_min(high, cw_pack_max(low, cw_pack_load(values + at)));
        if (lanes != UINT64_MAX) {
            value = cw_pack_choose(cw_pack_mask(lanes >> at), value, cw_pack_load(column + at));
        }
        cw_pack_store(column + at, value);
    }
}

CW_PACKED void assign(const cw_expr *result, const cw_fact *fact, cw_batch *batch, cw_lanes lanes,
                      unsigned char *columns) {
    unsigned char *column = columns + fact->offset;
    if (fact->type.kind == CW_BOOL) {
        cw_lanes holding = test(result, batch, lanes);
        CW_EACH_LANE (lane, lanes) {
            column[lane] = cw_has_lane(holding, lane);
        }
        return;
    }
    cw_numbers room;
    const double *values = spread(values_of(result, batch, lanes, room.lane), room.lane);
    if (fact->type.kind != CW_NUMBER) {
        CW_EACH_LANE (lane, lanes) {
            cw_value value = {.number = values[lane]};
            cw_fact_fit(fact, &value);
            cw_column_store(column, fact->type.kind, lane, value);
        }
    } else if (lanes == UINT64_MAX) {
        store_numbers((double *)column, values, fact, UINT64_MAX);
    } else {
        store_numbers((double *)column, values, fact, lanes);
    }
}
