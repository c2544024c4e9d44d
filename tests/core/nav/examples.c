// Small levels whose answers can be worked out by hand.
#include "fixture.h"

#include <pthread.h>

static double length_of(const cw_nav_query *query, cw_nav_point from, cw_nav_point to) {
    return cw_nav_measure(query, from, to).length;
}

Test(examples, a_body_fits_a_gap_of_its_own_width_and_no_less) {
    // The second gap lies between two corners, at an angle that no polygon has a side for.
    const cw_level *levels[] = {
        level_of(
            "{'name':'a','grid':{'cell':0.6,'rows':['.....','.....','##.##','.....','.....']}}"),
        level_of(
            "{'name':'b','wkt':'POLYGON((0 0,3 0,3 1,1.852 1.584,3 2,3 3,0 3,0 1.8,1.276 1.416,0 1,"
            "0 0))'}")};
    for (size_t i = 0; i < CW_COUNT_OF(levels); i++) {
        cw_nav_query fits = open_query(levels[i], 0.3F, CW_NAV_FULL);
        cw_nav_query wide = open_query(levels[i], 0.3001, CW_NAV_FULL);
        cr_assert(cw_nav_find_path(&fits, AT(0.5, 0.5), AT(2.5, 2.5)).found, "level %zu", i);
        cr_assert_not(cw_nav_reachable(&wide, AT(0.5, 0.5), AT(2.5, 2.5)));
        close_query(&fits);
        close_query(&wide);
        cw_level_release(levels[i]);
    }
}

Test(examples, a_line_grazes_corners_but_does_not_pass_between_two_that_touch) {
    const cw_level *level = level_of("{'name':'a','grid':{'rows':['.#..','....','.#.#','..#.']}}");
    cw_nav_query query = open_query(level, 0, CW_NAV_FULL);
    cr_assert(cw_nav_visible(level, query.scratch, NULL, AT(0.5, 0.5), AT(2.5, 2.5), NULL));
    cr_assert_eq(cw_nav_find_path(&query, AT(0.5, 0.5), AT(2.5, 2.5)).count, 2);
    cr_assert_not(cw_nav_visible(level, query.scratch, NULL, AT(2.5, 2.5), AT(3.5, 3.5), NULL));
    cw_nav_path path = cw_nav_find_path(&query, AT(2.5, 2.5), AT(3.5, 3.5));
    cr_assert_not(path.found);
    assert_near(path.length, sqrt(0.5), 1e-6);
    // From a corner itself, and along a wall.
    assert_near(length_of(&query, AT(1, 1), AT(2, 0)), 2, 1e-9);
    assert_near(length_of(&query, AT(1, 0.5), AT(2, 0.5)), 2, 1e-9);
    close_query(&query);
    cw_level_release(level);
}

Test(examples, water_is_seen_across_and_a_closed_door_is_not) {
    const cw_level *level =
        level_of("{'name':'a','grid':{'rows':['.~.','...']},"
                 "'doors':{'d':{'from':[1.5,0],'to':[1.5,2],'open_when':'f'}}}");
    cw_nav_query query = open_query(level, 0.2, CW_NAV_FULL);
    cw_nav_hit hit;
    cr_assert(cw_nav_visible(level, query.scratch, NULL, AT(0.5, 0.5), AT(2.5, 0.5), NULL));
    cr_assert_not(cw_nav_trace(level, query.scratch, NULL, 0, AT(0.5, 0.5), AT(2.5, 0.5), &hit));
    cr_assert(hit.at.x == 1 && hit.fraction == 0.25 && hit.normal_x == -1);
    cw_nav_path path = cw_nav_find_path(&query, AT(0.5, 0.5), AT(2.5, 0.5));
    const uint32_t *doors = NULL;
    cr_assert(path.found && cw_nav_path_doors(&query, &path, &doors) == 1 && doors[0] == 0);

    cw_door_set closed = {{1}};
    query.closed = &closed;
    cr_assert_not(cw_nav_visible(level, query.scratch, &closed, AT(0.5, 0.5), AT(2.5, 0.5), &hit));
    cr_assert(hit.door == 0 && hit.at.x == 1.5);
    cr_assert_not(cw_nav_reachable(&query, AT(0.5, 0.5), AT(2.5, 0.5)));
    // The door itself can be walked up to from either side.
    cr_assert(cw_nav_reachable(&query, AT(0.5, 0.5), AT(1.5, 1.5)));
    cr_assert(cw_nav_reachable(&query, AT(2.5, 0.5), AT(1.5, 1.5)));
    cr_assert_not(cw_nav_reachable(&query, AT(0.5, 0.5), AT(1.55, 1.5)));
    close_query(&query);
    cw_level_release(level);
}

