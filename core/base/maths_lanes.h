// The loops behind maths.h's array forms, which maths.c and maths_avx2.c each compile for their own
// width of pack. Private to those files.
#pragma once

#include "base/pack.h"

typedef struct {
    void (*pow)(double *bases, double exponent);
} cw_maths_kernels;

CW_KERNEL_TABLES(cw_maths_kernels)

CW_PACKED cw_pack multiply_out(cw_pack base, int exponent) {
    cw_pack factor = exponent < 0 ? cw_pack_divide(cw_pack_of(1), base) : base;
    cw_pack product = cw_pack_of(1);
    for (int rest = exponent < 0 ? -exponent : exponent; rest; rest >>= 1) {
        if (rest & 1) {
            product *= factor;
        }
        factor *= factor;
    }
    return cw_pack_saturate(product);
}

CW_PACKED cw_pack through_logarithm(cw_pack base, double exponent, bool whole, bool odd) {
    cw_pack size = cw_pack_exp(exponent * cw_pack_log(cw_pack_abs(base)));
    cw_pack signed_size = odd ? 0.0 - size : size;
    cw_pack for_negative = whole ? signed_size : cw_pack_of(0);
    return cw_pack_choose((cw_bits)(base < 0.0), for_negative,
                          cw_pack_keep((cw_bits)(base > 0.0), size));
}

CW_PACKED void multiply_lanes(double *bases, size_t count, int exponent) {
    for (size_t at = 0; at < count; at += CW_PACK) {
        cw_pack_store(bases + at, multiply_out(cw_pack_load(bases + at), exponent));
    }
}

// `count` is a multiple of the pack's width.
CW_PACKED void pow_lanes(double *bases, size_t count, double exponent) {
    if (exponent == 2) { // the usual curves get loops of their own
        multiply_lanes(bases, count, 2);
    } else if (exponent == 3) {
        multiply_lanes(bases, count, 3);
    } else if (fabs(exponent) <= 64 && (int)exponent == exponent) {
        multiply_lanes(bases, count, (int)exponent);
    } else {
        bool whole = floor(exponent) == exponent;
        bool odd = whole && floor(exponent / 2) != exponent / 2;
        for (size_t at = 0; at < count; at += CW_PACK) {
            cw_pack base = cw_pack_load(bases + at);
            cw_pack_store(bases + at, through_logarithm(base, exponent, whole, odd));
        }
    }
}

CW_PACK_TARGET static void pow_block(double *bases, double exponent) {
    pow_lanes(bases, CW_LANES, exponent);
}

CW_DEFINE_KERNELS(cw_maths_kernels) = {pow_block};
