"""Simulated agents on a level: their paths, links and doors, and where they are put."""

import math
import random

from harness import clockwork, of_type
from levels import EAST, KEEP, ROUND_THE_WALL, WALKER, WEST, LevelCase, is_on_floor, length_of

ISLANDS = {"name": "islands", "grid": {"rows": ["...~~~...", "...~~~..."]}}

# A ramp from the ground up to a gallery, which lies over the ground.
STOREYS = {"name": "storeys", "mesh": {
    "vertices": [[0, 0, 0], [6, 0, 0], [6, 0, 2], [0, 0, 2], [12, 3, 0], [12, 3, 2], [14, 3, 0],
                 [14, 3, 2], [14, 3, 4], [12, 3, 4], [0, 3, 4], [0, 3, 2], [0, 3, 0], [4, 3, 0],
                 [4, 3, 2]],
    "polygons": [[0, 1, 2, 3], [1, 4, 5, 2], [4, 6, 7, 8, 9, 5], [11, 14, 5, 9, 10],
                 [12, 13, 14, 11]]}}


class WalkingCase(LevelCase):
    def trip(self, level, start=WEST, goal=EAST, brain=WALKER, **params):
        world = self.on_level(level, brain, **params)
        world.spawn(brain["name"], "a", facts={"position": start, "goal": goal, "speed": 2})
        return world


class Paths(WalkingCase):
    def test_a_walker_takes_the_shortest_path_at_its_speed(self):
        world = self.trip(KEEP, facts={"open": True})
        world.step()
        self.assertEqual(world.agent("a")["path"], [WEST, [4, 0, 2], [5, 0, 2], EAST])
        result, places = self.follow(world, "a")
        self.assertEqual(result, "done")
        self.assertNear(places[-1], EAST)
        self.assertAlmostEqual(len(places) - 1, ROUND_THE_WALL / 0.2, delta=2)
        self.assertTrue(all(is_on_floor(KEEP, place) for place in places))
        self.assertEqual(world.agent("a")["path"], [])
        self.assertEqual(world.call("world.get")["lines"]["gate"], {"forwards": 1, "backwards": 0})

    def test_an_external_agent_is_told_its_path_and_not_moved(self):
        world = self.trip(KEEP, actions="external", facts={"open": True})
        world.step(5)
        self.assertEqual(world.agent("a")["path"], [WEST, [4, 0, 2], [5, 0, 2], EAST])

    def test_an_unreachable_target_fails_the_action_at_once(self):
        for goal in EAST, [4.5, 0, 0.5], [100, 0, 100]:
            result, places = self.follow(self.trip(KEEP, goal=goal), "a")
            self.assertEqual((result, places[-1]), ("failed", WEST))
            self.assertLessEqual(len(places), 3)

    def test_range_reaches_over_water_but_not_through_a_wall(self):
        brain = {**WALKER, "actions": {"go": {"target": "goal", "range": 4}}}
        result, places = self.follow(self.trip(ISLANDS, goal=[6.5, 0, 1], brain=brain), "a")
        self.assertEqual(result, "done")
        self.assertTrue(2.5 <= places[-1][0] <= 3, places[-1])
        world = self.trip(KEEP, start=[3.5, 0, 1], goal=[5.5, 0, 1], brain=brain)
        self.assertEqual(self.follow(world, "a")[0], "failed")

    def test_a_link_takes_its_duration(self):
        level = {**ISLANDS, "links": [{"from": [2.5, 1], "to": [6.5, 1], "duration": 3}]}
        world = self.trip(level)
        world.step()
        self.assertEqual(world.agent("a")["path"], [WEST, [2.5, 0, 1], [6.5, 0, 1], EAST])
        result, places = self.follow(world, "a")
        self.assertEqual(result, "done")
        self.assertAlmostEqual(len(places) - 1, 30 + 3 / 0.2, delta=3)
        self.assertEqual(self.follow(self.trip(level, start=EAST, goal=WEST), "a")[0], "failed")

    def test_stairs_lead_to_the_floor_above(self):
        result, places = self.follow(self.trip(STOREYS, goal=[1, 3, 1]), "a")
        self.assertEqual(result, "done")
        self.assertNear(places[-1], [1, 3, 1])
        self.assertGreater(length_of(places), 22)
        self.assertLess(max(abs(a[1] - b[1]) for a, b in zip(places, places[1:])), 0.11)
        path = self.client.call("level.path", level="storeys", **{"from": WEST, "to": [1, 3, 1]})
        self.assertEqual([point[1] for point in path["points"]], [0, 0, 3, 3, 3])

    def test_a_moving_target_is_followed_round_walls(self):
        brain = {**WALKER, "facts": {"goal": [0, 0, 0], "prey": {"type": "agent"}},
                 "actions": {"go": {"target": "prey", "range": 0.1}}}
        world = self.trip(KEEP, brain=brain, facts={"open": True})
        world.spawn("marker", "prey", facts={"position": [3, 0, 4]})
        world.set("a", prey="prey")
        world.step(5)
        world.set("prey", position=[8, 0, 4.5])
        result, places = self.follow(world, "a")
        self.assertEqual(result, "done")
        self.assertNear(places[-1], [8, 0, 4.5], 0.11)
        self.assertTrue(all(is_on_floor(KEEP, place) for place in places))

    def test_walkers_on_random_grids_arrive_exactly_when_there_is_a_path(self):
        for seed in range(6):
            rng = random.Random(seed)
            rows = ["".join(rng.choice("..#") for _ in range(12)) for _ in range(12)]
            level = {"name": "maze", "grid": {"rows": rows}}
            free = [[x + 0.5, 0, z + 0.5] for z in range(12) for x in range(12)
                    if rows[z][x] == "."]
            world = self.on_level(level, WALKER)
            trips = [rng.sample(free, 2) for _ in range(20)]
            for number, (start, goal) in enumerate(trips):
                world.spawn("walker", number, facts={"position": start, "goal": goal, "speed": 5})
            ends = {}
            for event in of_type(world.step(150), "action.end"):
                ends.setdefault(event["agent"], event)
            for number, (start, goal) in enumerate(trips):
                path = world.call("level.path", **{"from": start, "to": goal})
                found = path["status"] == "found"
                self.assertEqual(ends[number]["result"], "done" if found else "failed", seed)
                self.assertNear(world.facts(number)["position"], goal if found else start)
                if found:
                    self.assertAlmostEqual(ends[number]["tick"], 1 + path["length"] / 0.5, delta=2)


