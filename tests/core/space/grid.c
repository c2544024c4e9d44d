#include "base/random.h"
#include "space/cells.h"

#include <criterion/criterion.h>

enum { MOST = 700 };

typedef enum { FIELD, WALL, CLOUD, LINE, LATTICE, SPOT, HEAP, ISLANDS, EXTREMES, SHAPES } shape;

typedef struct {
    cw_vec3 position;
    uint64_t rank;
    uint32_t ticket;
    bool present;
    double squared;
} member;

// A grid beside a plain list of its members.
typedef struct {
    cw_grid *grid;
    cw_grid_walk *walk;
    member members[MOST];
    uint64_t seed, draws;
    shape shape;
} trial;

static double uniform(trial *t, double low, double high) {
    return low + (high - low) * cw_random(t->seed, t->draws++);
}

static uint32_t below(trial *t, uint32_t count) {
    return (uint32_t)uniform(t, 0, count);
}

static double any_magnitude(trial *t) {
    static const double sizes[] = {0, 1e-44, 1e-20, 1, 3e9, 1e20, FLT_MAX, 10.0 * FLT_MAX};
    double size = sizes[below(t, CW_COUNT_OF(sizes))];
    return size * uniform(t, -1, 1);
}

static cw_vec3 place(trial *t) {
    double a = uniform(t, -100, 100);
    double b = uniform(t, -100, 100);
    double c = uniform(t, -100, 100);
    switch (t->shape) {
    case FIELD:
        return cw_vec3_of(a, 0, b);
    case WALL:
        return cw_vec3_of(a, b, 7);
    case CLOUD:
        return cw_vec3_of(a, b, c);
    case LINE:
        return cw_vec3_of(0, 0, a);
    case LATTICE:
        return cw_vec3_of(floor(a / 10), 0, floor(b / 10));
    case SPOT:
        return cw_vec3_of(3, 4, 5);
    case HEAP:
        return c < 70 ? cw_vec3_of(a / 1000, 0, b / 1000) : cw_vec3_of(a * 9, 0, b * 9);
    case ISLANDS:
        return cw_vec3_of(a / 10 + floor(c / 50) * 1e5, 0, b / 10);
    default:
        a = any_magnitude(t);
        b = any_magnitude(t);
        return cw_vec3_of(a, b, any_magnitude(t));
    }
}

static void change(trial *t, uint32_t index, double chance_of_removal) {
    member *m = &t->members[index];
    if (!m->present) {
        *m = (member){.position = place(t), .present = true};
        m->rank = cw_mix(t->draws); // a bijection, so ranks are unique
        t->draws++;
        m->ticket = cw_grid_add(t->grid, m->position, m->rank, index);
    } else if (uniform(t, 0, 1) < chance_of_removal) {
        cw_grid_remove(t->grid, m->ticket);
        m->present = false;
    } else {
        m->position = place(t);
        cw_grid_move(t->grid, m->ticket, m->position);
    }
}

static int by_nearness(const void *left, const void *right) {
    const member *a = left;
    const member *b = right;
    if (a->squared != b->squared) {
        return a->squared < b->squared ? -1 : 1;
    }
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static uint32_t within(const trial *t, cw_vec3 centre, double radius, member *found) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < MOST; i++) {
        member m = t->members[i];
        m.squared = cw_distance_squared(centre, m.position);
        if (m.present && m.squared <= radius * radius) {
            found[count++] = m;
        }
    }
    return count;
}

static bool walk_agrees(trial *t, cw_vec3 centre, double radius) {
    member expected[MOST];
    uint32_t count = within(t, centre, radius, expected);
    qsort(expected, count, sizeof *expected, by_nearness);
    cw_grid_walk_begin(t->walk, t->grid, centre, radius);
    cw_neighbour found;
    for (uint32_t i = 0; i < count; i++) {
        if (!cw_grid_walk_next(t->walk, &found) ||
            t->members[found.payload].rank != expected[i].rank ||
            found.distance_squared != expected[i].squared ||
            cw_distance_squared(found.position, expected[i].position) != 0) {
            return false;
        }
    }
    return !cw_grid_walk_next(t->walk, &found);
}

