#include "sandbox.h"

#include "planner/api/cache.h"
#include "planner/api/standalone.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static void expect_answer(const char *json, const char *answer) {
    sandbox *box = sandbox_create(json);
    const char *got = sandbox_describe(box);
    cr_expect_str_eq(got, answer, "got '%s', not '%s'", got, answer);
    sandbox_destroy(box);
}

// clang-format off
Test(search, repeats_an_action_whose_effect_was_spent) {
    expect_answer(TEST_JSON({
        "facts": {"money": false, "food": false},
        "actions": {"earn": {"effects": ["money = true"], "cost": 10},
                    "buy": {"requires": "money", "effects": ["money = false", "food = true"], "cost": 2}},
        "goals": {"g": {"wants": "money and food"}}}), "earn buy earn");
}

Test(search, is_not_misled_by_counting_unmet_conditions) {
    expect_answer(TEST_JSON({
        "facts": {"a": false, "b": false, "c": false, "ready": false},
        "actions": {"do_a": {"effects": ["a = true"]}, "do_b": {"effects": ["b = true"]},
                    "do_c": {"effects": ["c = true"]}, "prepare": {"effects": ["ready = true"]},
                    "do_all": {"requires": "ready", "effects": ["a = true", "b = true", "c = true"]}},
        "goals": {"g": {"wants": "a and b and c"}}}), "prepare do_all");
}

Test(search, ends_when_an_increment_steps_over_the_goal) {
    expect_answer(TEST_JSON({
        "facts": {"x": {"type": "int", "min": 0, "max": 100}},
        "actions": {"add": {"effects": ["x += 10"]}}, "goals": {"g": {"wants": "x == 15"}}}),
        "impossible:");
    expect_answer(TEST_JSON({
        "facts": {"x": 0},
        "actions": {"add": {"effects": ["x += 10"]}}, "goals": {"g": {"wants": "x == 15"}}}),
        "impossible:");
    expect_answer(TEST_JSON({
        "facts": {"x": 0},
        "actions": {"add": {"effects": ["x += 10"]}}, "goals": {"g": {"wants": "x * x == 15"}}}),
        "budget:");
}

Test(search, proves_a_missing_key_despite_an_endless_number) {
    expect_answer(TEST_JSON({
        "facts": {"gold": 0, "key": false, "open": false},
        "actions": {"mine": {"effects": ["gold += 1"]},
                    "unlock": {"requires": "key", "effects": ["open = true"]}},
        "goals": {"g": {"wants": "open and gold > 5"}}}), "impossible: key");
}

Test(search, follows_a_long_chain_of_agents_that_a_plan_changes) {
    sandbox *box = sandbox_create(TEST_JSON({
        "facts": {"foe": {"type": "agent"}, "dead": false},
        "queries": {"near": {"tag": "foe", "within": 9}},
        "actions": {"choose": {"target": "near", "effects": ["foe = target"]},
                    "kill": {"target": "self.foe.foe", "effects": ["target.dead = true"]}},
        "goals": {"g": {"wants": "foe.foe.foe.foe.foe.foe.foe.foe.foe.foe.foe.foe.dead"}}}));
    sandbox_set(box, SELF, "foe", 4);
    sandbox_set(box, 4, "foe", 3);
    sandbox_set(box, 2, "foe", 3);
    sandbox_set(box, 3, "foe", 2);
    cr_expect_str_eq(sandbox_describe(box), "kill");
    sandbox_destroy(box);
}

static const char baker[] = TEST_JSON({
    "facts": {"has_apple": false, "in_kitchen": false, "has_pie": false, "mood": 0},
    "actions": {"pick": {"effects": ["has_apple = true", "in_kitchen = false"]},
                "whistle": {"effects": ["mood += 1"]},
                "go": {"effects": ["in_kitchen = true"]},
                "bake": {"requires": "has_apple and in_kitchen", "effects": ["has_pie = true"]}},
    "goals": {"pie": {"wants": "has_pie"}}});

static const char vault[] = TEST_JSON({
    "facts": {"key": false, "pick": false, "skill": false, "inside": false, "rich": false,
              "coins": {"type": "int", "min": 0, "max": 9}},
    "world_facts": {"night": false},
    "other_facts": {"asleep": false},
    "queries": {"guards": {"tag": "guard", "within": 9}},
    "actions": {"find_pick": {"effects": ["pick = true"]},
                "enter": {"requires": "key or (pick and skill)", "effects": ["inside = true"]},
                "bribe": {"effects": ["coins -= 1", "inside = true"]},
                "steal": {"target": "guards", "requires": "inside and world.night and target.asleep",
                          "effects": ["rich = true"]}},
    "goals": {"g": {"wants": "rich"}}});

