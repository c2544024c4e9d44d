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

    def test_village_workload(self):
        self.check("bench/workloads/village-10k.json", 0.2, 300)

    def test_sentries_workload(self):
        self.check("bench/workloads/sentries-100k.json", 0.02, 150)

    def test_weighted_choices_and_point_queries(self):
        self.check("config/scenarios/creature.json", 10, 200)