static bool has_odd_rank(void *context, const cw_neighbour *found) {
    return ((const trial *)context)->members[found->payload].rank % 2;
}

static bool count_agrees(trial *t, cw_vec3 centre, double radius) {
    member found[MOST];
    uint32_t count = within(t, centre, radius, found);
    uint32_t odd = 0;
    for (uint32_t i = 0; i < count; i++) {
        odd += found[i].rank % 2;
    }
    uint32_t most = below(t, 2) ? UINT32_MAX : 1 + below(t, 5);
    return cw_grid_count_within(t->grid, centre, radius, most, has_odd_rank, t) ==
               (odd < most ? odd : most) &&
           (!cw_grid_is_within(t->grid, centre, radius) || count == cw_grid_count(t->grid));
}

static bool filter_misses_none(trial *t, double radius) {
    cw_vec3 centres[CW_LANES];
    member found[MOST];
    cw_lanes lanes = cw_mix(t->draws) & cw_mix(t->draws + 1);
    cw_lanes expected = 0;
    CW_EACH_LANE (lane, lanes) {
        centres[lane] = place(t);
        expected |= within(t, centres[lane], radius, found) ? cw_lane_bit(lane) : 0;
    }
    cw_lanes near = cw_grid_maybe_near(t->grid, centres, lanes, radius);
    return !(expected & ~near) && !(near & ~lanes);
}

static void check_searches(trial *t) {
    static const double radii[] = {0, 0.01, 1, 5, 13, 60, 2e5, 1e30, DBL_MAX};
    for (size_t i = 0; i < CW_COUNT_OF(radii); i++) {
        cw_vec3 centre = place(t);
        if (below(t, 4) == 0) {
            centre.x = cw_narrow(centre.x + uniform(t, -500, 500));
            centre.y = cw_narrow(centre.y + uniform(t, -5, 5));
        }
        if (!walk_agrees(t, centre, radii[i]) || !count_agrees(t, centre, radii[i]) ||
            !filter_misses_none(t, radii[i])) {
            cr_assert_fail("seed %d, radius %g", (int)t->seed, radii[i]);
        }
    }
}

Test(grid, agrees_with_brute_force_as_members_come_move_and_go) {
    static const double reaches[] = {0, 0.5, 8, 1e6};
    static const uint32_t sizes[] = {1, 3, 40, 200, MOST};
    for (uint64_t seed = 0; seed < 180; seed++) {
        trial t = {.seed = seed, .shape = seed % SHAPES, .walk = cw_grid_walk_create()};
        t.grid = cw_grid_create(reaches[seed % CW_COUNT_OF(reaches)]);
        for (uint32_t round = 0; round < 5; round++) {
            t.shape = round == 3 ? below(&t, SHAPES) : t.shape;
            uint32_t step = round % 3 ? 1 + below(&t, 9) : 1;
            for (uint32_t i = 0; i < sizes[seed % CW_COUNT_OF(sizes)]; i += step) {
                change(&t, i, round == 4 ? 0.9 : 0.2);
            }
            cw_grid_settle(t.grid);
            check_searches(&t);
        }
        cw_grid_walk_destroy(t.walk);
        cw_grid_destroy(t.grid);
    }
}

static uint32_t load_by_payload(const void *loads, uint64_t payload) {
    return ((const uint32_t *)loads)[payload];
}

static void check_narrowed_walk(trial *t, const uint32_t *loads) {
    cw_vec3 centre = place(t);
    double radius = below(t, 2) ? 60 : DBL_MAX;
    uint32_t limit = 1 + below(t, 3);
    const member *included = &t->members[below(t, 3)];
    cw_grid_walk *plain = cw_grid_walk_create();
    cw_grid_walk_begin(plain, t->grid, centre, radius);
    cw_grid_walk_begin(t->walk, t->grid, centre, radius);
    cw_grid_walk_narrow(t->walk, limit);
    cw_grid_walk_include(t->walk, included->ticket);
    cw_neighbour found;
    bool agrees = true;
    for (cw_neighbour next; agrees && cw_grid_walk_next(plain, &next);) {
        if (loads[next.payload] < limit || &t->members[next.payload] == included) {
            agrees = cw_grid_walk_next(t->walk, &found) && found.payload == next.payload;
        }
    }
    cr_assert(agrees && !cw_grid_walk_next(t->walk, &found), "seed %d", (int)t->seed);
    cw_grid_walk_destroy(plain);
}

