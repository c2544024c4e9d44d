"""Small steps add up: rates on int facts, and walkers far from the origin."""

import math

from acting import ActingCase, whole
from harness import World, ended

INTS = {"mana": whole(0, 1000), "hp": whole(0, 1000, 500)}
RATES = ["mana += 2 * dt", "hp -= 2 * dt"]


def values(facts):
    return facts["mana"], facts["hp"]


class Fractions(ActingCase):
    def test_a_rate_keeps_its_fraction_wherever_it_runs(self):
        places = [{"sensors": {"s": RATES}},
                  {"sensors": {"s": {"every": 0.2, "do": RATES}}},
                  {"sensors": {"s": ["mana = min(mana + 2 * dt, 99)", "hp = hp - 2 * dt"]}},
                  {"sensors": {"s": ["mana += 0.2", "hp = clamp(hp - 0.2, 0, 999)"]}},
                  {"sensors": {"s": RATES + ["mana = min(mana, 99)", "hp += 1", "hp -= 1"]}},
                  {"machines": {"m": {"states": {"s": {"on_think": RATES}}}}},
                  {"actions": {"a": {"on_think": RATES}}, "run": "a"}]
        for place in places:
            for count in (1, 64):  # one by one, and in a batch
                with self.subTest(place=place, count=count):
                    world = self.stage(ids=range(count), facts=INTS, think={}, **place)
                    world.step(300)
                    self.assertEqual(values(world.facts(count - 1)), (20, 480))

    def test_the_world_and_other_agents_keep_fractions(self):
        world = self.stage(ids="ab", world_facts=INTS, other_facts={"apples": whole(0, 9)},
                           queries={"trees": {"tag": "tree"}},
                           sensors={"s": ["world.mana += dt", "world.hp -= dt",
                                          "nearest(trees).apples += 0.25 * dt"]})
        self.plant(world, "oak", 1, apples=0)
        world.step(300)
        self.assertEqual(values(world.call("world.get")["facts"]), (20, 480))
        self.assertEqual(world.facts("oak")["apples"], 5)

    def test_pair_facts_keep_fractions_across_a_save_and_an_upgrade(self):
        oak = "nearest(trees)"
        brain = {"senses": {"sight": {"forget_after": 9}}, "pair_facts": INTS, "facts": INTS,
                 "queries": {"trees": {"tag": "tree"}},
                 "sensors": {"s": [f"perceive({oak}, 'sight')",
                                   f"perceive({oak}, 'sight', mana = perceived({oak}).mana + 2 * dt"
                                   f", hp = perceived({oak}).hp - 2 * dt)",
                                   f"mana = perceived({oak}).mana", f"hp = perceived({oak}).hp"]}}
        world = self.stage(**brain)
        self.plant(world, "oak", 1)
        for turn in range(6):
            world.step(5)
            copy = World(self.client, f"copy{turn}")
            copy.call("world.load", save=world.call("world.save")["save"])
            world = copy
            self.client.call("brain.put", worlds=[world.name], brain={
                **brain, "name": "actor", "think": {"every": 0},
                "pair_facts": {f"new{turn}": 0, **INTS}})
        self.assertEqual(values(world.facts("a")), (2, 498))

    def test_effects_keep_fractions_unless_a_plan_predicted_them(self):
        effects = ["mana += 0.25", "hp -= 0.25", "world.mana += 0.25", "runs += 1"]
        for task, expected in (({"run": "act"}, (2, 498)),
                               ({"goals": {"tire": {"wants": "runs == 8"}}}, (0, 492))):
            world = self.stage("simulated", world_facts=INTS, **task,
                               facts={**INTS, "runs": {"type": "int", "min": 0, "max": 8}},
                               actions={"act": {"effects": effects, "retry_after": 0.1}})
            world.step(90)  # the runs beyond the eighth fail, and add nothing
            self.assertEqual(values(world.facts("a")), expected)
            self.assertEqual(world.call("world.get")["facts"]["mana"], expected[0])

    def test_decay_is_exponential(self):
        world = self.stage(facts=INTS, sensors={"s": ["hp *= 1 - 0.1 * dt"]})
        world.step(300)
        self.assertEqual(world.facts("a")["hp"], round(500 * (1 - 0.1 / 30) ** 300))

    def test_what_drops_a_fraction(self):
        cases = [(["mana += 0.6", "mana += 0.6"], 1), (["mana += 2.7"], 2), (["mana = 2.7"], 2),
                 (["mana += 0.6", "mana = 0", "mana += 0.6"], 0),
                 (["mana += 0.6", "mana += 3", "mana += 0.6"], 4),
                 (["mana -= 0.3", "mana += 0.6"], 0),
                 (["mana += 1000.9", "mana -= 1", "mana += 0.6"], 999)]
        for statements, expected in cases:
            with self.subTest(statements):
                world = self.stage(facts=INTS, sensors={"s": statements})
                world.step()
                self.assertEqual(world.facts("a")["mana"], expected)

    def test_a_game_drops_it_only_by_changing_the_value(self):
        world = self.stage(ids="ab", facts=INTS, sensors={"s": ["mana += 0.6"]})
        world.step()
        world.set("a", mana=0)
        world.set("b", mana=5)
        world.step()
        self.assertEqual([world.facts(each)["mana"] for each in "ab"], [1, 5])

    def test_it_outlasts_saves_and_upgrades(self):
        brain = {"facts": INTS, "world_facts": INTS,
                 "sensors": {"s": ["mana += 0.25", "world.mana += 0.25"]}}
        world = self.stage(**brain)
        for turn in range(8):
            world.step()
            copy = World(self.client, f"copy{turn}")
            copy.call("world.load", save=world.call("world.save")["save"])
            self.assertEqual(copy.hash(), world.hash())
            world = copy
            facts = {f"new{turn}": 0, **INTS}
            self.client.call("brain.put", worlds=[world.name],
                             brain={**brain, "name": "actor", "think": {"every": 0},
                                    "facts": facts})
        self.assertEqual(world.facts("a")["mana"], 2)
        self.assertEqual(world.call("world.get")["facts"]["mana"], 2)


