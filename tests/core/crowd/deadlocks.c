// Crowds do not lock. Build with -DTHOROUGH=10 to try ten times as many cases.
#include "simulation.h"

#include <criterion/criterion.h>

#ifndef THOROUGH
#define THOROUGH 1
#endif

static simulation at_some_rate(uint64_t seed) {
    static const double rates[] = {15, 30, 20, 15, 60};
    return simulation_of(seed, rates[seed % CW_COUNT_OF(rates)]);
}

// Even cases have walls of fixtures, and odd ones the same walls from a level.
static simulation among_walls(uint64_t number) {
    simulation c = at_some_rate(number / 2);
    c.on_level = number % 2;
    return c;
}

static void expect_within(simulation *c, double seconds, const char *scene, double size) {
    cr_expect(isfinite(time_to_arrive(c, seconds)), "%s %g, seed %d at %g Hz, level %d", scene,
              size, (int)c->seed, c->rate, c->on_level);
    cr_expect_leq(worst_overlap(c), 0.05);
    cr_expect_leq(worst_wall_overlap(c), 1e-3);
    simulation_free(c);
}

Test(deadlocks, a_circle_crosses_within_three_times_the_free_walk) {
    for (uint32_t count = 2; count <= 150; count += THOROUGH > 1 ? 1 : 1 + count / 3) {
        simulation c = at_some_rate(count);
        add_circle(&c, count, 0.3F, 1.4F);
        expect_within(&c, 3 * 29.5 / 1.4, "circle of", count);
    }
}

Test(deadlocks, circles_of_other_radii_and_speeds_cross) {
    for (uint64_t seed = 0; seed < UINT64_C(3) * THOROUGH; seed++) {
        simulation c = at_some_rate(seed);
        float radius = uniform(&c, 0.15, 0.8);
        float speed = uniform(&c, 1, 5);
        add_circle(&c, (uint32_t)uniform(&c, 10, 45 / radius), radius, speed);
        expect_within(&c, 6 * 30 / speed, "circle of radius", radius);
    }
}

Test(deadlocks, all_pass_any_door_that_one_fits) {
    static const double doors[] = {0.5, 0.6, 0.75, 0.9, 1, 1.2};
    for (uint64_t seed = 0; seed < 2 * CW_COUNT_OF(doors) * THOROUGH; seed++) {
        simulation c = among_walls(seed);
        double door = doors[(c.seed + c.seed / 6) % CW_COUNT_OF(doors)];
        add_room(&c, door < 1 && THOROUGH == 1 ? 25 : 60, 0.25F, door, 0);
        expect_within(&c, 240, "door", door);
    }
}

Test(deadlocks, one_side_gives_way_in_a_passage_for_one) {
    for (uint64_t seed = 0; seed < UINT64_C(12) * THOROUGH; seed++) {
        simulation c = among_walls(seed);
        double width = uniform(&c, 0.61, 1.19);
        add_passage(&c, c.seed % 3 ? 1 : 4, 0.3F, width, uniform(&c, 0.5, 5));
        expect_within(&c, 120, "passage", width);
    }
}

Test(deadlocks, a_runner_crosses_three_ranks_and_they_close_up) {
    for (uint64_t seed = 0; seed < UINT64_C(8) * THOROUGH; seed++) {
        simulation c = among_walls(seed);
        double spacing = uniform(&c, 0.7, 1);
        add_ranks(&c, 0.3F, spacing, uniform(&c, 1.4, 4));
        expect_within(&c, 60, "ranks", spacing);
    }
}
