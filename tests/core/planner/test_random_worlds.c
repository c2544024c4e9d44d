// The planner against plain Dijkstra, on seeded random errands and recipe books.
#include "sandbox.h"

#include "json/writer.h"

#include <assert.h>
#include <criterion/criterion.h>

static uint32_t draw(uint64_t *seed, uint32_t below) {
    assert(below > 0);
    return (uint32_t)(cw_mix(++*seed) % below);
}

static void scatter(uint64_t *seed, sandbox *box) {
    for (cw_handle agent = SELF; agent <= box->agents; agent++) {
        float x = (float)draw(seed, 40);
        sandbox_move(box, agent, x, (float)draw(seed, 40));
    }
}

typedef struct {
    uint32_t plans, proved, impossible;
} tally;

// A plan is never cheaper than the oracle's, and one that is called optimal is no dearer.
static void compare(sandbox *box, size_t most_states, tally *seen) {
    double cheapest = sandbox_dijkstra(box, most_states);
    if (isnan(cheapest)) {
        return;
    }
    const cw_outcome *outcome = sandbox_plan(box);
    bool right = outcome->status == (cheapest < 0 ? CW_PLAN_IMPOSSIBLE : CW_PLAN_FOUND) &&
                 (!outcome->optimal || fabs(outcome->cost - cheapest) < 1e-9);
    if (!right) {
        cr_assert_fail("status %d and cost %g, not %g, in %s", outcome->status, outcome->cost,
                       cheapest, box->brain->source);
    }
    seen->plans += cheapest >= 0;
    seen->proved += outcome->optimal;
    seen->impossible += cheapest < 0;
}

// clang-format off
static const char errands[] = TEST_JSON({
    "facts": {"logs": {"type": "int", "min": 0, "max": 3}, "coins": {"type": "int", "min": 0, "max": 6},
              "axe": false, "built": false},
    "other_facts": {"timber": {"type": "int", "min": 0, "max": 3},
                    "toll": {"type": "int", "min": 0, "max": 9}, "price": {"type": "int", "min": 0, "max": 9}},
    "queries": {"piles": {"tag": "pile", "within": 99}, "shops": {"tag": "shop", "within": 99},
                "sheds": {"tag": "shed", "within": 99}},
    "actions": {
        "chop": {"target": "piles", "effects": ["logs += 1", "target.timber -= 1"],
                 "cost": "(axe ? 1 : 12) + logs * target.toll"},
        "sell": {"target": "shops", "effects": ["logs -= 1", "coins += 2"], "cost": "target.toll"},
        "buy": {"target": "shops", "requires": "not axe", "effects": ["coins -= target.price", "axe = true"]},
        "build": {"target": "sheds", "requires": "logs >= 1 + target.price % 3", "cost": "target.toll",
                  "effects": ["built = true"]}},
    "goals": {"g": {"wants": "built"}}});

static const char tour[] = TEST_JSON({
    "facts": {"seen": {"type": "int", "min": 0, "max": 99}, "wanted": 0, "home": false},
    "other_facts": {"visited": false},
    "queries": {"sights": {"tag": "sight", "within": 99}, "inns": {"tag": "inn", "within": 99}},
    "actions": {"visit": {"target": "sights", "requires": "not target.visited",
                          "effects": ["target.visited = true", "seen += 1"]},
                "rest": {"target": "inns", "requires": "seen >= wanted", "effects": ["home = true"]}},
    "goals": {"g": {"wants": "home"}}});

static const char haul[] = TEST_JSON({
    "facts": {"load": {"type": "int", "min": 0, "max": 4}, "stored": {"type": "int", "min": 0, "max": 9},
              "wanted": 0, "key": false, "bar": false},
    "other_facts": {"gold": {"type": "int", "min": 0, "max": 3}, "ore": {"type": "int", "min": 0, "max": 3}},
    "queries": {"chests": {"within": 99}, "veins": {"within": 99}, "sheds": {"within": 99}},
    "actions": {
        "loot": {"target": "chests", "requires": "target.gold > 0 and (key or bar or load > 2)",
                 "effects": ["load += target.gold", "target.gold = 0"]},
        "dig": {"target": "veins", "effects": ["load = 1 + load", "target.ore -= 1"]},
        "buy": {"effects": ["load -= 1", "key = true"]},
        "forge": {"target": "sheds", "cost": 9, "effects": ["bar = true"]},
        "store": {"target": "sheds", "effects": ["stored += load", "load = 0"]}},
    "goals": {"g": {"wants": "stored >= wanted"}}});

