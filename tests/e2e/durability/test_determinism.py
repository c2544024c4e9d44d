"""One seed gives one run, whatever the workers and whichever fast paths are on."""

import json
import re

from harness import ROOT, Case, clockwork, read_scenario, scaled

VARIANTS = [("--workers", 2), ("--workers", 3), ("--workers", 8), ("--workers", 2, "--portable"),
            ("--workers", 1, "--scalar"), ("--workers", 3, "--no-plan-cache")]


class Determinism(Case):
    def outcome(self, scenario, ticks, *flags):
        """The hash, and the events without their run tokens, which hold a random epoch."""
        path = scenario.parent / "events"
        report = clockwork("run", scenario, "--ticks", ticks, "--json", "--events", path, *flags)
        events = re.sub(r'"run": ?"[^"]*"', "", path.read_text())
        return json.loads(report.stdout)["hash"], events.splitlines()

    def check(self, path, factor, ticks):
        scenario = self.write("scenario.json", scaled(read_scenario(ROOT / path), factor))
        expected_hash, expected = self.outcome(scenario, ticks, "--workers", 1)
        self.assertGreater(len(expected), ticks)
        for flags in VARIANTS:
            with self.subTest(flags):
                found_hash, found = self.outcome(scenario, ticks, *flags)
                for first, second in zip(expected, found):
                    self.assertEqual(first, second)
                self.assertEqual((len(found), found_hash), (len(expected), expected_hash))
        unheard = clockwork("run", scenario, "--ticks", ticks, "--json", "--workers", 2)
        self.assertEqual(json.loads(unheard.stdout)["hash"], expected_hash)
        other_hash, other = self.outcome(scenario, ticks, "--seed", 99)
        self.assertNotEqual(other_hash, expected_hash)
        self.assertTrue(other != expected)

    def test_demo(self):
        self.check("config/scenarios/village.json", 0.2, 300)

    def test_demo_on_its_level_at_dusk(self):
        scenario = read_scenario(ROOT / "config/scenarios/village.json")
        scenario["spawn"][-1]["count"] = 500
        scenario["timeline"][0]["from"], scenario["timeline"][1]["from"] = 2, 4
        self.check(self.write("dusk.json", scenario), 1, 180)

    def test_village_workload(self):
        self.check("bench/workloads/village-10k.json", 0.2, 300)

    def test_sentries_workload(self):
        self.check("bench/workloads/sentries-100k.json", 0.02, 150)

    def test_weighted_choices_and_point_queries(self):
        self.check("config/scenarios/creature.json", 10, 200)

    def test_a_choice_sees_what_its_own_think_changed(self):
        """A batch scores before hooks and effects have run, so its scores must not outlive them."""
        def option(run, reads):
            return {"run": run, "inertia": 0, "considerations": [{"input": reads}]}

        brain = self.write("fickle.json", {
            "name": "fickle", "think": {"every": 0}, "facts": {"mood": 0.5, "age": 0},
            "sensors": {"ageing": ["age += random()"]},
            "actions": {"wait": {"duration": 0.3},
                        "sulk": {"until": "age > 9", "effects": ["age = 0", "mood = 0.1"]}},
            "utilities": {"whim": {"options": {
                "high": option("sulk", "mood"), "low": option("wait", "1 - mood"),
                "tagged": option("wait", "has_tag('odd') ? 0.8 : 0")}}},
            "machines": {"life": {"states": {"on": {"run": "whim", "transitions": [
                {"when": "age % 13 > 12.7", "to": "on", "then": ["mood = random()"]},
                {"when": "age % 7 > 6.8", "to": "on", "then": ["add_tag('odd')"]}]}}}}})
        self.check(self.write("fickles.json", {
            "world": "fickles", "seed": 1, "actions": "simulated", "brains": [str(brain)],
            "spawn": [{"brain": "fickle", "count": 128}]}), 1, 100)