static const char duel[] = TEST_JSON({
    "facts": {"foe": {"type": "agent"}, "hp": {"type": "int", "min": 0, "max": 9, "default": 3}},
    "queries": {"near": {"tag": "foe", "within": 9}},
    "actions": {"stab": {"target": "near", "effects": ["target.hp -= 2"], "cost": 1.5},
                "kick": {"target": "foe", "effects": ["target.hp -= 1"]}},
    "goals": {"g": {"wants": "foe.hp == 0"}}});

static const char errands[] = TEST_JSON({
    "facts": {"a": false, "b": false},
    "actions": {"left": {"target": "vec3(-3, 0, 0)", "effects": ["a = true"]},
                "right": {"target": "vec3(5, 0, 0)", "effects": ["b = true"]}},
    "goals": {"g": {"wants": "a and b"}}});
// clang-format on

Test(search, bakes_from_every_start) {
    static const char *const plans[] = {"pick go bake", "go bake", "pick go bake", "bake"};
    sandbox *box = sandbox_create(baker);
    for (uint32_t start = 0; start < 8; start++) {
        sandbox_set(box, SELF, "has_apple", start & 1);
        sandbox_set(box, SELF, "in_kitchen", (start >> 1) & 1);
        sandbox_set(box, SELF, "has_pie", start >> 2);
        cr_expect_str_eq(sandbox_describe(box), start < 4 ? plans[start] : "");
    }
    sandbox_destroy(box);
}

Test(search, names_the_facts_that_nothing_supplies) {
    sandbox *box = sandbox_create(vault);
    cr_expect_str_eq(sandbox_describe(box),
                     "impossible: world.night target.asleep key skill coins");
    sandbox_set(box, 0, "night", 1);
    sandbox_set(box, 2, "asleep", 1);
    cr_expect_str_eq(sandbox_describe(box), "impossible: key skill coins");
    sandbox_set(box, SELF, "skill", 1);
    cr_expect_str_eq(sandbox_describe(box), "find_pick enter steal");
    box->gone = 2;
    cr_expect_str_eq(sandbox_describe(box), "impossible: rich");
    sandbox_destroy(box);
}

Test(search, shares_the_facts_of_one_agent_however_it_is_reached) {
    sandbox *box = sandbox_create(duel);
    sandbox_set(box, SELF, "foe", 2);
    cr_expect_eq(sandbox_plan(box)->cost, 2.5);
    sandbox_set(box, SELF, "foe", 3);
    cr_expect_str_eq(sandbox_describe(box), "kick kick kick");
    sandbox_set(box, SELF, "foe", SELF);
    sandbox_set(box, SELF, "hp", 2);
    cr_expect_str_eq(sandbox_describe(box), "kick kick");
    sandbox_destroy(box);
}

Test(search, takes_the_shorter_route) {
    sandbox *box = sandbox_create(errands);
    cr_expect_str_eq(sandbox_describe(box), "left right");
    cr_expect_eq(sandbox_plan(box)->cost, 2 + 3 + 8);
    sandbox_move(box, SELF, 4, 0);
    box->situation.distance_cost = 2;
    cr_expect_str_eq(sandbox_describe(box), "right left");
    cr_expect_eq(sandbox_plan(box)->steps[0].cost, 1 + 2);
    sandbox_destroy(box);
}

Test(search, reports_budget_rather_than_store_too_many_states) {
    sandbox *box = sandbox_create(baker);
    box->situation.max_nodes = 2;
    cr_expect_str_eq(sandbox_describe(box), "budget:");
    cw_search_node nodes[8];
    cr_expect_eq(cw_search_snapshot(box->search, nodes, 8), 2);
    sandbox_destroy(box);
}

// A brain with `count` copies of some facts, actions and conjuncts, numbered wherever they say `#`.
static sandbox *repeat(int count, const char *facts, const char *actions, const char *wants) {
    const char *const parts[][2] = {{"{\"facts\": {", facts},
                                    {"}, \"actions\": {", actions},
                                    {"}, \"goals\": {\"g\": {\"wants\": \"true", wants}};
    static char json[65536];
    int length = 0;
    for (size_t part = 0; part < CW_COUNT_OF(parts); part++) {
        length += snprintf(json + length, sizeof json - length, "%s", parts[part][0]);
        for (int i = 0; i < count; i++) {
            length += snprintf(json + length, sizeof json - length,
                               part == 2 ? " and "
                               : i       ? ","
                                         : "");
            for (const char *at = parts[part][1]; *at; at++) {
                length += snprintf(json + length, sizeof json - length, *at == '#' ? "%d" : "%c",
                                   *at == '#' ? i : *at);
            }
        }
    }
    (void)snprintf(json + length, sizeof json - length, "\"}}}");
    return sandbox_create(json);
}

static void expect_steps(sandbox *box, uint32_t count) {
    cr_expect_eq(sandbox_plan(box)->step_count, count);
    sandbox_destroy(box);
}

