// The flow through openings is that of people: 1.9 ± 0.3 for each metre of width and second.
#include "simulation.h"

#include <criterion/criterion.h>

Test(flow, through_openings_in_a_level) {
    static const double widths[] = {0.8, 1, 1.2, 1.6, 2.5};
    for (size_t index = 0; index < CW_COUNT_OF(widths); index++) {
        simulation c = simulation_of(index, 30);
        c.on_level = true;
        add_room(&c, 120, 0.2F, widths[index], index % 2 ? 3 : 0);
        double flow = flow_across(&c, 0) / widths[index];
        cr_expect_float_eq(flow, 1.9, 0.3, "%g through %g m", flow, widths[index]);
        cr_expect_leq(worst_wall_overlap(&c), 1e-3);
        simulation_free(&c);
    }
}

Test(flow, through_an_opening_between_fixtures) {
    simulation c = simulation_of(0, 30);
    add_room(&c, 120, 0.2F, 1.6, 0);
    double flow = flow_across(&c, 0) / 1.6;
    cr_expect_float_eq(flow, 1.9, 0.3);
    simulation_free(&c);
}