static const char harvest[] = TEST_JSON({
    "facts": {"held": {"type": "int", "min": 0, "max": 99}, "wanted": 0},
    "other_facts": {"gold": {"type": "int", "min": 0, "max": 3}, "ore": {"type": "int", "min": 0, "max": 3}},
    "queries": {"chests": {"within": 99}, "veins": {"within": 99}},
    "actions": {
        "loot": {"target": "chests", "requires": "target.gold > 0",
                 "effects": ["held += target.gold", "target.gold = 0"]},
        "dig": {"target": "veins", "effects": ["held += 2", "target.ore -= 1"]}},
    "goals": {"g": {"wants": "held >= wanted"}}});
// clang-format on

Test(random_worlds, errands_with_stocks_tolls_and_costs_that_depend_on_state) {
    sandbox *box = sandbox_create_with(errands, 9);
    tally seen = {0};
    for (uint64_t world = 0, seed = 0; world < 2000; world++) {
        scatter(&seed, box);
        for (cw_handle agent = 2; agent <= box->agents; agent++) {
            sandbox_set(box, agent, "timber", draw(&seed, 3));
            sandbox_set(box, agent, "toll", draw(&seed, 10));
            sandbox_set(box, agent, "price", draw(&seed, 6));
        }
        sandbox_set(box, SELF, "coins", draw(&seed, 4));
        sandbox_find(box, "piles", 2, 2 + draw(&seed, 4));
        sandbox_find(box, "shops", 5, 5 + draw(&seed, 3));
        sandbox_find(box, "sheds", 7 + draw(&seed, 3), 9);
        box->situation.distance_cost = draw(&seed, 4) * 0.25;
        compare(box, 3000, &seen);
    }
    cr_expect(seen.plans > 1000 && seen.impossible > 100, "%u, %u", seen.plans, seen.impossible);
    cr_expect_eq(seen.proved, seen.plans);
    sandbox_destroy(box);
}

static void compare_stocks(const char *brain, uint32_t most_wanted, bool has_sheds) {
    sandbox *box = sandbox_create_with(brain, 7);
    tally seen = {0};
    for (uint64_t world = 0, seed = 0; world < 200; world++) {
        scatter(&seed, box);
        for (cw_handle agent = 2; agent <= box->agents; agent++) {
            sandbox_set(box, agent, "gold", draw(&seed, 4));
            sandbox_set(box, agent, "ore", draw(&seed, 4));
        }
        sandbox_set(box, SELF, "wanted", 1 + draw(&seed, most_wanted));
        sandbox_find(box, "chests", 2, 4);
        sandbox_find(box, "veins", 4, has_sheds ? 5 : 7);
        if (has_sheds) {
            sandbox_find(box, "sheds", 6, 7);
        }
        compare(box, 4000, &seen);
    }
    cr_expect(seen.plans > 50 && seen.impossible > 5, "%u, %u", seen.plans, seen.impossible);
    cr_expect_eq(seen.proved, seen.plans);
    sandbox_destroy(box);
}

Test(random_worlds, loads_that_are_carried_and_locks_with_several_keys) {
    compare_stocks(haul, 9, true);
}

Test(random_worlds, stocks_that_are_emptied_or_drawn_on_again) {
    compare_stocks(harvest, 20, false);
}

Test(random_worlds, a_tour_of_12_stocks_is_proved_however_they_are_taken) {
    for (uint64_t digs = 0, seed = 0; digs < 2; digs++) {
        sandbox *box = sandbox_create_with(harvest, 13);
        scatter(&seed, box);
        for (cw_handle agent = 2; agent <= box->agents; agent++) {
            sandbox_set(box, agent, digs ? "ore" : "gold", 3);
        }
        sandbox_find(box, digs ? "veins" : "chests", 2, 13);
        sandbox_set(box, SELF, "wanted", digs ? 72 : 36);
        box->situation.max_nodes = 5000;
        const cw_outcome *outcome = sandbox_plan(box);
        cr_expect(outcome->optimal && outcome->step_count == (digs ? 36 : 12));
        sandbox_destroy(box);
    }
}

static sandbox *tour_of(uint64_t *seed, uint32_t sights, uint32_t wanted) {
    sandbox *box = sandbox_create_with(tour, sights + 2);
    scatter(seed, box);
    sandbox_find(box, "inns", 2, 2);
    sandbox_find(box, "sights", 3, sights + 2);
    sandbox_set(box, SELF, "wanted", wanted);
    return box;
}

Test(random_worlds, tours_of_some_of_the_targets) {
    tally seen = {0};
    for (uint64_t world = 0, seed = 0; world < 60; world++) {
        sandbox *box = tour_of(&seed, 7, 2 + world % 7);
        compare(box, 3000, &seen);
        sandbox_destroy(box);
    }
    cr_expect(seen.proved == seen.plans && seen.plans > 40 && seen.impossible > 4);
}

Test(random_worlds, a_tour_of_16_is_proved_by_default_and_found_with_few_nodes) {
    uint64_t seed = 0;
    sandbox *box = tour_of(&seed, 16, 16);
    cw_outcome best = *sandbox_plan(box);
    cr_expect(best.optimal && best.step_count == 17);
    box->situation.max_nodes = 40;
    const cw_outcome *rough = sandbox_plan(box);
    cr_expect(rough->status == CW_PLAN_FOUND && !rough->optimal && rough->cost >= best.cost);
    sandbox_destroy(box);
}

