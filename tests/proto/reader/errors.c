// The formatter would take the JSON in these tests for C.
// clang-format off
#include "checking.h"
#include "json/writer.h"

Test(errors, of_shape) {
    expect_refused("[]", "", "expected a brain");
    expect_refused("{}", "", "missing key 'name'");
    expect_refused("{\"name\": \"\"}", "name", "empty");
    expect_refused(BRAIN("format": 2), "format", "to 1");
    expect_refused(BRAIN("fact": {}), "fact", "did you mean 'facts'");
    expect_refused(BRAIN("description": 3), "description", "expected a string");
    expect_refused(BRAIN("actions": {"a": {"Cost": 1}}), "actions.a.Cost", "Letter case");
    expect_refused(BRAIN("actions": {"a\n": {}}), "actions.a\n", "control character");
    expect_refused(BRAIN("actions": {"a": {"retry_after": "2"}}), "actions.a.retry_after", "quotes");
    expect_refused(BRAIN("actions": {"a": {"effects": "speed = 1"}}), "actions.a.effects", "a list");
    expect_refused(BRAIN("goals": {"g": {"want": true}}), "goals.g.want", "'wants'");
    expect_refused(BRAIN("think": {"every": -1}), "think.every", "at least 0");
    expect_refused(BRAIN("planners": {"p": {"replan": "allways"}}), "planners.p.replan", "'always'");
    expect_refused(BRAIN("machines": {"m": {"states": {"a": {"transitions": [{"too": "a"}]}}}}),
                   "machines.m.states.a.transitions[0].too", "'to'");
}

Test(errors, of_facts_and_events) {
    expect_refused(BRAIN("facts": {"hp": "100"}), "facts.hp", "quotes");
    expect_refused(BRAIN("facts": {"has key": false}), "facts.has key", "could not spell");
    expect_refused(BRAIN("facts": {"a": [1, 2]}), "facts.a", "list of 2");
    expect_refused(BRAIN("facts": {"speed": true}), "facts.speed", "built in");
    expect_refused(BRAIN("facts": {"facing": [0, 0, 0]}), "facts.facing", "zero");
    expect_refused(BRAIN("facts": {"a": {"type": "int", "min": 3, "max": 2}}), "facts.a", "above");
    expect_refused(BRAIN("facts": {"a": {"type": "int", "max": 2.5}}), "facts.a.max", "integer");
    expect_refused(BRAIN("facts": {"a": {"type": "int", "max": 2, "default": 3}}), "facts.a.default", "above");
    expect_refused(BRAIN("facts": {"a": {"type": "bool", "min": 0}}), "facts.a.min", "only an int");
    expect_refused(BRAIN("facts": {"a": {"type": "agent", "default": 3}}), "facts.a.default", "null");
    expect_refused(BRAIN("facts": {"a": {"type": "enum"}}), "facts.a", "at least one");
    expect_refused(BRAIN("facts": {"a": {"type": "enum", "values": ["x", "x"]}}), "facts.a.values[1]", "twice");
    expect_refused(BRAIN("facts": {"a": {"type": "enum", "values": ["calm"], "default": "clam"}}), "facts.a.default", "'calm'");
    expect_refused(BRAIN("facts": {"a": 0}, "other_facts": {"a": false}), "other_facts.a", "one type");
    expect_refused(BRAIN("events": {"done": {}}), "events.done", "built-in");
    expect_refused(BRAIN("events": {"a": {"x": 0}, "b": {"x": false}}), "events.b.x", "one type");
}

Test(errors, of_definitions_are_reported_where_they_are_written) {
    expect_refused(BRAIN("define": {"fast": "sped > 1"}, "actions": {"a": {"requires": "fast"}}), "define.fast", "'speed'");
    expect_refused(BRAIN("define": {"far": "target.sped > 1"}), "define.far", "'speed'");
    expect_refused(BRAIN("define": {"a": "b", "b": "a"}), "define.a", "itself");
    expect_refused(BRAIN("define": {"speed": 1}), "define.speed", "a fact");
    expect_refused(BRAIN("routines": {"r": ["speed = 1", "speed = true"]}), "routines.r[1]", "bool");
}

