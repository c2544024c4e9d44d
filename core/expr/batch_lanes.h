// The batch evaluator itself, which batch.c and batch_avx2.c each compile for their own width of
// pack. It walks a tree once for a whole block. Private to those files.
#pragma once

#include "expr/batch.h"
#include "expr/batch_loops.h"

typedef struct {
    void (*evaluate)(const cw_expr *expr, cw_batch *batch, cw_lanes lanes, cw_numbers *out);
    cw_lanes (*test)(const cw_expr *condition, cw_batch *batch, cw_lanes lanes);
    void (*assign)(const cw_expr *result, const cw_fact *fact, cw_batch *batch, cw_lanes lanes,
                   unsigned char *columns);
} cw_batch_kernels;

CW_KERNEL_TABLES(cw_batch_kernels)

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
    if (expr->op == CW_OP_DT && batch->common_dt != 0) {
        return (lane_values){.all = batch->common_dt};
    }
    if (expr->op == CW_OP_FACT && expr->type.kind == CW_NUMBER) {
        return (lane_values){.each = number_column(expr, batch)};
    }
    return compute(expr, batch, lanes, room);
}

// The values of an operand that must outlast the evaluation of a later one, which may read a clock
// into the same array.
CW_PACKED lane_values held_values_of(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                     double *room) {
    lane_values values = values_of(expr, batch, lanes, room);
    bool borrowed = (expr->reads & CW_READS_CLOCK) && values.each && values.each != room;
    return borrowed ? copy(values.each, room) : values;
}

CW_PACKED lane_values first_of_two(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                   double *room) {
    return expr->operands[1]->reads & CW_READS_CLOCK
               ? held_values_of(expr->operands[0], batch, lanes, room)
               : values_of(expr->operands[0], batch, lanes, room);
}

CW_PACKED bool is_sum(const cw_expr *expr) {
    return expr->op == CW_OP_ADD || expr->op == CW_OP_SUBTRACT;
}

// A product with a constant as its other operand, with the constant in `factor`.
CW_PACKED const cw_expr *without_factor(const cw_expr *expr, double *factor) {
    for (int side = 0; side < 2 && expr->op == CW_OP_MULTIPLY; side++) {
        if (expr->operands[side]->op == CW_OP_CONSTANT) {
            *factor *= expr->operands[side]->constant.number;
            return expr->operands[1 - side];
        }
    }
    return expr;
}

// Any other expression is a sum with nothing added.
CW_PACKED lane_sum sum_of(const cw_expr *expr, cw_batch *batch, cw_lanes lanes, double *room,
                          double *second) {
    lane_sum sum = {.factor = 1};
    const cw_expr *scaled = expr;
    double sign = expr->op == CW_OP_SUBTRACT ? -1 : 1;
    if (is_sum(expr) && expr->operands[1]->op == CW_OP_CONSTANT) {
        scaled = expr->operands[0];
        sum.offset.all = sign * expr->operands[1]->constant.number;
    } else if (is_sum(expr)) {
        scaled = expr->operands[1];
        sum.factor = sign;
        sum.offset = held_values_of(expr->operands[0], batch, lanes, second);
    }
    lane_values values = values_of(without_factor(scaled, &sum.factor), batch, lanes, room);
    if (!values.each && sum.offset.each) { // one product serves every lane
        return (lane_sum){sum.offset.each, 1, {.all = cw_saturate(values.all * sum.factor)}};
    }
    sum.scaled = spread(values, room);
    return sum;
}

// For a sum, the `abs` of one, or one `% 1`: the usual way to keep a phase needs no division.
CW_PACK_TARGET static lane_values compute_sum(const cw_expr *expr, finish how, cw_batch *batch,
                                              cw_lanes lanes, double *room) {
    cw_numbers second;
    lane_sum sum = sum_of(expr, batch, lanes, room, second.lane);
    switch (how) {
    case MAGNITUDE:
        return finish_sum(sum, MAGNITUDE, room);
    case FRACTION:
        return finish_sum(sum, FRACTION, room);
    case AS_IT_IS:
        return finish_sum(sum, AS_IT_IS, room);
    }
    CW_UNREACHABLE();
}

CW_PACK_TARGET static lane_values compute_unary(const cw_expr *expr, cw_batch *batch,
                                                cw_lanes lanes, double *room) {
    const lane_values none = {0};
    lane_values a = values_of(expr->operands[0], batch, lanes, room);
    switch (expr->op) {
    case CW_OP_NEGATE:
        return map(CW_OP_NEGATE, a, none, room);
    case CW_OP_FLOOR:
        return map(CW_OP_FLOOR, a, none, room);
    case CW_OP_SQRT:
        return map(CW_OP_SQRT, a, none, room);
    default:
        CW_UNREACHABLE();
    }
}

CW_PACK_TARGET static lane_values compute_binary(const cw_expr *expr, cw_batch *batch,
                                                 cw_lanes lanes, double *room) {
    cw_numbers second;
    lane_values a = first_of_two(expr, batch, lanes, room);
    lane_values b = values_of(expr->operands[1], batch, lanes, second.lane);
    switch (expr->op) {
    case CW_OP_MULTIPLY:
        return map(CW_OP_MULTIPLY, a, b, room);
    case CW_OP_DIVIDE:
        return map(CW_OP_DIVIDE, a, b, room);
    case CW_OP_MODULO:
        return map(CW_OP_MODULO, a, b, room);
    case CW_OP_MIN:
        return map(CW_OP_MIN, a, b, room);
    case CW_OP_MAX:
        return map(CW_OP_MAX, a, b, room);
    default:
        CW_UNREACHABLE();
    }
}

