// The formatter would take the JSON in these tests for C.
// clang-format off
#include "proto/reader/checking.h"

#include <string.h>

static const char *const library[] = {
    TEST_JSON({"name": "base", "description": "Shared.", "facts": {"hp": 10}, "think": {"every": 1}}),
    TEST_JSON({"name": "eating", "include": ["base"], "actions": {"eat": {"cost": 2, "duration": 3}},
               "utilities": {"daily": {"options": {"eat": {"run": "eat", "weight": 2, "group": 7}}}}}),
    TEST_JSON({"name": "resting", "include": ["base"], "actions": {"rest": {}},
               "utilities": {"daily": {"options": {"rest": {"run": "rest"}}}}}),
    TEST_JSON({"name": "grazing", "actions": {"eat": {}}}),
    TEST_JSON({"name": "broken", "actions": {"oops": {"requires": "nope"}}}),
    TEST_JSON({"name": "loop", "include": ["test"]}),
    NULL,
};

static checked compile(const char *text) {
    checked result = check_with(text, library, NULL);
    cr_assert(result.brain, "%s", listing(&result.report.errors));
    return result;
}

static void expect_error(const char *text, const char *path, const char *words) {
    checked result = check_with(text, library, NULL);
    expect_one(&result.report.errors, path, words);
    forget(&result);
}

Test(include, merges_a_shared_brain_once_and_options_key_by_key) {
    checked result = compile(BRAIN("include": ["eating", "resting"], "facts": {"hp": 3}, "actions": {"eat": {"cost": 5}},
                                   "utilities": {"daily": {"options": {"eat": {"weight": 4}}}}));
    const cw_brain *brain = result.brain;
    cr_assert_str_eq(brain->name, "test");
    cr_assert_eq(brain->facts[CW_BUILT_IN_FACTS].initial.number, 3);
    cr_assert_eq(brain->think.every, 1);
    cr_assert_eq(brain->actions[0].cost->constant.number, 5);
    cr_assert_null(brain->actions[0].duration);
    cr_assert_eq(brain->utilities[0].option_count, 2);
    cr_assert_eq(brain->utilities[0].options[0].weight->constant.number, 4);
    cr_assert_eq(brain->utilities[0].options[0].group, 7);

    cw_error error;
    const cw_brain *again = cw_brain_compile_text(brain->source, NULL, &error);
    cr_assert(again, "%s", error.message);
    cr_assert_str_eq(again->source, brain->source);
    cr_assert_eq(again->actions[0].fingerprint, brain->actions[0].fingerprint);
    cr_assert_null(strstr(brain->source, "Shared."));
    cw_brain_release(again);
    forget(&result);
}

Test(include, a_clash_stands_unless_the_includer_settles_it) {
    expect_error(BRAIN("include": ["eating", "grazing"]), "grazing:actions.eat", "by 'eating' and by 'grazing'");
    checked result = compile(BRAIN("include": ["eating", "grazing"], "actions": {"eat": {}}));
    forget(&result);
}

Test(include, errors_name_the_brain_that_holds_them) {
    expect_error(BRAIN("include": ["broken"]), "broken:actions.oops.requires", "'nope'");
    expect_error(BRAIN("include": ["eating"], "utilities": {"daily": {"options": {"eat": {"run": "eet"}}}}),
                 "utilities.daily.options.eat.run", "'eat'");
    expect_error(BRAIN("include": ["loop"]), "loop:include[0]", "cycle");
    expect_error(BRAIN("include": ["base", "character_state"]), "include[1]", "'character_states'");
    expect_error(BRAIN("include": "base"), "include", "a list");
    expect_error(BRAIN("include": [1]), "include[0]", "a string");
}

Test(include, character_states_are_filled_in_without_warnings) {
    checked result = compile(BRAIN("include": ["character_states"], "machines": {"character": {"states": {
        "pre_init": {"on_think": ["next()"]}, "attack_complete": {"next": "reload"}, "reload": {"next": "attacking"}}}}));
    const cw_machine *machine = &result.brain->machines[0];
    cr_assert_eq(machine->state_count, 9);
    cr_assert_str_eq(machine->states[machine->initial].name, "pre_init");
    cr_assert_str_eq(machine->states[machine->states[0].next].name, "searching_for_target");
    cr_assert_eq(machine->states[0].on_think.count, 1);
    cr_assert_eq(machine->states[4].next, 8);
    cr_assert_str_empty(listing(&result.report.warnings));
    forget(&result);
}