Test(grid, a_narrowed_walk_skips_exactly_the_loaded_members) {
    for (uint64_t seed = 0; seed < 45; seed++) {
        trial t = {.seed = seed, .shape = seed % SHAPES, .walk = cw_grid_walk_create()};
        t.grid = cw_grid_create(0);
        uint32_t count = 3 + below(&t, MOST - 3);
        uint32_t loads[MOST] = {0};
        for (uint32_t i = 0; i < count; i++) {
            change(&t, i, 0);
            loads[i] = below(&t, 20);
        }
        cw_grid_settle(t.grid);
        cw_grid_read_loads(t.grid, load_by_payload, loads);
        for (uint32_t round = 0; round < 10; round++) {
            uint32_t changed = below(&t, count);
            loads[changed] = below(&t, 4);
            cw_grid_set_load(t.grid, t.members[changed].ticket, loads[changed]);
            check_narrowed_walk(&t, loads);
        }
        change(&t, 0, 0.5);
        cr_assert_not(cw_grid_has_loads(t.grid));
        cw_grid_walk_destroy(t.walk);
        cw_grid_destroy(t.grid);
    }
}

Test(grid, an_empty_grid_and_a_negative_radius_yield_nothing) {
    cw_grid *grid = cw_grid_create(0);
    cw_grid_walk *walk = cw_grid_walk_create();
    cw_vec3 origin[CW_LANES] = {0};
    cw_neighbour found;
    cw_grid_walk_begin(walk, grid, origin[0], DBL_MAX);
    cr_expect_not(cw_grid_walk_next(walk, &found));
    cr_expect_eq(cw_grid_maybe_near(grid, origin, 1, DBL_MAX), 0);
    cw_grid_add(grid, origin[0], 1, 1);
    cw_grid_settle(grid);
    cw_grid_walk_begin(walk, grid, origin[0], -1);
    cr_expect_not(cw_grid_walk_next(walk, &found));
    cr_expect_eq(cw_grid_maybe_near(grid, origin, 1, -1), 0);
    cw_grid_walk_destroy(walk);
    cw_grid_destroy(grid);
}

Test(grid, the_filter_passes_few_lanes_that_have_nothing_near) {
    trial t = {.grid = cw_grid_create(2), .shape = FIELD};
    for (uint32_t i = 0; i < 100; i++) {
        change(&t, i, 0);
    }
    cw_grid_settle(t.grid);
    cw_vec3 centres[CW_LANES];
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        centres[lane] = place(&t);
    }
    // The members' circles cover 3% of the field.
    cr_expect_leq(__builtin_popcountll(cw_grid_maybe_near(t.grid, centres, UINT64_MAX, 2)), 8);
    cw_grid_destroy(t.grid);
}

static uint32_t fullest_slot(const cw_grid *grid) {
    uint32_t most = 0;
    for (size_t slot = 0; slot < grid->counts.count; slot++) {
        most = grid->counts.items[slot] > most ? grid->counts.items[slot] : most;
    }
    return most;
}

Test(grid, cells_follow_the_members_wherever_they_spread) {
    trial t = {.grid = cw_grid_create(5), .shape = SPOT};
    static const shape moves[] = {SPOT, FIELD, WALL, ISLANDS};
    for (size_t move = 0; move < CW_COUNT_OF(moves); move++) {
        t.shape = moves[move];
        for (uint32_t round = 0; round < 60; round++) {
            for (uint32_t i = 0; i < MOST; i++) {
                change(&t, i, 0);
            }
            cw_grid_settle(t.grid);
        }
        cr_expect_eq(fullest_slot(t.grid) > CW_CROWDED, t.shape == SPOT, "shape %d", t.shape);
    }
    cw_grid_destroy(t.grid);
}