Test(errors, of_queries) {
    expect_refused(BRAIN("queries": {"q": {"where": "exists(q)"}}), "queries.q.where", "itself");
    expect_refused(BRAIN("queries": {"q": {"tag": "a..b"}}), "queries.q.tag", "no tag");
    expect_refused(BRAIN("queries": {"q": {"within": -1}}), "queries.q.within", "negative");
    expect_refused(BRAIN("queries": {"q": {"values": [1, true]}}), "queries.q.values[1]", "one type");
    expect_refused(BRAIN("queries": {"q": {"values": [1], "tag": "a"}}), "queries.q.tag", "does not apply");
    expect_refused(BRAIN("queries": {"q": {"within": "it.speed"}}), "queries.q.within", "'where'");
    expect_refused(BRAIN("queries": {"q": {"where": "it != target"}}, "sensors": {"s": ["speed = count(q)"]}),
                   "sensors.s[0]", "reads 'target'");
}

Test(errors, of_actions_goals_and_planners) {
    expect_refused(BRAIN("actions": {"a": {"cost": "1 - 2"}}), "actions.a.cost", "negative");
    expect_refused(BRAIN("actions": {"a": {"cost": "random()"}}), "actions.a.cost", "random");
    expect_refused(BRAIN("actions": {"a": {"requires": "random() < 1"}}), "actions.a.requires", "random");
    expect_refused(BRAIN("actions": {"a": {"effects": ["speed = random()"]}}), "actions.a.effects[0]", "random");
    expect_refused(BRAIN("actions": {"a": {"effects": ["add_tag('a')"]}}), "actions.a.effects[0]", "assign");
    expect_refused(BRAIN("actions": {"a": {"on_start": ["next()"]}}), "actions.a.on_start[0]", "machine");
    expect_refused(BRAIN("actions": {"a": {"requires": "target.speed > 0"}}), "actions.a.requires", "'target'");
    expect_refused(BRAIN("actions": {"a": {"while": "event.result == 'done'"}}), "actions.a.while", "'on_end'");
    expect_refused(BRAIN("actions": {"a": {"target": "speed"}}), "actions.a.target", "an agent or a vec3");
    expect_refused(BRAIN("queries": {"trees": {}}, "actions": {"a": {"target": "tres"}}), "actions.a.target", "'trees'");
    expect_refused(BRAIN("actions": {"a": {"target": "position", "claim": true}}), "actions.a.claim", "is an agent");
    expect_refused(BRAIN("actions": {"a": {"target": "self", "claim": "speed"}}), "actions.a.claim", "type agent");
    expect_refused(BRAIN("goals": {"g": {"wants": "random() < 1"}}), "goals.g.wants", "random");
    expect_refused(BRAIN("actions": {"a": {}}, "goals": {"a": {"wants": true}}), "goals.a", "one namespace");
    expect_refused(BRAIN("actions": {"a": {}}, "planners": {"p": {"goals": ["a"]}}), "planners.p.goals[0]", "not a goal");
    expect_refused(BRAIN("actions": {"a": {}}, "planners": {"p": {"actions": ["a", "a"]}}), "planners.p.actions[1]", "twice");
}

#define UTILITY(...) "{\"name\": \"test\", \"actions\": {\"a\": {}}, \"queries\": {\"q\": {}, \"v\": {\"values\": [1]}," \
    "\"r\": {\"where\": \"it != y\"}}, \"utilities\": {\"u\": " #__VA_ARGS__ "}}"