class FarWalkers(ActingCase):
    def walkers(self, origin, speed, way, count, **action):
        goal = [origin + way[0], 0, way[1] - origin]
        brain = {"name": "walker", "facts": {"goal": goal}, "run": "go",
                 "actions": {"go": {"target": "goal", **action}}}
        self.worlds_made += 1
        world = self.world(brain, name=f"far{self.worlds_made}", actions="simulated", tick_rate=60)
        world.spawn("walker", *range(count),
                    facts={"position": [origin, 0, -origin], "speed": speed})
        return world

    def test_they_cover_speed_times_time(self):
        for origin in (70, 300, 1e3, 1e4, 1e5, 1e6):
            for speed, count in ((0.3, 1), (0.2, 20), (0.01, 1), (1.4, 20)):
                with self.subTest(origin=origin, speed=speed):
                    world = self.walkers(origin, speed, (300, 400), count)
                    world.step(601)
                    x, _, z = world.facts(0)["position"]
                    slack = origin * 2 ** (-22 if origin > 1e3 else -21)
                    self.assertAlmostEqual(x - origin, speed * 6, delta=slack)
                    self.assertAlmostEqual(z + origin, speed * 8, delta=slack)

    def test_they_arrive_within_range(self):
        for origin in (1e5, 3e6):
            for action in ({}, {"range": 0}, {"until": "distance(goal) <= 0.5"}):
                with self.subTest(origin=origin, action=action):
                    world = self.walkers(origin, 0.2, (1, 1), 1, **action)
                    self.assertEqual(ended(world.step(450))[0], ("go", "done"))
                    facts = world.facts(0)
                    self.assertLessEqual(math.dist(facts["position"], facts["goal"]), 0.5)