// A hall 10 by 4. A ramp beside it rises from x = 2 to x = 8, to a floor that covers the hall.
#define TWO_FLOORS(mesh, rest)                                                                     \
    "{'name':'a','mesh':{'vertices':[[0,0,0],[10,0,0],[10,0,4],[0,0,4],[2,0,4],[2,0,6],[0,0,6],"   \
    "[8,4,4],[8,4,6],[10,4,4],[10,4,6],[0,4,0],[10,4,0],[0,4,4]],"                                 \
    "'polygons':[[0,1,2,3],[3,4,5,6],[5,8,7,4],[7,9,10,8],[11,12,9,13]]" mesh "}" rest "}"

static const cw_nav_point below = {5, 0, 2};
static const cw_nav_point above = {5, 4, 2};

Test(examples, stairs_lead_to_a_floor_above) {
    const cw_level *level = level_of(TWO_FLOORS("", ""));
    cw_nav_query query = open_query(level, 0, CW_NAV_FULL);
    cw_nav_path path = cw_nav_find_path(&query, below, above);
    assert_near(path.length, 6 + 2 * sqrt(13), 1e-6);
    cr_assert(path.count == 4 && path.points[1].place.at.y == 0 && path.points[2].place.at.y == 4);
    path = cw_nav_find_path(&query, (cw_nav_point){1, 0, 5}, (cw_nav_point){9, 4, 5});
    cr_assert_eq(path.count, 2);
    cw_nav_follow_floor(&query, &path);
    cr_assert(path.count == 4 && path.points[1].place.at.x == 2 && path.points[2].place.at.x == 8);
    cr_assert_not(cw_nav_visible(level, query.scratch, NULL, below, (cw_nav_point){6, 4, 2}, NULL));
    cw_nav_place place;
    cr_assert(cw_nav_locate(level, (cw_nav_point){1, 1, 5}, CW_NONE, &place) && place.at.y == 0);
    cr_assert(cw_nav_move(level, query.scratch, NULL, 0.3, &place, 4, 0));
    assert_near(place.at.y, 2, 1e-9);
    cr_assert_not(cw_nav_move(level, query.scratch, NULL, 0.3, &place, 1.5, -3));
    cr_assert(fabs(place.at.z - 4.3) < 1e-4 && fabs(place.at.y - 3) < 1e-4);
    close_query(&query);
    cw_level_release(level);
}

// A ramp's side is a wall without thickness. A light index searches, where a full one has labels.
Test(examples, labels_and_searches_agree_round_a_ramp) {
    const cw_level *level = level_of(TWO_FLOORS("", ""));
    for (int tenths = 0; tenths < 8; tenths += 7) {
        cw_nav_query full = open_query(level, tenths / 10.0, CW_NAV_FULL);
        cw_nav_query light = open_query(level, tenths / 10.0, CW_NAV_LIGHT);
        for (int i = 0; i < 36 * 36; i++) {
            cw_nav_point from = {1 + i % 3 * 4, i / 3 % 2 * 4, 0.8 + i / 6 % 6 * 0.8};
            cw_nav_point to = {1 + i / 36 % 3 * 4, i / 108 % 2 * 4, 0.8 + i / 216 % 6 * 0.8};
            double searched = length_of(&light, from, to);
            double joined = length_of(&full, from, to);
            cr_assert(joined == searched || fabs(joined - searched) < 1e-6, "query %d", i);
        }
        close_query(&full);
        close_query(&light);
    }
    cw_level_release(level);
}

Test(examples, doors_zones_and_lines_keep_to_their_floor) {
    const cw_level *level = level_of(
        TWO_FLOORS("", ",'doors':{'d':{'from':[3,4,0],'to':[3,4,4],'open_when':'f'}},"
                       "'zones':{'up':[[4,4,0],[6,4,0],[6,4,4],[4,4,4]],'all':[[4,0],[6,0],[5,4]]},"
                       "'lines':{'l':{'from':[4,4,4],'to':[4,4,0]}}"));
    cw_nav_query query = open_query(level, 0.3, CW_NAV_FULL);
    query.closed = &(cw_door_set){{1}};
    cr_assert(cw_nav_reachable(&query, below, (cw_nav_point){1, 0, 2}));
    cr_assert_not(cw_nav_reachable(&query, above, (cw_nav_point){1, 4, 2}));
    cr_assert(cw_level_in_zone(level, 0, above) && !cw_level_in_zone(level, 0, below));
    cr_assert(cw_level_in_zone(level, 1, above) && cw_level_in_zone(level, 1, below));
    cr_assert(cw_level_in_zone(level, 1, AT(5, 0)) && !cw_level_in_zone(level, 1, AT(4, 3)));
    const cw_nav_point west = {3, 4, 2};
    const cw_nav_point on = {4, 4, 2};
    cr_assert_eq(cw_level_crossing(level, 0, west, on) + cw_level_crossing(level, 0, on, above), 1);
    cr_assert_eq(cw_level_crossing(level, 0, above, west), -1);
    cr_assert_eq(cw_level_crossing(level, 0, AT(3, 2), below), 0);
    cr_assert_eq(cw_level_crossing(level, 0, (cw_nav_point){3, 4, 5}, (cw_nav_point){5, 4, 5}), 0);
    for (uint64_t key = 0; key < 20; key++) {
        cw_nav_place place;
        cr_assert(cw_nav_random_in_zone(level, query.scratch, NULL, 0.5, 0, key, &place));
        cr_assert(place.at.y == 4 && fabs(place.at.x - 5) <= 1 && fabs(place.at.z - 2) <= 1.5001);
    }
    close_query(&query);
    cw_level_release(level);
}

