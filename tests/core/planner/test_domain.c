#include "sandbox.h"

#include "planner/compile/stages.h"

#include <criterion/criterion.h>
#include <string.h>

// clang-format off
static const char woodcutter[] = TEST_JSON({
    "facts": {"logs": {"type": "int", "min": 0, "max": 3}, "has_axe": false, "delivered": false,
              "energy": 100, "toll": 0, "mood": 0},
    "world_facts": {"wood": {"type": "int", "min": 0, "max": 50000}},
    "other_facts": {"stock": {"type": "int", "min": 0, "max": 20, "default": 5}},
    "queries": {"trees": {"tag": "tree", "within": 60}, "camps": {"tag": "camp", "within": 60}},
    "actions": {
        "take_axe": {"target": "camps", "effects": ["has_axe = true"]},
        "drop_axe": {"effects": ["has_axe = false"]},
        "sing": {"effects": ["mood += 1"]},
        "chop": {"target": "trees", "requires": "has_axe and energy > 10 and target.stock >= 1",
                 "effects": ["logs += 1", "target.stock -= 1", "mood -= 1"]},
        "deliver": {"target": "camps", "requires": "logs == 3", "cost": "toll + distance(target)",
                    "effects": ["logs = 0", "world.wood += 3", "delivered = true"]}},
    "goals": {"g": {"wants": "delivered"}}});
// clang-format on

enum { TAKE_AXE, CHOP = 3, DELIVER, TREE = 2, CAMP };

static sandbox *box;

static void set_up(void) {
    box = sandbox_create(woodcutter);
}

static void tear_down(void) {
    sandbox_destroy(box);
}

TestSuite(domain, .init = set_up, .fini = tear_down);

static uint64_t input_hash(void) {
    sandbox_begin(box);
    uint64_t hash = 0;
    for (size_t i = 0; i < cw_domain_input_words(box->domain); i++) {
        hash = cw_hash_combine(hash, box->frozen.input[i]);
    }
    return hash;
}

static uint64_t signature(void) {
    return cw_domain_signature(box->domain, &box->scope);
}

static uint64_t retry_digest(void) {
    return cw_domain_retry_digest(box->domain, &box->situation).hash;
}

static bool changes(uint64_t (*read)(void), cw_handle agent, const char *fact, double number) {
    uint64_t before = read();
    sandbox_set(box, agent, fact, number);
    return read() != before;
}

Test(domain, keeps_only_the_actions_that_can_help) {
    cw_indexes actions = cw_domain_actions(box->domain);
    cr_assert_eq(actions.count, 3);
    cr_expect_arr_eq(actions.items, ((uint32_t[]){TAKE_AXE, CHOP, DELIVER}), 3 * sizeof(uint32_t));

    cw_domain *limited =
        cw_domain_create(box->brain, NULL, 0, &(cw_indexes){(uint32_t[]){0, DELIVER}, 2});
    cr_expect_eq(cw_domain_actions(limited).count, 1);
    cw_domain_destroy(limited);
}

Test(domain, gives_equal_inputs_to_agents_that_agree_on_what_matters) {
    cr_expect_not(changes(input_hash, SELF, "mood", 7));
    cr_expect_not(changes(input_hash, SELF, "energy", 50));
    cr_expect_not(changes(input_hash, 0, "wood", 1234));
    cr_expect(changes(input_hash, SELF, "energy", 5));
    cr_expect(changes(input_hash, SELF, "logs", 1));
    cr_expect(changes(input_hash, TREE, "stock", 4));
}

Test(domain, heeds_a_counter_near_its_bound) {
    sandbox_set(box, 0, "wood", 49997);
    cr_expect_str_eq(sandbox_describe(box), "take_axe chop chop chop deliver");
    sandbox_set(box, 0, "wood", 49998);
    cr_expect_str_eq(sandbox_describe(box), "impossible: world.wood");
}

Test(domain, signs_conditions_and_costs_but_not_movement) {
    cr_expect_not(changes(signature, SELF, "mood", 7));
    cr_expect_not(changes(signature, SELF, "energy", 50));
    cr_expect_not(changes(signature, 0, "wood", 1234));
    uint64_t before = signature();
    sandbox_move(box, SELF, 9, 9);
    cr_expect_eq(signature(), before);
    cr_expect(changes(signature, SELF, "energy", 5));
    cr_expect(changes(signature, SELF, "has_axe", 1));
    cr_expect(changes(signature, SELF, "toll", 2));
    cr_expect(changes(signature, 0, "wood", 49999));
}

Test(domain, digests_changes_in_facts_and_targets_but_not_movement) {
    uint64_t before = retry_digest();
    sandbox_move(box, SELF, 9, 9);
    sandbox_move(box, CAMP, 1, 2);
    cr_expect_eq(retry_digest(), before);
    box->gone = TREE;
    cr_expect_neq(retry_digest(), before);
    box->gone = 0;
    cr_expect_not(changes(retry_digest, SELF, "toll", 2));
    cr_expect_not(changes(retry_digest, 0, "wood", 1234));
    cr_expect(changes(retry_digest, TREE, "stock", 4));
    cr_expect(changes(retry_digest, SELF, "energy", 5));
}

Test(domain, passes_over_a_target_that_no_plan_can_make_fit) {
    sandbox_find(box, "trees", TREE, AGENTS);
    sandbox_begin(box);
    cr_expect_eq(cw_domain_width(box->frozen.domain), 4);
    sandbox_set(box, SELF, "energy", 0);
    sandbox_set(box, TREE, "stock", 0);
    sandbox_begin(box);
    cr_expect_eq(cw_domain_width(box->frozen.domain), 2);
}

Test(domain, notices_what_breaks_the_rest_of_a_plan) {
    cr_assert_str_eq(sandbox_describe(box), "take_axe chop chop chop deliver");
    const cw_plan_step *plan = box->steps;
    cr_expect(sandbox_holds(box, plan, 5, false));
    cr_expect_not(sandbox_holds(box, plan, 4, false));
    cr_expect_not(sandbox_holds(box, plan + 1, 4, true));
    sandbox_set(box, TREE, "stock", 2);
    cr_expect_not(sandbox_holds(box, plan, 5, false));
    sandbox_set(box, SELF, "logs", 2);
    cr_expect(sandbox_holds(box, plan + 3, 2, true));
    cr_expect_not(sandbox_holds(box, plan + 3, 2, false));
    box->gone = CAMP;
    cr_expect_not(sandbox_holds(box, plan + 3, 2, true));
}