CW_PACK_TARGET static lane_values compute_ternary(const cw_expr *expr, cw_batch *batch,
                                                  cw_lanes lanes, double *room) {
    cw_numbers second;
    cw_numbers third;
    lane_values a = held_values_of(expr->operands[0], batch, lanes, room);
    lane_values b = held_values_of(expr->operands[1], batch, lanes, second.lane);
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
    lane_values yes = held_values_of(expr->operands[1], batch, chosen, room);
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
    if (expr->op == CW_OP_RANDOM && batch->random) {
        batch->random(batch, lanes, room);
        return (lane_values){.each = room};
    }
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
    case CW_OP_ABS:
        return compute_sum(expr->operands[0], MAGNITUDE, batch, lanes, room);
    case CW_OP_NEGATE:
    case CW_OP_FLOOR:
    case CW_OP_SQRT:
        return compute_unary(expr, batch, lanes, room);
    case CW_OP_ADD:
    case CW_OP_SUBTRACT:
        return compute_sum(expr, AS_IT_IS, batch, lanes, room);
    case CW_OP_MODULO:
        return expr->operands[1]->op == CW_OP_CONSTANT && expr->operands[1]->constant.number == 1
                   ? compute_sum(expr->operands[0], FRACTION, batch, lanes, room)
                   : compute_binary(expr, batch, lanes, room);
    case CW_OP_MULTIPLY:
    case CW_OP_DIVIDE:
    case CW_OP_MIN:
    case CW_OP_MAX:
        return compute_binary(expr, batch, lanes, room);
    case CW_OP_CLAMP:
    case CW_OP_LERP:
        return compute_ternary(expr, batch, lanes, room);
    default: // the scalar interpreter handles any operator
        return expr->op == CW_OP_COMPONENT && expr->operands[0]->op == CW_OP_FACT
                   ? read_component(expr, batch, room)
                   : interpret(expr, batch, lanes, room);
    }
}

// Without NaNs, three of the comparisons are the complements of the others.
CW_PACK_TARGET static cw_lanes test_comparison(const cw_expr *expr, cw_batch *batch,
                                               cw_lanes lanes) {
    cw_numbers first;
    cw_numbers second;
    const double *a = spread(first_of_two(expr, batch, lanes, first.lane), first.lane);
    lane_values b = values_of(expr->operands[1], batch, lanes, second.lane);
    cw_op op = expr->op;
    cw_lanes holding = 0;
    if (op == CW_OP_EQUAL || op == CW_OP_NOT_EQUAL) {
        holding = compare(CW_OP_EQUAL, a, b);
    } else if (op == CW_OP_LESS || op == CW_OP_GREATER_EQUAL) {
        holding = compare(CW_OP_LESS, a, b);
    } else {
        holding = compare(CW_OP_GREATER, a, b);
    }
    bool direct = op == CW_OP_EQUAL || op == CW_OP_LESS || op == CW_OP_GREATER;
    return lanes & (direct ? holding : ~holding);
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
        return cw_reads_own_tag(expr) ? lanes & batch->tagged(batch, expr->index)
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
        return cw_op_is_comparison(expr->op) && operands[0]->type.kind != CW_VEC3
                   ? test_comparison(expr, batch, lanes)
                   : test_each(expr, batch, lanes);
    }
}

CW_PACK_TARGET static void evaluate_into(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                         cw_numbers *out) {
    lane_values values = lanes ? values_of(expr, batch, lanes, out->lane) : (lane_values){0};
    const double *each = spread(values, out->lane);
    if (each != out->lane) {
        CW_EACH_PACK (at) {
            cw_pack_store(out->lane + at, cw_pack_load(each + at));
        }
    }
}

CW_PACKED void assign_number(const cw_expr *result, const cw_fact *fact, cw_batch *batch,
                             cw_lanes lanes, double *column) {
    cw_numbers room;
    cw_numbers second;
    if (!is_sum(result)) {
        const double *values = spread(values_of(result, batch, lanes, room.lane), room.lane);
        if (lanes == UINT64_MAX) {
            store_numbers(column, values, *fact, UINT64_MAX);
        } else {
            store_numbers(column, values, *fact, lanes);
        }
        return;
    }
    lane_sum sum = sum_of(result, batch, lanes, room.lane, second.lane);
    if (lanes == UINT64_MAX && form_of(sum) == SHIFT) {
        store_sum(column, sum, SHIFT, *fact, UINT64_MAX);
    } else if (lanes == UINT64_MAX && sum.offset.each) {
        store_sum(column, sum, ANY_SUM, *fact, UINT64_MAX);
    } else {
        store_sum(column, sum, ANY_SUM, *fact, lanes);
    }
}

CW_PACK_TARGET static void assign(const cw_expr *result, const cw_fact *fact, cw_batch *batch,
                                  cw_lanes lanes, unsigned char *columns) {
    unsigned char *column = columns + fact->offset;
    if (fact->type.kind == CW_NUMBER) {
        assign_number(result, fact, batch, lanes, (double *)column);
    } else if (fact->type.kind == CW_BOOL) {
        cw_lanes holding = test(result, batch, lanes);
        CW_EACH_LANE (lane, lanes) {
            column[lane] = cw_has_lane(holding, lane);
        }
    } else {
        cw_numbers room;
        const double *values = spread(values_of(result, batch, lanes, room.lane), room.lane);
        CW_EACH_LANE (lane, lanes) {
            cw_value value = {.number = values[lane]};
            cw_fact_fit(fact, &value);
            cw_column_store(column, fact->type.kind, lane, value);
        }
    }
}

CW_DEFINE_KERNELS(cw_batch_kernels) = {evaluate_into, test, assign};