Test(examples, a_drop_leads_one_way) {
    const cw_level *level = level_of(TWO_FLOORS("", ",'links':[{'from':[5,4,1],'to':[5,0,1]}]"));
    cw_nav_query query = open_query(level, 0, CW_NAV_FULL);
    cw_nav_path path = cw_nav_find_path(&query, above, below);
    cr_assert(path.count == 4 && path.points[0].link == CW_NONE && path.points[1].link == 0);
    cr_assert(path.length == 2 && path.cost == 6);
    assert_near(length_of(&query, below, above), 6 + 2 * sqrt(13), 1e-6);
    close_query(&query);
    cw_level_release(level);
}

Test(examples, walls_and_floors_block_sight_in_place_of_edges) {
    const cw_level *level =
        level_of(TWO_FLOORS(",'inset':0.5,'walls':[{'from':[7,0,0],'to':[7,0,3],'height':2}]", ""));
    cw_nav_query query = open_query(level, 0.5, CW_NAV_FULL);
    cr_assert(cw_nav_visible(level, query.scratch, NULL, below, AT(5, -3), NULL));
    cr_assert_not(cw_nav_visible(level, query.scratch, NULL, below, AT(9, 2), NULL));
    cr_assert(cw_nav_visible(level, query.scratch, NULL, above, (cw_nav_point){9, 4, 2}, NULL));
    cr_assert_not(cw_nav_visible(level, query.scratch, NULL, below, (cw_nav_point){6, 4, 2}, NULL));
    // The inset is the body's radius already, and what it cut off is still floor.
    assert_near(length_of(&query, below, above), 6 + 2 * sqrt(13), 1e-6);
    assert_near(length_of(&query, below, AT(5, -0.4)), 2, 1e-6);
    cr_assert_not(cw_nav_reachable(&query, below, AT(5, -0.6)));
    close_query(&query);
    cw_level_release(level);
}

Test(examples, a_body_steps_clear_of_a_wall_and_stops_beside_a_goal_at_one) {
    const cw_level *level = level_of("{'name':'a','grid':{'cell':10,'rows':['.']}}");
    cw_nav_query query = open_query(level, 1, CW_NAV_FULL);
    cw_nav_path path = cw_nav_find_path(&query, AT(0.25, 9), AT(10, 10));
    cr_assert(path.found);
    assert_near(path.points[1].place.at.x, 1, 1e-4);
    assert_near(path.length, 8.75, 1e-4);
    cr_assert_not(cw_nav_find_path(&query, AT(5, 5), AT(1e30, -1e30)).found);
    close_query(&query);
    query = open_query(level, 6, CW_NAV_FULL);
    path = cw_nav_find_path(&query, AT(2, 2), AT(5, 5));
    cr_assert(!path.found && path.count == 1);
    close_query(&query);
    cw_level_release(level);
}

enum { RADII = 3 * CW_NAV_KEPT_INDEXES };

typedef struct {
    const cw_level *level;
    double lengths[RADII];
} asker;

static void *ask_every_radius(void *context) {
    asker *a = context;
    for (int i = 0; i < 5 * RADII; i++) {
        cw_nav_query query = open_query(a->level, 0.02 * (i % RADII), CW_NAV_FULL);
        a->lengths[i % RADII] = length_of(&query, AT(0.5, 0.5), AT(2.5, 0.5));
        close_query(&query);
    }
    return NULL;
}

Test(examples, threads_share_a_level_and_an_index_outlives_its_place_in_it) {
    const cw_level *level = level_of("{'name':'a','grid':{'rows':['.#.','...']}}");
    cw_nav_query held = open_query(level, 0, CW_NAV_FULL);
    const cw_nav_index *same = cw_nav_index_acquire(level, 0, CW_NAV_FULL);
    cr_assert_eq(same, held.index);
    cw_nav_index_release(same);
    asker askers[] = {{.level = level}, {.level = level}};
    pthread_t thread;
    pthread_create(&thread, NULL, ask_every_radius, &askers[0]);
    ask_every_radius(&askers[1]);
    pthread_join(thread, NULL);
    for (int i = 1; i < RADII; i++) {
        cr_assert_eq(askers[0].lengths[i], askers[1].lengths[i]);
        cr_assert_gt(askers[0].lengths[i], askers[0].lengths[i - 1]);
    }
    cw_level_release(level);
    assert_near(length_of(&held, AT(0.5, 0.5), AT(2.5, 0.5)), 1 + sqrt(2), 1e-9);
    close_query(&held);
}