typedef struct {
    uint32_t items, raws, cap, wanted;
    bool travel, by_products;
} book_shape;

// Ingredients are earlier items. A tool is any item, so one may speed up its own making.
static void write_recipe(uint64_t *seed, book_shape shape, uint32_t item, uint32_t variant,
                         cw_writer *text) {
    cw_write_format(text, "%s\"make%u_%u\": {\"cost\": %u,", item || variant ? "," : "", item,
                    variant, 1 + draw(seed, 6));
    if (shape.travel) {
        cw_write_format(text, "\"target\": \"q%u\",", item < shape.raws ? item % 2 : 2);
    }
    if (variant && !draw(seed, 3)) {
        cw_write_format(text, "\"requires\": \"i%u >= 1\",", draw(seed, shape.items));
    }
    cw_write_format(text, "\"effects\": [");
    for (uint32_t part = 0; item >= shape.raws && part < 2; part++) {
        uint32_t ingredient = item - 1 - draw(seed, item < 5 ? item : 5);
        cw_write_format(text, "\"i%u -= %u\",", ingredient, 1 + draw(seed, 2));
    }
    if (shape.by_products && !draw(seed, 4)) {
        cw_write_format(text, "\"i%u += 1\",", draw(seed, shape.raws));
    }
    cw_write_format(text, "\"i%u += %u\"]}", item, 1 + draw(seed, 3));
}

static sandbox *random_book(uint64_t *seed, book_shape shape) {
    cw_writer text = {0};
    cw_write_format(&text, "{\"queries\": {");
    for (uint32_t i = 0; i < 3; i++) {
        cw_write_format(&text, "%s\"q%u\": {\"within\": 99}", i ? "," : "", i);
    }
    cw_write_format(&text, "}, \"facts\": {");
    for (uint32_t i = 0; i < shape.items; i++) {
        cw_write_format(&text, "%s\"i%u\": {\"type\": \"int\", \"min\": 0, \"max\": %u}",
                        i ? "," : "", i, shape.cap);
    }
    cw_write_format(&text, "}, \"actions\": {");
    for (uint32_t item = 0; item < shape.items; item++) {
        for (uint32_t variant = 0, count = 1 + draw(seed, 2); variant < count; variant++) {
            write_recipe(seed, shape, item, variant, &text);
        }
    }
    cw_write_format(&text, "}, \"goals\": {\"g\": {\"wants\": \"i%u >= %u\"}}}", shape.items - 1,
                    shape.wanted);
    cw_arena arena = {0};
    sandbox *box = sandbox_create_with(cw_arena_text(&arena, text.bytes, text.length), 5);
    cw_arena_free(&arena);
    cw_writer_free(&text);
    scatter(seed, box);
    sandbox_find(box, "q0", 2, 3);
    sandbox_find(box, "q1", 4, 4);
    sandbox_find(box, "q2", 5, 5);
    return box;
}

Test(random_books, small_ones_with_tools_caps_by_products_and_travel) {
    tally seen = {0};
    for (uint64_t book = 0, seed = 0; book < 120; book++) {
        sandbox *box = random_book(&seed, (book_shape){5, 2, 4 + book % 3, 4, book % 4 == 0, true});
        compare(box, 4000, &seen);
        sandbox_destroy(box);
    }
    cr_expect(seen.plans > 50 && seen.proved == seen.plans, "%u, %u", seen.plans, seen.proved);
}

// These are beyond the oracle. Their plans are replayed.
Test(random_books, large_ones_get_a_plan_and_most_a_proof) {
    uint32_t proved = 0;
    for (uint64_t book = 0, seed = 0; book < 40; book++) {
        sandbox *box =
            random_book(&seed, (book_shape){14, 4, book % 2 ? 20 : 999, 3, false, book % 4 == 0});
        box->situation.max_nodes = 2000;
        const cw_outcome *outcome = sandbox_plan(box);
        cr_expect_eq(outcome->status, CW_PLAN_FOUND, "book %u", (uint32_t)book);
        proved += outcome->optimal;
        sandbox_destroy(box);
    }
    cr_expect_geq(proved, 34, "%u", proved);
}

Test(random_books, large_ones_with_travel_get_a_plan) {
    for (uint64_t book = 0, seed = 0; book < 4; book++) {
        sandbox *box = random_book(&seed, (book_shape){12, 4, 20, 3, true, false});
        box->situation.max_nodes = 2000;
        cr_expect_eq(sandbox_plan(box)->status, CW_PLAN_FOUND, "book %u", (uint32_t)book);
        sandbox_destroy(box);
    }
}