Test(errors, of_utilities) {
    expect_refused(UTILITY({"options": {"o": {"run": "a", "for": {"x": "r", "y": "q"}}}}), "utilities.u.options.o.for.x", "before");
    expect_refused(UTILITY({"options": {"o": {"run": "a", "for": {"y": "q"}}, "p": {"run": "a", "for": {"y": "v"}}}}),
                   "utilities.u.options.p.for.y", "one type");
    expect_refused(UTILITY({"options": {"o": {"run": "a", "for": {"y": "qq"}}}}), "utilities.u.options.o.for.y", "'q'");
    expect_refused(UTILITY({"options": {"o": {"run": "a", "for": {"y": "q"}, "params": {"n": "params.n"}}}}),
                   "utilities.u.options.o.params.n", "itself");
    expect_refused(UTILITY({"options": {"o": {"run": "a", "for": {"y": "q"}, "considerations": [{"input": "y"}]}}}),
                   "utilities.u.options.o.considerations[0].input", "a number or a bool");
    expect_refused(UTILITY({"options": {"o": {"run": "a", "for": {"y": "q"}, "considerations": [
                       {"input": 1, "curve": {"type": "points", "points": [[1, 0], [0, 1]]}}]}}}),
                   "utilities.u.options.o.considerations[0].curve.points[1]", "rising");
    expect_refused(UTILITY({"choice": "weighted_top_n", "options": {"o": {"run": "a", "for": {"y": "q"}}}}), "utilities.u.choice", "needs an 'n'");
    expect_refused(UTILITY({"group_choice": {"ten": "highest"}, "options": {"o": {"run": "a", "for": {"y": "q"}}}}),
                   "utilities.u.group_choice.ten", "number");
    expect_refused(BRAIN("utilities": {"u": {"options": {}}}), "utilities.u.options", "at least one");
}

Test(errors, of_machines_and_roots) {
    expect_refused(BRAIN("machines": {"m": {"states": {}}}), "machines.m.states", "at least one");
    expect_refused(BRAIN("machines": {"m": {"states": {"remain": {}}}}), "machines.m.states.remain", "cannot");
    expect_refused(BRAIN("machines": {"m": {"states": {"idle": {"next": "idel"}}}}), "machines.m.states.idle.next", "'idle'");
    expect_refused(BRAIN("machines": {"m": {"list": true, "states": {"a": {}}}}), "machines.m.list", "per_tick");
    expect_refused(BRAIN("machines": {"m": {"states": {"a": {"run": "n"}}}, "n": {"states": {"a": {"run": "m"}}}}),
                   "machines.n.states.a.run", "a cycle of tasks: 'm' runs beneath 'n', which runs beneath 'm'");
    expect_refused(BRAIN("machines": {"m": {"states": {"a": {}}}, "n": {"states": {"a": {}}}}), "machines.n", "'run'");
    expect_refused(BRAIN("machines": {"m": {"states": {"a": {"run": "n"}}}, "n": {"per_tick": 1, "states": {"a": {}}}}),
                   "machines.n.per_tick", "root");
    expect_refused(BRAIN("run": ["m", "n"], "machines": {"m": {"states": {"a": {"run": "n"}}}, "n": {"states": {"a": {}}}}),
                   "run[1]", "one instance");
    expect_refused(BRAIN("run": ["m", "m"], "machines": {"m": {"states": {"a": {}}}}), "run[1]", "twice");
    expect_refused(BRAIN("run": ["m", "a"], "actions": {"a": {}}, "machines": {"m": {"states": {"a": {}}}}), "run[1]", "only machines");
    expect_refused(BRAIN("run": ["m", "n"], "actions": {"a": {}, "b": {}},
                         "machines": {"m": {"states": {"a": {"run": "a"}}}, "n": {"states": {"a": {"run": "b"}}}}),
                   "run[1]", "one action at a time");
}

Test(errors, are_all_found_in_one_pass) {
    checked result = check(BRAIN("actions": {"a": {"cots": 1, "requires": "fed"}, "b": {"effects": ["x = 1", "y = 2"]}}, "run": "c"));
    cr_assert_eq(result.report.errors.count, 5, "%s", listing(&result.report.errors));
    forget(&result);
}

