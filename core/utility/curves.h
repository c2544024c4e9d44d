// The arithmetic of scoring, on packs. One agent is scored as one lane of a pack, so it gets the
// same bits alone as in a batch. Private to this layer.
#pragma once

#include "base/pack.h"
#include "utility/scorer.h"

// A NaN, which only absurd parameters can make, becomes 0.
CW_PACKED cw_pack cw_clamp_unit(cw_pack value) {
    return cw_pack_min(cw_pack_max(value, cw_pack_of(0)), cw_pack_of(1));
}

// For bounds that differ.
CW_PACKED cw_pack cw_between(cw_pack input, cw_pack min, cw_pack max) {
    return cw_clamp_unit((input - min) / (max - min));
}

CW_PACKED cw_pack cw_normalise(cw_pack input, cw_pack min, cw_pack max) {
    cw_pack reached = cw_pack_keep((cw_bits)(input >= min), cw_pack_of(1));
    return cw_pack_choose((cw_bits)(min == max), reached, cw_between(input, min, max));
}

// Level before the first point and after the last. Of two points at one x, the later counts there.
CW_PACKED cw_pack cw_through_points(const cw_curve *curve, cw_pack x) {
    const cw_curve_point *points = curve->points;
    cw_pack y = cw_pack_of(points[0].y);
    for (uint32_t i = 0; i + 1 < curve->point_count; i++) {
        cw_pack along = (x - points[i].x) / (points[i + 1].x - points[i].x);
        cw_pack between = points[i].y + along * (points[i + 1].y - points[i].y);
        y = cw_pack_choose((cw_bits)(x >= points[i].x), between, y);
    }
    const cw_curve_point *last = &points[curve->point_count - 1];
    return cw_pack_choose((cw_bits)(x >= last->x), cw_pack_of(last->y), y);
}

// The last step of a quadratic curve, given (x - c)^k.
CW_PACKED cw_pack cw_scale_power(const cw_curve *curve, cw_pack power) {
    return cw_clamp_unit(curve->m * power + curve->b);
}

// `shape` is the response's own, passed apart so that a loop can be compiled for each.
CW_PACKED cw_pack cw_respond(const cw_response *response, cw_shape shape, cw_pack x) {
    const cw_curve *curve = &response->curve;
    cw_pack shifted = x - curve->c;
    switch (shape) {
    case CW_SHAPE_IDENTITY:
        return x;
    case CW_SHAPE_LINEAR:
        return cw_scale_power(curve, shifted);
    case CW_SHAPE_SQUARE:
        return cw_scale_power(curve, shifted * shifted);
    case CW_SHAPE_CUBE:
        return cw_scale_power(curve, shifted * shifted * shifted);
    case CW_SHAPE_POWER: // a batch does the same through cw_pow_lanes
        return cw_scale_power(curve, cw_pack_of(cw_pow(shifted[0], curve->k)));
    case CW_SHAPE_EXPONENTIAL:
        return cw_clamp_unit(cw_pack_exp((curve->k * x - curve->c) * response->log_base) +
                             curve->b);
    case CW_SHAPE_LOGISTIC:
        return cw_clamp_unit(curve->k / (1.0 + cw_pack_exp(-shifted * response->log_base)) +
                             curve->b);
    case CW_SHAPE_STEP:
        return cw_clamp_unit(cw_pack_floor(2 * curve->m * shifted) + curve->b);
    case CW_SHAPE_POINTS:
        return cw_clamp_unit(cw_through_points(curve, x));
    default:
        for (int i = 0; i < CW_PACK; i++) {
            x[i] = cw_irregular_curve(response, x[i]);
        }
        return cw_clamp_unit(x);
    }
}

// A geometric mean, given the root of the product. Holding it between the least and the greatest
// result undoes rounding, so that equal results give exactly that value however many they are.
CW_PACKED cw_pack cw_bound_mean(cw_pack root, cw_pack least, cw_pack greatest) {
    return cw_pack_keep((cw_bits)(root > 0.0), cw_pack_min(cw_pack_max(root, least), greatest));
}

// The least that a running choice scores.
CW_PACKED cw_pack cw_retained(const cw_option *option, cw_pack start_score, cw_pack seconds) {
    if (option->inertia_time <= 0) {
        return cw_pack_of(0);
    }
    cw_pack left = start_score + option->inertia - start_score * seconds / option->inertia_time;
    return cw_pack_min(cw_pack_max(left, cw_pack_of(0)), cw_pack_of(DBL_MAX));
}
