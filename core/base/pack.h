// A pack is as many doubles as one register holds: four in a file that defines CW_WIDE_PACKS before
// any include, which only a CPU with AVX2 may run, and otherwise two. Code written on packs is
// compiled once each way, and every operation gives the same bits in both.
#pragma once

#include "base/maths.h"

#include <math.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(CW_WIDE_PACKS) && defined(__x86_64__)
#define CW_PACK 4
#define CW_PACK_TARGET CW_TARGET_avx2
#define CW_X86(operation) _mm256_##operation##_pd
#else
#define CW_PACK 2
#define CW_PACK_TARGET
#ifdef __x86_64__
#define CW_X86(operation) _mm_##operation##_pd
#endif
#endif

// Begins the definition of this file's table; see kernels.h.
#ifdef CW_WIDE_PACKS
#define CW_DEFINE_KERNELS(type) const type type##_avx2
#else
#define CW_DEFINE_KERNELS(type) const type type##_baseline
#endif

#define CW_PACKED CW_PACK_TARGET CW_KERNEL
// Four packs at a time, and no `break`. It is two loops since GCC forgets to unroll one in part
// once it has been inlined.
#define CW_EACH_PACK(at)                                                                           \
    _Pragma("GCC unroll 1") for (size_t at##_run = 0; at##_run < CW_LANES;                         \
                                 at##_run += 4 * CW_PACK)                                          \
        _Pragma("GCC unroll 4") for (size_t at = at##_run, at##_left = 4; at##_left;               \
                                     at##_left--, (at) += CW_PACK)

typedef double cw_pack __attribute__((vector_size(CW_PACK * 8)));
// A pack's bits. A comparison, cast to this, is all ones where it holds.
typedef uint64_t cw_bits __attribute__((vector_size(CW_PACK * 8)));

CW_PACKED cw_pack cw_pack_of(double number) {
#if CW_PACK == 4
    return (cw_pack){number, number, number, number};
#else
    return (cw_pack){number, number};
#endif
}

CW_PACKED cw_pack cw_pack_load(const double *from) {
    cw_pack pack;
    memcpy(&pack, from, sizeof pack);
    return pack;
}

CW_PACKED cw_pack cw_pack_load_ints(const int32_t *from) {
#if CW_PACK == 4
    return _mm256_cvtepi32_pd(_mm_loadu_si128((const __m128i *)from));
#else
    return (cw_pack){from[0], from[1]};
#endif
}

CW_PACKED void cw_pack_store(double *to, cw_pack pack) {
    memcpy(to, &pack, sizeof pack);
}

// Zero outside the mask.
CW_PACKED cw_pack cw_pack_keep(cw_bits mask, cw_pack pack) {
    return (cw_pack)(mask & (cw_bits)pack);
}

CW_PACKED cw_pack cw_pack_choose(cw_bits mask, cw_pack yes, cw_pack no) {
#if CW_PACK == 4
    return _mm256_blendv_pd(no, yes, (cw_pack)mask);
#else
    return (cw_pack)((mask & (cw_bits)yes) | (~mask & (cw_bits)no));
#endif
}

// A mask as the lowest lanes of a set.
CW_PACKED cw_lanes cw_pack_lanes(cw_bits mask) {
#ifdef CW_X86
    return (unsigned)CW_X86(movemask)((cw_pack)mask);
#else
    return (mask[0] & 1) | (mask[1] & 2);
#endif
}

// The lowest lanes of a set as a mask.
CW_PACKED cw_bits cw_pack_mask(cw_lanes lanes) {
#if CW_PACK == 4
    const cw_bits each = {1, 2, 4, 8};
    return (cw_bits)((each & lanes) == each);
#else
    return (cw_bits){-(lanes & 1), -((lanes >> 1) & 1)};
#endif
}

CW_PACKED cw_pack cw_pack_min(cw_pack left, cw_pack right) {
#ifdef CW_X86
    return CW_X86(min)(left, right);
#else
    return cw_pack_choose((cw_bits)(left < right), left, right);
#endif
}

CW_PACKED cw_pack cw_pack_max(cw_pack left, cw_pack right) {
#ifdef CW_X86
    return CW_X86(max)(left, right);
#else
    return cw_pack_choose((cw_bits)(left > right), left, right);
#endif
}

CW_PACKED cw_pack cw_pack_sqrt(cw_pack pack) {
#ifdef CW_X86
    return CW_X86(sqrt)(pack);
#else
    return (cw_pack){sqrt(pack[0]), sqrt(pack[1])};
#endif
}

CW_PACKED cw_pack cw_pack_floor(cw_pack pack) {
#if CW_PACK == 4
    return _mm256_floor_pd(pack);
#else
    return (cw_pack){floor(pack[0]), floor(pack[1])};
#endif
}

CW_PACKED cw_pack cw_pack_abs(cw_pack pack) {
    return (cw_pack)((cw_bits)pack & (UINT64_MAX >> 1));
}

CW_PACKED cw_pack cw_pack_bound(cw_pack pack, double low, double high) {
    return cw_pack_min(cw_pack_of(high), cw_pack_max(cw_pack_of(low), pack));
}

CW_PACKED cw_pack cw_pack_saturate(cw_pack pack) {
    return cw_pack_bound(pack, -DBL_MAX, DBL_MAX) + 0.0;
}

CW_PACKED cw_pack cw_pack_divide(cw_pack dividend, cw_pack divisor) {
    return cw_pack_keep((cw_bits)(divisor != 0.0), cw_pack_saturate(dividend / divisor));
}

// Splits the power into n ln 2 + r, sums the series of e^r, and puts n in the exponent's bits.
CW_PACKED cw_pack cw_pack_exp(cw_pack power) {
    const double rounder = 0x1.8p52; // adding it leaves the nearest whole number in the low bits
    cw_pack x = cw_pack_max(cw_pack_min(power, cw_pack_of(710)), cw_pack_of(-708));
    cw_pack shifted = x * 0x1.71547652b82fep0 + rounder;
    cw_pack n = shifted - rounder;
    cw_pack r = (x - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
    cw_pack r2 = r * r;
    cw_pack r4 = r2 * r2;
    cw_pack low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    cw_pack middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    cw_pack high =
        (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    cw_pack sum = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
    // 2^n itself may be too large for a double, so this is half of it.
    cw_pack half_scale = (cw_pack)(((cw_bits)shifted + 1022) << 52);
    cw_pack result = cw_pack_min((sum + sum) * half_scale, cw_pack_of(DBL_MAX));
    return cw_pack_keep((cw_bits)(power >= -708.0), result);
}

// Splits the number into 2^n (1 + f), with 1 + f near 1, and sums ln(1 + f) = 2 atanh(f / (2 + f)).
CW_PACKED cw_pack cw_pack_log(cw_pack number) {
    const uint64_t root_half = 0x3FE6A09E667F3BCD;
    const uint64_t one = 0x3FF0000000000000;
    cw_bits tiny = (cw_bits)(number < DBL_MIN);
    cw_bits bits = (cw_bits)cw_pack_choose(tiny, number * 0x1p54, number) + (one - root_half);
    cw_pack n = (cw_pack)((bits >> 52) | (cw_bits)cw_pack_of(0x1p52)) - (0x1p52 + 1023) -
                cw_pack_keep(tiny, cw_pack_of(54));
    cw_pack f = (cw_pack)((bits & (UINT64_MAX >> 12)) + root_half) - 1.0;
    cw_pack s = f / (2.0 + f);
    cw_pack z = s * s;
    cw_pack z2 = z * z;
    cw_pack z4 = z2 * z2;
    cw_pack low = (2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9));
    cw_pack middle = (2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17));
    cw_pack tail = z * (low + z4 * (middle + z4 * (2.0 / 19 + z * (2.0 / 21))));
    cw_pack result = n * 0x1.62e42feep-1 + (f - (s * (f - tail) - n * 0x1.a39ef35793c76p-33));
    return cw_pack_keep((cw_bits)(number > 0.0), result);
}

// cw_modulo where `exact` is set, which is wherever the quotient is below 2^26: its products with
// the two halves of the divisor's bits then need no rounding.
CW_PACKED cw_pack cw_pack_modulo(cw_pack dividend, cw_pack divisor, cw_bits *exact) {
    cw_pack size = cw_pack_abs(dividend);
    cw_pack step = cw_pack_abs(divisor);
    cw_pack quotient = size / step;
    *exact = (cw_bits)(quotient < 0x1p26 - 1) & (cw_bits)(size < 0x1p1000);
    cw_pack whole = (quotient + 0x1p52) - 0x1p52;
    whole -= cw_pack_keep((cw_bits)(whole > quotient), cw_pack_of(1));
    cw_pack step_high = (cw_pack)((cw_bits)step & (UINT64_MAX << 27));
    cw_pack rest = (size - whole * step_high) - whole * (step - step_high);
    rest += cw_pack_keep((cw_bits)(rest < 0.0), step);
    cw_bits opposed = (cw_bits)(dividend < 0.0) ^ (cw_bits)(divisor < 0.0);
    rest = cw_pack_choose(opposed, step - rest, rest);
    rest = cw_pack_keep((cw_bits)(rest < step), rest);
    return (cw_pack)((cw_bits)rest | ((cw_bits)divisor ^ (cw_bits)step)) + 0.0;
}
