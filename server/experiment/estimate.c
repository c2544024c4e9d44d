#include "server/experiment/estimate.h"

#include "base/memory.h"

#include <math.h>

// Welford's method, which does not lose small differences between large values.
void cw_estimate_add(cw_estimate *estimate, double value) {
    estimate->min = estimate->count ? fmin(estimate->min, value) : value;
    estimate->max = estimate->count ? fmax(estimate->max, value) : value;
    double step = value - estimate->mean;
    estimate->mean += step / (double)++estimate->count;
    estimate->squares += step * (value - estimate->mean);
}

// The 97.5th percentile. Beyond the table, Fisher's expansion about the normal is within 0.0002.
static double student_t(uint64_t freedom) {
    static const double few[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706,
                                 2.4469,  2.3646, 2.3060, 2.2622, 2.2281};
    if (freedom <= CW_COUNT_OF(few)) {
        return few[freedom - 1];
    }
    double inverse = 1 / (double)freedom;
    return 1.959964 + inverse * (2.372272 + inverse * (2.822499 + inverse * 2.555850));
}

double cw_estimate_margin(const cw_estimate *estimate) {
    if (estimate->count < 2) {
        return NAN;
    }
    double count = (double)estimate->count;
    return student_t(estimate->count - 1) * sqrt(estimate->squares / (count - 1) / count);
}