Test(errors, stop_early_when_nearest_names_grow_costly) {
    cw_writer text = {0};
    CW_WRITE_LITERAL(&text, "{\"name\": \"wide\", \"facts\": {");
    for (int index = 0; index < 10000; index++) {
        cw_write_format(&text, "\"f%d\": 0,", index);
    }
    CW_WRITE_LITERAL(&text, "}, \"sensors\": {\"s\": [");
    for (int index = 0; index < CW_MOST_FINDINGS; index++) {
        CW_WRITE_LITERAL(&text, "\"g = 1\",");
    }
    CW_WRITE_LITERAL(&text, "]}}");
    checked result = check(cw_writer_text(&text));
    cr_assert_eq(result.report.errors.count, 10);
    forget(&result);
    cw_writer_free(&text);
}

Test(errors, in_text_have_a_line) {
    cw_error error;
    cr_assert_null(cw_brain_compile_text("{\"name\": \"a\", // a comment\n\"goals\": {\"g\": {\n  \"wants\": \"fed\"}}}", NULL, &error));
    cr_assert(error.line == 3 && error.column == 3, "%u:%u", error.line, error.column);
}

static void expect_over(const char *text, cw_brain_limits limits, const char *words) {
    checked fits = check(text);
    checked over = check_with(text, NULL, &limits);
    cr_assert(fits.brain && !over.brain, "%s", listing(&fits.report.errors));
    cr_assert_eq(over.report.errors.items[0].error.code, CW_OVER_LIMIT);
    cr_assert(strstr(listing(&over.report.errors), words), "%s", listing(&over.report.errors));
    forget(&fits);
    forget(&over);
}

Test(errors, of_limits) {
    cw_brain_limits small = {.facts = 1, .tasks = 2, .task_depth = 1, .query_values = 3, .json_values = 12};
    expect_over(BRAIN("facts": {"a": 0, "b": 0}), small, "facts");
    expect_over(BRAIN("actions": {"a": {}, "b": {}, "c": {}}), small, "tasks");
    expect_over(BRAIN("actions": {"a": {}}, "machines": {"m": {"states": {"s": {"run": "a"}}}}), small, "beneath");
    expect_over(BRAIN("include": ["marker"]), small, "included");
    expect_over(BRAIN("queries": {"q": {"grid": {"spacing": 1, "size": 2}}}), small, "points");
    expect_over(BRAIN("events": {"e": {"x": 0}}), small, "event fields");
    expect_over(BRAIN("queries": {"q": {"values": [1, 2, 3, 4, 5, 6, 7, 8, 9]}}), small, "JSON values");
}

// Members that each name the one before or the one after, between `head` and `tail`.
static void expect_chain_refused(const char *head, const char *link, const char *tail, const char *words) {
    enum { LINKS = 300 };
    for (int way = 0; way < 2; way++) {
        cw_writer text = {0};
        cw_write_format(&text, "{\"name\": \"chain\", %s", head);
        for (int index = 1; index <= LINKS; index++) {
            int number = way ? index : LINKS + 1 - index;
            cw_write_format(&text, link, number, number - 1);
        }
        cw_write_format(&text, "%s}", tail);
        checked result = check(cw_writer_text(&text));
        cr_expect(strstr(listing(&result.report.errors), words), "%s", listing(&result.report.errors));
        forget(&result);
        cw_writer_free(&text);
    }
}

Test(errors, of_long_chains) {
    expect_chain_refused("\"queries\": {", "\"q%d\": {\"where\": \"exists(q%d)\"},", "\"q0\": {}}", "deep");
    expect_chain_refused("\"machines\": {", "\"m%d\": {\"states\": {\"s\": {\"run\": \"m%d\"}}},", "\"m0\": {\"states\": {\"s\": {}}}}", "beneath");
    expect_chain_refused("\"actions\": {\"a\": {}}, \"utilities\": {\"u\": {\"options\": {\"o\": {\"run\": \"a\", \"params\": {",
                         "\"p%d\": %d,", "}}}}}", "the limit is 64");
}
