"""brain.check: errors, warnings and links of a draft that goes nowhere."""

import itertools
import operator

from samples import BAKER, INVALID, NOT_FOUND, MethodCase

PART = {"name": "part", "facts": {"lit": False}, "actions": {"light": {"effects": ["lit = true"]}}}
WHOLE = {"name": "whole", "include": ["part"], "goals": {"see": {"wants": "lit"}}}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
               ">": operator.gt, ">=": operator.ge}


class Check(MethodCase):
    def check(self, brain, **params):
        return self.client.call("brain.check", brain=brain, **params)

    def links(self, **sections):
        result = self.check({"name": "draft", **sections})
        self.assertEqual(result["errors"], [])
        return [tuple(link.values()) for link in result["links"]]

    def test_a_sound_brain_is_not_kept(self):
        result = self.check({**BAKER, "name": "draft"})
        self.assertEqual((result["errors"], result["warnings"]), ([], []))
        self.refused(None, "brain.get", {"name": "draft"}, NOT_FOUND, "name")

    def test_every_error_has_its_path(self):
        result = self.check({"name": "draft", "facts": {"ammo": 0}, "actions": {
            "shoot": {"requires": "amo > 0", "effects": ["ammo -= 1", "ammo = true"]}}})
        self.assertEqual([error["path"] for error in result["errors"]],
                         ["actions.shoot.requires", "actions.shoot.effects[1]"])
        self.assertIn("did you mean 'ammo'", result["errors"][0]["message"])
        self.assertEqual(result["links"], [])

    def test_warnings(self):
        result = self.check({"name": "draft", "machines": {"m": {"states": {"a": {}, "b": {}}}}})
        self.assertEqual([each["path"] for each in result["warnings"]], ["machines.m.states.b"])

    def test_includes_come_from_the_request_before_the_library(self):
        self.assertEqual(self.check(WHOLE)["errors"][0]["path"], "include[0]")
        self.assertEqual(self.check(WHOLE, includes=[PART])["errors"], [])
        plan = self.client.call("plan.solve", brain=WHOLE, includes=[PART])
        self.assertEqual([step["action"] for step in plan["steps"]], ["light"])
        self.client.call("brain.put", brain=PART)
        self.assertEqual(self.check(WHOLE)["errors"], [])
        broken = {**PART, "actions": {"light": {"effects": ["lot = true"]}}}
        error, = self.check(WHOLE, includes=[broken])["errors"]
        self.assertEqual((error["included"], error["path"]), ("part", "actions.light.effects[0]"))
        self.refused(None, "brain.check", {"brain": WHOLE, "includes": [PART, {}]}, INVALID,
                     "includes[1]")

    def test_links_follow_defines_and_know_the_direction(self):
        self.assertEqual(self.links(
            facts={"open": False, "heat": 0}, world_facts={"open": False},
            define={"shut": "not open"},
            actions={"close": {"effects": ["heat += 1", "open = false"]},
                     "air": {"requires": "shut", "effects": ["open = true", "heat -= 1"]},
                     "unlock": {"effects": ["world.open = true"]}},
            goals={"warm": {"wants": "20 - heat < 0"}, "out": {"wants": "open and world.open"}},
        ), [("close", 0, "warm", "wants"), ("close", 1, "air", "requires"),
            ("air", 0, "out", "wants"), ("unlock", 0, "out", "wants")])

    def test_a_stock_is_filled_before_it_is_spent(self):
        self.assertEqual(self.links(
            facts={"logs": {"type": "int", "min": 0, "max": 3}, "debt": {"type": "int"}},
            actions={"chop": {"effects": ["logs += 1", "debt += 1"]},
                     "sell": {"effects": ["debt -= 1", "logs -= 2"]}},
        ), [("chop", 0, "sell", "effects", 1)])

    def test_links_agree_with_trying_every_value(self):
        values = range(5)
        effects = {"n += 1": lambda n: n + 1, "n -= 1": lambda n: n - 1,
                   **{f"n = {to}": lambda n, to=to: to for to in values}}
        wants = {}
        for (sign, holds), bound in itertools.product(COMPARISONS.items(), values):
            wants[f"n {sign} {bound}"] = [holds(n, bound) for n in values]
            wants[f"not {bound} {sign} n"] = [not holds(bound, n) for n in values]
        wants = {text: truth for text, truth in wants.items() if any(truth) and not all(truth)}
        links = self.links(facts={"n": {"type": "int", "min": 0, "max": 4}},
                           actions={text: {"effects": [text]} for text in effects},
                           goals={text: {"wants": text} for text in wants})
        self.assertEqual(
            {(action, task) for action, _, task, key, *_ in links if key == "wants"},
            {(effect, goal) for effect, after in effects.items() for goal, truth in wants.items()
             if any(after(n) in values and truth[after(n)] and not truth[n] for n in values)})

    def test_too_many_links_are_cut_short(self):
        result = self.check({"name": "draft", "facts": {"on": False}, "actions": {
            f"a{number}": {"requires": "on", "effects": ["on = true"]} for number in range(100)}})
        self.assertEqual((len(result["links"]), result["truncated"]), (4096, True))
