#include "machine/machine.h"
#include "support/brains.h"
#include "support/lone_block.h"

#include <criterion/criterion.h>

enum { FIRST, LAST, BRANCH, EVENTS, DICE, SAFE, STATE_COUNT };

static lone_block *block;
static const cw_machine *machine;

static void set_up(void) {
    // clang-format off
    block = lone_block_create(TEST_JSON({
        "facts": {"x": 0, "alarm": false},
        "machines": {"m": {
            "any": [{"when": "alarm", "to": "safe"}, {"on": "reset", "to": "first"}],
            "states": {
                "first": {"transitions": [{"when": "x > 0", "to": "remain"},
                                          {"when": "x > 1", "to": "last"},
                                          {"when": "x > 2", "to": "branch"}]},
                "last": {"pick": "last", "transitions": [{"when": "x > 1", "to": "first"},
                                                         {"when": "x > 2", "to": "branch"},
                                                         {"when": "x > 3", "to": "remain"}]},
                "branch": {"transitions": [{"when": "x > 1", "to": "remain", "else": "events"}]},
                "events": {"transitions": [
                    {"on": ["hit", "shot"], "when": "x > 1", "to": "dice", "else": "last"}]},
                "dice": {"transitions": [{"when": "random() < 0", "to": "first"}]},
                "safe": {"transitions": [{"when": "state_time > 2", "to": "safe"}]}}}}}));
    // clang-format on
    machine = &block->brain->machines[0];
}

static void tear_down(void) {
    lone_block_destroy(block);
}

TestSuite(machine, .init = set_up, .fini = tear_down);

static cw_firing decide(uint32_t state, const char *event, double x) {
    lone_block_set(block, 0, "x", x);
    uint32_t index = event ? cw_names_find(&block->brain->event_names, event) : CW_NONE;
    return cw_machine_decide(machine, state, index, CW_ALL_TRANSITIONS, &block->scope);
}

Test(machine, the_first_transition_with_a_target_fires) {
    cr_expect_eq(decide(FIRST, NULL, 1).to, CW_NONE);
    cw_firing firing = decide(FIRST, NULL, 3);
    cr_expect_eq(firing.to, LAST);
    cr_expect_not(firing.otherwise);
    cr_expect_eq(cw_machine_transition(machine, FIRST, firing.number),
                 &machine->states[FIRST].transitions.items[1]);
}

Test(machine, pick_last_takes_the_last_with_a_target_but_any_still_comes_first) {
    cr_expect_eq(decide(LAST, NULL, 2).to, FIRST);
    cr_expect_eq(decide(LAST, NULL, 4).to, BRANCH);
    lone_block_set(block, 0, "alarm", true);
    cr_expect_eq(decide(LAST, NULL, 4).to, SAFE);
}

Test(machine, else_is_the_target_when_the_condition_is_false) {
    cr_expect_eq(decide(BRANCH, NULL, 2).to, CW_NONE);
    cr_expect_eq(decide(BRANCH, NULL, 0).to, EVENTS);
    cr_expect(decide(BRANCH, NULL, 0).otherwise);
}

Test(machine, events_and_polling_try_only_their_own_transitions) {
    cr_expect_eq(decide(EVENTS, NULL, 2).to, CW_NONE);
    cr_expect_eq(decide(EVENTS, "hit", 2).to, DICE);
    cr_expect_eq(decide(EVENTS, "shot", 0).to, LAST);
    cr_expect_eq(decide(FIRST, "hit", 3).to, CW_NONE);
}

Test(machine, only_a_polled_any_is_kept_from_entering_the_current_state) {
    lone_block_set(block, 0, "alarm", true);
    cr_expect_eq(decide(SAFE, NULL, 0).to, CW_NONE);
    cr_expect_eq(decide(FIRST, "reset", 0).to, FIRST);
    block->seconds.lane[0] = 3;
    cr_expect_eq(decide(SAFE, NULL, 0).number, 2);
}

Test(machine, explains_each_transition) {
    lone_block_set(block, 0, "x", 4);
    cw_transition_report reports[5];
    cw_machine_explain(machine, LAST, false, &block->scope, reports);
    const cw_transition_verdict verdicts[] = {CW_TRANSITION_REMAINS, CW_TRANSITION_WAITS,
                                              CW_TRANSITION_OUTRANKED, CW_TRANSITION_FIRES,
                                              CW_TRANSITION_REMAINS};
    for (uint32_t i = 0; i < CW_COUNT_OF(reports); i++) {
        cr_expect_eq(reports[i].verdict, verdicts[i], "transition %u", i);
        cr_expect_eq(reports[i].any, i < 2);
        cr_expect_eq(reports[i].holds, i > 0);
    }
    cr_expect_eq(reports[3].target, BRANCH);
}

Test(machine, the_filter_keeps_just_the_lanes_where_nothing_fires_or_draws) {
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        lone_block_set(block, lane, "x", floor(5 * cw_random(1, lane)));
        lone_block_set(block, lane, "alarm", cw_random(2, lane) < 0.2);
        block->seconds.lane[lane] = 4 * cw_random(3, lane);
    }
    for (uint32_t trial = 0; trial < 4 * STATE_COUNT; trial++) {
        uint32_t state = trial % STATE_COUNT;
        cw_lanes lanes = ~cw_mix(trial);
        cw_lanes quiet = 0;
        CW_EACH_LANE (lane, lanes) {
            uint64_t draws = block->draws;
            cw_scope *scope = lone_block_focus(block, lane);
            if (cw_machine_decide(machine, state, CW_NONE, CW_ALL_TRANSITIONS, scope).to ==
                    CW_NONE &&
                block->draws == draws) {
                quiet |= cw_lane_bit(lane);
            }
        }
        cr_expect_eq(cw_machine_filter(machine, state, &block->batch, lanes), quiet);
    }
}
