// Everybody arrives, nobody overlaps, and the result does not depend on how it is computed.
#include "simulation.h"

#include "base/vec3.h"

#include <criterion/criterion.h>

static bool all_keep_to_their_speed(const simulation *c) {
    for (uint32_t index = 0; index < c->count; index++) {
        const cw_body *was = &c->crowd.bodies[index];
        cw_planar moved = {c->all[index].x - was->x, c->all[index].z - was->z};
        if (sqrt(cw_planar_dot(moved, moved)) > was->stride * 1.01 + 1e-5) {
            return false;
        }
    }
    return true;
}

static void expect_arrival(simulation *c, const char *name, double seconds) {
    uint32_t walking = step(c);
    double overlap = worst_overlap(c);
    bool lawful = true;
    while (walking && c->steps < seconds * c->rate) {
        walking = step(c);
        overlap = cw_max(overlap, worst_overlap(c));
        lawful &= all_keep_to_their_speed(c);
    }
    cr_expect(!walking && lawful && overlap <= 0.0501,
              "%s, seed %d at %g Hz: %u still walk, overlap %g, within speed: %d", name,
              (int)c->seed, c->rate, walking, overlap, lawful);
    simulation_free(c);
}

static walker *add_anybody(simulation *c, float x, float z) {
    bool mixed = c->seed % 2;
    float radius = mixed ? uniform(c, 0.15, 0.7) : 0.3F;
    return add(c, x, z, radius, mixed ? uniform(c, 0.7, 4) : 1.34F);
}

static void counter_flow(simulation *c) {
    for (uint32_t index = 0; index < 50; index++) {
        float side = index % 2 ? 1 : -1;
        walker *w = add_anybody(c, side * uniform(c, 1, 7), uniform(c, -2, 2));
        send_to(w, w->x - side * 14, w->z);
    }
}

static void crossing(simulation *c) {
    for (uint32_t index = 0; index < 25; index++) {
        float along = uniform(c, 3, 9);
        float across = uniform(c, -2, 2);
        send_to(add_anybody(c, along, across), along - 15, across);
        send_to(add_anybody(c, across, along), across, along - 15);
    }
}

static void one_target(simulation *c) {
    for (uint32_t index = 0; index < 30; index++) {
        float x = uniform(c, -6, 6);
        walker *w = add_anybody(c, x, uniform(c, -6, 6));
        send_to(w, 0, 0);
        w->range = c->seed % 3 ? 0.5F : 0;
    }
}

static void one_spot(simulation *c) {
    for (uint32_t index = 0; index < 40; index++) {
        float x = uniform(c, -6, 6);
        send_to(add_anybody(c, 0, 0), x, uniform(c, -6, 6));
    }
}

static void through_bystanders(simulation *c) {
    for (uint32_t index = 0; index < 45; index++) {
        float x = uniform(c, -2, 2);
        add_anybody(c, x, uniform(c, -2, 2));
    }
    for (uint32_t index = 0; index < 5; index++) {
        walker *w = add_anybody(c, -8, uniform(c, -2, 2));
        send_to(w, uniform(c, -1, 8), 0);
    }
}

static void round_a_wall(simulation *c) {
    for (int post = -8; post <= 8; post++) {
        add(c, 0, (float)post * 0.5F, 0.3F, 0);
    }
    for (uint32_t index = 0; index < 16; index++) {
        float side = index % 2 ? 1 : -1;
        walker *w = add_anybody(c, side * uniform(c, 3, 6), uniform(c, -3, 3));
        send_to(w, -w->x, uniform(c, -3, 3));
    }
}

static void to_a_pillar(simulation *c) {
    add(c, 0, 0, uniform(c, 0.3, 3), 0);
    for (uint32_t index = 0; index < 30; index++) {
        float x = uniform(c, 5, 9);
        send_to(add_anybody(c, x, uniform(c, -6, 6)), 0, 0);
    }
}

static void under_a_giant(simulation *c) {
    for (uint32_t index = 0; index < 40; index++) {
        float x = uniform(c, -5, 5);
        walker *w = add_anybody(c, x, uniform(c, -5, 5));
        send_to(w, w->x - 8, w->z);
    }
    send_to(add(c, -15, 0, 5, 2), 10, 0);
}

#ifndef SEEDS
#define SEEDS 10
#endif