class Changes(WalkingCase):
    def test_a_door_that_closes_fails_the_walk(self):
        world = self.trip(KEEP, facts={"open": True})
        world.step(5)
        world.call("world.set", facts={"open": False})
        result, places = self.follow(world, "a")
        self.assertEqual(result, "failed")
        self.assertLess(places[-1][0], 4)

    def test_a_door_that_opens_gives_a_short_cut(self):
        level = {**KEEP, "grid": {"rows": KEEP["grid"]["rows"] + ["....#...."] * 9 + ["." * 9]}}
        world = self.trip(level)
        world.step(3)
        self.assertGreater(length_of(world.agent("a")["path"]), 25)
        world.call("world.set", facts={"open": True})
        self.assertLess(length_of(self.follow(world, "a")[1]), 8)

    def test_a_new_level_moves_agents_out_of_its_walls_and_round_them(self):
        world = self.trip({"name": "keep", "grid": {"rows": ["." * 9] * 5}}, facts={"open": True})
        world.spawn("walker", "b", facts={"position": [4.2, 0, 0.5], "goal": [4.2, 0, 0.5]})
        world.step(5)
        self.client.call("level.put", level=KEEP, worlds=[world.name])
        self.assertNear(world.facts("b")["position"], [4, 0, 0.5])
        result, places = self.follow(world, "a")
        self.assertEqual(result, "done")
        self.assertTrue(all(is_on_floor(KEEP, place) for place in places))

    def test_a_walker_is_never_put_in_a_wall_but_a_marker_may_be(self):
        world = self.trip(KEEP, start=[4.9, 7, 0.5])
        self.assertNear(world.facts("a")["position"], [5, 0, 0.5])
        world.set("a", position=[-3, 0, 2])
        self.assertNear(world.facts("a")["position"], [0, 0, 2])
        world.spawn("walker", "b", facts={"position": [4.2, 0, 0.5]})
        self.assertNear(world.facts("b")["position"], [4, 0, 0.5])
        corner = self.on_level({"name": "corner", "grid": {"rows": ["##", "#."]}}, WALKER)
        corner.spawn("walker", "c")
        self.assertNear(corner.facts("c")["position"], [1, 0, 1])
        world.spawn("marker", "lamp", facts={"position": [4.5, 2, 0.5]})
        self.assertEqual(world.facts("lamp")["position"], [4.5, 2, 0.5])


class Zones(LevelCase):
    def test_spawning_fills_the_floor_of_a_zone_or_an_area(self):
        world = self.on_level(KEEP, WALKER)
        for where, least, most in ({"zone": "east"}, 5, 9), (
                {"area": {"min": [0, 0, 0], "max": [6, 0, 5]}}, 0, 6):
            places = [world.facts(agent)["position"]
                      for agent in world.spawn("marker", count=60, **where)]
            self.assertTrue(all(is_on_floor(KEEP, at) and least <= at[0] <= most for at in places))
            self.assertGreater(max(math.dist(places[0], place) for place in places), 2.5)
        self.refused(world, "agent.spawn", {"brain": "walker", "count": 1, "zone": "easst"},
                     -32001, "zone", "east")

    def test_a_timeline_removes_those_in_a_zone(self):
        scenario = self.write("s.json", {
            "level": self.write("keep.json", KEEP).as_posix(), "clock": "manual",
            "spawn": [{"brain": "marker", "count": 5, "zone": "west"},
                      {"brain": "marker", "count": 7, "zone": "east"}],
            "timeline": [{"at": 0.1, "remove": {"zone": "east"}}]})
        clockwork("check", scenario)
        client = self.serve(scenario).connect()
        client.call("world.step", ticks=30)
        self.assertEqual(client.call("world.get")["agents"], 5)
