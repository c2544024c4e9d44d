// The C library's long doubles are the oracle.
#include "base/trigonometry.h"

#include "base/random.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

enum { SAMPLES = 50000 };

static double of_any_size(uint64_t key, uint64_t draw, int least, int most) {
    return ldexp(2 * cw_random(key, draw) - 1,
                 least + (int)(cw_random(key + 1, draw) * (most - least)));
}

Test(trigonometry, sines_and_cosines_are_accurate) {
    for (uint64_t draw = 0; draw < SAMPLES; draw++) {
        double angle = of_any_size(1, draw, -10, 20);
        cr_assert_leq(fabsl(cw_sin(angle) - sinl(angle)), 3e-16, "sin(%a)", angle);
        cr_assert_leq(fabsl(cw_cos(angle) - cosl(angle)), 3e-16, "cos(%a)", angle);
    }
}

Test(trigonometry, any_angle_has_a_sine) {
    for (uint64_t draw = 0; draw < SAMPLES; draw++) {
        double angle = of_any_size(3, draw, -1074, 1024);
        cr_assert_leq(fabs(hypot(cw_sin(angle), cw_cos(angle)) - 1), 4e-16, "%a", angle);
    }
}

Test(trigonometry, arc_tangents_are_accurate) {
    for (uint64_t draw = 0; draw < SAMPLES; draw++) {
        int spread = draw % 2 ? 3 : 1000;
        double y = of_any_size(5, draw, -spread, spread);
        double x = of_any_size(7, draw, -spread, spread);
        cr_assert_leq(fabsl(cw_atan2(y, x) - atan2l(y, x)), 3 * DBL_EPSILON, "atan2(%a, %a)", y, x);
    }
    cr_assert_eq(cw_atan2(0, 0), 0);
    cr_assert_eq(cw_atan2(1, 0), atan2(1, 0));
    cr_assert_eq(cw_atan2(0, -1), atan2(0, -1));
}
