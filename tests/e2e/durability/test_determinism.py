"""One seed gives one run, whatever the workers and whichever fast paths are on."""

import json
import random
import re

from harness import ROOT, Case, World, clockwork, of_type, read_jsonc, read_scenario, scaled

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

    def test_a_crowd_that_waits_for_its_plans(self):
        scenario = read_scenario(ROOT / "bench/workloads/village-10k.json")
        self.check(self.write("slow.json", {**scenario, "plan_budget": 3000}), 0.12, 200)

    def test_columns_that_a_plan_reads_and_columns_that_it_does_not(self):
        def play(*flags):
            client = self.serve(*flags).connect()
            client.call("brain.put", brain=read_jsonc(ROOT / "config/brains/miner.json"))
            client.call("world.create", world="mine", clock="manual", seed=1)
            world = World(client, "mine")
            for tag in "mine", "forge", "camp":
                world.spawn("marker", count=1, tags=[tag])
            ids = world.spawn("miner", count=100)
            draw = random.Random(1).random
            for _ in range(40):
                columns = {"position": [[9 * draw(), 0, 0] for _ in ids],
                           "danger": [draw() / 4 for _ in ids]}
                if draw() < 0.3:
                    columns["has_pick"] = [draw() < 0.5 for _ in ids]
                world.call("agent.set", ids=ids, columns=columns)
                world.step(6)
            self.assertGreater(len(of_type(world.events, "plan")), 3 * len(ids))
            return world.call("world.get")["hash"]
        self.assertEqual(play(), play("--scalar"))

    def test_a_crowd_gets_the_same_places_and_order_in_one_spawn_or_many(self):
        def agents(*counts):
            client = self.serve().connect()
            client.call("world.create", world="field", clock="manual", seed=1)
            for count in counts:
                World(client, "field").spawn("marker", count=count,
                                             area={"min": [-9, 0, 0], "max": [90, 0, 40]})
            listed = client.call("agent.list", world="field", fields=["position"], limit=5000)
            return listed["agents"]
        together = agents(3000)
        self.assertEqual([agent["id"] for agent in together], list(range(1, 3001)))
        self.assertEqual(together, agents(1000, 1000, 1000))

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
