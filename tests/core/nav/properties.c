// RANDOM_SEED and RANDOM_LEVELS in the environment try other levels, and more.
#include "random_level.h"

#include <inttypes.h>

// A point's paths are those of a very thin body, which cannot pass between walls that touch.
#define THIN 2e-6
// A body's polygon lies inside a circle this much wider than the body.
#define POLYGON 1.036

#define check(claim) cr_assert(claim, "%s fails for seed %" PRIu64, #claim, seed)

static uint64_t setting(const char *name, uint64_t absent) {
    return getenv(name) ? strtoull(getenv(name), NULL, 10) : absent;
}

static void for_seeds(uint64_t count, void (*test)(uint64_t seed)) {
    uint64_t first = setting("RANDOM_SEED", 0);
    for (uint64_t seed = first; seed < first + setting("RANDOM_LEVELS", count); seed++) {
        test(seed);
    }
}

static double apart(cw_nav_point a, cw_nav_point b) {
    return hypot(a.x - b.x, a.z - b.z);
}

static void check_legs(const random_level *r, const cw_nav_path *path, double radius,
                       uint64_t seed) {
    double length = 0;
    for (size_t i = 0; i + 1 < path->count; i++) {
        point a = from_level(r, path->points[i].place.at);
        point b = from_level(r, path->points[i + 1].place.at);
        length += hypot(a.x - b.x, a.z - b.z);
        if (path->points[i].link == CW_NONE) {
            check(is_floor(r, (point){(a.x + b.x) / 2, (a.z + b.z) / 2}));
            check(clearance(r, a, b) >= radius - 1e-4);
        }
    }
    check(fabs(length - path->length) < 1e-6);
}

static void compare_paths(uint64_t seed, double radius) {
    random_level r;
    make_level(&r, seed, seed % 3 == 0);
    oracle plain = make_oracle(&r, radius > 0 ? radius * POLYGON : THIN);
    cw_nav_query full = open_query(r.level, radius, CW_NAV_FULL);
    cw_nav_query light = open_query(r.level, radius, CW_NAV_LIGHT);
    full.closed = light.closed = &r.closed;
    point a;
    point b;
    for (int i = 0; i < 16 && draw_clear_point(&r, radius * 1.08 + 0.01, &a) &&
                    draw_clear_point(&r, radius * 1.08 + 0.01, &b);
         i++) {
        cw_nav_point from = to_level(&r, a);
        cw_nav_point to = to_level(&r, b);
        double wanted = oracle_cost(&plain, a, b);
        bool reachable = cw_nav_reachable(&full, from, to);
        cw_nav_path path = cw_nav_find_path(&full, from, to);
        check_legs(&r, &path, radius, seed);
        double cost = path.found ? path.cost : INFINITY;
        // A body's path is valid, so it can only be wrong by being too long.
        cr_assert(cost <= wanted + 5e-4 && (radius > 0 || cost >= wanted - 5e-4),
                  "seed %" PRIu64 ": from (%g, %g) to (%g, %g) costs %.9g, not %.9g, in %s", seed,
                  a.x, a.z, b.x, b.z, cost, wanted, r.level->source);
        check(reachable == path.found);
        check(path.found == (apart(path.points[path.count - 1].place.at, to) < 1e-5));
        check(reachable == cw_nav_reachable(&light, from, to));
        double again = cw_nav_measure(&light, from, to).cost;
        check(again == cost || fabs(again - cost) < 1e-4);
    }
    close_query(&full);
    close_query(&light);
    free_oracle(&plain);
    free_level(&r);
}

static void compare_for_point(uint64_t seed) {
    compare_paths(seed, 0);
}

static void compare_for_body(uint64_t seed) {
    compare_paths(seed, 0.05 + (double)(seed * 7 % 20) / 19);
}

Test(properties, a_point_takes_the_shortest_path) {
    for_seeds(50, compare_for_point);
}

Test(properties, a_body_keeps_clear_and_takes_no_detour) {
    for_seeds(50, compare_for_body);
}

