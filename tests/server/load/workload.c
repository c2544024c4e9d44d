#include "server/load/workload.h"

#include <criterion/criterion.h>

Test(workload, waits_for_ticks_are_even_all_along_a_ramp) {
    int quarters[4] = {0};
    for (int games = 1; games <= 1000; games++) {
        double wait = cw_tick_wait((size_t)games - 1);
        cr_assert(wait >= 0 && wait < 1);
        quarters[(int)(wait * 4)]++;
        for (int quarter = 0; quarter < 4; quarter++) {
            cr_assert(fabs(quarters[quarter] - games / 4.0) <= 1 + log10(games), "%d games", games);
        }
    }
}