Test(steering, everybody_arrives_without_overlap) {
    static const double rates[] = {15, 30, 20, 60, 15};
    static const struct {
        const char *name;
        void (*fill)(simulation *);
    } scenes[] = {{"counter-flow", counter_flow},
                  {"crossing", crossing},
                  {"one target", one_target},
                  {"one spot", one_spot},
                  {"bystanders", through_bystanders},
                  {"wall", round_a_wall},
                  {"pillar", to_a_pillar},
                  {"giant", under_a_giant}};
    for (size_t scene = 0; scene < CW_COUNT_OF(scenes); scene++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            simulation c = simulation_of(seed, rates[seed % CW_COUNT_OF(rates)]);
            scenes[scene].fill(&c);
            expect_arrival(&c, scenes[scene].name, 300);
        }
    }
}

Test(steering, strides_of_many_radii_do_not_collide) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        simulation c = simulation_of(seed, 15);
        counter_flow(&c);
        for (uint32_t index = 0; index < c.count; index++) {
            c.all[index].speed *= uniform(&c, 1, 200);
        }
        expect_arrival(&c, "sprinters", 300);
    }
}

Test(steering, bodies_part_at_any_coordinates) {
    static const float places[] = {0, -1e-40F, 3e4F, -1e6F, 1e9F, 1e20F, FLT_MAX, -FLT_MAX};
    for (size_t place = 0; place < CW_COUNT_OF(places); place++) {
        simulation c = simulation_of(1, 30);
        for (uint32_t index = 0; index < 50; index++) {
            send_to(add_anybody(&c, places[place], places[place]), -places[place], 0);
        }
        for (uint32_t round = 0; round < 30; round++) {
            step(&c);
            cr_assert_leq(worst_overlap(&c), 0.1, "at %g, step %u", places[place], round);
        }
        for (uint32_t index = 0; index < c.count; index++) {
            cr_assert(isfinite(c.all[index].x) && isfinite(c.all[index].z));
        }
        simulation_free(&c);
    }
}

Test(steering, a_heap_parts_in_one_step_and_stays_together) {
    for (uint32_t side = 0; side <= 20; side += 10) {
        simulation c = simulation_of(0, 30);
        for (uint32_t index = 0; index < 5000; index++) {
            float x = uniform(&c, 0, side);
            add_anybody(&c, x, uniform(&c, 0, side));
        }
        step(&c);
        cr_assert_leq(worst_overlap(&c), 0.0501);
        double farthest = 0;
        for (uint32_t index = 0; index < c.count; index++) {
            farthest = cw_max(farthest, hypot(c.all[index].x, c.all[index].z) - (float)side);
        }
        cr_assert_lt(farthest, 2.5 * 0.3 * sqrt(c.count));
        simulation_free(&c);
    }
}

static void run_backwards(void *pool, cw_job job, void *context, size_t count) {
    (void)pool;
    while (count--) {
        job(context, count, (uint32_t)(count % 3));
    }
}

Test(steering, neither_the_order_of_jobs_nor_the_instructions_matter) {
    cw_parallel backwards = {.workers = 3, .run = run_backwards};
    simulation pair[2] = {simulation_of(1, 30), simulation_of(1, 30)};
    pair[1].parallel = &backwards;
    pair[1].portable = true;
    for (simulation *c = pair; c < pair + 2; c++) {
        add_wall(c, (cw_planar){-9, -20}, (cw_planar){9, 20}, 0.3F, 0.5);
        for (uint32_t index = 0; index < 2200; index++) {
            float x = uniform(c, -26, 26);
            walker *w = add_anybody(c, x, uniform(c, -26, 26));
            send_to(w, index % 4 ? -x : x, index % 4 ? 0 : w->z);
        }
        while (c->steps < 60) {
            step(c);
        }
    }
    for (uint32_t index = 0; index < pair[0].count; index++) {
        const walker *left = &pair[0].all[index];
        cr_assert(left->x == pair[1].all[index].x && left->z == pair[1].all[index].z);
        cr_assert_arr_eq(&left->state, &pair[1].all[index].state, sizeof left->state);
    }
    simulation_free(&pair[0]);
    simulation_free(&pair[1]);
}

Test(steering, bodies_on_different_floors_ignore_one_another) {
    simulation floors = simulation_of(0, 30);
    for (uint32_t floor = 0; floor < 3; floor++) {
        walker *w = add(&floors, floor == 1 ? 3 : -3, 0, 0.3F, 1);
        send_to(w, -w->x, 0);
        w->y = 2 * (float)floor;
    }
    add(&floors, 0, 0, 2, 0)->y = -2;
    while (step(&floors)) {
        for (uint32_t index = 0; index < floors.count; index++) {
            cr_assert_eq(floors.crowd.outcomes[index], CW_UNHINDERED);
        }
    }
    simulation_free(&floors);
}
