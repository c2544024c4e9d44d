"""What brains can ask of a level, in simulated and external worlds."""

import math
import random
import sys

from levels import EAST, KEEP, ROUND_THE_WALL, WEST, LevelCase, is_on_floor

MODES = "simulated", "external"
ASKER = {
    "name": "asker", "think": {"every": 0},
    "facts": {"spot": [0, 0, 0], "foe": {"type": "agent"}, "length": 0, "way": False,
              "seen": False, "home": False, "foe_length": 0, "foe_seen": False, "foe_home": False,
              "post": {"type": "enum", "values": ["west", "east", "attic"]}, "pick": [0, 0, 0]},
    "sensors": {"ask": ["length = path_length(spot)", "way = reachable(spot)",
                        "seen = visible(self, spot)", "home = in_zone('west')",
                        "foe_length = path_length(foe, self)", "foe_seen = visible(foe)",
                        "foe_home = in_zone(foe, post)", "pick = random_point(6)"]}}


def counter(**query):
    return {"name": "counter", "think": {"every": 0}, "facts": {"found": 0},
            "queries": {"things": query}, "sensors": {"look": ["found = count(things)"]}}


class Functions(LevelCase):
    def answers(self, world, *names):
        world.step()
        return [world.facts("a")[name] for name in names]

    def test_answers_follow_the_doors(self):
        for mode in MODES:
            world = self.on_level(KEEP, ASKER, actions=mode)
            world.spawn("marker", "foe", facts={"position": [8, 0, 4]})
            world.spawn("asker", "a", facts={"position": WEST, "spot": EAST, "foe": "foe"})
            names = "length", "way", "seen", "foe_seen", "home", "foe_home"
            self.assertEqual(self.answers(world, *names),
                             [sys.float_info.max, False, False, False, True, False])
            world.call("world.set", facts={"open": True})
            world.set("a", post="east")
            length, *rest = self.answers(world, *names)
            self.assertAlmostEqual(length, ROUND_THE_WALL)
            self.assertEqual(rest, [True, False, True, True, True])
            self.assertAlmostEqual(world.facts("a")["foe_length"], math.hypot(7, 3))
            world.set("a", post="attic")
            self.assertEqual(self.answers(world, "foe_home"), [False])

    def test_null_is_nowhere(self):
        world = self.on_level(KEEP, ASKER)
        world.spawn("asker", "a", facts={"position": WEST})
        self.assertEqual(self.answers(world, "foe_length", "foe_seen", "foe_home"),
                         [sys.float_info.max, False, False])

    def test_a_path_is_for_the_askers_radius(self):
        for radius, passes in (0.5, True), (0.6, False):
            world = self.on_level(KEEP, {**ASKER, "body": {"radius": radius}}, actions="external",
                                  facts={"open": True})
            world.spawn("asker", "a", facts={"position": WEST, "spot": EAST})
            self.assertEqual(self.answers(world, "way"), [passes])

    def test_random_points_can_be_reached(self):
        world = self.on_level(KEEP, ASKER)
        world.spawn("asker", "a", facts={"position": [3, 0, 2]})
        for is_open in False, True:
            world.call("world.set", facts={"open": is_open})
            points = [self.answers(world, "pick")[0] for _ in range(60)]
            self.assertTrue(all(is_on_floor(KEEP, point) for point in points))
            self.assertLessEqual(max(math.dist(point, [3, 0, 2]) for point in points), 6)
            self.assertEqual(any(point[0] > 4.5 for point in points), is_open)
            self.assertEqual(len({tuple(point) for point in points}), 60)

    def test_without_a_level_the_ground_is_open(self):
        world = self.world(ASKER)
        world.spawn("asker", "a", facts={"position": [0, 2, 0], "spot": [3, 9, 4]})
        self.assertEqual(self.answers(world, "length", "way", "seen", "home"),
                         [5, True, True, False])
        spans = [math.dist(self.answers(world, "pick")[0], [0, 2, 0]) for _ in range(40)]
        self.assertTrue(4 < max(spans) <= 6)

    def test_brains_agree_with_the_methods(self):
        rng = random.Random(1)
        rows = ["".join(rng.choice("......~##") for _ in range(14)) for _ in range(14)]
        world = self.on_level({"name": "ruin", "grid": {"rows": rows}}, ASKER, actions="external")
        pairs = [[[rng.randrange(112) / 8, 0, rng.randrange(112) / 8] for _ in "ab"]
                 for _ in range(100)]
        for number, (start, spot) in enumerate(pairs):
            world.spawn("asker", number, facts={"position": start, "spot": spot})
        world.step()
        for number, (start, spot) in enumerate(pairs):
            facts, ends = world.facts(number), {"from": start, "to": spot}
            path = world.call("level.path", **ends)
            self.assertEqual(facts["seen"], world.call("level.trace", **ends)["visible"])
            self.assertEqual(facts["way"], path["status"] == "found")
            if facts["way"]:
                self.assertAlmostEqual(facts["length"], path["length"])

    def test_a_request_may_ask_about_a_brain_that_never_thinks(self):
        world = self.on_level(KEEP)
        world.spawn("marker", "a", facts={"position": WEST})
        world.spawn("marker", "b", facts={"position": EAST})
        for where in "in_zone('east')", "not in_zone('west')", "reachable(vec3(7, 0, 4))":
            listed = world.call("agent.list", brain="marker", where=where)["agents"]
            self.assertEqual([agent["id"] for agent in listed], ["b"])

    def test_mistakes_are_named(self):
        for text, hint in (("in_zone(3)", "zone's name"), ("visible(1)", "agent or a vec3"),
                           ("in_zone(self, 'a', 'b')", "in_zone([place,] 'zone')"),
                           ("in_zone(self,)", "expected"), ("reachable()", "number of arguments"),
                           ("visible(random_point(5))", "random")):
            brain = {"name": "b", "actions": {"act": {"requires": text}}}
            self.assertIn(hint, self.client.error("brain.put", brain=brain).message)
        error = self.client.error("brain.put", brain=counter(values=[1], visible=True))
        self.assertIn("only to agents and points", error.message)


class Queries(LevelCase):
    def found(self, mode, is_open=False, **query):
        world = self.on_level(KEEP, counter(**query), actions=mode, facts={"open": is_open})
        for place in [2, 0, 1], [1.5, 0, 4.5], EAST, [8, 0, 4]:
            world.spawn("marker", count=1, facts={"position": place})
        world.spawn("counter", "a", facts={"position": WEST})
        world.step()
        return world.facts("a")["found"]

    def test_visible_and_reachable_leave_out_the_others(self):
        for mode in MODES:
            self.assertEqual(self.found(mode, visible=False), 4)
            self.assertEqual(self.found(mode, visible=True), 2)
            self.assertEqual(self.found(mode, True, visible=True), 3)
            self.assertEqual(self.found(mode, reachable=True), 1)
            self.assertEqual(self.found(mode, True, reachable=True), 3)
            self.assertEqual(self.found(mode, True, reachable=True, visible=True), 2)
            self.assertEqual(self.found(mode, True, visible=True, where="distance(it) > 2"), 2)

    def test_points_off_the_floor_are_dropped(self):
        for mode in MODES:
            self.assertEqual(self.found(mode, ring={"radius": 2, "count": 4}), 2)
            grid = {"grid": {"spacing": 1, "size": 3}, "around": "vec3(4.5, 0, 2.5)"}
            self.assertEqual(self.found(mode, True, **grid), 7)
            self.assertEqual(self.found(mode, True, **grid, where="not visible(it)"), 2)