// Each of these is far beyond a blind search.
// clang-format off
Test(search, solves_many_independent_errands_with_fractional_costs) {
    expect_steps(repeat(100, TEST_JSON("r#": false, "d#": false), TEST_JSON(
        "p#": {"effects": ["r# = true"], "cost": 0.1},
        "f#": {"requires": "r#", "effects": ["d# = true"], "cost": 0.7}), "d#"), 200);
}

Test(search, solves_many_errands_with_alternatives) {
    const char *facts = TEST_JSON("a#": false, "b#": false, "d#": false);
    const char *actions = TEST_JSON(
        "do_a#": {"effects": ["a# = true"]}, "do_b#": {"effects": ["b# = true"], "cost": 2},
        "f#": {"requires": "a# or b#", "effects": ["d# = true"]});
    expect_steps(repeat(20, facts, actions, "d#"), 40);
    expect_steps(repeat(20, facts, actions, "(a# or b#)"), 20);
}

Test(search, gathers_several_unbounded_quantities) {
    expect_steps(repeat(4, TEST_JSON("n#": 0), TEST_JSON("get#": {"effects": ["n# += 1"]}),
                        "n# >= 100"), 400);
}
// clang-format on

Test(search, snapshots_the_plan_and_lists_parents_first) {
    sandbox *box = sandbox_create(baker);
    sandbox_plan(box);
    cw_search_node nodes[16];
    uint32_t count = cw_search_snapshot(box->search, nodes, 16);
    cr_assert_gt(count, 4);
    cr_expect(nodes[0].parent == CW_NONE && nodes[0].action == CW_NONE && nodes[0].expanded);
    for (uint32_t i = 1; i < count; i++) {
        cr_expect_lt(nodes[i].parent, i);
        cr_expect_eq(nodes[i].on_plan, i < 4);
        cr_expect_eq(nodes[i].cost, nodes[nodes[i].parent].cost + 1);
    }
    cr_expect_eq(nodes[3].action, sandbox_action(box, "bake"));
    cr_expect_eq(cw_search_snapshot(box->search, nodes, 2), 2);
    sandbox_destroy(box);
}

Test(cache, finds_what_was_stored_until_it_is_pushed_out_or_cleared) {
    sandbox *box = sandbox_create(errands);
    cw_plan_cache *cache = cw_plan_cache_create();
    for (uint32_t x = 0; x < 20000; x++) {
        sandbox_move(box, SELF, (float)x, 0);
        sandbox_begin(box);
        const cw_outcome *outcome = cw_search_run(box->search, UINT64_MAX);
        bool known = cw_plan_cache_find(cache, box->domain, box->frozen.input);
        cw_plan_cache_store(cache, box->domain, box->frozen.input, outcome);
        const cw_outcome *hit = cw_plan_cache_find(cache, box->domain, box->frozen.input);
        if (known || !hit || hit->steps == outcome->steps || hit->work != outcome->work ||
            hit->steps[0].cost != outcome->steps[0].cost) {
            cr_assert_fail("wrong at %u", x);
        }
    }
    cw_plan_cache_clear(cache);
    cr_expect_null(cw_plan_cache_find(cache, box->domain, box->frozen.input));
    cw_plan_cache_destroy(cache);
    sandbox_destroy(box);
}

static const cw_outcome *plan_standalone(sandbox *box, cw_standalone *agent) {
    cw_situation situation = cw_standalone_situation(agent, &box->scratch);
    cw_frozen frozen = cw_domain_freeze(box->domain, &situation, (cw_target_limits){1, INFINITY});
    cw_search_begin(box->search, frozen.domain, frozen.input);
    return cw_search_run(box->search, UINT64_MAX);
}

Test(standalone, has_every_target_at_no_distance) {
    sandbox *box = sandbox_create(errands);
    cw_standalone *agent = cw_standalone_create(box->brain);
    cr_expect_eq(plan_standalone(box, agent)->cost, 2);
    cw_standalone_destroy(agent);
    sandbox_destroy(box);
}

Test(standalone, takes_facts_of_every_kind_of_holder) {
    sandbox *box = sandbox_create(vault);
    const cw_names *facts = &box->brain->fact_names;
    cw_standalone *agent = cw_standalone_create(box->brain);
    cw_standalone_set(agent, cw_names_find(facts, "key"), (cw_value){.number = 1});
    cw_standalone_set_world(agent, 0, (cw_value){.number = 1});
    cr_expect_eq(plan_standalone(box, agent)->status, CW_PLAN_IMPOSSIBLE);
    cw_standalone_set_other(agent, cw_names_find(facts, "asleep"), (cw_value){.number = 1});
    cr_expect_eq(plan_standalone(box, agent)->step_count, 2);
    cr_expect_eq(cw_standalone_agent(agent, "ada"), cw_standalone_agent(agent, "ada"));
    cr_expect_neq(cw_standalone_agent(agent, "ada"), cw_standalone_agent(agent, "bob"));
    cw_standalone_destroy(agent);
    sandbox_destroy(box);
}
