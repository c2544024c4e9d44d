#define CW_WIDE_PACKS
#include "base/maths_lanes.h"

CW_AVX2 void cw_pow_lanes_avx2(double *bases, double exponent) {
    pow_lanes(bases, CW_LANES, exponent);
}