static void check_closest(uint64_t seed) {
    random_level r;
    make_level(&r, seed, false);
    double radius = (double)(seed % 4) * 0.6;
    cw_nav_query query = open_query(r.level, radius, CW_NAV_FULL);
    query.closed = &r.closed;
    point start;
    point other;
    for (int i = 0; i < 4 && draw_clear_point(&r, radius + 0.01, &start); i++) {
        cw_nav_point from = to_level(&r, start);
        cw_nav_point to = to_level(&r, (point){draw(&r) * 36 - 4, draw(&r) * 36 - 4});
        cw_nav_path path = cw_nav_find_path(&query, from, to);
        check_legs(&r, &path, radius, seed);
        double missed = apart(path.points[path.count - 1].place.at, to);
        cw_nav_place nearest;
        check(cw_nav_nearest(r.level, query.scratch, &r.closed, radius, to, &nearest));
        point found = from_level(&r, nearest.at);
        check(is_floor(&r, found) && clearance(&r, found, found) >= radius - 1e-4);
        for (int k = 0; k < 40 && draw_clear_point(&r, radius + 1e-3, &other); k++) {
            double gap = apart(to_level(&r, other), to) + 1e-4;
            check(apart(nearest.at, to) <= gap);
            check(missed <= gap || !cw_nav_reachable(&query, from, to_level(&r, other)));
        }
        cw_nav_place place;
        check(cw_nav_random_point(&query, from, 6, seed + (uint64_t)i, &place));
        check(apart(place.at, from) <= 6 + 1e-5 && cw_nav_reachable(&query, from, place.at));
    }
    close_query(&query);
    free_level(&r);
}

Test(properties, no_point_is_closer_than_the_closest) {
    for_seeds(120, check_closest);
}

static void check_pushing(uint64_t seed) {
    random_level r;
    make_level(&r, seed, false);
    double radius = (double)(seed % 5) * 0.45;
    cw_nav_query query = open_query(r.level, radius, CW_NAV_FULL);
    query.closed = &r.closed;
    point start;
    bool fits = draw_clear_point(&r, radius + 0.01, &start);
    cw_nav_place place;
    cw_nav_locate(r.level, to_level(&r, start), CW_NONE, &place);
    point push = {0};
    for (int i = 0; i < 200 && fits; i++) {
        double strength = draw(&r) < 0.3 ? 30 : 1;
        push = i % 5 ? push : (point){(draw(&r) - 0.5) * strength, (draw(&r) - 0.5) * strength};
        point before = from_level(&r, place.at);
        bool unhindered =
            cw_nav_move(r.level, query.scratch, &r.closed, radius, &place, push.x, push.z);
        point after = from_level(&r, place.at);
        point wanted = {before.x + push.x, before.z + push.z};
        check(is_floor(&r, after) && clearance(&r, after, after) >= radius - 1e-4);
        check(unhindered || clearance(&r, before, wanted) < radius + 1e-3);
        check(!unhindered || hypot(after.x - wanted.x, after.z - wanted.z) < 1e-5);
        // Wherever it is pushed, it has come by a way that leads back.
        check(cw_nav_measure(&query, place.at, to_level(&r, start)).found);
    }
    close_query(&query);
    free_level(&r);
}

Test(properties, a_pushed_body_stays_out_of_walls_and_finds_its_way_back) {
    for_seeds(120, check_pushing);
}

static void check_lines(uint64_t seed) {
    random_level r;
    make_level(&r, seed, false);
    cw_nav_scratch *scratch = cw_nav_scratch_create();
    point a;
    point b;
    for (int i = 0; i < 40 && draw_clear_point(&r, 0.3, &a) && draw_clear_point(&r, 0.01, &b);
         i++) {
        cw_nav_point from = to_level(&r, a);
        cw_nav_point to = to_level(&r, b);
        double room = clearance(&r, a, b);
        cw_nav_hit hit;
        bool visible = cw_nav_visible(r.level, scratch, &r.closed, from, to, &hit);
        point end = from_level(&r, hit.at);
        check(visible == cw_nav_visible(r.level, scratch, &r.closed, to, from, NULL));
        check(visible || (room < 1e-4 && clearance(&r, end, end) < 1e-4));
        bool passes = cw_nav_trace(r.level, scratch, &r.closed, 0.3, from, to, &hit);
        check(passes == (room >= 0.3) || fabs(room - 0.3) < 1e-4);
        check(passes || fabs(clearance(&r, a, from_level(&r, hit.at)) - 0.3) < 1e-4);
        cw_nav_place place;
        const cw_nav_segment *walls = NULL;
        check(cw_nav_locate(r.level, from, (uint32_t)i, &place));
        size_t count = cw_nav_walls_near(r.level, scratch, &r.closed, &place, 1.2345, &walls);
        room = clearance(&r, a, a);
        check(count ? fabs(walls[0].distance - room) < 1e-4 : room > 1.2344);
    }
    cw_nav_scratch_destroy(scratch);
    free_level(&r);
}

Test(properties, lines_stop_at_the_first_wall) {
    for_seeds(120, check_lines);
}
