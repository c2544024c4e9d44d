// The arithmetic of scoring, on packs. One agent is scored as one lane of a pack, so it gets the
// same bits alone as in a batch. Private to this layer.
#pragma once

#include "base/pack.h"
#include "utility/scorer.h"

// A NaN, which only absurd parameters can make, becomes 0.
CW_PACKED cw_pack cw_clamp_unit(cw_pack value) {
    return cw_pack_min(cw_pack_max(value, cw_pack_of(0)), cw_pack_of(1));
}

CW_PACKED cw_pack cw_stretch(const cw_response *response, cw_pack input) {
    return (input - response->origin) * response->scale;
}

CW_PACKED cw_pack cw_rescale(const cw_response *response, cw_pack input) {
    return cw_clamp_unit(cw_stretch(response, input));
}

CW_PACKED cw_pack cw_normalise(cw_pack input, cw_pack min, cw_pack max) {
    cw_pack reached = cw_pack_keep((cw_bits)(input >= min), cw_pack_of(1));
    return cw_pack_choose((cw_bits)(min == max), reached,
                          cw_clamp_unit((input - min) / (max - min)));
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

#define CW_GREATEST_POWER 1000.0

// 2^power, exact for a whole power and otherwise within 1e-12 of it, for a power no larger either
// way than CW_GREATEST_POWER. A curve needs no more, and this is less work than cw_pack_exp.
CW_PACKED cw_pack cw_moderate_power_of_two(cw_pack power) {
    const double rounder = 0x1.8p52; // adding it leaves the nearest whole number in the low bits
    cw_pack shifted = power + rounder;
    cw_pack r = (power - (shifted - rounder)) * M_LN2;
    cw_pack r2 = r * r;
    cw_pack r4 = r2 * r2;
    cw_pack low = (1.0 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
    cw_pack middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    cw_pack high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800);
    cw_pack series = low + r4 * (middle + r4 * high);
    return (cw_pack)((cw_bits)series + ((cw_bits)shifted << 52));
}

// For any power: at most 2^1000, and 0 from 2^-1000 down.
CW_PACKED cw_pack cw_power_of_two(cw_pack power) {
    cw_pack held = cw_pack_max(cw_pack_min(power, cw_pack_of(CW_GREATEST_POWER)),
                               cw_pack_of(-CW_GREATEST_POWER));
    return cw_pack_keep((cw_bits)(power > -CW_GREATEST_POWER), cw_moderate_power_of_two(held));
}

// Three shapes raise something to a power. This is what varies: the base of CW_SHAPE_POWER, and
// the exponent of two for the others.
CW_PACKED cw_pack cw_before_power(const cw_response *response, cw_shape shape, cw_pack x) {
    const cw_curve *curve = &response->curve;
    if (shape == CW_SHAPE_POWER) {
        return x - curve->c;
    }
    return (shape == CW_SHAPE_LOGISTIC ? curve->c - x : curve->k * x - curve->c) *
           response->log2_base;
}

CW_PACKED cw_pack cw_after_power(const cw_curve *curve, cw_shape shape, cw_pack power) {
    if (shape == CW_SHAPE_LOGISTIC) {
        return cw_clamp_unit(curve->k / (1.0 + power) + curve->b);
    }
    return cw_clamp_unit((shape == CW_SHAPE_EXPONENTIAL ? power : curve->m * power) + curve->b);
}

// `shape` is the response's own, passed apart so that a loop can be compiled for each.
CW_PACKED cw_pack cw_respond(const cw_response *response, cw_shape shape, cw_pack x) {
    const cw_curve *curve = &response->curve;
    cw_pack shifted = x - curve->c;
    switch (shape) {
    case CW_SHAPE_IDENTITY:
        return x;
    case CW_SHAPE_LINEAR:
        return cw_after_power(curve, shape, shifted);
    case CW_SHAPE_SQUARE:
        return cw_after_power(curve, shape, shifted * shifted);
    case CW_SHAPE_CUBE:
        return cw_after_power(curve, shape, shifted * shifted * shifted);
    case CW_SHAPE_BARE_SQUARE:
        return x * x;
    case CW_SHAPE_BARE_CUBE:
        return x * x * x;
    case CW_SHAPE_POWER: // of the first lane alone; a batch uses cw_pow_lanes
        return cw_after_power(curve, shape, cw_pack_of(cw_pow(shifted[0], curve->k)));
    case CW_SHAPE_EXPONENTIAL:
    case CW_SHAPE_LOGISTIC:
        return cw_after_power(curve, shape, cw_power_of_two(cw_before_power(response, shape, x)));
    case CW_SHAPE_STEP:
        return cw_clamp_unit(cw_pack_floor(2 * curve->m * shifted) + curve->b);
    case CW_SHAPE_POINTS:
        return cw_clamp_unit(cw_through_points(curve, x));
    case CW_SHAPE_IRREGULAR:
        for (int i = 0; i < CW_PACK; i++) {
            x[i] = cw_irregular_curve(response, x[i]);
        }
        return cw_clamp_unit(x);
    }
    CW_UNREACHABLE();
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
    cw_pack left = start_score + option->inertia -
                   start_score * seconds * cw_min(1 / option->inertia_time, DBL_MAX);
    return cw_pack_min(cw_pack_max(left, cw_pack_of(0)), cw_pack_of(DBL_MAX));
}
