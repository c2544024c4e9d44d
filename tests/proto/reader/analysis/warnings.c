// The formatter would take the JSON in these tests for C.
// clang-format off
#include "proto/reader/checking.h"

static void expect_warning(const char *text, const char *path, const char *words) {
    checked result = check(text);
    cr_assert(result.brain, "%s", listing(&result.report.errors));
    expect_one(&result.report.warnings, path, words);
    forget(&result);
}

static void expect_quiet(const char *text) {
    checked result = check(text);
    cr_assert(result.brain, "%s", listing(&result.report.errors));
    cr_expect_eq(result.report.warnings.count, 0, "%s", listing(&result.report.warnings));
    forget(&result);
}

Test(warnings, of_machines) {
    expect_warning(BRAIN("machines": {"m": {"states": {"a": {}, "b": {"next": "b"}}}}), "machines.m.states.b", "unreachable");
    expect_warning(BRAIN("machines": {"m": {"any": [{"to": "remain", "then": ["speed = 1"]}], "states": {"a": {}}}}),
                   "machines.m.any[0].then", "never");
    expect_warning(BRAIN("machines": {"m": {"states": {"a": {"transitions": [{"to": "a", "else": "a"}]}}}}),
                   "machines.m.states.a.transitions[0].else", "never");
    expect_quiet(BRAIN("routines": {"bolt": ["if speed > 1: goto('b')"]}, "machines": {"m": {"any": [{"on": "e", "to": "d"}],
        "states": {"a": {"on_think": ["bolt()"]}, "b": {"next": "c"}, "c": {}, "d": {}}}}));
}

Test(warnings, of_goals_that_no_action_can_serve) {
    expect_warning(BRAIN("facts": {"fed": false}, "goals": {"g": {"wants": "fed"}}), "goals.g", "no action");
    expect_warning(BRAIN("facts": {"fed": true}, "actions": {"eat": {"effects": ["fed = true"]}}, "goals": {"g": {"wants": "not fed"}}),
                   "goals.g", "no action");
    expect_warning(BRAIN("facts": {"fed": true}, "actions": {"eat": {"effects": ["fed = true"]}}, "goals": {"g": {"wants": "fed"}},
                         "planners": {"p": {"actions": []}}, "machines": {"m": {"states": {"a": {"run": "p", "next": "b"}, "b": {"run": "eat"}}}}),
                   "goals.g", "its planner");
    expect_quiet(BRAIN("facts": {"safe": true}, "world_facts": {"wood": 0}, "actions": {"chop": {"effects": ["world.wood += 1"]}},
                       "goals": {"g": {"wants": "safe and world.wood > 3"}}));
}

Test(warnings, of_what_is_unused) {
    expect_warning(BRAIN("actions": {"a": {}, "b": {}}, "run": "a"), "actions.b", "never used");
    expect_warning(BRAIN("actions": {"a": {}}, "run": "a", "facts": {"hp": 0}), "facts.hp", "never used");
    expect_warning(BRAIN("actions": {"a": {}}, "run": "a", "queries": {"q": {}}), "queries.q", "never used");
    expect_warning(BRAIN("actions": {"a": {}}, "run": "a", "define": {"d": 1}), "define.d", "never used");
    expect_warning(BRAIN("actions": {"a": {"effects": ["speed = 0"]}, "b": {}}, "goals": {"g": {"wants": "speed < 1"}}),
                   "actions.b", "without effects");
    expect_quiet(BRAIN("facts": {"apples": 3}));
}

Test(warnings, of_keys_that_do_nothing_alone) {
    expect_warning(BRAIN("actions": {"a": {}}, "run": "a", "memory": {"size": 4}), "memory", "without 'senses'");
    expect_warning(BRAIN("actions": {"a": {}}, "run": "a", "pair_facts": {"seen": false}), "pair_facts.seen", "never used");
    expect_warning(BRAIN("actions": {"a": {}}, "run": "a", "think": {"near": "p", "tiers": []}), "think.near", "'tiers' is empty");
    expect_quiet(BRAIN("actions": {"a": {}}, "run": "a", "memory": {"size": 4}, "senses": {"ears": {}},
                       "think": {"near": "p", "tiers": [{"within": 5}]}));
}

Test(warnings, spare_the_built_in_brains) {
    for (const char *const *name = cw_built_in_brain_names; *name; name++) {
        expect_quiet(cw_built_in_brain_text(*name));
    }
}
