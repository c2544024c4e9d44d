// A scalar is computed as one lane of a pack, so the two cannot drift apart.
#include "base/maths.h"

#include "base/maths_lanes.h"

double cw_modulo(double dividend, double divisor) {
    if (dividend >= 0 && dividend < divisor) {
        return dividend + 0.0;
    }
    if (divisor == 0) {
        return 0;
    }
    cw_bits exact;
    cw_pack quick = cw_pack_modulo(cw_pack_of(dividend), cw_pack_of(divisor), &exact);
    if (exact[0]) {
        return quick[0];
    }
    double rest = fmod(dividend, divisor); // never rounds, so every library agrees
    if ((rest < 0) != (divisor < 0)) {
        rest += divisor;
    }
    return rest == divisor ? 0 : rest + 0.0;
}

double cw_log(double number) {
    return cw_pack_log(cw_pack_of(number))[0];
}

double cw_pow(double base, double exponent) {
    double bases[CW_PACK];
    cw_pack_store(bases, cw_pack_of(base));
    pow_lanes(bases, CW_PACK, exponent);
    return bases[0];
}

void cw_pow_lanes(double *bases, double exponent, bool portable) {
    cw_maths_kernels_for(portable)->pow(bases, exponent);
}
